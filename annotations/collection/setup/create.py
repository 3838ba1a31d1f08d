"""Creating a campaign: the one service behind the page, the command and the API."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from django.contrib.auth.models import User
from django.db import IntegrityError, connection
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotations.campaigns.busy import claimed, import_lock
from annotations.campaigns.models import Campaign, Membership, Output, new_secret
from annotations.campaigns.selectors import stored_records
from annotations.campaigns.services import log, mark_changed
from annotations.collection.annotators import invite
from annotations.collection.extensions import (
    EXTENSIONS,
    completed,
    control_share,
    read_other_files,
)
from annotations.collection.models import Pool
from annotations.collection.setup.checks import (
    check_contents,
    check_spec,
    check_user,
    record_contents,
)
from annotations.collection.setup.edits import edits_of
from annotations.collection.setup.effects import Size
from annotations.collection.setup.forecast import screens_for_people
from annotations.collection.setup.human_part import fit_slots, human_part
from annotations.collection.setup.matching import Contents, match_items
from annotations.collection.setup.records import FileRecords
from annotations.collection.setup.removal import hide, is_abandoned, remove_campaign
from annotations.collection.setup.reuse import earlier_campaign, reuse_judgments
from annotations.database import execute, writing
from annotations.keys.services import start_key_uses
from evalhub.core.items import ItemRecord
from evalhub.core.progress import Progress, no_progress
from evalhub.formats import limits
from evalhub.formats.campaign_file import CampaignFile
from evalhub.formats.items.markdown_use import OUTPUTS_LOOKED_AT, uses_markdown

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
    specs = [completed(spec, owner) for spec in specs]
    campaigns = [unsaved_campaign(spec, group=group) for spec in specs]
    for spec in specs:
        # Only uploads are confined: a command's owner is not the one who asks.
        check_user(None, spec, owner if confined else None)
    with _importing(campaigns):
        for spec, campaign in zip(specs, campaigns, strict=True):
            _begin(campaign)
            files = FileRecords(spec, folder, confined=confined)
            contents = _import(campaign, files(campaign.warnings.append), owner, progress)
            _turn_markdown_on(campaign, spec)
            record_contents(campaign, contents, campaign.warnings, files.lines)
        # Once every pair is there, since one table may assign the work of all.
        for campaign in campaigns:
            mark_changed(
                campaign, warnings=campaign.warnings + read_other_files(campaign, folder, confined)
            )
        _finish(campaigns, owner, state)
    return campaigns


def _turn_markdown_on(campaign: Campaign, spec: CampaignFile) -> None:
    """Unless the file decides it. In a translation, marks are part of what is judged."""
    protocol = campaign.protocol
    if "markdown" in spec.model_fields_set or protocol.markdown or protocol.family == "translation":
        return
    texts = Output.objects.filter(item__campaign=campaign).order_by("pk").values_list("text")
    if uses_markdown(text for (text,) in texts[:OUTPUTS_LOOKED_AT]):
        on = {"markdown": True}
        asked = campaign.protocol_settings | on
        mark_changed(campaign, settings=campaign.settings | on, protocol_settings=asked)
        campaign.warnings.append(_("The outputs use Markdown, so raters see it formatted."))


def clone_campaign(
    original: Campaign, owner: User, *, name: str = "", progress: Progress = no_progress
) -> Campaign:
    """A draft with the same texts and settings, and no annotators or judgments."""
    words = _("%(title)s (copy)")
    room = limits.NAME_CHARACTERS - len(words % {"title": ""})
    name = name or words % {"title": original.title[:room]}
    settings = {**original.settings, "name": name, "reuse": None}
    for extension in EXTENSIONS:
        settings |= extension.settings_of_copy(original)
    clone = Campaign(title=name, settings=settings, protocol_settings=original.protocol_settings)
    with _importing([clone]):
        _begin(clone)
        contents = _import(clone, stored_records(original), owner, progress)
        record_contents(clone, contents, [], original.lines)
        edits = edits_of(original)
        edits.campaign = clone
        edits.save()
        _finish([clone], owner, Campaign.State.DRAFT)
    return clone


@contextmanager
def _importing(campaigns: list[Campaign]) -> Iterator[None]:
    """While the lock is held, nobody takes these for the remains of an interrupted import."""
    with claimed(import_lock(campaigns[0])):
        try:
            yield
        except BaseException:
            for campaign in campaigns:
                if campaign.pk:
                    remove_campaign(campaign)
            raise


def size_of(
    spec: CampaignFile,
    folder: Path,
    user: User | None = None,
    *,
    confined: bool = False,
    progress: Progress = no_progress,
) -> Size:
    """Read and check everything that `create_campaigns` would, and store nothing."""
    spec = completed(spec, user)
    campaign = unsaved_campaign(spec)
    check_user(None, spec, user)
    records = FileRecords(spec, folder, confined=confined)
    contents = match_items(campaign, records(campaign.warnings.append), progress, write=False)
    warnings = [*campaign.warnings, *check_contents(campaign, contents)]
    if spec.goal:
        warnings.append(_("That is the most it can take: with a goal, it stops at a clear answer."))
    counts, protocol = contents.counts, campaign.protocol
    for extension in EXTENSIONS:
        warnings += extension.size_notes(campaign, counts["screens"], counts["characters"])
    screens = screens_for_people(contents, human_part(campaign, read=contents.read))
    tasks = screens * spec.raters_per_item + counts["first_stage_screens"]
    questions = counts["screens"] * len(protocol.questions) * protocol.min_outputs_per_screen
    questions = max(questions, counts["statements"])
    seconds = counts["characters"] / CHARACTERS_A_SECOND + questions * SECONDS_A_QUESTION
    seconds *= screens / max(counts["screens"], 1)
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


def _begin(campaign: Campaign) -> None:
    stem = slugify(campaign.title)[:60].strip("-_") or "campaign"
    for number in count(1):
        campaign.slug = stem if number == 1 else f"{stem}-{number}"
        other = Campaign.objects.filter(slug=campaign.slug).first()
        if other and is_abandoned(other):
            hide(other)
        try:
            with writing():
                campaign.save()
                Pool.objects.create(campaign=campaign)
            return
        except IntegrityError:
            if not Campaign.objects.filter(slug=campaign.slug).exists():
                raise


def _import(
    campaign: Campaign, records: Iterable[ItemRecord], owner: User, progress: Progress
) -> Contents:
    earlier = earlier_campaign(campaign, owner)
    contents = match_items(campaign, records, progress, write=True)
    if connection.vendor == "postgresql" and contents.counts["screens"] > 5000:
        # Annotators may arrive before PostgreSQL has looked at the new rows by itself.
        execute("ANALYZE campaigns_item, campaigns_output, collection_unit, collection_slot")
    if earlier:
        reuse_judgments(campaign, earlier, progress)
    if (part := human_part(campaign, read=contents.read)).blocks is not None:
        fit_slots(campaign, part)
    invite(campaign, list(campaign.spec.annotators))
    return contents


def _finish(campaigns: list[Campaign], owner: User, state: Campaign.State) -> None:
    with writing():
        for campaign in campaigns:
            Membership.objects.create(campaign=campaign, user=owner, role=Membership.Role.OWNER)
            warnings = campaign.warnings + start_key_uses(campaign, owner)
            for extension in EXTENSIONS:
                extension.settings_saved(None, campaign, owner)
            mark_changed(campaign, state=state, warnings=warnings)
            log(campaign, owner, gettext_noop("Created the campaign"))
