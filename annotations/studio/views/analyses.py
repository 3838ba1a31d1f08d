"""The report on an uploaded file of judgments."""

from itertools import chain
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from annotations.jobs.models import Job
from annotations.studio import analyses, downloads, jobs
from annotations.studio.forms.analysis import AnalysisForm, JudgmentFilesForm
from annotations.studio.forms.judgment_mapping import MappingForm
from annotations.studio.uploads import KEPT_DAYS, Upload
from annotations.studio.views.base import ResearcherPage
from evalhub.errors import InputError


class Analyses(ResearcherPage):
    template_name = "studio/analyses.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        earlier = Upload.all_of(self.user, "analysis")
        return super().get_context_data(form=JudgmentFilesForm(), earlier=earlier, days=KEPT_DAYS)

    def post(self, request: HttpRequest) -> HttpResponse:
        form = JudgmentFilesForm(request.POST, request.FILES)
        if upload := self.received(form, "judgment files"):
            jobs.start_analysis(upload, {})
            return redirect("studio:analysis", upload.id)
        return self.show(form=form)


class Analysis(ResearcherPage):
    template_name = "studio/analysis.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        upload = Upload.find(self.user, "analysis", kwargs["upload"])
        job, preview = jobs.job_of(upload), upload.notes.get("preview")
        shown: dict[str, Any] = {}
        if job and job.state == Job.State.DONE:
            report = analyses.report_of(upload)
            outputs = reverse("studio:analysis-outputs", args=[upload.id])
            shown["report"] = downloads.report_html(report, str(job.pk), outputs)
            shown["notes"] = analyses.notes_of(report)
            criteria = preview["criteria"] if preview else ()
            shown["undirected"] = [one["name"] for one in criteria if not one["better"]]
            is_combined = upload.notes.get("chosen", {}).get("control_variate")
            shown["unused_scores"] = upload.notes.get("scores") and not is_combined
        elif job and job.state == Job.State.FAILED:
            is_in_the_form = preview and (preview["doubts"] or preview["error"])
            shown["error"] = "" if is_in_the_form else job.error
        return self._page(upload, AnalysisForm(upload), **shown)

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        upload = Upload.find(self.user, "analysis", kwargs["upload"])
        if "delete" in request.POST:
            upload.discard()
            return redirect("studio:analyses")
        form = AnalysisForm(upload, request.POST, request.FILES)
        if "preview" in request.POST:
            return self._preview(upload, form)
        if not form.is_valid():
            return self._page(upload, form)
        try:
            jobs.start_analysis(upload, form.options())
        except InputError as error:
            form.add_error(None, str(error))
            return self._page(upload, form)
        upload.note(chosen=form.cleaned_data)
        return redirect("studio:analysis", upload.id)

    def _page(self, upload: Upload, form: AnalysisForm, **shown: Any) -> HttpResponse:
        about = {"names": upload.notes["names"], "is_live": analyses.can_preview(upload)}
        return self.show(job=jobs.job_of(upload), form=form, **about, **shown)

    def _preview(self, upload: Upload, form: AnalysisForm) -> HttpResponse:
        """The judgments that the form would give. Nothing is kept."""
        if not (form.columns and analyses.can_preview(upload)):
            raise Http404
        shown: dict[str, Any] = {"columns": form.columns, "is_live": True}
        try:
            if not form.is_valid():
                raise InputError(" ".join(map(str, chain(*form.columns.errors.values()))))
            preview = analyses.preview_upload(upload, form.options())
            shown |= {
                "columns": MappingForm(preview),
                "preview": preview,
                "new_doubts": preview["doubts"],
            }
        except InputError as error:
            shown["preview"] = {"error": str(error)}
        return render(self.request, "studio/mapping_update.html", shown)


class AnalysisFile(ResearcherPage):
    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        upload, format = Upload.find(self.user, "analysis", kwargs["upload"]), kwargs["format"]
        if format in analyses.GOLD_FORMATS:
            return downloads.table_file(analyses.gold_of(upload, format), "gold", format)
        if format == "yaml" and (preview := upload.notes.get("preview")):
            headers = downloads.attachment("mapping.yaml")
            return HttpResponse(
                preview["whole_mapping"], "text/yaml; charset=utf-8", headers=headers
            )
        if format not in downloads.REPORT_FORMATS:
            raise Http404
        try:
            return downloads.report_file(analyses.report_of(upload), "report", format)
        except InputError as error:
            messages.error(request, str(error))
            return redirect("studio:analysis", upload.id)
