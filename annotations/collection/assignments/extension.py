"""The settings that go with `screen: document`."""

from pathlib import Path

from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.collection.assignments.from_file import EVEN, assign_from_file, keep_shares_even
from annotations.collection.extensions import Extension
from evalhub.formats.campaign_file import CampaignFile
from evalhub.protocols import Protocol
from evalhub.protocols.problems import SettingError


class Documents(Extension):
    def applies(self, campaign: Campaign) -> bool:
        return False

    def check(self, spec: CampaignFile, protocol: Protocol) -> None:
        if protocol.shows_documents and spec.goal:
            message = _("A goal picks single segments, so it cannot go with `screen: document`.")
            raise SettingError(message, "goal")
        if spec.assignments and not protocol.shows_documents:
            message = _("Work is assigned by document, so this needs `screen: document`.")
            raise SettingError(message, "assignments")
        if spec.assignments.lower() == EVEN and not spec.annotators:
            raise SettingError(_("Name the `annotators` who share the work."), "assignments")

    def stored_items(self, campaign: Campaign) -> None:
        keep_shares_even(campaign)

    def read_files(self, campaign: Campaign, folder: Path, confined: bool) -> list[str]:
        return assign_from_file(campaign, folder, confined) if campaign.spec.assignments else []
