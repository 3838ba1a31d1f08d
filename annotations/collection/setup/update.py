"""Changing a campaign after launch, while annotators keep working.

Every change takes one way: work out the effect, then store the changed keys under the pool's lock.
A dry run stops after the first step. Items and slots follow in short transactions, during which
the campaign is marked as being changed.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotations.campaigns.busy import change_lock, claimed, is_claimed
from annotations.campaigns.models import Campaign, Edits
from annotations.campaigns.services import log, mark_changed
from annotations.campaigns.wordings import keep_wording
from annotations.collection import slots
from annotations.collection.annotators import invite
from annotations.collection.assignments.from_file import keep_shares_even, unassigned_warnings
from annotations.collection.digests import digest_of
from annotations.collection.extensions import EXTENSIONS, read_other_files
from annotations.collection.setup.checks import check_contents, record_contents
from annotations.collection.setup.edits import (
    TextsMerge,
    edits_of,
    merge_settings,
    note_settings,
    note_texts,
)
from annotations.collection.setup.effects import Effect, effect_of
from annotations.collection.setup.forecast import changes_the_slots, part_after
from annotations.collection.setup.human_part import fit_slots
from annotations.collection.setup.keys import differences
from annotations.collection.setup.matching import Contents, match_items
from annotations.collection.setup.records import (
    EditedRecords,
    FileRecords,
    Records,
    Warn,
    line_of,
    without_systems,
)
from annotations.collection.setup.wanted import with_settings
from annotations.database import writing
from annotations.keys.services import record_key_changes
from evalhub.core.declarations import AfterLaunch, declared
from evalhub.core.items import ItemRecord
from evalhub.core.progress import Progress, no_progress
from evalhub.errors import InputError
from evalhub.formats.campaign_file import CampaignFile

Changes = Mapping[str, Any] | Callable[[Campaign], Mapping[str, Any]]
"""Values by keys such as `pay.per_hour`; or a function of the campaign as it then is."""
_LINES_OF_A_REMINDER = 3


class Outdated(InputError):
    def __init__(self) -> None:
        super().__init__(
            _(
                "The campaign was changed after this effect was worked out, so nothing was "
                "stored. Look at the effect again."
            )
        )


def change_settings(
    campaign: Campaign,
    changes: Changes,
    user: User | None = None,
    *,
    records: EditedRecords | None = None,
    dry_run: bool = False,
    version: str | None = None,
    progress: Progress = no_progress,
) -> Effect:
    """Set these keys and no others, and with `records` the items. None removes a key.

    With the `version` of a dry run's effect, the change is made only if that effect still holds.
    """
    return _Update(campaign, _Edit(changes, records), user, progress).run(dry_run, version)


def match_file(
    campaign: Campaign,
    specs: list[CampaignFile],
    folder: Path,
    user: User | None = None,
    *,
    confined: bool = False,
    force: bool = False,
    dry_run: bool = False,
    version: str | None = None,
    progress: Progress = no_progress,
) -> Effect:
    """Make a campaign match its file, but for what was edited since. `force` settles conflicts."""
    files = FileRecords(_spec_for(campaign, specs), folder, confined=confined, running=campaign)
    effect = _Update(campaign, _File(campaign, files, force), user, progress).run(dry_run, version)
    if not dry_run:
        later = read_other_files(campaign, folder, confined)
        effect.warnings += [line for line in later if line not in effect.warnings]
    return effect


def interruption(campaign: Campaign) -> str:
    """What to tell researchers if a change of texts stopped half-way, or ""."""
    if not (is_interrupted(campaign) and campaign.unfinished_change["texts"]):
        return ""
    return _(
        "A change was interrupted, and is only partly made (%(change)s). "
        "Make the same change again to finish it."
    ) % {"change": "; ".join(campaign.unfinished_change["lines"])}


def is_interrupted(campaign: Campaign) -> bool:
    if not campaign.unfinished_change or is_claimed(change_lock(campaign)):
        return False
    # It may have finished since the campaign was read.
    campaign.refresh_from_db(fields=["unfinished_change"])
    return bool(campaign.unfinished_change)


def finish_change(campaign: Campaign) -> None:
    """Give an interrupted change of settings its slots. One of texts needs its files again."""
    change_settings(campaign, lambda now: {"raters_per_item": now.spec.raters_per_item})


def _reshape_the_work(keys: Iterable[str]) -> bool:
    return any(declared(key).after_launch is AfterLaunch.RESHAPES_WORK for key in keys)


def _spec_for(campaign: Campaign, specs: list[CampaignFile]) -> CampaignFile:
    """The campaign's own part of a file, which may hold several language pairs."""
    for spec in specs:
        if len(specs) == 1 or spec.pair == campaign.spec.pair:
            return spec
    raise InputError(_("The file has several language pairs, and this campaign is none of them."))


@dataclass
class _Edit:
    """A change from the browser or the API."""

    changes: Changes
    texts: EditedRecords | None
    notes: list[str] = field(default_factory=list)

    @property
    def records(self) -> Records | None:
        return self.texts.read if self.texts else None

    @property
    def subjects(self) -> set[str]:
        return self.texts.subjects if self.texts else set()

    def settings(self, campaign: Campaign) -> Mapping[str, Any]:
        return self.changes(campaign) if callable(self.changes) else self.changes

    def lines(self, campaign: Campaign) -> int | None:
        return campaign.lines

    def note(self, edits: Edits, changed: dict[str, Any], effect: Effect, added: list[str]) -> None:
        note_settings(edits, changed)
        brought = [*effect.systems_added, *effect.systems_replaced]
        note_texts(edits, brought, effect.systems_withdrawn, added)


class _File:
    """A change from a campaign file."""

    subjects = frozenset({"file"})

    def __init__(self, campaign: Campaign, files: FileRecords, force: bool) -> None:
        self._campaign, self._files, self._force = campaign, files, force
        self._texts: TextsMerge | None = None

    def settings(self, campaign: Campaign) -> Mapping[str, Any]:
        self._merge = merge_settings(campaign, self._files.spec, force=self._force)
        self.notes = self._merge.notes
        return self._merge.changes

    def records(self, warn: Warn) -> Iterable[ItemRecord]:
        # Both readings start from the edits as they were before the change.
        edits = self._texts.edits if self._texts else edits_of(self._campaign)
        self._texts = TextsMerge(self._campaign, edits, self._force)
        return self._texts.records(self._files(warn), warn)

    def lines(self, campaign: Campaign) -> int | None:
        assert self._texts
        lines = self._files.lines or 0
        # An added item may hold the number of a line that the file's sample leaves out.
        is_taken = any(line <= lines for line in filter(None, map(line_of, self._texts.items)))
        return None if is_taken else self._files.lines

    def note(self, edits: Edits, changed: dict[str, Any], effect: Effect, added: list[str]) -> None:
        assert self._texts
        edits.settings = self._merge.still_edited
        edits.systems, edits.items = list(self._texts.systems), list(self._texts.items)
        edits.withdrawn = list(self._texts.withdrawn)


@dataclass
class _Update:
    campaign: Campaign
    request: _Edit | _File
    user: User | None
    progress: Progress

    def run(self, dry_run: bool, version: str | None) -> Effect:
        if self.request.records is None and not dry_run:
            with writing():
                slots.lock_pool(self.campaign)
                wanted = self._wanted()
                if not self._is_long(wanted):
                    effect = self._effect(wanted, None)
                    self._store(wanted, effect, version, [])
                    return effect
        with ExitStack() as held:
            if not dry_run and not held.enter_context(
                claimed(change_lock(self.campaign), patience=2)
            ):
                raise InputError(
                    _("Earlier work is still running. Try again when it has finished.")
                )
            return self._in_steps(dry_run, version)

    def _wanted(self) -> Campaign:
        self.campaign.refresh_from_db()
        return with_settings(self.campaign, self.request.settings(self.campaign), self.user)

    def _is_long(self, wanted: Campaign) -> bool:
        changed = differences(self.campaign.spec, wanted.spec)
        # Asking again for the number of raters finishes a change that stored it and then stopped.
        repeats = self.campaign.unfinished_change and _reshape_the_work(
            self.request.settings(self.campaign)
        )
        return bool(self.request.records or _reshape_the_work(changed) or repeats)

    def _in_steps(self, dry_run: bool, version: str | None) -> Effect:
        campaign, wanted = self.campaign, self._wanted()
        earlier = campaign.unfinished_change
        records = self.request.records
        if records is None and (earlier or campaign.spec.annotators != wanted.spec.annotators):
            records = without_systems(campaign, ()).read if self._is_long(wanted) else None
        read: list[str] = []
        contents = None
        if records:
            contents = match_items(wanted, records(read.append), self.progress, write=False)
            check_contents(wanted, contents)
        effect = self._effect(wanted, contents)
        effect.warnings += read
        left, subjects = set(earlier["texts"] if earlier else ()), self.request.subjects
        effect.resumes = bool(earlier and self._is_long(wanted) and (left & subjects or not left))
        if dry_run:
            return effect
        resizes = earlier or changes_the_slots(campaign, wanted)
        part = part_after(campaign, wanted, contents)
        with writing():
            slots.lock_pool(campaign)
            added = contents.added if contents else []
            self._store(self._wanted(), effect, version or effect.version, added)
            # An earlier change that this one leaves unfinished keeps its description.
            lines = earlier["lines"] if left else effect.lines()[:_LINES_OF_A_REMINDER]
            begun = {"version": effect.version, "lines": lines, "texts": sorted(left | subjects)}
            mark_changed(campaign, unfinished_change=begun)
        if resizes and not campaign.spec.goal:
            fit_slots(campaign, part)
        if records:
            contents = match_items(campaign, records(lambda _: None), self.progress, write=True)
            if part.blocks is not None:
                fit_slots(campaign, part)
        invite(campaign, list(campaign.spec.annotators))
        keep_shares_even(campaign)
        effect.warnings += unassigned_warnings(campaign)
        with writing():
            if contents:
                record_contents(campaign, contents, read, self.request.lines(campaign))
            still = sorted(left - subjects)
            mark_changed(campaign, unfinished_change=earlier | {"texts": still} if still else None)
        return effect

    def _effect(self, wanted: Campaign, contents: Contents | None) -> Effect:
        effect = effect_of(self.campaign, wanted, contents)
        effect.version = self._version(wanted)
        effect.warnings += self.request.notes
        return effect

    def _version(self, wanted: Campaign) -> str:
        """Of all that the effect rests on, so that a change to other settings is no obstacle."""
        campaign = self.campaign
        people = [campaign.spec.raters_per_item, campaign.settings.get("human_items")]
        work = self._is_long(wanted) and [*people, campaign.texts_version]
        return digest_of(differences(campaign.spec, wanted.spec), work)

    def _store(
        self, wanted: Campaign, effect: Effect, version: str | None, added: list[str]
    ) -> None:
        campaign = self.campaign
        resumed = (campaign.unfinished_change or {}).get("version")
        if version and version not in (self._version(wanted), resumed):
            raise Outdated
        edits, changed = edits_of(campaign), differences(campaign.spec, wanted.spec)
        self.request.note(edits, changed, effect, added)
        edits.save()
        if changed:
            record_key_changes(campaign, wanted.spec, self.user)
            for extension in EXTENSIONS:
                extension.changing(campaign, wanted)
                extension.settings_saved(campaign.spec, wanted, self.user)
        if wanted.instructions_version != campaign.instructions_version:
            keep_wording(campaign)
        if wanted.settings != campaign.settings:
            mark_changed(
                campaign,
                title=wanted.title,
                settings=wanted.settings,
                protocol_settings=wanted.protocol_settings,
                instructions_version=wanted.instructions_version,
            )
        if not replace(effect, resumes=False).is_empty:
            action, detail = gettext_noop("Updated the campaign"), "\n".join(effect.lines())
            log(campaign, self.user, action, detail, effect.text_changes)
