"""Creating a campaign: the one service behind the page, the command and the API."""

from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from django.contrib.auth.models import User
from django.db import IntegrityError, connection
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotations.campaigns.models import Campaign, Membership, new_secret
from annotations.campaigns.selectors import stored_records
from annotations.campaigns.services import log, touch
from annotations.collection.annotators import invite
from annotations.collection.extensions import control_share, read_other_files
from annotations.collection.models import Pool
from annotations.collection.setup.checks import check_contents, check_spec, record_contents
from annotations.collection.setup.effects import Size
from annotations.collection.setup.matching import match_items
from annotations.collection.setup.records import from_files
from annotations.collection.setup.removal import remove_campaign
from annotations.collection.setup.reuse import earlier_campaign, reuse_judgments
from annotations.database import execute, writing
from evalhub.errors import InputError
from evalhub.formats.campaign_file import CampaignFile
from evalhub.items import ItemRecord
from evalhub.progress import Progress, no_progress

# A rough pace for the estimate of hours: attentive reading, and a moment for each question.
CHARACTERS_A_SECOND = 15
SECONDS_A_QUESTION = 5


def create_campaigns(
    specs: Sequence[CampaignFile],
    folder: Path,
    owner: User,
    *,
    state: Campaign.State = Campaign.State.OPEN,
    confined: bool = False,
    progress: Progress = no_progress,
) -> list[Campaign]:
    """Import one campaign for each language pair of a file: all of them, or none."""
    group = new_secret() if len(specs) > 1 else ""
    campaigns: list[Campaign] = []
    try:
        for spec in specs:
            campaign = _begin(unsaved_campaign(spec, group=group), campaigns)
            records = from_files(spec, folder, confined=confined)
            _import(campaign, records(campaign.warnings.append), owner, progress)
            touch(
                campaign, warnings=campaign.warnings + read_other_files(campaign, folder, confined)
            )
        _finish(campaigns, owner, state)
    except BaseException:
        for campaign in campaigns:
            remove_campaign(campaign)
        raise
    return campaigns


def clone_campaign(
    original: Campaign, owner: User, *, name: str = "", progress: Progress = no_progress
) -> Campaign:
    """A draft with the same texts and settings, and no annotators or judgments."""
    name = name or _("%(title)s (copy)") % {"title": original.title}
    settings = {**original.settings, "name": name, "reuse": None}
    clone = Campaign(title=name, settings=settings, protocol_settings=original.protocol_settings)
    begun: list[Campaign] = []
    try:
        _import(_begin(clone, begun), stored_records(original), owner, progress)
        _finish(begun, owner, Campaign.State.DRAFT)
    except BaseException:
        for campaign in begun:
            remove_campaign(campaign)
        raise
    return clone


def size_of(
    spec: CampaignFile, folder: Path, *, confined: bool = False, progress: Progress = no_progress
) -> Size:
    """Read and check everything that `create_campaigns` would, and store nothing."""
    campaign = unsaved_campaign(spec)
    records = from_files(spec, folder, confined=confined)
    contents = match_items(campaign, records(campaign.warnings.append), progress, write=False)
    warnings = [*campaign.warnings, *check_contents(campaign, contents)]
    if spec.goal:
        warnings.append(_("That is the most it can take: with a goal, it stops at a clear answer."))
    counts, protocol = contents.counts, campaign.protocol
    tasks = counts["screens"] * spec.raters_per_item + counts["first_stage_screens"]
    questions = counts["screens"] * len(protocol.questions) * protocol.min_outputs_per_screen
    seconds = counts["characters"] / CHARACTERS_A_SECOND + questions * SECONDS_A_QUESTION
    with_controls = 1 / (1 - control_share(campaign))
    return Size(
        items=counts["items"],
        outputs=counts["outputs"],
        systems=list(contents.systems),
        screens=counts["screens"],
        tasks=round(tasks * with_controls),
        hours=round(seconds * spec.raters_per_item * with_controls / 3600, 2),
        warnings=warnings,
    )


def unsaved_campaign(spec: CampaignFile, group: str = "") -> Campaign:
    return Campaign(
        title=spec.name,
        group=group,
        settings=spec.model_dump(mode="json"),
        protocol_settings=check_spec(spec).model_dump(mode="json"),
    )


def delete_campaign(campaign: Campaign) -> None:
    if campaign.annotators.filter(submits__gt=0).exists():
        raise InputError(_("A campaign with judgments cannot be deleted. Close it instead."))
    remove_campaign(campaign)


def _begin(campaign: Campaign, begun: list[Campaign]) -> Campaign:
    stem = slugify(campaign.title)[:60].strip("-_") or "campaign"
    for number in count(1):
        campaign.slug = stem if number == 1 else f"{stem}-{number}"
        try:
            with writing():
                campaign.save()
                Pool.objects.create(campaign=campaign)
            break
        except IntegrityError:
            if not Campaign.objects.filter(slug=campaign.slug).exists():
                raise
    begun.append(campaign)
    return campaign


def _import(
    campaign: Campaign, records: Iterable[ItemRecord], owner: User, progress: Progress
) -> None:
    earlier = earlier_campaign(campaign, owner)
    contents = match_items(campaign, records, progress, write=True)
    if connection.vendor == "postgresql" and contents.counts["screens"] > 5000:
        # Annotators may arrive before PostgreSQL has looked at the new rows by itself.
        execute("ANALYZE campaigns_item, campaigns_output, collection_unit, collection_slot")
    if earlier:
        reuse_judgments(campaign, earlier, progress)
    record_contents(campaign, contents, campaign.warnings)
    invite(campaign, list(campaign.spec.annotators))


def _finish(campaigns: list[Campaign], owner: User, state: Campaign.State) -> None:
    with writing():
        for campaign in campaigns:
            Membership.objects.create(campaign=campaign, user=owner, role=Membership.Role.OWNER)
            touch(campaign, state=state)
            log(campaign, owner, gettext_noop("Created the campaign"))
