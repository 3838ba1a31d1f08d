"""Control tasks: degraded texts, and where controls go among a rater's real tasks."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import regex

from evalhub.core.kinds import Kind

STANDARD_MIX = {"bad_reference": 14, "repeat": 3, "reference": 3}
"""Controls in 100 tasks. Each is a second look at one of the rater's own real tasks."""
WRITTEN_MIX = {"gold": 10, "attention": 10}
"""The same for what a researcher wrote, for as long as the rater has not seen it all."""
LARGEST_SHARE = 0.2
PARTNER_DISTANCE = 10

# The chance that a place takes a control which is due. Below 1, so that there is no rhythm.
EAGERNESS = 0.5
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_CHARACTER = regex.compile(_UNSPACED)
_TOKEN = regex.compile(rf"(?={_UNSPACED})\X|(?:(?!{_UNSPACED}|\s)\X)+")
_SPAN_BY_WORDS = ((1, 1), (5, 2), (8, 3), (15, 4), (20, 5))


def span_length(words: int) -> int:
    """How many words to replace in a text of this many."""
    return next((span for most, span in _SPAN_BY_WORDS if words <= most), max(6, words // 4))


class Planted(NamedTuple):
    text: str
    start: int
    end: int
    """Of the phrase that does not belong."""


def plant_error(text: str, donors: Iterable[str], rng: Random) -> Planted | None:
    """Replace one span of `text` with a phrase from the first donor that has a different one.

    The result reads well locally but says something else. Both ends of the text, and of the
    donor, are left alone where they can be, so that no stray capital or full stop gives it away.
    In scripts without spaces, two characters count as a word. None if nothing can be changed.
    """
    tokens = list(_TOKEN.finditer(text))
    if not tokens:
        return None
    unspaced = sum(bool(_CHARACTER.match(token[0])) for token in tokens) * 2 > len(tokens)
    per_word = 2 if unspaced else 1
    length = min(len(tokens), per_word * span_length(max(1, len(tokens) // per_word)))
    start, end = _inner_span(tokens, length, rng)
    fallback = None
    for donor in donors:
        offered = list(_TOKEN.finditer(donor))
        if not offered:
            continue
        first, last = _inner_span(offered, min(length, len(offered)), rng)
        phrase = " ".join(donor[first:last].split())
        if phrase.casefold() == " ".join(text[start:end].split()).casefold():
            continue
        degraded = Planted(text[:start] + phrase + text[end:], start, start + len(phrase))
        if len(offered) >= length:
            return degraded
        fallback = fallback or degraded
    return fallback


def _inner_span(tokens: Sequence[regex.Match[str]], length: int, rng: Random) -> tuple[int, int]:
    spare = len(tokens) - length
    first = rng.randint(1, spare - 1) if spare >= 2 else spare
    return tokens[first].start(), tokens[first + length - 1].end()


@dataclass(frozen=True)
class Step:
    """One place in a rater's queue."""

    kind: str
    partner: int | None = None
    """The real task that this control shows again, numbered as `mix_controls` says."""


@dataclass(frozen=True)
class NeededChecks:
    """A stopping rule needs `count` attention checks among a rater's first `within` tasks."""

    count: int = 0
    within: int = 0


def fewest_tasks_for(checks: int) -> int:
    return round(checks / LARGEST_SHARE)


def mix_controls(
    real_tasks: int,
    mix: Mapping[str, int],
    rng: Random,
    *,
    served: Mapping[str, int] | None = None,
    unpaired: Iterable[int] = (),
    stock: Mapping[str, int] | None = None,
    suits: Callable[[str, int], bool] = lambda kind, place: True,
    needed: NeededChecks | None = None,
) -> list[Step]:
    """Continue a queue with `real_tasks` more real tasks, and controls at random among them.

    `served` counts the queue so far by kind, and `unpaired` gives the places of its real tasks
    that no control shows yet. Those, and then the new ones, are numbered from 0 as partners.
    `suits` says whether a kind can be made from a partner, and `stock` how many of a written kind
    exist. Wherever the rater stops, controls are at most a fifth of what they did, unless the
    `needed` checks fit in no other way.
    """
    counts = Counter(served or {})
    free = dict(enumerate(unpaired))
    numbers = iter(range(len(free), len(free) + real_tasks))
    steps: list[Step] = []
    needed = needed or NeededChecks()
    while real_tasks:
        place = counts.total()
        step = None
        controls, owed = place - counts[Kind.REAL], max(0, needed.count - counts[Kind.ATTENTION])
        has_room = controls + 1 <= share_of(mix) * (place + 1) + 1e-9
        leaves_room = not owed or fewest_tasks_for(controls + 1 + owed) <= needed.within
        if owed and _check_comes_now(owed, needed.within - place, controls, place, rng):
            step = Step(Kind.ATTENTION)
        elif has_room and leaves_room and rng.random() < EAGERNESS:
            far = [number for number, at in free.items() if place - at >= PARTNER_DISTANCE]
            step = _control(mix, counts, far, stock or {}, suits, rng)
        if step is None:
            step = Step(Kind.REAL)
            free[next(numbers)] = place
            real_tasks -= 1
        elif step.partner is not None:
            del free[step.partner]
        counts[step.kind] += 1
        steps.append(step)
    return steps


def _check_comes_now(owed: int, places_left: int, controls: int, place: int, rng: Random) -> bool:
    """At random while there is time, and for certain once there is not."""
    if places_left <= owed:
        return True
    if fewest_tasks_for(controls + 1) > place + 1:
        return False
    return places_left <= fewest_tasks_for(owed) or rng.random() < owed / places_left


def share_of(mix: Mapping[str, int]) -> float:
    """The most that controls take of all tasks."""
    return min(LARGEST_SHARE, sum(mix.values()) / 100)


def _control(
    mix: Mapping[str, int],
    counts: Counter[str],
    partners: list[int],
    stock: Mapping[str, int],
    suits: Callable[[str, int], bool],
    rng: Random,
) -> Step | None:
    """Of the kinds that are due and can be made, the one furthest behind its share."""
    due = [kind for kind, weight in mix.items() if counts[kind] < weight * counts.total() / 100]
    for kind in sorted(due, key=lambda kind: (counts[kind] + rng.random()) / mix[kind]):
        if kind not in STANDARD_MIX:
            if counts[kind] < stock.get(kind, 0):
                return Step(kind)
        elif suitable := [number for number in partners if suits(kind, number)]:
            return Step(kind, rng.choice(suitable))
    return None


def planned_interim_checks(tasks: int) -> int:
    """How many looks are due once a rater has done this many tasks: at 25, 50, 75, 100, 150…"""
    return tasks // 25 if tasks <= 100 else 2 + tasks // 50
