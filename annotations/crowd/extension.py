"""Where panels take part in collection."""

from collections.abc import Mapping

from django.contrib.auth.models import User
from django.db.models import Sum
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.campaigns.sections import parse_section
from annotations.collection.extensions import Extension, Refused
from annotations.collection.lease import work_can_reach_a_newcomer
from annotations.collection.models import Annotator
from annotations.crowd import ledger, outcomes, panels, privacy
from annotations.crowd.config import Panel, Pay, panel_of, pay_of
from annotations.crowd.models import LedgerEntry
from annotations.quality.extension import earlier_rounds
from evalhub.formats.campaign_file import CampaignFile
from evalhub.protocols import Protocol
from evalhub.protocols.problems import SettingError

State = Campaign.State


class Panels(Extension):
    def check(self, spec: CampaignFile, protocol: Protocol) -> None:
        parse_section("panel", Panel, spec.panel)
        parse_section("pay", Pay, spec.pay)

    def changing(self, before: Campaign, after: Campaign) -> None:
        currency = pay_of(before).currency
        entries = LedgerEntry.objects.filter(annotator__campaign=before.pk)
        if pay_of(after).currency != currency and entries.aggregate(paid=Sum("amount"))["paid"]:
            message = _("Payments are recorded in %(currency)s, so the currency cannot change.")
            raise SettingError(message % {"currency": currency}, "pay.currency")

    def applies(self, campaign: Campaign) -> bool:
        return bool(campaign.spec.panel or campaign.spec.pay)

    def identify(self, campaign: Campaign, parameters: Mapping[str, str]) -> str:
        panel = panel_of(campaign)
        return panels.panel_id(campaign, panel, parameters) if panel else ""

    def admit(self, campaign: Campaign, external_id: str, cookies: Mapping[str, str]) -> None:
        panel = panel_of(campaign)
        is_to_come = campaign.state in (State.DRAFT, State.PAUSED)
        if panel is None:
            if not is_to_come and not work_can_reach_a_newcomer(campaign):
                raise Refused(_("This study has no work left. Thank you for your interest."))
            return
        if not external_id:
            raise Refused(_("Open this study from the panel's own page, so that you can be paid."))
        for one in (campaign, *earlier_rounds(campaign)):
            privacy.refuse_erased(one, external_id)
        if is_to_come:
            raise Refused(
                _("This study is not open right now. Try again later, or return it on the panel.")
            )
        if not work_can_reach_a_newcomer(campaign):
            code = panels.codes_of(campaign, panel)["no_work"]
            url = panels.filled_in(panel.redirects.get("no_work", ""), code, external_id)
            raise Refused(_("This study has no work left. Please return it on the panel."), url)

    def erase_identity(self, annotator: Annotator, user: User) -> str:
        return privacy.erase_identity(annotator, user)

    def came_back_late(self, annotator: Annotator) -> None:
        ledger.add(annotator, ledger.Fact.LATE)

    def ending(self, annotator: Annotator, state: str) -> dict[str, str]:
        """Also asked where there is no pay, since that may be set later."""
        campaign = annotator.campaign
        outcome, panel = outcomes.note_ending(annotator, state), panel_of(campaign)
        if not (panel and annotator.external_id):
            return {}
        if outcome is None:
            if campaign.state == State.OPEN:
                return {"message": _("You have done all there is for now. Wait, or finish early.")}
            return {"message": _("This study is paused. You may wait, or finish early.")}
        ending = panels.send_back(annotator, panel, outcome)
        messages = []
        if outcome == "no_consent" and not ending:
            messages.append(_("You chose not to take part. Please return the study on the panel."))
        elif outcome == "no_work":
            messages.append(_("There is no work for you at present. You need not wait."))
        elif outcome == "partial":
            messages.append(_("Your answers are saved."))
        elif state == "waiting":
            messages.append(_("You need not wait: you may finish now."))
        if outcome in ("no_work", "partial") and campaign.spec.pay:
            messages.append(_("What you have earned is paid as a bonus."))
        return ending | ({"message": " ".join(messages)} if messages else {})
