"""What a change does to the judgments that count and to the work that is left."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Count, Q

from annotations.campaigns.models import Campaign
from annotations.collection.models import Slot, Task, Unit
from annotations.collection.setup.human_part import HumanPart, human_part
from annotations.collection.setup.matching import Contents
from annotations.collection.throttle import throttled
from annotations.database import batches
from evalhub.core.kinds import Kind


class _UnitCounts(NamedTuple):
    unit: Unit
    counted: int
    held: int
    spare: int
    """Answers that would count if the unit had a slot for them."""


def forecast(campaign: Campaign, wanted: Campaign, contents: Contents) -> Counter[str]:
    """Figures by the names of `Effect`'s fields."""
    figures: Counter[str] = Counter()
    is_even = not wanted.spec.goal
    ids = contents.leaving | contents.returning
    if is_even and changes_the_slots(campaign, wanted):
        live = Unit.objects.filter(item__campaign=campaign, withdrawn=False)
        ids |= set(live.values_list("pk", flat=True))
    if not (ids or contents.counts):
        return figures
    old, new = human_part(campaign, campaign), part_after(campaign, wanted, contents)
    for unit, counted, held, spare in _unit_counts(ids):
        before = 0 if unit.withdrawn else _needed(campaign, unit, old, counted)
        after = 0 if unit.pk in contents.leaving else _needed(wanted, unit, new, counted + spare)
        if unit.withdrawn and not is_even:
            after = spare
        will_count = min(after, counted) + min(spare, max(0, after - counted - held))
        figures["judgments_excluded"] += max(0, counted - will_count)
        figures["judgments_restored"] += max(0, will_count - counted)
        more_work = (after - will_count) - (before - counted)
        if is_even:
            figures["tasks_added" if more_work > 0 else "tasks_dropped"] += abs(more_work)
    if is_even:
        tasks = screens_for_people(contents, new) * wanted.spec.raters_per_item
        figures["tasks_added"] += tasks + contents.counts["first_stage_screens"]
    return figures


def changes_the_slots(before: Campaign, after: Campaign) -> bool:
    names = ("raters_per_item", "human_items")
    return any(getattr(before.spec, name) != getattr(after.spec, name) for name in names)


def part_after(campaign: Campaign, wanted: Campaign, contents: Contents | None) -> HumanPart:
    contents = contents or Contents()
    return human_part(wanted, campaign, contents.read, contents.added)


def screens_for_people(contents: Contents, part: HumanPart) -> int:
    """Of the new ones."""
    if part.blocks is None:
        return contents.counts["new_screens"]
    return sum(one.new_screens for one in contents.read if one.candidate.block in part)


def _needed(campaign: Campaign, unit: Unit, part: HumanPart, answers: int) -> int:
    if unit.stage == Unit.Stage.PREPARING:
        return 1
    return campaign.spec.raters_per_item + unit.extra_slots if unit.block in part else answers


def _unit_counts(ids: set[int]) -> Iterator[_UnitCounts]:
    for batch in throttled(batches(sorted(ids), 500)):
        filled = Slot.objects.filter(unit__in=batch).values_list("unit")
        taken = {
            unit_id: rest
            for unit_id, *rest in filled.annotate(
                answered=Count("pk", filter=Q(task__state=Task.State.ANSWERED)),
                held=Count("pk", filter=Q(task__state=Task.State.HELD)),
            )
        }
        answers = Task.objects.filter(
            unit__in=batch, kind=Kind.REAL, state=Task.State.ANSWERED, annotator__excluded=False
        )
        given = dict(answers.values_list("unit").annotate(Count("pk")))
        units = Unit.objects.filter(pk__in=batch)
        for unit in units.only("stage", "block", "withdrawn", "extra_slots"):
            counted, held = taken.get(unit.pk, (0, 0))
            yield _UnitCounts(unit, counted, held, given.get(unit.pk, 0) - counted)
