"""Keeping what people have judged of a system a fair sample of its current outputs.

A text that was judged before a system took it on, or kept it, has a head start: an unchanged line,
another system's text, one that comes back. On those alone a new checkpoint would look just like the
old one, however bad the rest of it is. So screens are put into cohorts by when they came. Within a
cohort people take them in random order, and a cohort that is ahead counts only as far as the others
have got.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product

# Of n outputs, √n / 6 that lie three standard deviations off move a mean by half its error.
_TOLERATED = 1 / 6


@dataclass(frozen=True)
class StoredScreen:
    item: int
    makers: Mapping[int, Sequence[str]]
    """The systems behind each output, by its id. A later text has a higher one."""
    answers: Sequence[int]
    """The tasks that count, ascending. Tasks are numbered as they are handed out."""
    after_task: int = 0
    """The last task before it came, or came back. 0 if it came with its item."""
    item_begun: float = math.inf
    """The first task on its item."""

    @property
    def came(self) -> int:
        """0 unless people had begun its item without it."""
        return self.after_task if self.item_begun <= self.after_task else 0

    @property
    def cohort(self) -> tuple[int, int]:
        """One that comes back brings its answers along."""
        return self.came, sum(task <= self.came for task in self.answers)


@dataclass
class FairSample:
    set_aside: set[tuple[int, str]] = field(default_factory=set)
    """Tasks, each with a system for which it does not count yet."""
    overlooked: dict[str, float] = field(default_factory=dict)
    """The share that a system's sample lacks, where that is too small to hold the rest back."""
    cohorts: dict[tuple[int, str], int] = field(default_factory=dict)
    """By task and system: with which change the screen came, if after the system's first ones."""


def fair_sample(screens: Sequence[StoredScreen], raters: int, *, compared: bool) -> FairSample:
    """The screens come in the campaign's random order of items."""
    found, telling = FairSample(), _telling_screens(screens, compared)
    shown = defaultdict(list)
    for screen in screens:
        for system in {name for names in screen.makers.values() for name in names}:
            shown[system].append(screen)
    for system, own in shown.items():
        numbers = {came: n for n, came in enumerate(sorted({screen.came for screen in own}))}
        for screen in own:
            if number := numbers[screen.came]:
                found.cohorts.update(((task, system), number) for task in screen.answers)
    for system, own in telling.items():
        # On an item that was begun later, every text had the same chance.
        changed = max(screen.came for screen in own)
        cohorts = _cohorts(own, changed)
        if len(cohorts) < 2:
            continue
        reached = [_shares_reached(cohorts, rater) for rater in range(max(raters, 1))]
        shares = [_common_share(one) for one in reached]
        if lacking := _lacking(reached[0], shares[0]):
            found.overlooked[system] = lacking / (shares[0] * sum(map(len, cohorts)))
        if any(share < max(one)[0] for share, one in zip(shares, reached, strict=True)):
            for cohort in _cohorts(shown[system], changed):
                found.set_aside.update((task, system) for task in _beyond(cohort, shares))
    return found


def _telling_screens(
    screens: Sequence[StoredScreen], compared: bool
) -> dict[str, list[StoredScreen]]:
    """For each system, the screens that first show an output of it, or a pair with an older one.

    A pair is the newer system's to answer for, so that the older keeps its other comparisons.
    """
    came = _first_shown(screens)
    age = _ages(screens, came)
    first: dict[tuple[int, str, str], int] = {}
    for place in sorted(range(len(screens)), key=lambda place: screens[place].came):
        screen = screens[place]
        if compared:
            sides = _sides(screen, came)
            pairs = [sorted(pair, key=age.__getitem__) for two in sides for pair in product(*two)]
        else:
            pairs = [[name, name] for names in screen.makers.values() for name in names]
        for older, newer in pairs:
            first.setdefault((screen.item, older, newer), place)
    places = defaultdict(set)
    for (_item, _older, system), place in first.items():
        places[system].add(place)
    return {system: [screens[place] for place in own] for system, own in sorted(places.items())}


def _sides(
    screen: StoredScreen, came: Mapping[int, int]
) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """The makers of each pair, but not of two older texts that only fill a new text's screen."""
    new = {output for output in screen.makers if came[output] == screen.came}
    for a, b in combinations(screen.makers, 2):
        if not new or new & {a, b}:
            yield screen.makers[a], screen.makers[b]


def _first_shown(screens: Sequence[StoredScreen]) -> dict[int, int]:
    came: dict[int, int] = {}
    for screen in screens:
        for output in screen.makers:
            came[output] = min(came.get(output, screen.came), screen.came)
    return came


def _ages(
    screens: Sequence[StoredScreen], came: Mapping[int, int]
) -> dict[str, tuple[int, int, str]]:
    """Keys that put systems in the order of their newest texts."""
    ages: dict[str, tuple[int, int, str]] = {}
    for screen in screens:
        for output, names in screen.makers.items():
            for name in names:
                ages[name] = max(ages.get(name, (0, 0, name)), (came[output], output, name))
    return ages


def _cohorts(screens: Iterable[StoredScreen], changed: int) -> list[list[StoredScreen]]:
    cohorts = defaultdict(list)
    for screen in screens:
        if screen.item_begun <= changed:
            cohorts[screen.cohort].append(screen)
    return list(cohorts.values())


def _shares_reached(cohorts: list[list[StoredScreen]], rater: int) -> list[tuple[float, int]]:
    """Of each cohort, the share that has its first rater, or second, and so on; and its size."""
    return [(sum(len(one.answers) > rater for one in own) / len(own), len(own)) for own in cohorts]


def _lacking(reached: list[tuple[float, int]], share: float) -> float:
    return sum(max(share - own, 0) * size for own, size in reached)


def _common_share(reached: list[tuple[float, int]]) -> float:
    """How far the last cohort has got, but for a few screens that can move no figure much."""
    screens = sum(size for _share, size in reached)
    return max(
        share
        for share, _size in reached
        if _lacking(reached, share) <= _TOLERATED * math.sqrt(share * screens)
    )


def _beyond(cohort: list[StoredScreen], shares: list[float]) -> Iterator[int]:
    """The tasks that take a cohort past these shares of first raters, of second ones, and so on."""
    room = [round(share * len(cohort)) for share in shares]
    for screen in cohort:
        kept = 0
        while kept < min(len(screen.answers), len(room)) and room[kept]:
            room[kept] -= 1
            kept += 1
        if kept < len(room):
            yield from screen.answers[kept:]
