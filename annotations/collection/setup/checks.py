"""What is checked before and after a campaign's items are read."""

from collections.abc import Iterator

from django.conf import settings
from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign, new_secret
from annotations.campaigns.services import mark_changed
from annotations.collection import slots
from annotations.collection.extensions import EXTENSIONS
from annotations.collection.reservations import reservation_warnings
from annotations.collection.setup.matching import Contents
from annotations.collection.setup.records import line_of
from annotations.collection.setup.reuse import reuse_notes
from evalhub.errors import InputError
from evalhub.formats.campaign_file import CampaignFile
from evalhub.outbound.bots import bots_of
from evalhub.outbound.client import NotAllowed, check_allowed
from evalhub.protocols import Protocol
from evalhub.protocols.problems import SettingError


def check_spec(spec: CampaignFile) -> Protocol:
    protocol = spec.build_protocol()
    for fault in check_sections(spec, protocol):
        raise fault
    return protocol


def check_sections(spec: CampaignFile, protocol: Protocol) -> Iterator[InputError]:
    """The first fault that each app finds in its part of the settings."""
    own = [_check_people, lambda spec, _protocol: bots_of(spec)]
    for check in [*own, *(one.check for one in EXTENSIONS)]:
        try:
            check(spec, protocol)
        except InputError as fault:
            yield fault


def _check_people(spec: CampaignFile, protocol: Protocol) -> None:
    if spec.goal and (spec.human_items or not spec.raters_per_item):
        message = _("With a goal, people get the items that it needs. Leave out this or the goal.")
        raise SettingError(message, "human_items" if spec.human_items else "raters_per_item")
    if spec.human_items and protocol.stages > 1:
        message = _("People prepare every item of this protocol. Use `sample` to have fewer.")
        raise SettingError(message, "human_items")


def check_user(before: CampaignFile | None, spec: CampaignFile, user: User | None) -> None:
    for extension in EXTENSIONS:
        extension.check_user(before, spec, user)


def check_contents(campaign: Campaign, contents: Contents) -> list[str]:
    """Refuse a campaign with nothing to judge, and return the warnings about any other."""
    counts, protocol = contents.counts, campaign.protocol
    awaits_runs = campaign.spec.submissions and counts["items"] and not counts["screens"]
    if not (counts["screens"] or awaits_runs):
        raise InputError(
            _("No item has two different outputs to compare. Add a system, or rate the outputs.")
            if counts["items"] and protocol.min_outputs_per_screen > 1
            else _("The data holds no outputs to judge.")
        )
    by = campaign.spec.human_items and campaign.spec.human_items.by
    if by and contents.read and not any(by in one.candidate.tags for one in contents.read):
        message = _("No item has the tag %(tag)s. Name one that they have, or leave this out.")
        raise SettingError(message % {"tag": by}, "human_items.by")
    warnings = reservation_warnings(campaign.spec, contents.reservations)
    if counts["items_not_compared"] and not awaits_runs:
        warnings.append(
            _("%(count)s of %(items)s items are not shown: they have no two different outputs.")
            % {"count": counts["items_not_compared"], "items": counts["items"]}
        )
    needed = {"count": contents.most_versions * campaign.spec.raters_per_item}
    if contents.most_versions > 1 and protocol.second_look == "forbidden":
        warnings.append(
            _("Nobody sees two versions of an item, so this needs at least %(count)s annotators.")
            % needed
        )
    elif contents.most_versions > 1 and protocol.second_look == "spoilt":
        warnings.append(
            _(
                "With fewer than %(count)s annotators, people see several versions of an item, "
                "which makes the later ones easier. The order of the systems is then balanced."
            )
            % needed
        )
    for bot in bots_of(campaign.spec).values():
        try:
            check_allowed(bot.url, settings.EVALHUB_ALLOWED_ENDPOINTS)
        except NotAllowed as refusal:
            warnings.append(str(refusal))
    return list(dict.fromkeys(warnings))


def record_contents(
    campaign: Campaign, contents: Contents, warnings: list[str], lines: int | None
) -> None:
    """`lines` are those of the files that it began with; items added since go on from there."""
    counts = contents.counts
    if lines is not None:
        keys = campaign.items.filter(withdrawn=False).values_list("key", flat=True)
        lines = max([lines, *filter(None, map(line_of, keys))])
    mark_changed(
        campaign,
        lines=lines,
        systems=list(contents.systems),
        tags=list(contents.tags),
        warnings=[*warnings, *check_contents(campaign, contents), *reuse_notes(campaign)],
        texts_version=new_secret(),
    )
    slots.describe_pool(
        campaign,
        units=counts["screens"] + counts["first_stage_screens"],
        items=counts["items"] - counts["items_not_compared"],
        most_versions=contents.most_versions,
    )
    for extension in EXTENSIONS:
        extension.stored_items(campaign)
