"""A campaign's report, and its downloads."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from annotations.analysis.reports import request_report, stored_report
from annotations.collection.panel_ids import may_see_panel_ids
from annotations.studio import downloads
from annotations.studio.forms.campaign import ExportForm
from annotations.studio.views.base import CampaignPage
from annotations.studio.views.waiting import report_status, wait_for_reports
from evalhub.errors import InputError


class ReportPage(CampaignPage):
    template_name = "studio/report.html"
    tab = "report"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        judged = self.campaign.annotators.filter(tasks__revision__isnull=False)
        if not (
            self.campaign.spec.metrics or self.campaign.score_columns.exists() or judged.exists()
        ):
            return self.show(empty=True)
        if "shown" in request.GET:
            return report_status(self)
        stored, is_current = stored_report(self.campaign)
        version = stored.computed_at.isoformat() if stored else ""
        form = ExportForm()
        spec = self.campaign.spec
        form.offer_for(self.campaign.protocol, has_judge=bool(spec.judge or spec.judges))
        if not (self.campaign.spec.panel and may_see_panel_ids(self.campaign, self.user)):
            del form.fields["panel_ids"]
        outputs = reverse("studio:outputs", args=[self.campaign.slug])
        job = None if is_current else request_report(self.campaign.pk)
        return self.show(
            job=job,
            failure=job and job.error,
            stale=not is_current,
            shown=version,
            report=stored and downloads.report_html(stored.data, f"{stored.pk}:{version}", outputs),
            form=form,
        )


class ReportFile(CampaignPage):
    tab = "report"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if kwargs["format"] not in downloads.REPORT_FORMATS:
            raise Http404
        back = reverse("studio:report", args=[self.campaign.slug])
        if waiting := wait_for_reports(self, [self.campaign], back):
            return waiting
        stored, _is_current = stored_report(self.campaign)
        assert stored
        return downloads.campaign_report(self.campaign, self.user, stored.data, kwargs["format"])


class Export(CampaignPage):
    tab = "report"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = ExportForm({"what": "judgments", "format": "csv", **request.GET.dict()})
        if not form.is_valid():
            raise InputError(_("Choose what to export, and a format, from the lists."))
        return downloads.export(self.campaign, self.user, **form.cleaned_data)
