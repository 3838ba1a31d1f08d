"""Questions answered by writing."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import Field

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _
from evalhub.core.items import ItemRecord, Screen
from evalhub.protocols.answers import (
    InvalidValue,
    Measurement,
    clean_list,
    clean_mapping,
    clean_option,
    clean_text,
)
from evalhub.protocols.material import MAX_PARTS
from evalhub.protocols.questions.base import Question, Random, Subject, perceive

MAX_TEXT_LENGTH = 20_000
MAX_UNIT_LENGTH = 500


class Text(Question):
    type: Literal["text"] = "text"
    max_length: int = Field(5000, ge=1, le=MAX_TEXT_LENGTH)

    controls = frozenset()

    def criteria(self) -> list[Criterion]:
        return [self._criterion("text")]

    def clean(self, value: object, subject: Subject) -> str:
        return clean_text(value, self.max_length, may_be_blank=not self.required)

    def simulate(self, quality: float, subject: Subject, rng: Random) -> str:
        return (subject.screen.reference or "A simulated answer.")[: self.max_length]

    def measure(self, value: Any, subject: Subject) -> Iterator[Measurement]:
        if value.strip():
            yield Measurement(subject.output.key, self.criterion_name, value)

    def present(self, screen: Screen) -> dict[str, Any]:
        return super().present(screen) | {"max_length": self.max_length}


class Edit(Question):
    """The output, corrected in place. It is measured by HTER."""

    type: Literal["edit"] = "edit"
    about: Literal["output"] = "output"
    criterion: str = "hter"
    higher_is_better: Literal[False] = False
    scorer: Literal["hter"] = "hter"

    controls = frozenset({"gold", "attention"})
    longest_output = MAX_TEXT_LENGTH

    @staticmethod
    def _limit(screen: Screen) -> int:
        # Room to translate afresh, but not for a text whose edit distance takes minutes.
        longest = max(len(screen.source), *(len(output.text) for output in screen.outputs))
        return min(2000 + 3 * longest, 2 * MAX_TEXT_LENGTH)

    def criteria(self) -> list[Criterion]:
        return [self._criterion("interval", 0, 1)]

    def check_item(self, item: ItemRecord) -> None:
        if any(len(output.text) > MAX_TEXT_LENGTH for output in item.outputs):
            raise InvalidValue(
                _("A text to post-edit has at most %(limit)s characters. Split it into paragraphs.")
                % {"limit": MAX_TEXT_LENGTH}
            )

    def clean(self, value: object, subject: Subject) -> str:
        nothing_to_say = not (subject.output.text.strip() and subject.screen.source.strip())
        return clean_text(value, self._limit(subject.screen), may_be_blank=nothing_to_say)

    def simulate(self, quality: float, subject: Subject, rng: Random) -> str:
        text = subject.output.text
        gap = " " if " " in text.strip() else ""
        words = text.split() if gap else list(text)
        kept = 0.5 + perceive(quality, rng) / 2
        return gap.join(word if rng.random() < kept else "…" for word in words)

    def measure(self, value: Any, subject: Subject) -> Iterator[Measurement]:
        # Serving a task must not wait for the metrics' libraries to load.
        from evalhub.metrics import hter

        edits, length = hter(subject.output.text, value, subject.language, subject.pretokenized)
        rate = min(1.0, edits / length) if length else float(edits > 0)
        extra = {"edit": value, "edits": edits, "edit_length": length}
        # A browser changes the ends of lines by itself, and a stray Enter at either end is no edit.
        before, after = (text.strip().splitlines() for text in (subject.output.text, value))
        extra["untouched"] = int(before == after)
        yield Measurement(subject.output.key, self.criterion_name, rate, extra=extra)

    def present(self, screen: Screen) -> dict[str, Any]:
        return super().present(screen) | {"max_length": self._limit(screen)}


class Units(Question):
    """Content units written from the references, which a first stage shows as its outputs.

    Each is `{"text": …, "in": [keys of the references that hold it]}`.
    """

    type: Literal["units"] = "units"
    about: Literal["screen"] = "screen"
    required: Literal[True] = True

    stage = 0

    def criteria(self) -> list[Criterion]:
        return []

    def check_item(self, item: ItemRecord) -> None:
        if not (item.material.get("content_units") or any(map(str.strip, item.references))):
            raise InvalidValue(_("It needs references, or a list of `content_units`."))

    def clean(self, value: object, subject: Subject) -> list[dict[str, Any]]:
        keys = [output.key for output in subject.screen.outputs]
        units = []
        for entry in clean_list(value, MAX_PARTS):
            unit = clean_mapping(entry, ("text", "in"))
            holders = {clean_option(key, keys) for key in clean_list(unit.get("in"), len(keys))}
            if not holders:
                raise InvalidValue(_("Tick at least one reference for each statement."))
            text = clean_text(unit.get("text"), MAX_UNIT_LENGTH).strip()
            units.append({"text": text, "in": sorted(holders)})
        if {key for unit in units for key in unit["in"]} != set(keys):
            raise InvalidValue(_("Give at least one statement from every reference."))
        return units

    def simulate(self, quality: float, subject: Subject, rng: Random) -> list[dict[str, Any]]:
        outputs = subject.screen.outputs
        return [{"text": one.text.strip()[:MAX_UNIT_LENGTH], "in": [one.key]} for one in outputs]

    def measure(self, value: Any, subject: Subject) -> Iterator[Measurement]:
        yield from ()

    def present(self, screen: Screen) -> dict[str, Any]:
        return super().present(screen) | {"max_length": MAX_UNIT_LENGTH}
