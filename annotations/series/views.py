"""The page of a study with several language pairs, and a zip of their exports."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _

from annotations.collection.links import join_url
from annotations.collection.panel_ids import may_see_link
from annotations.collection.series_links import series_links
from annotations.series.files import series_export
from annotations.series.reports import series_reports
from annotations.studio import downloads
from annotations.studio.access import Role
from annotations.studio.forms.campaign import ExportForm
from annotations.studio.selectors import annotators_of, series_of
from annotations.studio.views.base import ResearcherPage
from annotations.studio.views.waiting import wait_for_reports
from evalhub.errors import InputError


class Series(ResearcherPage):
    template_name = "series/page.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        campaigns = series_of(self.user, kwargs["group"])
        is_download = request.GET.get("format") == "tex"
        if is_download and (waiting := wait_for_reports(self, campaigns, request.path)):
            return waiting
        reports, all_current = series_reports(campaigns)
        if is_download:
            return downloads.combined_file(reports, "tex")
        judged = any(vars(campaign)["answers"] for campaign in campaigns)
        invited = (
            annotator
            for campaign in campaigns
            if vars(campaign)["role"] != Role.VIEWER
            for annotator in filter(may_see_link(campaign, self.user), annotators_of(campaign))
        )
        return self.show(
            group=kwargs["group"],
            personal_links=series_links(invited, request).items(),
            title=campaigns[0].settings["series"] or campaigns[0].title,
            rows=[
                (campaign, vars(campaign)["role"] != Role.VIEWER and join_url(campaign, request))
                for campaign in campaigns
            ],
            table=mark_safe(downloads.combined(reports, "html")) if judged and reports else "",
            all_current=all_current,
        )


class SeriesExport(ResearcherPage):
    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        campaigns = series_of(self.user, kwargs["group"])
        form = ExportForm({"what": "judgments", "format": "csv", **request.GET.dict()})
        try:
            if not form.is_valid():
                raise InputError(_("Choose what to export, and a format, from the lists."))
            return series_export(campaigns, self.user, **form.cleaned_data)
        except InputError as error:
            messages.error(request, str(error))
            return redirect("studio:series", kwargs["group"])
