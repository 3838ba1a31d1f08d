"""How large an even study must be, or what one of a given size can show."""

import math
from bisect import bisect_left
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.planning.assumptions import Assumptions
from evalhub.planning.pair_design import pair_count
from evalhub.stats.power import StudySize, Variances, detectable_difference, power

FEW_RATERS = 6
FEWEST_ITEMS, MOST_ITEMS = 10, 1_000_000
_LONGEST_HOURS = 3
# A rater with less than this to do spends most of their time on the instructions.
_FEWEST_SCREENS = 20


@dataclass(frozen=True)
class PlanRequest:
    """Give `difference`, `budget` (in judgments) or `money`, and only one of them."""

    difference: float | None = None
    budget: int | None = None
    money: float | None = None
    power: float = 0.8
    systems: int = 2
    raters_per_item: int = 3
    raters: int | None = None
    hourly_rate: float = 15.0
    seconds: float | None = None
    control_share: float = 0.0
    judge_correlation: float = 0.0
    """With people, of a model judge that answers every item. The plan is then for people's part."""
    judge_items: int | None = None
    """How many items the judge gets. None for so many that people's are a small share."""


@dataclass(frozen=True)
class Size:
    items: int
    raters: int
    raters_per_item: int
    judgments: int
    hours: float
    cost: float
    difference: float
    """The smallest that is shown with the wanted power."""


@dataclass(frozen=True)
class Plan:
    size: Size
    difference: float
    power: float
    wishes: PlanRequest
    assumptions: Assumptions
    curve: tuple[Size, ...]
    scope: Literal["other_raters", "these_raters"] = "other_raters"
    """Which of the report's two tests the plan is for."""
    these_raters: Size | None = None
    """Where raters are few: the study that answers for them alone."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self.size) | {
            "difference": self.difference,
            "power": self.power,
            "scope": self.scope,
            "these_raters": self.these_raters and asdict(self.these_raters),
            "systems": self.wishes.systems,
            "criterion": self.assumptions.criterion.name,
            "seconds": self.assumptions.seconds,
            "judge_correlation": self.wishes.judge_correlation,
            "hourly_rate": self.wishes.hourly_rate,
            "variances": asdict(self.assumptions.variances),
            "source": self.assumptions.source,
            "warnings": list(self.assumptions.warnings),
            "curve": [asdict(size) for size in self.curve],
        }


class _Sizer:
    """Everything about a study as a function of its number of items."""

    def __init__(
        self, assumptions: Assumptions, wishes: PlanRequest, these_raters: bool = False
    ) -> None:
        self.assumptions, self.wishes, self.these_raters = assumptions, wishes, these_raters
        systems, shown = wishes.systems, min(assumptions.outputs_per_screen, wishes.systems)
        self.screens = pair_count(systems) if shown == 2 else math.ceil(systems / shown)
        self.variances = assumptions.variances
        if assumptions.criterion.level == "rank":
            self.variances = _through_rivals(self.variances, systems, shown, self.screens)

    def narrowed(self, items: int) -> Variances:
        """The judge takes out some of the luck of the items, and none of raters' tastes."""
        wishes, variances = self.wishes, self.variances
        unjudged = max(1 - items / (wishes.judge_items or math.inf), 0)
        left = 1 - wishes.judge_correlation**2 * unjudged
        return replace(
            variances, output=left * variances.output, residual=left * variances.residual
        )

    def judgments(self, items: int) -> int:
        return items * self.screens * self.wishes.raters_per_item

    def hours(self, items: int) -> float:
        tasks = self.judgments(items) / (1 - self.wishes.control_share)
        return tasks * self.assumptions.seconds / 3600

    def study(self, items: int) -> StudySize:
        each = self.wishes.raters_per_item
        raters = min(self.wishes.raters or self._raters(items), items * each)
        systems, per_document = self.wishes.systems, self.assumptions.items_per_document
        return StudySize(
            items,
            raters,
            each,
            systems,
            per_document,
            self.these_raters,
            pooled=self.assumptions.criterion.level != "rank",
        )

    def _raters(self, items: int) -> int:
        """Enough that their tastes make at most a third of the error, and nobody works too long."""
        each, variances = self.wishes.raters_per_item, self.narrowed(items)
        rest = (variances.output + variances.residual / each) / items
        for_precision = min(
            2 * variances.rater_system / rest, self.judgments(items) / _FEWEST_SCREENS
        )
        return math.ceil(max(FEW_RATERS, each, for_precision, self.hours(items) / _LONGEST_HOURS))

    def power(self, items: int, difference: float) -> float:
        return power(difference, self.narrowed(items), self.study(items))

    def size(self, items: int) -> Size:
        study, hours = self.study(items), self.hours(items)
        return Size(
            items=items,
            raters=study.raters,
            raters_per_item=study.raters_per_item,
            judgments=self.judgments(items),
            hours=hours,
            cost=hours * self.wishes.hourly_rate,
            difference=detectable_difference(self.narrowed(items), study, self.wishes.power),
        )


def _through_rivals(variances: Variances, systems: int, shown: int, screens: int) -> Variances:
    """Bradley-Terry also learns about a pair from how each fares against the other systems."""
    meetings = screens * math.comb(shown, 2) / math.comb(systems, 2)
    # The pairs of one screen share their noise: a screen of three is worth 2.25 pairs, not 3.
    noise = variances.residual * (shown + 1) / (3 * systems * meetings)
    return replace(variances, residual=noise)


def plan(assumptions: Assumptions, wishes: PlanRequest) -> Plan:
    _check(wishes, assumptions)
    if wishes.seconds:
        assumptions = replace(assumptions, seconds=wishes.seconds)
    each = min(wishes.raters_per_item, wishes.raters or wishes.raters_per_item)
    wishes = replace(wishes, raters_per_item=each)
    sizer, narrower = _Sizer(assumptions, wishes), _Sizer(assumptions, wishes, these_raters=True)
    # Two people's tastes say next to nothing about others', and a few more may not say enough.
    if wishes.raters == 2 or (wishes.raters and _items(sizer) is None):
        sizer = narrower
    if (items := _items(sizer)) is None:
        raise InputError(_("This difference needs over a million items. Choose a larger one."))
    if wishes.difference and items > (wishes.judge_items or items):
        message = _("This difference needs more items than the judge gets. Give it more.")
        raise InputError(message)
    items = min(items, wishes.judge_items or items)
    size = sizer.size(items)
    difference = wishes.difference or size.difference
    steps = np.unique(np.round(items * 2 ** np.arange(-2, 2.5, 0.5)).astype(int))
    most = wishes.judge_items or math.inf
    curve = tuple(sizer.size(step) for step in steps.tolist() if FEWEST_ITEMS <= step <= most)
    found = Plan(size, difference, sizer.power(items, difference), wishes, assumptions, curve)
    if sizer is narrower:
        return replace(found, scope="these_raters", these_raters=size)
    if size.raters < FEW_RATERS:
        return replace(found, these_raters=narrower.size(_items(narrower) or items))
    return found


def _items(sizer: _Sizer) -> int | None:
    """What the budget buys, or what the difference needs: None if no number is enough."""
    difference, wanted = sizer.wishes.difference, sizer.wishes.power
    if not difference:
        return _affordable(sizer)
    counts = range(FEWEST_ITEMS, MOST_ITEMS + 1)
    place = bisect_left(counts, True, key=lambda items: sizer.power(items, difference) >= wanted)
    return counts[place] if place < len(counts) else None


def _affordable(sizer: _Sizer) -> int:
    wishes = sizer.wishes
    if wishes.budget:
        items = wishes.budget // sizer.judgments(1)
        least = sizer.judgments(FEWEST_ITEMS)
    else:
        items = int((wishes.money or 0) / (sizer.hours(1) * wishes.hourly_rate) + 1e-9)
        least = math.ceil(sizer.hours(FEWEST_ITEMS) * wishes.hourly_rate)
    if items < FEWEST_ITEMS:
        raise InputError(
            _("This budget buys fewer than %(items)s items. Raise it to %(least)s.")
            % {"items": FEWEST_ITEMS, "least": least}
        )
    return min(items, MOST_ITEMS)


def _check(wishes: PlanRequest, assumptions: Assumptions) -> None:
    aims = [aim for aim in (wishes.difference, wishes.budget, wishes.money) if aim is not None]
    amounts = [*aims, wishes.hourly_rate, 1 if wishes.seconds is None else wishes.seconds]
    criterion, each = assumptions.criterion, wishes.raters_per_item
    widest = 0.5 if criterion.level == "rank" else math.inf
    if (
        criterion.level != "rank"
        and criterion.minimum is not None
        and criterion.maximum is not None
    ):
        widest = criterion.maximum - criterion.minimum
    rules = (
        (len(aims) == 1, _("Give either the difference to find or a budget, but not both.")),
        (
            all(1e-9 < amount < 1e12 for amount in amounts),
            _("The difference, budget, pay and seconds must be numbers above 0."),
        ),
        (0.5 <= wishes.power < 1, _("Power is a chance from 0.5 to below 1, such as 0.8.")),
        (2 <= wishes.systems <= 1000, _("A study compares from 2 to 1,000 systems.")),
        (1 <= each <= 1000, _("Each item needs from 1 to 1,000 raters.")),
        (
            wishes.raters is None or wishes.raters >= 2,
            _("There must be at least two raters in all."),
        ),
        (0 <= wishes.judge_correlation < 1, _("The judge's correlation is from 0 to below 1.")),
        (
            wishes.judge_items is None or wishes.judge_items >= FEWEST_ITEMS,
            _("The judge needs at least %(items)s items.") % {"items": FEWEST_ITEMS},
        ),
        (0 <= wishes.control_share < 1, _("The share of controls is from 0 to below 1.")),
        (
            (wishes.difference or 0) < widest,
            _("On this scale a difference must be less than %(widest)g.") % {"widest": widest},
        ),
    )
    for holds, message in rules:
        if not holds:
            raise InputError(message)
