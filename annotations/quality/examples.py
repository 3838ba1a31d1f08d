"""Examples that a researcher wrote: checking them, serving them, and marking the answers."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from random import Random
from string import ascii_lowercase
from typing import Any

from django.utils.translation import gettext as _

from annotations.collection.tasks import Control, PlannedTask, own_screen
from annotations.quality.config import Example
from annotations.quality.known_spans import span_question, spans_in_words
from annotations.quality.pairs import pair_in_words, pair_questions
from evalhub.core.criteria import Criterion
from evalhub.core.items import ItemRecord, OutputRecord, Screen, ShownOutput, Turn
from evalhub.core.known_answers import expected_range, meets
from evalhub.errors import InputError
from evalhub.formats.campaign_file import CampaignFile
from evalhub.protocols import InvalidValue, Protocol
from evalhub.protocols.known_spans import KnownSpans
from evalhub.protocols.questions import Choice, Spans
from evalhub.protocols.questions.spans import Span
from evalhub.protocols.wording import criterion_label


def markable_criteria(protocol: Protocol) -> dict[str, Criterion]:
    """An example is one segment, so nothing is asked about its whole document."""
    whole = {c.name for q in protocol.questions if q.about == "document" for c in q.criteria()}
    return {c.name: c for c in protocol.criteria() if c.level != "text" and c.name not in whole}


def labels_of(protocol: Protocol, criterion: Criterion) -> list[str]:
    """The values that a nominal criterion can take."""
    return next(
        ["yes", "no"] if question.multiple else question.values
        for question in protocol.questions
        if isinstance(question, Choice) and criterion in question.criteria()
    )


def item_key(example: Example, kind: str) -> str:
    """Its item in the export, which stays the same when other examples come or go."""
    parts = [example.source, example.outputs, example.answer]
    content = json.dumps(parts, sort_keys=True, default=KnownSpans.model_dump)
    return f"{kind}-{hashlib.sha256(content.encode()).hexdigest()[:8]}"


def check_example(example: Example, protocol: Protocol) -> None:
    fewest, most = protocol.min_outputs_per_screen, protocol.outputs_per_screen
    if not fewest <= len(example.outputs) <= most:
        raise InputError(
            _("It has %(count)s outputs, and a screen takes from %(fewest)s to %(most)s.")
            % {"count": len(example.outputs), "fewest": fewest, "most": most}
        )
    if "reference" in protocol.show and example.reference is None:
        raise InputError(_("Real tasks show a reference. Give this one a reference too."))
    if protocol.stages == 2 and not example.material.get("content_units"):
        raise InputError(
            _(
                "This example needs its statements, which only a campaign file can give it, "
                "as content_units under material."
            )
        )
    outputs = [OutputRecord(str(number), text) for number, text in enumerate(example.outputs)]
    references = [example.reference] if example.reference else []
    protocol.check_item(
        ItemRecord("1", outputs, example.source, references, material=example.material)
    )
    criteria = markable_criteria(protocol)
    for name, given in example.answer.items():
        if name not in criteria:
            raise InputError(
                _("Its answer names %(name)s. The criteria are: %(known)s.")
                % {"name": name, "known": ", ".join(criteria)}
            )
        values = given if isinstance(given, list) else [given]
        if len(values) != len(example.outputs):
            raise InputError(
                _("Give %(name)s as a list with one answer for each output.") % {"name": name}
            )
        for value, output in zip(values, example.outputs, strict=True):
            if isinstance(value, KnownSpans):
                _placed(value, name, protocol, example.source, output)
            else:
                check_value(value, criteria[name], protocol)


def _placed(
    known: KnownSpans, name: str, protocol: Protocol, source: str, output: str
) -> KnownSpans:
    if not (question := span_question(protocol, name)):
        raise InputError(_("%(name)s is not answered by marking errors.") % {"name": name})
    try:
        return known.placed(question, source, output)
    except InvalidValue as error:
        raise InputError(f"{name}: {error}") from None


def check_value(value: object, criterion: Criterion, protocol: Protocol) -> None:
    place = {"name": criterion.name, "value": value}
    if criterion.level == "nominal":
        if str(value) not in (labels := labels_of(protocol, criterion)):
            raise InputError(
                _("%(name)s cannot be %(value)s. Its labels are: %(labels)s.")
                % {**place, "labels": ", ".join(labels)}
            )
        return
    bounds = expected_range(value)
    if bounds is None or bounds[0] > bounds[1]:
        raise InputError(
            _("%(name)s cannot be %(value)s. Give a number, or a range such as 3..5.") % place
        )
    lowest = bounds[0] if criterion.minimum is None else criterion.minimum
    highest = bounds[1] if criterion.maximum is None else criterion.maximum
    if bounds[0] < lowest or bounds[1] > highest:
        raise InputError(_("%(name)s cannot be %(value)s, which is off its scale.") % place)


def planned(example: Example, kind: str, protocol: Protocol, rng: Random) -> PlannedTask:
    order = list(range(len(example.outputs)))
    # A tutorial's explanation may speak of "the first text".
    if kind != "tutorial":
        rng.shuffle(order)
    keys = dict(zip(ascii_lowercase, order, strict=False))
    screen = Screen(
        [ShownOutput(key, example.outputs[number]) for key, number in keys.items()],
        example.source,
        example.reference,
        [Turn(role=turn.role, text=turn.text, source=turn.source) for turn in example.context],
        material=example.material,
    )
    expected: dict[str, dict[str, Any]] = {key: {} for key in keys}
    control = Control(screen=asdict(screen), item=item_key(example, kind), expected=expected)
    for key, number in keys.items():
        for name, given in example.answer.items():
            value = given[number] if isinstance(given, list) else given
            if isinstance(value, KnownSpans):
                known = _placed(value, name, protocol, example.source, example.outputs[number])
                control.setdefault("expected_spans", {})[key] = known.model_dump()
            else:
                expected[key][name] = str(value)
    return PlannedTask(kind, None, [], control)


@dataclass(frozen=True)
class Mark:
    key: str
    criterion: str
    given: float | str | None
    expected: str

    @property
    def right(self) -> bool:
        return self.given is not None and meets(self.given, self.expected)


def marked_spans(
    control: Control, answers: Mapping[str, Any], protocol: Protocol
) -> Iterator[tuple[str, Spans, KnownSpans, list[Span]]]:
    """For each output whose errors are known: its key, the question, those, and what was marked."""
    for question in protocol.questions:
        if isinstance(question, Spans):
            for key, known in control.get("expected_spans", {}).items():
                given = answers.get(key, {}).get(question.name, [])
                yield key, question, KnownSpans.model_validate(known), given


def is_right(
    control: Control, answers: Mapping[str, Any], protocol: Protocol, spec: CampaignFile
) -> bool:
    spans = marked_spans(control, answers, protocol)
    return all(mark.right for mark in marks(control, answers, protocol, spec)) and all(
        known.is_met_by(given) for _key, _question, known, given in spans
    )


def marks(
    control: Control, answers: Mapping[str, Any], protocol: Protocol, spec: CampaignFile
) -> Iterator[Mark]:
    """One for each known answer of a task; where a criterion has parts, for each part."""
    measured = protocol.measure(
        own_screen(control), answers, language=spec.language, pretokenized=spec.pretokenized
    )
    for key, known in control["expected"].items():
        for name, expected in known.items():
            values: list[Any] = [m.value for m in measured if (m.key, m.criterion) == (key, name)]
            for value in values or [None]:
                yield Mark(key, name, value, expected)


def answer_in_words(example: Example, protocol: Protocol) -> list[str]:
    """A line for each criterion that an example's answer names."""
    criteria, pairs, lines = markable_criteria(protocol), pair_questions(protocol), []
    for name, given in example.answer.items():
        criterion, values = criteria[name], given if isinstance(given, list) else [given]
        words = pair_in_words(values) if name in pairs else ""
        question = span_question(protocol, name)
        words = words or ", ".join(
            spans_in_words(value, question)
            if question and isinstance(value, KnownSpans)
            else in_words(value, criterion)
            for value in values
        )
        lines.append(f"{criterion_label(criterion)}: {words}")
    return lines


def in_words(value: object, criterion: Criterion) -> str:
    """An answer, known or given, as a person would say it."""
    bounds = None if criterion.level == "nominal" else expected_range(value)
    if bounds is None:
        return "–" if value is None else str(value)
    low, high = bounds
    if low != high:
        return _("%(low)g to %(high)g") % {"low": low, "high": high}
    if criterion.level == "binary":
        return _("Yes") if low else _("No")
    return f"{round(low, 2):g}"
