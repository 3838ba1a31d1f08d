"""Making a campaign: send the files, choose what to ask, open it."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotations.campaigns.models import Campaign
from annotations.collection.setup.effects import Size
from annotations.jobs.models import Job
from annotations.studio import jobs
from annotations.studio.forms.files import CampaignFileForm, TextFilesForm
from annotations.studio.forms.setup import CampaignTextForm, SetupForm
from annotations.studio.uploads import Upload
from annotations.studio.views.base import ResearcherPage
from evalhub.errors import InputError
from evalhub.protocols import FAMILIES, presets

_STATES = {"open": Campaign.State.OPEN, "draft": Campaign.State.DRAFT}


class NewCampaign(ResearcherPage):
    template_name = "studio/new.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(texts=TextFilesForm(), whole=CampaignFileForm(), **kwargs)

    def post(self, request: HttpRequest) -> HttpResponse:
        if request.POST.get("send") == "nothing":
            with Upload.receiving(self.user, "campaign") as empty:
                return redirect("studio:setup", empty.id)
        name = "whole" if request.POST.get("send") == "whole" else "texts"
        form = (CampaignFileForm if name == "whole" else TextFilesForm)(request.POST, request.FILES)
        if upload := self.received(form, "campaign"):
            return redirect("studio:setup", upload.id)
        return self.show(**{name: form})


class Setup(ResearcherPage):
    template_name = "studio/setup.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        upload = Upload.find(self.user, "campaign", kwargs["upload"])
        job = jobs.job_of(upload)
        if job and (not job.finished or _created(job)):
            return _waiting(self, job)
        return self._form_page(self._form(upload, self.kept_answers(upload)), job)

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        upload = Upload.find(self.user, "campaign", kwargs["upload"])
        if _created(jobs.job_of(upload)):
            return redirect("studio:setup", upload.id)
        form = self._form(upload, request.POST)
        if not form.is_valid():
            return self._form_page(form, None)
        self.keep_answers(upload)
        if isinstance(form, SetupForm):
            campaign: str | dict[str, Any] = form.settings()
        else:
            campaign = upload.notes["campaign"]
            (upload.files / str(campaign)).write_bytes(form.cleaned_data["text"].encode())
        try:
            jobs.start_import(upload, campaign, state=_STATES.get(request.POST.get("do", "")))
        except InputError as error:
            messages.error(request, str(error))
        return redirect("studio:setup", upload.id)

    def _form(self, upload: Upload, data: Any) -> SetupForm | CampaignTextForm:
        if "campaign" in upload.notes:
            return CampaignTextForm(data, initial={"text": upload.notes["text"]})
        return SetupForm(upload, self.user, data)

    def _form_page(self, form: SetupForm | CampaignTextForm, job: Job | None) -> HttpResponse:
        sizes = job.result["sizes"] if job and job.result else []
        return self.show(
            form=form,
            job=job,
            sizes=[(size.pop("name"), Size(**size)) for size in sizes],
            gallery=isinstance(form, SetupForm) and _gallery(form["protocol"].value()),
        )


def _gallery(chosen: str) -> list[dict[str, Any]]:
    families = {name: [one for one in presets() if one.family == name] for name in FAMILIES}
    return [
        {"title": FAMILIES[name], "presets": own, "open": chosen in [one.name for one in own]}
        for name, own in families.items()
    ]


class Waiting(ResearcherPage):
    """Shows a job that makes a campaign, and then that campaign."""

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _waiting(self, get_object_or_404(Job, pk=kwargs["job"], owner=self.user))


def _created(job: Job | None) -> list[str]:
    return (job.result or {}).get("campaigns", []) if job else []


def _waiting(page: ResearcherPage, job: Job) -> HttpResponse:
    if not _created(job):
        page.template_name = "studio/waiting.html"
        return page.show(job=job)
    if job.result.get("series"):
        return redirect("studio:series", job.result["series"])
    return redirect("studio:overview", _created(job)[0])
