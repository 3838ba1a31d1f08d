"""The list of campaigns, and the page of a study with several language pairs."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.safestring import mark_safe

from annotations.collection.links import join_url
from annotations.collection.panel_ids import may_see_link
from annotations.collection.series_links import series_links
from annotations.studio import downloads
from annotations.studio.access import Role
from annotations.studio.selectors import annotators_of, listed_campaigns, series_of, series_reports
from annotations.studio.views.base import ResearcherPage
from annotations.studio.views.waiting import wait_for_reports


class Home(ResearcherPage):
    template_name = "studio/home.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self.show(page=self.page_of(listed_campaigns(self.user)))


class Series(ResearcherPage):
    template_name = "studio/series.html"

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
