"""The judges' part in setting up a campaign and in its report."""

from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotations.analysis.judges import library
from annotations.analysis.judges.calibrations import earlier_calibrations
from annotations.analysis.judges.spending import forecast
from annotations.campaigns.models import Campaign
from annotations.collection.extensions import Extension
from annotations.collection.setup.keys import differences
from evalhub.core.design import JUDGE
from evalhub.formats.campaign_file import CampaignFile
from evalhub.outbound.judge import Judge
from evalhub.outbound.judge_settings import JudgeSettings, judge_entries
from evalhub.protocols import Protocol
from evalhub.protocols.problems import SettingError


class Judges(Extension):
    def applies(self, campaign: Campaign) -> bool:
        return False

    def complete(
        self, spec: CampaignFile, user: User | None, campaign: Campaign | None
    ) -> CampaignFile:
        return library.with_kept_judges(spec, user, campaign)

    def check(self, spec: CampaignFile, protocol: Protocol) -> None:
        taken = set()
        for entry in judge_entries(spec):
            Judge(entry.settings, protocol, key=entry.key)
            if entry.metric in taken:
                raise SettingError(_("Two judges have this name. Rename one."), entry.key)
            taken.add(entry.metric)

    def size_notes(self, campaign: Campaign, screens: int, characters: int) -> list[str]:
        return list(forecast(campaign, screens, characters))

    def change_notes(self, before: Campaign, after: Campaign) -> list[str]:
        old, new = (_definitions(one.spec) for one in (before, after))
        is_reworded = "instructions" in differences(before.spec, after.spec)
        if old and new and (is_reworded or any(one not in old for one in new)):
            return [_("The judge is asked again about every screen, which costs new calls.")]
        return []

    def settings_saved(
        self, before: CampaignFile | None, after: Campaign, user: User | None
    ) -> None:
        library.keep_judges(before, after, user)

    def report_options(self, campaign: Campaign) -> dict[str, Any]:
        spec, options = campaign.spec, dict[str, Any]()
        if not judge_entries(spec):
            return options
        is_ordered = any(c.level not in ("nominal", "text") for c in campaign.protocol.criteria())
        if spec.human_items and is_ordered and not spec.control_variate:
            options["control_variate"] = JUDGE
        if spec.control_variate in (None, JUDGE) and (lines := earlier_calibrations(campaign)):
            options["calibration"] = lines
        return options


def _definitions(spec: CampaignFile) -> list[dict[str, Any]]:
    return [
        JudgeSettings.model_validate(entry.settings).definition() for entry in judge_entries(spec)
    ]
