"""A campaign's links, progress and state."""

from typing import Any
from urllib.parse import urlsplit

import segno
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotations.campaigns.models import Campaign
from annotations.campaigns.services import log, set_state
from annotations.collection.links import join_url, personal_url
from annotations.collection.panel_ids import may_see_link
from annotations.collection.progress import progress_of
from annotations.studio import downloads
from annotations.studio.access import Role
from annotations.studio.forms.campaign import LinksForm
from annotations.studio.selectors import annotators_of
from annotations.studio.services import SETTABLE_STATES, hand_out_links, replace_open_link
from annotations.studio.views.base import CampaignPage
from evalhub.errors import InputError
from evalhub.formats.export import write_table

_BUSIEST_SHOWN = 8
_SLOTS_COUNTED_A_SECOND = 10_000


class Overview(CampaignPage):
    template_name = "studio/overview.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        progress, link = progress_of(self.campaign), join_url(self.campaign, request)
        working = annotators_of(self.campaign).filter(done__gt=0).order_by("-done", "pk")
        return self.show(
            progress=progress,
            # Counting reads every slot, so a large campaign's page asks less often.
            refresh=5 + progress.wanted // _SLOTS_COUNTED_A_SECOND,
            seconds_left=(progress.seconds_of_work_left or 0) / max(1, progress.active_annotators),
            systems=progress.systems.items(),
            people=working.count(),
            busiest=working[:_BUSIEST_SHOWN],
            link=link,
            qr=segno.make(link).svg_data_uri(scale=6, light="white"),
            only_this_computer=urlsplit(link).hostname in ("localhost", "127.0.0.1", "::1"),
        )

    def post(self, request: HttpRequest, slug: str) -> HttpResponse:
        if "replace_link" in request.POST:
            replace_open_link(self.campaign, self.user)
            return self.back(_("The open link is replaced."))
        if (state := request.POST.get("state", "")) not in SETTABLE_STATES:
            raise InputError(_("Choose one of the buttons."))
        set_state(self.campaign, Campaign.State(state), self.user)
        return self.back()


class Annotators(CampaignPage):
    template_name = "studio/annotators.html"
    tab = "annotators"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        page = self.page_of(annotators_of(self.campaign))
        is_shown = may_see_link(self.campaign, self.user)
        rows = [
            (one, self.can_edit and is_shown(one) and personal_url(one, self.request))
            for one in page
        ]
        return super().get_context_data(page=page, rows=rows, form=LinksForm(), **kwargs)

    def post(self, request: HttpRequest, slug: str) -> HttpResponse:
        form = LinksForm(request.POST)
        if not form.is_valid():
            return self.show(form=form)
        names, count = form.cleaned_data["names"], form.cleaned_data["count"] or 0
        hand_out_links(self.campaign, self.user, names, count)
        return self.back(_("The links are ready. Send each person their own."))


class LinksFile(CampaignPage):
    read_role = Role.EDITOR

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        rows = (
            {"name": one.name, "url": personal_url(one, request)}
            for one in filter(may_see_link(self.campaign, self.user), annotators_of(self.campaign))
        )
        log(self.campaign, self.user, gettext_noop("Exported the personal links"))
        chunks = write_table(rows, ["name", "url"], "csv")
        return downloads.table_file(chunks, downloads.file_name(self.campaign, "links"), "csv")
