"""Systems and items that are added to a running campaign, checked against what it holds."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import stored_records
from annotations.collection.setup.records import (
    EditedRecords,
    FileRecords,
    Warn,
    about_systems,
    count_up,
    line_of,
)
from evalhub.core.items import ItemRecord
from evalhub.errors import InputError, Setting
from evalhub.formats.campaign_file import Data
from evalhub.formats.items.joining import listed
from evalhub.formats.items.known_files import is_named_as_table


def with_systems(campaign: Campaign, files: FileRecords) -> EditedRecords:
    """A new system answers the items that the campaign has, and brings none of its own."""
    data = files.spec.data
    subjects: set[str] = set()

    def records(warn: Warn) -> Iterator[ItemRecord]:
        new = {record.key: record for record in files(warn)}
        systems = {output.system for record in new.values() for output in record.outputs}
        subjects.update(about_systems(systems))
        if _has_lines_of_outputs(data):
            _check_lines(campaign, data, new)
        missing = []
        for stored in stored_records(campaign):
            record = new.pop(stored.key, ItemRecord(stored.key, []))
            lacking = systems - {output.system for output in record.outputs}
            # Keeping an old output here would mix two versions of a system under one name.
            is_old = any(output.system in lacking for output in stored.outputs)
            if lacking and (is_old or data.missing != "keep"):
                missing.append(stored.key)
            elif record.outputs:
                _check_document(stored, record)
            yield _merged(stored, record)
        if missing:
            message = _(
                "The files have no output for these items: %(ids)s. Add them, or for a new "
                "system choose to keep items that it lacks."
            )
            raise InputError(message % {"ids": listed(missing)})
        if new and not campaign.spec.sample and not _has_lines_of_outputs(data):
            message = _("These ids are not in the campaign, and are left out: %(ids)s.")
            warn(message % {"ids": listed(list(new))})

    return EditedRecords(records, subjects)


def _has_lines_of_outputs(data: Data) -> bool:
    return not all(map(is_named_as_table, data.systems.values()))


def _check_lines(campaign: Campaign, data: Data, new: dict[str, ItemRecord]) -> None:
    """Only the number of lines, or the source beside them, shows that none is missing."""
    file = next(name for name in data.systems.values() if not is_named_as_table(name))
    sources = dict(campaign.items.filter(withdrawn=False).values_list("key", "source"))
    has_sources = all(source and key in new and new[key].source for key, source in sources.items())
    if campaign.spec.sample and campaign.lines is None:
        if not has_sources:
            message = _(
                "The campaign is a sample, so nothing shows which item each line belongs to. "
                "Send the source with it, or a table with the items' ids."
            )
            raise InputError(message, file=file)
        return
    check_line_count(campaign, len(new), file)
    if campaign.lines is None:
        # A table may hold the ids 1, 10, 11, 2: the second line could then mean either item.
        first_stored = dict.fromkeys(campaign.items.order_by("pk").values_list("key", flat=True))
        is_in_order = count_up(key for key in first_stored if key in sources)
        fits = sources.keys() == new.keys() and (is_in_order or has_sources)
    else:
        fits = bool(sources.keys() & new.keys())
    if not fits:
        message = _("The campaign's items are not numbered by line. Send a table with their ids.")
        raise InputError(message, file=file)


def check_line_count(campaign: Campaign, lines: int, file: str | None = None) -> None:
    if campaign.spec.sample and campaign.lines is None:
        return
    items = campaign.lines or campaign.items.filter(withdrawn=False).count()
    if lines != items:
        message = (
            _("The file has %(lines)s lines, but the sample was drawn from %(items)s items.")
            if campaign.spec.sample
            else _("The file has %(lines)s lines, but the campaign has %(items)s items.")
        )
        advice = _("Give it one line for each of them.")
        raise InputError(f"{message % {'lines': lines, 'items': items}} {advice}", file=file)


def _check_document(stored: ItemRecord, record: ItemRecord) -> None:
    # Without its neighbours, the new system would be judged unlike the others, and stand out.
    if any(output.context for output in stored.outputs) and not (record.document and record.source):
        raise InputError(
            _("This campaign shows documents. Send the source and the document ids as well.")
        )


def with_items(campaign: Campaign, files: FileRecords) -> EditedRecords:
    """The stored items, then the new ones. One with a stored id brings outputs for that item."""
    data = files.spec.data
    keys: list[str] = []

    def records(warn: Warn) -> Iterator[ItemRecord]:
        new = list(files(warn))
        _check_like_the_others(campaign, data, new, warn)
        if not (
            data.table
            or data.items
            or data.system_files
            or any(map(is_named_as_table, data.systems.values()))
        ):
            # Chosen once: the second reading already finds some of them stored.
            keys[:] = keys or _next_keys(campaign, new)
            new = [replace(record, key=key) for key, record in zip(keys, new, strict=True)]
        else:
            _check_ids(campaign, new)
        added = {record.key: record for record in new}
        sources, repeated = {record.source for record in new if record.source}, []
        for stored in stored_records(campaign):
            if stored.key not in added and stored.source in sources:
                repeated.append(stored.key)
            yield _merged(stored, added.pop(stored.key)) if stored.key in added else stored
        yield from added.values()
        if repeated:
            message = _("New items repeat the source of these, so it is judged again: %(ids)s.")
            warn(message % {"ids": listed(repeated)})

    return EditedRecords(records, {"items"})


def _next_keys(campaign: Campaign, new: list[ItemRecord]) -> list[str]:
    """Line numbers after those of the original files, also of the lines outside a sample."""
    sources = dict(campaign.items.filter(withdrawn=False).values_list("key", "source"))
    if campaign.spec.sample and campaign.lines is None:
        free = (key for number in count(1) if (key := f"added-{number}") not in sources)
        return [next(free) for _record in new]
    last = max([campaign.lines or 0, *filter(None, map(line_of, sources))])
    if campaign.unfinished_change and campaign.lines is not None:
        # An interrupted run of the same change has stored the first of them.
        begun = zip(range(campaign.lines + 1, last + 1), new, strict=False)
        if all(sources.get(str(line)) == record.source for line, record in begun):
            last = campaign.lines
    return [str(last + number) for number in range(1, len(new) + 1)]


def _check_ids(campaign: Campaign, new: list[ItemRecord]) -> None:
    if not (campaign.spec.sample and campaign.lines):
        return
    stored = set(campaign.items.values_list("key", flat=True))
    lines = {one.key: line_of(one.key) for one in new if one.key not in stored}
    if taken := [key for key, line in lines.items() if line and line <= campaign.lines]:
        message = _(
            "These ids belong to items that the sample left out: %(ids)s. Number new items from "
            "%(first)s, or give them names."
        )
        raise InputError(message % {"ids": listed(taken), "first": campaign.lines + 1})


def _check_like_the_others(
    campaign: Campaign, data: Data, new: list[ItemRecord], warn: Warn
) -> None:
    stored = campaign.items.filter(withdrawn=False)
    has_sources = stored.exclude(source="").count() * 2 > stored.count()
    if has_sources and (bare := [one.key for one in new if not (one.source or one.context)]):
        message = _("The campaign's items have a source, but these new ones have none: %(ids)s.")
        raise InputError(message % {"ids": listed(bare)}, settings=[Setting("data", "source")])
    first = stored.first()
    if first and first.references and not any(record.references for record in new):
        message = _("The campaign's items have references, but the new ones have none.")
        if "reference" in campaign.protocol.show or not has_sources:
            raise InputError(message, settings=[Setting("data", "references")])
        warn(message)
    systems = {output.system for record in new for output in record.outputs}
    if lacking := [name for name in campaign.systems if name not in systems]:
        message = _("The new items have no outputs of these systems: %(systems)s.")
        message %= {"systems": listed(lacking)}
        if len(lacking) * 2 > len(campaign.systems) and data.missing != "keep":
            advice = _("Add them, or choose to keep items that a system lacks.")
            raise InputError(f"{message} {advice}")
        warn(message)


def _merged(stored: ItemRecord, addition: ItemRecord) -> ItemRecord:
    if addition.source and addition.source != stored.source:
        raise InputError(
            _("Item %(item)s has another source in the campaign. Check the files.")
            % {"item": stored.key}
        )
    outputs = {output.system: output for output in [*stored.outputs, *addition.outputs]}
    return replace(stored, outputs=list(outputs.values()))
