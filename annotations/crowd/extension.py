"""Where panels take part in collection."""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.collection.extensions import Extension, Refused
from annotations.collection.models import Annotator
from annotations.crowd import panels
from annotations.crowd.config import Panel, Pay, panel_of
from annotations.quality.sections import parse_section
from evalhub.formats.campaign_file import CampaignFile
from evalhub.protocols import Protocol

State = Campaign.State


class Panels(Extension):
    def check(self, spec: CampaignFile, protocol: Protocol) -> None:
        parse_section("panel", Panel, spec.panel)
        parse_section("pay", Pay, spec.pay)

    def applies(self, campaign: Campaign) -> bool:
        return bool(campaign.spec.panel or campaign.spec.pay)

    def identify(self, campaign: Campaign, parameters: Mapping[str, str]) -> str:
        panel = panel_of(campaign)
        return panels.panel_id(campaign, panel, parameters) if panel else ""

    def admit(self, campaign: Campaign, external_id: str, cookies: Mapping[str, str]) -> None:
        if not campaign.spec.panel:
            return
        if not external_id:
            raise Refused(_("Open this study from the panel's own page, so that you can be paid."))
        # Here the work is still to come. Those who find it gone are let in, to get their code.
        if campaign.state in (State.DRAFT, State.PAUSED):
            raise Refused(
                _("This study is not open right now. Try again later, or return it on the panel.")
            )

    def ending(self, annotator: Annotator, state: str) -> dict[str, str]:
        panel = panel_of(annotator.campaign)
        if state != "waiting" or panel:
            panels.record_outcome(annotator)
        if not (panel and annotator.external_id):
            return {}
        ending = panels.way_back(annotator, panel)
        if state == "waiting":
            if annotator.campaign.state == State.PAUSED:
                return ending | {"message": _("This study is paused. You may wait, or finish now.")}
            return ending | {"message": _("You need not wait: you may finish now.")}
        if not ending:
            return {
                "message": _("You chose not to take part. Please return the study on the panel.")
            }
        return ending
