"""The page on which metrics are chosen, watched and weighed."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from annotations.analysis.judges.library import kept_judges
from annotations.analysis.models import ScoreColumn
from annotations.analysis.reports import stored_report
from annotations.analysis.scoring import services
from annotations.analysis.scoring.selectors import metric_statuses
from annotations.metrics import scores
from annotations.metrics.forms import JudgeForm, MetricsForm, ScoresForm
from annotations.studio import downloads
from annotations.studio.views.base import CampaignPage


class MetricsPage(CampaignPage):
    template_name = "metrics/page.html"
    tab = "metrics"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        campaign = self.campaign
        found = list(metric_statuses(campaign))
        running = services.running_jobs(campaign)
        stored, is_current = stored_report(campaign)
        return super().get_context_data(
            statuses=found,
            working=running.exists(),
            can_retry=any(one.messages and one.kind != "upload" for one in found),
            advice=self._advice(stored.data) if stored else [],
            stale=not is_current,
            kept_judges=kept_judges(self.user),
            job=(job := scores.last_upload(campaign)),
            likely_offset=scores.likely_offset(job),
            metrics_form=MetricsForm(None, campaign.spec.metrics),
            judge_form=JudgeForm(initial=campaign.spec.judge),
            scores_form=ScoresForm.after(job, self.user),
            **kwargs,
        )

    def _advice(self, report: dict[str, Any]) -> list[tuple[str, list[Any]]]:
        # Imported here to keep pandas and scipy out of processes that only serve tasks.
        from evalhub.report.layout.metric_advice import advice_by_criterion
        from evalhub.report.model import Report

        return advice_by_criterion(Report.from_dict(report))

    def post(self, request: HttpRequest, slug: str) -> HttpResponse:
        actions = {"metrics": self._choose, "judge": self._set_judge, "upload": self._upload}
        action = request.POST.get("action", "")
        if action in actions:
            return actions[action]()
        if action == "retry":
            services.retry_scores(self.campaign)
        elif action == "no-judge":
            scores.configure(self.campaign, self.user, judge=None)
        elif (offset := request.POST.get("id_offset")) in ("-1", "0", "1"):
            scores.answer_offset(self.campaign, self.user, int(offset))
        elif name := request.POST.get("remove"):
            services.remove_upload(self.campaign, name, self.user)
        return self.back()

    def _choose(self) -> HttpResponse:
        form = MetricsForm(self.request.POST, self.campaign.spec.metrics)
        if not form.save(self.campaign, self.user):
            return self.show(metrics_form=form)
        services.request_scores(self.campaign)
        return self.back(_("The metrics are saved."))

    def _set_judge(self) -> HttpResponse:
        form = JudgeForm(self.request.POST, initial=self.campaign.spec.judge)
        if not form.save(self.campaign, self.user):
            return self.show(judge_form=form)
        services.request_scores(self.campaign)
        return self.back(_("The model judge is saved."))

    def _upload(self) -> HttpResponse:
        form = ScoresForm(self.request.POST, self.request.FILES)
        if not (upload := self.received(form, "scores")):
            return self.show(scores_form=form)
        lower_is_better = form.cleaned_data["lower_is_better"]
        scores.start_reading(self.campaign, self.user, upload, form.file_name, lower_is_better)
        return self.back()


class UnmatchedRows(CampaignPage):
    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        from evalhub.formats.export import write_table

        uploads = self.campaign.score_columns.filter(kind=ScoreColumn.Kind.UPLOAD).order_by("pk")
        rows = [{"metric": one.name, **row} for one in uploads for row in one.data["unmatched"]]
        table = write_table(rows, ["metric", "item", "system"], "csv")
        return downloads.table_file(table, "unmatched", "csv")
