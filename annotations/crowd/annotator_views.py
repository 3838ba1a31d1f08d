"""The page on which a participant finishes early."""

from django.http import HttpRequest, HttpResponse

from annotations.crowd.outcomes import leave, leaving_would_complete
from annotations.quality.annotator_views import AnnotatorPage


class Leave(AnnotatorPage):
    template_name = "crowd/leave.html"

    def is_due(self) -> bool:
        return bool(self.annotator.campaign.spec.panel)

    def get(self, request: HttpRequest) -> HttpResponse:
        return self.show(done=self.annotator.done, completes=leaving_would_complete(self.annotator))

    def post(self, request: HttpRequest) -> HttpResponse:
        leave(self.annotator)
        return self.onward()
