"""The controls with which a member sets gold answers, and reading what they send."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from django.http import QueryDict
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign, Output
from annotations.outputs.lines import Line, RaterAnswer
from annotations.quality.adjudication import Place, questions_by_criterion
from annotations.quality.examples import labels_of
from evalhub.core.criteria import Criterion
from evalhub.core.items import Screen
from evalhub.errors import InputError
from evalhub.protocols import Protocol
from evalhub.protocols.questions import Edit, Question, Spans
from evalhub.protocols.shown import Mark, spans_in

_PREFIX = "gold:"
NO_ERRORS = "none"
_OWN_FIELDS = ("words", "severity", "category", "start", "side", "own")
Choices = list[tuple[str, str]]


@dataclass
class Control:
    """Nothing is filled in beforehand, so that a stale tab undoes no colleague's decision."""

    name: str
    kind: Literal["menu", "number", "spans", "edit"]
    criterion: Criterion
    prompt: str
    choices: Choices = field(default_factory=list)
    errors: list[tuple[str, Mark, str]] = field(default_factory=list)
    """Each span that someone marked: as JSON, as a mark, and its words."""
    sides: Choices = field(default_factory=list)
    severities: Choices = field(default_factory=list)
    categories: Choices = field(default_factory=list)
    sent: dict[str, Any] = field(default_factory=dict)
    """What a refused form held."""


def field_name(place: Place) -> str:
    return _PREFIX + "|".join(place if any(place[1:]) else place[:1])


def place_of(name: str, criteria: dict[str, Criterion]) -> Place:
    rest = name.removeprefix(_PREFIX)
    fitting = [one for one in criteria if f"{rest}|".startswith(f"{one}|")]
    criterion = max(fitting, key=len, default=rest)
    part, _bar, rival = rest[len(criterion) + 1 :].partition("|")
    return criterion, part, rival


def control_for(
    line: Line,
    criterion: Criterion,
    question: Question,
    protocol: Protocol,
    screen: Screen,
    sent: QueryDict | None,
) -> Control:
    asked, name = question.present(screen), field_name(line.place)
    control = Control(name, "menu", criterion, asked["prompt"])
    if sent:
        control.sent = {"value": sent.get(name, ""), "ticked": sent.getlist(name)}
        control.sent |= {key: sent.get(f"{key}:{name}", "") for key in _OWN_FIELDS}
    if criterion.level == "rank":
        control.choices = [("win", _("This one")), ("tie", _("The same")), ("loss", _("The other"))]
    elif isinstance(question, Spans):
        control.kind, control.errors = "spans", _errors(line)
        control.severities, control.categories = _options(asked, "severities", "categories")
        sides = {
            "output": _("In the output"),
            "source": _("In the source"),
            "missing": _("Left out"),
        }
        control.sides = [(side, words) for side, words in sides.items() if side in question.sides]
    elif isinstance(question, Edit):
        edits = dict.fromkeys(one.shown.edit for one in line.said if one.shown.edit is not None)
        control.kind, control.choices = "edit", [(json.dumps(text), text) for text in edits]
    elif criterion.level == "binary":
        control.choices = [("1", _("Yes")), ("0", _("No"))]
    elif criterion.level == "nominal":
        labels = dict(_options(asked, "options")[0])
        control.choices = [(one, labels.get(one, one)) for one in labels_of(protocol, criterion)]
    elif criterion.level == "ordinal" and "options" in asked:
        [points] = _options(asked, "options")
        control.choices = [(point, f"{point} {label}".strip()) for point, label in points]
    else:
        control.kind = "number"
    return control


def _options(asked: dict[str, Any], *names: str) -> list[Choices]:
    return [[(str(one["value"]), one["label"]) for one in asked.get(name, ())] for name in names]


def _errors(line: Line) -> list[tuple[str, Mark, str]]:
    """Two omissions by one rater are two errors; one each by two raters is the same."""
    found: dict[str, tuple[str, Mark, str]] = {}
    marked: list[RaterAnswer] = [*line.said, *line.judge, *filter(None, [line.gold])]
    for said in marked:
        spans = spans_in(said.answer.extra) or []
        for number, (span, (mark, words)) in enumerate(zip(spans, said.quotes, strict=False)):
            value = json.dumps([span, spans[:number].count(span)], sort_keys=True)
            found.setdefault(value, (value, mark, words))
    return sorted(found.values(), key=lambda one: (one[1].side, one[1].start or 0))


def decided_values(
    sent: QueryDict, campaign: Campaign, output: Output, criteria: dict[str, Criterion]
) -> dict[Place, Any]:
    """What a form decides. A control that was left alone decides nothing."""
    questions = questions_by_criterion(campaign.protocol)
    names = {key[key.index(_PREFIX) :] for key in sent if _PREFIX in key}
    values = {}
    for name in sorted(names):
        place = place_of(name, criteria)
        question, value = questions.get(place[0]), sent.get(name) or None
        if isinstance(question, Spans):
            decided: Any = _spans(sent, name, output)
        elif isinstance(question, Edit):
            own = sent.get(f"own:{name}", "").replace("\r\n", "\n")
            decided = own if own.strip() else value and _json(value)
        else:
            decided = value
        if decided is not None:
            values[place] = decided
    return values


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(_("The list has changed. Open it again.")) from None


def _spans(sent: QueryDict, name: str, output: Output) -> list[Any] | None:
    ticked = sent.getlist(name)
    pairs = [_json(one) for one in ticked if one != NO_ERRORS]
    spans = [one[0] if isinstance(one, list) and one else one for one in pairs]
    own = {key: sent.get(f"{key}:{name}", "") for key in _OWN_FIELDS}
    if own["words"].strip() or own["side"] == "missing":
        spans.append(_own_span(own, output))
    if NO_ERRORS in ticked and spans:
        raise InputError(_("Choose either some errors, or “No errors”."))
    return spans if spans or ticked else None


def _own_span(own: dict[str, str], output: Output) -> dict[str, Any]:
    side = own["side"] or "output"
    span: dict[str, Any] = {"side": side, "severity": own["severity"], "category": own["category"]}
    if side == "missing":
        return span
    text, words = output.item.source if side == "source" else output.text, own["words"]
    start = int(own["start"]) if own["start"].isdecimal() and len(own["start"]) < 9 else -1
    if start < 0 or not text.startswith(words, start):
        start = text.find(words)
        if start < 0 or text.find(words, start + 1) >= 0:
            message = _("“%(words)s” must stand exactly once in the text. Select it there instead.")
            raise InputError(message % {"words": words[:80]})
    return span | {"start": start, "end": start + len(words)}
