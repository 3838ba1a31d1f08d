"""The part of a campaign that people judge: all of it, a sample, or nothing."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q
from django.db.models.functions import Length

from annotations.campaigns.models import Campaign, Item
from annotations.collection import slots
from annotations.collection.models import Slot, Task, Unit
from evalhub.core.kinds import Kind
from evalhub.planning.human_sample import Candidate, draw


@dataclass(frozen=True)
class ReadItem:
    """What the sample needs to know of an item that may not be stored yet."""

    key: str
    candidate: Candidate
    new_screens: int


@dataclass(frozen=True)
class HumanPart:
    blocks: Collection[int] | None
    """None for all."""

    def __contains__(self, block: int) -> bool:
        return self.blocks is None or block in self.blocks


def human_part(
    wanted: Campaign,
    before: Campaign | None = None,
    read: Collection[ReadItem] = (),
    added: Collection[str] = (),
) -> HumanPart:
    """Ask before anything is written. `read` are the items to come, `added` the new ones' keys.

    A sample stays as it was drawn while its size does. New items join it at the same rate.
    """
    spec = wanted.spec
    if not spec.raters_per_item:
        return HumanPart(())
    if not spec.human_items:
        return HumanPart(None)
    n, by = spec.human_items.n, spec.human_items.by
    candidates = [one.candidate for one in read] or list(_stored(wanted))
    if not (before and _keeps_its_sample(before, wanted)):
        return HumanPart(draw(candidates, n, by, spec.seed))
    kept = set(Slot.objects.filter(campaign=before).values_list("block", flat=True).distinct())
    new_keys = set(added)
    old = [one.candidate for one in read if one.key not in new_keys] if read else candidates
    old_blocks = {one.block for one in old}
    new = [one.candidate for one in read if one.candidate.block not in old_blocks]
    sampled = sum(one.block in kept for one in old)
    if sampled < n:
        return HumanPart(kept | draw(candidates, n, by, spec.seed))
    return HumanPart(kept | draw(new, math.ceil(len(new) * sampled / len(old)), by, spec.seed))


def _keeps_its_sample(before: Campaign, wanted: Campaign) -> bool:
    is_same = before.spec.human_items == wanted.spec.human_items
    return is_same and bool(before.spec.raters_per_item) and not before.unfinished_change


def _stored(campaign: Campaign) -> Iterable[Candidate]:
    live = Unit.objects.filter(item=OuterRef("pk"), withdrawn=False)
    items = Item.objects.filter(Exists(live), campaign=campaign).annotate(
        block=live.values("block")[:1], length=Length("source")
    )
    return (Candidate(*row) for row in items.values_list("block", "tags", "length"))


def fit_slots(campaign: Campaign, part: HumanPart) -> None:
    """Give every screen the slots that the settings ask for.

    Outside people's part nothing more is asked, and what they have answered goes on counting.
    """
    answered = Q(
        tasks__kind=Kind.REAL, tasks__state=Task.State.ANSWERED, tasks__annotator__excluded=False
    )
    units = Unit.objects.filter(item__campaign=campaign, withdrawn=False)
    rows = units.values_list("pk", "block", "stage", "locked", "extra_slots")
    wanted = {}
    for pk, block, stage, locked, extra, answers in rows.annotate(
        n=Count("tasks", filter=answered)
    ):
        if stage == Unit.Stage.PREPARING or locked:
            wanted[pk] = slots.slots_wanted(campaign, stage, locked)
        else:
            wanted[pk] = campaign.spec.raters_per_item + extra if block in part else answers
    slots.set_slots(campaign, wanted)
