"""The report on an uploaded file of judgments."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotations.jobs.models import Job
from annotations.studio import analyses, downloads, jobs
from annotations.studio.flagless import for_the_page, names_a_flag, without_flags
from annotations.studio.forms.analysis import AnalysisForm, JudgmentFilesForm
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
        if upload := self.received(form, "analysis"):
            jobs.start_analysis(upload, {})
            return redirect("studio:analysis", upload.id)
        return self.show(form=form)


class Analysis(ResearcherPage):
    template_name = "studio/analysis.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        upload = Upload.find(self.user, "analysis", kwargs["upload"])
        job = jobs.job_of(upload)
        form = AnalysisForm(upload, self.kept_answers(upload))
        shown: dict[str, Any] = {}
        if job and job.state == Job.State.DONE:
            report, notes = for_the_page(analyses.report_of(upload))
            shown = {"report": downloads.report_html(report, str(job.pk)), "notes": notes}
        elif job and job.state == Job.State.FAILED:
            # Unknown column names are a usual first step, and the form says so itself.
            is_question = form.asks_for_columns() and names_a_flag(job.error)
            shown = {"error": "" if is_question else without_flags(job.error)}
        return self.show(names=upload.notes["names"], job=job, form=form, **shown)

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        upload = Upload.find(self.user, "analysis", kwargs["upload"])
        if "delete" in request.POST:
            upload.discard()
            return redirect("studio:analyses")
        form = AnalysisForm(upload, request.POST)
        if not form.is_valid():
            return self.show(names=upload.notes["names"], form=form)
        try:
            jobs.start_analysis(upload, form.options())
            self.keep_answers(upload)
        except InputError as error:
            messages.error(request, str(error))
        return redirect("studio:analysis", upload.id)


class AnalysisFile(ResearcherPage):
    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        upload, format = Upload.find(self.user, "analysis", kwargs["upload"]), kwargs["format"]
        if format in analyses.GOLD_FORMATS:
            return downloads.table_file(analyses.gold_of(upload, format), "gold", format)
        if format not in downloads.REPORT_FORMATS:
            raise Http404
        try:
            return downloads.report_file(analyses.report_of(upload), "report", format)
        except InputError as error:
            messages.error(request, str(error))
            return redirect("studio:analysis", upload.id)
