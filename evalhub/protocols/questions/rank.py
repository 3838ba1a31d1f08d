"""Comparing the outputs on one screen."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self

from pydantic import model_validator

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _, gettext_noop
from evalhub.core.items import Screen
from evalhub.protocols.answers import InvalidValue, Measurement, clean_integer
from evalhub.protocols.questions.base import PartQuestion, Random, Subject, perceive

VERDICT = "verdict"
"""The export's column that keeps what a rank cannot: how strong a preference was, or both bad."""
VERDICTS = {
    "much_better": gettext_noop("Much better"),
    "better": gettext_noop("Better"),
    "tie": gettext_noop("About the same"),
    "both_bad": gettext_noop("Both are bad"),
    "worse": gettext_noop("Worse"),
    "much_worse": gettext_noop("Much worse"),
}
_BY_RANKS = dict(zip([(1, 3), (1, 2), (1, 1), (2, 2), (2, 1), (3, 1)], VERDICTS, strict=True))
_NOTICEABLE, _STRONG, _BAD = 0.04, 0.25, 0.35


class Rank(PartQuestion):
    """Each output gets a rank, 1 being best.

    `order` ranks them all and `pair` picks one of two. `best_worst` gives the best 1, the worst
    the last rank used, and all others 2. In a pair, 3 is much worse and two 2s are both bad.
    """

    type: Literal["rank"] = "rank"
    about: Literal["output"] = "output"
    higher_is_better: Literal[False] = False
    style: Literal["order", "pair", "best_worst"] = "order"
    ties: bool = True
    both_bad: bool = False
    strength: bool = False
    each: Literal["turn"] | None = None

    controls = frozenset({"repeat", "bad_reference", "gold", "attention"})

    @model_validator(mode="after")
    def _options_are_for_pairs(self) -> Self:
        if self.style != "pair" and (self.has_verdicts or self.each):
            raise ValueError(_("`both_bad`, `strength` and `each` need `style: pair`."))
        return self

    @property
    def has_verdicts(self) -> bool:
        return self.both_bad or self.strength

    @property
    def shares_parts(self) -> bool:
        return True

    def criteria(self) -> list[Criterion]:
        own = self._criterion("rank", 1)
        return [replace(own, scorer="verdicts") if self.has_verdicts else own]

    def meaning(self) -> object:
        options = [self.both_bad, self.strength, self.each]
        return [self.style, self.ties, *(options if any(options) else [])]

    def clean(self, value: object, subject: Subject) -> Any:
        if self.style == "pair":
            return super().clean(value, subject)
        return clean_integer(value, 1, len(subject.screen.outputs))

    def clean_one(self, value: object) -> int:
        return clean_integer(value, 1, 3 if self.strength else 2)

    def by_part(self, value: Any) -> dict[str, Any]:
        """One output's answer, which is its only part's unless each turn is compared."""
        if value is None:
            return {}
        return value if self.each else {"": value}

    def check_together(self, ranks: Sequence[int]) -> None:
        if self.style == "best_worst":
            if sorted(ranks) != _best_to_worst(len(ranks)):
                raise InvalidValue(_("Choose one best, and another as the worst."))
        elif self.has_verdicts:
            refused = [
                None,
                *([] if self.ties else ["tie"]),
                *([] if self.both_bad else ["both_bad"]),
            ]
            if _BY_RANKS.get((ranks[0], ranks[1])) in refused:
                raise InvalidValue(_("Choose one of the options."))
        elif not self.ties and len(set(ranks)) < len(ranks):
            raise InvalidValue(_("Give each a different rank."))

    def measure(self, value: Any, subject: Subject) -> Iterator[Measurement]:
        key = subject.output.key
        for part, rank in self.by_part(value).items():
            extra = {}
            if self.has_verdicts:
                other = next(one.key for one in subject.screen.outputs if one.key != key)
                rival = self.by_part(subject.answers[other][self.name])[part]
                rank, extra = 1 + (rank > rival), {VERDICT: _BY_RANKS[rank, rival]}
            yield Measurement(key, self.criterion_name, float(rank), part, extra)

    def simulate_one(self, quality: float, rng: Random) -> float:
        """An impression, which `from_impressions` turns into a rank."""
        return perceive(quality, rng)

    def from_impressions(self, impressions: Mapping[str, Any]) -> dict[str, Any]:
        if not self.each:
            return self._ranked(impressions)
        ranked = {
            part: self._ranked({key: own[part] for key, own in impressions.items()})
            for part in next(iter(impressions.values()))
        }
        return {key: {part: own[key] for part, own in ranked.items()} for key in impressions}

    def _ranked(self, impressions: Mapping[str, float]) -> dict[str, int]:
        order = sorted(impressions, key=impressions.__getitem__, reverse=True)
        if self.both_bad and impressions[order[0]] < _BAD:
            return dict.fromkeys(order, 2)
        if self.strength and impressions[order[0]] - impressions[order[1]] > _STRONG:
            return {order[0]: 1, order[1]: 3}
        if self.style == "best_worst":
            return dict(zip(order, _best_to_worst(len(order)), strict=True))
        if not self.ties:
            return {key: rank for rank, key in enumerate(order, 1)}
        return {
            key: 1 + sum(other > own + _NOTICEABLE for other in impressions.values())
            for key, own in impressions.items()
        }

    def present(self, screen: Screen) -> dict[str, Any]:
        options = {name: True for name in ("both_bad", "strength") if getattr(self, name)}
        return super().present(screen) | {"style": self.style, "ties": self.ties, **options}


def _best_to_worst(count: int) -> list[int]:
    return [1, *[2] * (count - 2), min(count, 3)][:count]
