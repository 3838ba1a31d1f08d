"""The page on which a participant finishes early."""

from django.http import HttpRequest, HttpResponse

from annotations.collection.annotators import stop
from annotations.crowd.panels import LEFT_EARLY
from annotations.quality.views import AnnotatorPage


class Leave(AnnotatorPage):
    template_name = "crowd/leave.html"

    def is_due(self) -> bool:
        return bool(self.annotator.campaign.spec.panel)

    def get(self, request: HttpRequest) -> HttpResponse:
        return self.show(done=self.annotator.done)

    def post(self, request: HttpRequest) -> HttpResponse:
        stop(self.annotator, LEFT_EARLY)
        return self.onward()
