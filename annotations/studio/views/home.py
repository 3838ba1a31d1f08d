"""The list of campaigns."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from annotations.studio.selectors import listed_campaigns
from annotations.studio.views.base import ResearcherPage


class Home(ResearcherPage):
    template_name = "studio/home.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self.show(page=self.page_of(listed_campaigns(self.user)))
