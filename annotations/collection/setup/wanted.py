"""A campaign as it would be with other settings. Nothing here writes."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.collection.extensions import completed
from annotations.collection.setup.checks import check_sections, check_user
from annotations.collection.setup.keys import differences, with_changes
from annotations.keys.services import check_key_changes
from evalhub.core.declarations import AfterLaunch, declared
from evalhub.errors import InputError
from evalhub.formats.campaign_file import CampaignFile
from evalhub.formats.campaign_reading import parse_campaign
from evalhub.protocols import Protocol
from evalhub.protocols.problems import SettingError

_FIXED_OF_PROTOCOL = (
    "outputs_per_screen",
    "second_look",
    "screen",
    "segments_per_screen",
    "dialogue",
)
_SHAPE_THE_PROTOCOL = {"protocol", "questions", "instructions", "markdown", "overrides"}


def with_settings(campaign: Campaign, changes: Mapping[str, Any], user: User | None) -> Campaign:
    """An unsaved copy. Raises `InputError` if the settings are wrong, or may not change."""
    spec = parse_campaign(with_changes(campaign.settings, changes))[0]
    spec = completed(spec, user, campaign)
    wanted = copy(campaign)
    wanted.title, wanted.settings = spec.name, spec.model_dump(mode="json")
    wanted.protocol_settings = _protocol_settings(campaign, spec)
    wanted.forget_parsed()
    _refuse_other_meaning(campaign, wanted)
    _check(campaign, wanted)
    check_user(campaign.spec, spec, user)
    check_key_changes(campaign.spec, spec, user)
    wanted.instructions_version += _wording(campaign.protocol) != _wording(wanted.protocol)
    return wanted


def _wording(protocol: Protocol) -> tuple[object, ...]:
    return protocol.instructions, protocol.questions, protocol.source_label, protocol.output_label


def _protocol_settings(campaign: Campaign, spec: CampaignFile) -> dict[str, Any]:
    """The protocol of the launch with what the change alters, whatever its preset says today."""
    changed = {key.partition(".")[0] for key in differences(campaign.spec, spec)}
    if not changed & _SHAPE_THE_PROTOCOL:
        return campaign.protocol_settings
    stored = campaign.protocol.model_dump(mode="json")
    before, after = (one.build_protocol().model_dump(mode="json") for one in (campaign.spec, spec))
    if "protocol" in changed and isinstance(spec.protocol, str):
        return after
    merged = _altered(stored, before, after)
    if "instructions" in changed:
        merged["instructions"] = after["instructions"]
    if before["questions"] != after["questions"]:
        own, old = ({one["name"]: one for one in each["questions"]} for each in (stored, before))
        merged["questions"] = [
            _altered(own[name], old[name], one)
            if (name := one["name"]) in own and name in old and own[name]["type"] == one["type"]
            else one
            for one in after["questions"]
        ]
    return merged


def _altered(
    stored: dict[str, Any], before: dict[str, Any], after: dict[str, Any]
) -> dict[str, Any]:
    return stored | {key: value for key, value in after.items() if before.get(key) != value}


def _refuse_other_meaning(campaign: Campaign, wanted: Campaign) -> None:
    old, new = campaign.protocol, wanted.protocol
    if old.meaning() != new.meaning() or any(
        getattr(old, name) != getattr(new, name) for name in _FIXED_OF_PROTOCOL
    ):
        raise InputError(
            _(
                "The protocol, its questions or their scales differ, so earlier answers would mean "
                "something else. Clone the campaign, or create a new one from this file."
            )
        )
    for key in differences(campaign.spec, wanted.spec):
        if declared(key).after_launch is AfterLaunch.FIXED:
            message = _("This cannot change after launch. Put it back, or clone the campaign.")
            raise SettingError(message, key)


def _check(campaign: Campaign, wanted: Campaign) -> None:
    """A fault that was there before, such as a metric since uninstalled, blocks no other change."""
    known = {str(fault) for fault in check_sections(campaign.spec, campaign.protocol)}
    for fault in check_sections(wanted.spec, wanted.protocol):
        if str(fault) not in known:
            raise fault
