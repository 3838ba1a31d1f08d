"""Turning what the allocator wants into slots on the next items."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import chain, combinations, groupby

from django.db.models import Count

from annotations.analysis.models import Steering
from annotations.campaigns.models import Campaign
from annotations.collection import slots
from annotations.collection.models import Task, Unit
from evalhub.core.study import METRIC_PREFIX, Study
from evalhub.planning.allocation import batch_size
from evalhub.planning.informative import informativeness
from evalhub.report.planning.adaptive import NextStep


@dataclass
class _Screen:
    unit_id: int
    makers: list[set[str]]
    """The systems behind each of its outputs."""
    is_late: bool
    """Whether it came after the rest of its item."""
    slots: int
    taken: int

    def opposes(self, a: str, b: str) -> bool:
        sides = {(a in makers, b in makers) for makers in self.makers}
        return {(True, False), (False, True)} <= sides


@dataclass
class _Item:
    key: str
    block: int
    screens: list[_Screen] = field(default_factory=list)

    @property
    def started(self) -> bool:
        return any(screen.taken for screen in self.screens)


class AdaptiveSupply:
    """Items that nobody has begun are dealt anew at every look; begun ones only lose open slots."""

    def __init__(self, campaign: Campaign, study: Study, unasked: dict[str, list[str]]) -> None:
        self.campaign, self.each = campaign, campaign.spec.raters_per_item
        self.compared = campaign.protocol.min_outputs_per_screen > 1
        self._unasked: dict[str, set[str]] = defaultdict(set)
        for system, keys in unasked.items():
            for key in keys:
                self._unasked[key].add(system)
        self.items = self._read(study)

    def _read(self, study: Study) -> list[_Item]:
        makers = defaultdict(set)
        for output, system in zip(study.outputs["output"], study.outputs["system"], strict=True):
            makers[int(output)].add(system)
        counted = self.campaign.slots.values_list("unit").annotate(Count("pk"), Count("task"))
        counts = {unit_id: rest for unit_id, *rest in counted}
        units = Unit.objects.filter(
            item__campaign=self.campaign,
            stage=Unit.Stage.JUDGING,
            locked=False,
            withdrawn=False,
        ).order_by("block", "item", "pk")
        items: dict[str, _Item] = {}
        rows = units.values_list("pk", "item__key", "block", "outputs", "after_task")
        for pk, key, block, outputs, after_task in rows:
            own = [makers[output] for output in outputs]
            screen = _Screen(pk, own, after_task > 0, *counts.get(pk, (0, 0)))
            items.setdefault(key, _Item(key, block)).screens.append(screen)
        blocks = [list(group) for _, group in groupby(items.values(), lambda item: item.block)]
        if choice := self.campaign.spec.informative_items:
            named = ["item", "output", f"{METRIC_PREFIX}{choice}"]
            worth = informativeness(
                study.outputs if choice is True else study.outputs.filter(named)
            )
            blocks.sort(key=lambda block: -sum(worth[item.key] for item in block) / len(block))
        return list(chain.from_iterable(blocks))

    def renew(self, step: NextStep) -> tuple[str, list[str]]:
        """Change the slots. Returns why no more will be added, if so, and the systems served."""
        if step.verdict.is_final:
            slots.drop_open_slots(self.campaign)
            return Steering.End.VERDICT, []
        if not any(self._lacking(item, step) for item in self.items):
            # Those most in doubt have had every item, but other questions may still be answered.
            open_pairs = step.verdict.open_pairs or step.pairs
            systems = tuple(sorted({*step.systems, *chain(*open_pairs)}))
            step = replace(step, systems=systems, pairs=open_pairs)
        if self.campaign.protocol.outputs_per_screen >= len(self.campaign.systems):
            everyone = tuple(self.campaign.systems)
            step = replace(step, systems=everyone, pairs=tuple(combinations(everyone, 2)))
        self._withdraw(step)
        return self._add(step), list(step.systems)

    def _wanted(self, item: _Item, step: NextStep) -> list[_Screen]:
        if self.compared:
            return [s for s in item.screens if any(s.opposes(*pair) for pair in step.pairs)]
        return [s for s in item.screens if any(m.intersection(step.systems) for m in s.makers)]

    def _lacking(self, item: _Item, step: NextStep) -> int:
        return sum(max(self.each - screen.slots, 0) for screen in self._wanted(item, step))

    def _turn(self, item: _Item, step: NextStep) -> int:
        """Changed texts come first, since judgments that are paid for wait for them.

        Then new items: one rater there sees all the served systems' outputs together.
        """
        if not item.started:
            return 1
        is_behind = any(s.is_late and s.taken < self.each for s in self._wanted(item, step))
        return 0 if is_behind else 2

    def _withdraw(self, step: NextStep) -> None:
        spare = []
        for item in self.items:
            if any(screen.slots > screen.taken for screen in item.screens):
                wanted = self._wanted(item, step)
                spare += [s for s in item.screens if s.slots > s.taken and s not in wanted]
        slots.set_slots(self.campaign, {screen.unit_id: 0 for screen in spare}, open_only=True)
        for screen in spare:
            screen.slots = screen.taken

    def _add(self, step: NextStep) -> str:
        # Counted afresh, since someone may have taken a slot just before it was to be withdrawn.
        bought = self.campaign.slots.exclude(task__annotator__round__gt="").count()
        budget, people = self.campaign.spec.budget, self.campaign.annotators.filter(stopped="")
        judged = sum(screen.taken for item in self.items for screen in item.screens)
        slots_due, items_due = batch_size(judged, len(self.campaign.systems)), people.count()
        wanted: dict[int, int] = {}
        end, block = Steering.End.ITEMS.value, None
        for item in sorted(self.items, key=lambda item: self._turn(item, step)):
            cost, screens = self._lacking(item, step), self._wanted(item, step)
            if cost and item.block != block and max(slots_due, items_due) <= 0:
                end = ""
                break
            if cost and budget and bought + cost > budget:
                end = Steering.End.BUDGET
                break
            self._note_shared(item, screens, step)
            wanted |= {screen.unit_id: self.each for screen in screens if screen.slots < self.each}
            bought += cost
            if screens and (cost or not item.started):
                block = item.block
                slots_due -= cost if item.started else len(screens) * self.each
                items_due -= 1
        slots.set_slots(self.campaign, wanted, open_only=True)
        return end

    def _note_shared(self, item: _Item, screens: list[_Screen], step: NextStep) -> None:
        """Remember who is judged on this item only because a served system has the same output."""
        fresh = [screen for screen in screens if not screen.taken]
        riding = {
            name
            for screen in fresh
            for makers in screen.makers
            for name in makers
            if makers.intersection(step.systems)
        }
        self._unasked[item.key] = (self._unasked[item.key] | riding) - set(step.systems)

    def unasked(self) -> dict[str, list[str]]:
        by_system = defaultdict(list)
        for key, systems in sorted(self._unasked.items()):
            for system in sorted(systems):
                by_system[system].append(key)
        return dict(by_system)

    def pending(self) -> bool:
        """Whether any slot still waits for its judgment."""
        return self.campaign.slots.exclude(task__state=Task.State.ANSWERED).exists()
