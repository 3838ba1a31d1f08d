"""Every change to slots. Callers hold the pool's lock; an annotator's lock is taken before it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from django.db.models import Exists, F, OuterRef, QuerySet

from annotations.campaigns.models import Campaign
from annotations.campaigns.services import mark_changed
from annotations.collection.models import Pool, Slot, Task, Unit
from annotations.database import batches, execute, for_update, marks, select, writing_in_bulk


def lock_pool(campaign: Campaign) -> int:
    """Wait for the pool, and return the number of its open slots."""
    sql = f"SELECT open_slots FROM collection_pool WHERE campaign_id = %s{for_update()}"
    return select(sql, campaign.pk)[0][0]


def _count_open(campaign: Campaign, change: int) -> None:
    if change:
        sql = "UPDATE collection_pool SET open_slots = open_slots + %s WHERE campaign_id = %s"
        execute(sql, change, campaign.pk)


def slots_wanted(campaign: Campaign, stage: int, locked: bool) -> int:
    """For a new unit. The allocator gives an adaptive campaign its slots, `fit_slots` a sample."""
    if stage == Unit.Stage.PREPARING:
        return 1
    spec = campaign.spec
    return 0 if locked or spec.goal or spec.human_items else spec.raters_per_item


def open_new(campaign: Campaign, unit_ids: Iterable[int], each: int) -> None:
    """Give each of the units so many more slots."""
    if each <= 0:
        return
    copies = ", ".join(["(0)"] * each)
    for ids in batches(unit_ids, 5000):
        opened = execute(
            "INSERT INTO collection_slot (campaign_id, unit_id, block) "
            f"SELECT %s, u.id, u.block FROM collection_unit u CROSS JOIN (VALUES {copies}) AS copy "
            f"WHERE u.id IN ({marks(ids)}) ORDER BY u.id",
            campaign.pk,
            *ids,
        )
        _count_open(campaign, opened)


def fill(campaign: Campaign, slots_and_tasks: Sequence[tuple[int, int]]) -> None:
    for batch in batches(slots_and_tasks, 5000):
        pairs = ", ".join(f"({slot_id:d}, {task_id:d})" for slot_id, task_id in batch)
        execute(
            f"UPDATE collection_slot SET task_id = pair.column2 FROM (VALUES {pairs}) AS pair "
            f"WHERE collection_slot.id = pair.column1"
        )
    _count_open(campaign, -len(slots_and_tasks))


def retake(campaign: Campaign, task_id: int, unit_id: int) -> bool:
    """Give a task an open slot of its unit, if there is one."""
    slot_id = Slot.objects.filter(unit_id=unit_id, task=None).values_list("pk", flat=True).first()
    if slot_id is not None:
        fill(campaign, [(slot_id, task_id)])
        Task.objects.filter(pk=task_id).update(surplus=False)
    return slot_id is not None


def free(campaign: Campaign, tasks: QuerySet[Task]) -> None:
    _count_open(campaign, Slot.objects.filter(task__in=tasks).update(task=None))
    count_surplus(campaign)


def countable_surplus() -> QuerySet[Task]:
    has_room = Exists(Slot.objects.filter(unit=OuterRef("unit"), task=None))
    return Task.objects.filter(has_room, surplus=True, state="answered", annotator__excluded=False)


def count_surplus(campaign: Campaign) -> None:
    """Answers that are already paid for are the first to fill an open slot."""
    waiting = countable_surplus().filter(annotator__campaign=campaign).values_list("pk", "unit")
    if sum(retake(campaign, task, unit) for task, unit in sorted(waiting)):
        mark_changed(Campaign(pk=campaign.pk))


def resize(campaign: Campaign, wanted: Mapping[int, int], *, open_only: bool = False) -> None:
    """Give units the wanted number of slots.

    Open slots go first, then held ones; past those, the latest answers become surplus. With
    `open_only`, and for a withdrawn unit, no answer becomes surplus.
    """
    present = defaultdict(list)
    slots = Slot.objects.filter(unit__in=wanted).order_by(
        F("task__state").asc(nulls_last=True), "task"
    )
    for unit_id, slot_id, task_id in slots.values_list("unit", "pk", "task"):
        present[unit_id].append((slot_id, task_id))
    spare = [
        (slot_id, task_id)
        for unit_id, count in wanted.items()
        for slot_id, task_id in present[unit_id][count:]
        if task_id is None or not open_only
    ]
    Slot.objects.filter(pk__in=[slot_id for slot_id, _ in spare]).delete()
    _count_open(campaign, -sum(task_id is None for _, task_id in spare))
    # Held tasks too: one of them may be answered at this very moment.
    Task.objects.filter(
        pk__in=[task_id for _, task_id in spare if task_id], unit__withdrawn=False
    ).update(surplus=True)
    lacking = defaultdict(list)
    for unit_id, count in wanted.items():
        lacking[count - len(present[unit_id])].append(unit_id)
    for each, unit_ids in lacking.items():
        open_new(campaign, unit_ids, each)
    count_surplus(campaign)


def set_slots(campaign: Campaign, wanted: Mapping[int, int], *, open_only: bool = False) -> None:
    """`resize` for callers without the lock, a few units at a time."""
    for batch in batches(wanted.items(), 200):
        with writing_in_bulk():
            lock_pool(campaign)
            resize(campaign, dict(batch), open_only=open_only)


def drop_open_slots(campaign: Campaign) -> None:
    units = Slot.objects.filter(campaign=campaign, task=None).values_list("unit", flat=True)
    set_slots(campaign, dict.fromkeys(units, 0), open_only=True)


def describe_pool(campaign: Campaign, **facts: int) -> None:
    Pool.objects.filter(campaign=campaign).update(**facts)
