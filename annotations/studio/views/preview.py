"""The annotator's real page, with a task that nobody holds and answers that go nowhere."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from annotations.collection.views import notice, work_page
from annotations.studio.forms.setup import SetupForm
from annotations.studio.page_terms import in_page_terms
from annotations.studio.previews import first_task, stored_task
from annotations.studio.uploads import Upload
from annotations.studio.views.base import CampaignPage, ResearcherPage
from evalhub.errors import InputError
from evalhub.formats.campaign_reading import parse_campaign
from evalhub.site.middleware import POLICY


def _framed(response: HttpResponse) -> HttpResponse:
    response["X-Frame-Options"] = "SAMEORIGIN"
    response["Content-Security-Policy"] = f"{POLICY}; media-src data:"
    return response


class CampaignPreview(CampaignPage):
    """The frame around a stored campaign's screens."""

    template_name = "studio/preview.html"


class CampaignScreen(CampaignPage):
    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        task = stored_task(self.campaign, kwargs["number"])
        return _framed(work_page(request, self.campaign, preview=task))


class SetupPreview(ResearcherPage):
    """The set-up form's answers so far, on the researcher's texts or else on an example's."""

    http_method_names = ["post"]

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        upload = Upload.find(self.user, "campaign", kwargs["upload"])
        answers = request.POST.copy()
        answers["previewing"] = "yes"
        form = SetupForm(upload, self.user, answers)
        form.is_valid()
        keys = {"name": "EvalHub"} | form.settings() | {"sample": None}
        try:
            with in_page_terms(), upload.reading():
                campaign, task = first_task(parse_campaign(keys)[0], upload)
        except InputError as error:
            return _framed(notice(request, str(error), 200))
        return _framed(work_page(request, campaign, preview=task))
