"""`show_if`: a question that is asked only for given answers to earlier ones.

`static/work/conditions.js` decides the same on the task page, from the same `Condition`s.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evalhub.core.i18n import _
from evalhub.core.items import Screen
from evalhub.core.known_answers import expected_range
from evalhub.protocols.answers import SCREEN_KEY, Answers
from evalhub.protocols.questions import (
    Choice,
    Edit,
    Question,
    Rank,
    Scale,
    Slider,
    Spans,
    Stopwatch,
    Units,
    WrongStep,
    YesNo,
)

ANSWERED = "answered"
MOST_OUTPUTS = 8
MOST_STEPS = 10_000


@dataclass(frozen=True, slots=True)
class Condition:
    """Met by an answer to `question` that has one of the traits, or lies in one of the ranges."""

    question: str
    traits: tuple[str, ...]
    """Words such as `yes` or `tie`. A researcher's own label has `=` before it."""
    ranges: tuple[tuple[float, float], ...]


def conditions_of(question: Question, questions: Sequence[Question]) -> list[Condition]:
    """Raises `ValueError` for an answer that cannot be given."""
    named = {one.name: one for one in questions}
    # A model judge is asked only some of the questions. The others have no answer.
    return [
        _condition(named[name], wanted) if name in named else Condition(name, (), ())
        for name, wanted in question.show_if.items()
    ]


def check_conditions(question: Question, earlier: Sequence[Question], outputs: int) -> None:
    if question.show_if and isinstance(question, Stopwatch | Units):
        raise ValueError(_("This question comes before any answer, so it cannot have `show_if`."))
    usable = {one.name: one for one in earlier if not isinstance(one, Stopwatch | Units)}
    for name in question.show_if:
        if name not in usable:
            raise ValueError(
                _("`show_if` names %(name)s, but must name an earlier question: %(names)s.")
                % {"name": name, "names": ", ".join(usable) or _("there is none")}
            )
    for condition in conditions_of(question, earlier):
        beyond = any(low > outputs for low, _high in condition.ranges)
        if isinstance(usable[condition.question], Rank) and beyond:
            raise ValueError(_("A rank is at most %(last)s here.") % {"last": outputs})


def _condition(earlier: Question, wanted: Sequence[str]) -> Condition:
    words, bounds = _words(earlier), _bounds(earlier)
    folded = {word.casefold(): trait for word, trait in words.items()}
    # YAML reads a bare true or false as yes or no, also where it is a label.
    for word, other in [("yes", "true"), ("no", "false"), ("true", "yes"), ("false", "no")]:
        if other in folded:
            folded.setdefault(word, folded[other])
    traits, ranges = [], []
    for answer in wanted:
        found = expected_range(answer) if any(map(str.isdigit, answer)) else None
        if trait := words.get(answer) or folded.get(answer.casefold()):
            traits.append(trait)
        elif bounds and found and max(bounds[0], found[0]) <= min(bounds[1], found[1]):
            ranges.append(found)
        else:
            numbers = [f"{bounds[0]}..{bounds[1]}"] if bounds else []
            raise ValueError(
                _("Nobody can answer %(answer)s to %(name)s. Choose from these: %(answers)s.")
                % {"name": earlier.name, "answer": answer, "answers": ", ".join([*numbers, *words])}
            )
    return Condition(earlier.name, tuple(traits), tuple(ranges))


def _bounds(question: Question) -> tuple[int, int] | None:
    if isinstance(question, Scale | Slider):
        return question.minimum, question.maximum
    if isinstance(question, WrongStep):
        return 0, MOST_STEPS
    return (1, MOST_OUTPUTS) if isinstance(question, Rank) else None


def _words(question: Question) -> dict[str, str]:
    """What `show_if` may call its answers, with the trait that each stands for."""
    words = {}
    if isinstance(question, YesNo):
        yes, no = question.labels
        words = {"yes": "yes", "no": "no"}
        words |= {own: word for own, word in [(yes, "yes"), (no, "no")] if own.casefold() != word}
    elif isinstance(question, Choice):
        words = {"none": "none"} if question.multiple else {}
        words |= {one.label: f"={one.value}" for one in question.labels if one.label}
        words |= {value: f"={value}" for value in question.values}
    elif isinstance(question, Scale):
        points = enumerate(question.point_labels(), question.minimum)
        words = {label: f"={point}" for point, label in points if label and not label.isdigit()}
    elif isinstance(question, Spans):
        paths = [path for category in question.categories for path in _paths(category)]
        words = {"any": "any", "none": "none"}
        words |= {name: f"={name}" for name in [*question.severities, *paths]}
    elif isinstance(question, Edit):
        words = {"changed": "changed", "unchanged": "unchanged"}
    elif isinstance(question, WrongStep):
        words = {"any": "any", "none": "none"}
    elif isinstance(question, Rank) and question.style != "best_worst":
        words = {"tie": "tie", "no_tie": "no_tie"} if question.ties else {}
        words |= {"both_bad": "both_bad"} if question.both_bad else {}
    return words | {ANSWERED: words.get(ANSWERED, ANSWERED)}


def _paths(category: str) -> list[str]:
    steps = category.split("/")
    return ["/".join(steps[:depth]) for depth in range(1, len(steps) + 1)]


class AskedQuestions:
    """Which questions a screen asks, given the valid answers to earlier ones."""

    def __init__(self, questions: Sequence[Question], screen: Screen, answers: Answers) -> None:
        self._questions, self._answers = questions, answers
        self._named = {one.name: one for one in questions}
        self._texts = {output.key: output.text for output in screen.outputs}

    def asks(self, question: Question, key: str, part: str = "") -> bool:
        if isinstance(question, YesNo) and question.only_if:
            first = self._answers.get(key, {}).get(question.only_if)
            if first is None or (part and part not in first):
                return False
        return all(
            any(
                self._meets(condition, *found)
                for found in self._given(question, condition, key, part)
            )
            for condition in conditions_of(question, self._questions)
        )

    def _given(
        self, question: Question, condition: Condition, key: str, part: str
    ) -> Iterator[tuple[str, str, Any]]:
        """The answers that bear on one output and part. A comparison is about all the outputs."""
        earlier = self._named.get(condition.question)
        if earlier is None:
            return
        if earlier.about == "screen":
            keys = [SCREEN_KEY]
        else:
            keys = list(self._texts) if key == SCREEN_KEY or isinstance(question, Rank) else [key]
        each = getattr(earlier, "each", None)
        for one in keys:
            value = self._answers.get(one, {}).get(earlier.name)
            if value is None:
                continue
            if not each:
                yield one, "", value
            elif each != getattr(question, "each", None):
                yield from ((one, own, inner) for own, inner in value.items())
            elif part in value:
                yield one, part, value[part]

    def _meets(self, condition: Condition, key: str, part: str, value: Any) -> bool:
        question = self._named[condition.question]
        traits = self._traits(question, key, part, value)
        # Much worse is still second of two.
        number = min(value, len(self._texts)) if isinstance(question, Rank) else value
        return bool(traits.intersection(condition.traits)) or any(
            low <= number <= high for low, high in condition.ranges
        )

    def _traits(self, question: Question, key: str, part: str, value: Any) -> set[str]:
        if isinstance(question, Edit):
            same = _lines(value) == _lines(self._texts[key])
            return {ANSWERED, "unchanged" if same else "changed"}
        if isinstance(question, Rank):
            given = (self._answers.get(one, {}).get(question.name) for one in self._texts)
            ranks = [question.by_part(own).get(part) for own in given]
            if question.both_bad and ranks == [2, 2]:
                return {ANSWERED, "both_bad"}
            return {ANSWERED, "tie" if ranks.count(value) > 1 else "no_tie"}
        if isinstance(question, WrongStep):
            return {ANSWERED, "any" if value else "none"}
        if isinstance(value, bool):
            return {ANSWERED, "yes" if value else "no"}
        if isinstance(value, list):
            labels = {f"={label}" for entry in value for label in _labels(entry)}
            return {ANSWERED, "any" if value else "none", *labels}
        return {ANSWERED, f"={value}"} if str(value).strip() else set()


def _lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def _labels(entry: object) -> list[str]:
    if isinstance(entry, Mapping):
        return [entry.get("severity", ""), *_paths(entry.get("category") or "")]
    return [str(entry)]
