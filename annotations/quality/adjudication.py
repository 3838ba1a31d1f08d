"""Members' decisions on gold answers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotations.campaigns.models import Campaign, Output
from annotations.campaigns.services import log, mark_changed
from annotations.collection.models import Flag, Unit
from annotations.collection.tasks import screen_of
from annotations.database import writing
from annotations.quality.examples import check_value, markable_criteria
from annotations.quality.models import Adjudication
from evalhub.core.criteria import Criterion
from evalhub.core.items import Screen
from evalhub.core.kinds import Kind
from evalhub.core.known_answers import expected_range
from evalhub.errors import InputError
from evalhub.protocols import Protocol
from evalhub.protocols.answers import InvalidValue
from evalhub.protocols.questions import Edit, Question, Spans
from evalhub.protocols.questions.base import Subject

Place = tuple[str, str, str]
"""What one gold answer of an output is about: a criterion, a part, and a rank's rival."""
_SEEN_BY_THE_RIVAL = {"win": "loss", "tie": "tie", "loss": "win"}


@dataclass(frozen=True)
class Decision:
    output: str
    criterion: str
    part: str
    rival: str
    value: float | str
    extra: dict[str, Any]
    """The `spans` or the `edit` that the value was measured from."""
    member: str
    time: datetime

    @property
    def place(self) -> Place:
        return self.criterion, self.part, self.rival


def decidable_criteria(campaign: Campaign) -> dict[str, Criterion]:
    """A chat or a written text has only one rater."""
    return {} if campaign.protocol.blank else markable_criteria(campaign.protocol)


def questions_by_criterion(protocol: Protocol) -> dict[str, Question]:
    return {one.name: question for question in protocol.questions for one in question.criteria()}


def flags_of(campaign: Campaign) -> QuerySet[Flag]:
    """A degraded text is meant to look broken, so flags on controls are left out."""
    flags = Flag.objects.filter(task__annotator__campaign=campaign, task__kind=Kind.REAL)
    return flags.filter(task__unit__withdrawn=False).order_by("pk")


def _stored(campaign: Campaign) -> QuerySet[Adjudication]:
    return Adjudication.objects.filter(output__item__campaign=campaign).order_by("pk")


def decisions_of(campaign: Campaign) -> list[Decision]:
    """One on a pair comes twice, as each of its outputs sees it."""
    fields = ("output", "criterion", "part", "rival", "value", "extra", "user__username", "time")
    found = []
    for output, name, part, rival, value, extra, user, time in _stored(campaign).values_list(
        *fields
    ):
        sides = [(output, rival or "", value)]
        if rival:
            sides.append((rival, output, _SEEN_BY_THE_RIVAL[value]))
        found += [
            Decision(str(own), name, part, str(other), seen, extra, user or "", time)
            for own, other, seen in sides
        ]
    return found


def decisions_for_the_gold(campaign: Campaign) -> Iterator[dict[str, Any]]:
    for one in _stored(campaign):
        row = {"output": str(one.output_id), "criterion": one.criterion, "part": one.part}
        rival = {"rival": str(one.rival_id)} if one.rival_id else {}
        yield row | {"value": one.value} | rival | one.extra


def screen_with(*outputs: Output) -> Screen:
    """Outputs of one item, as a task would show them."""
    unit = Unit(item=outputs[0].item, stage=Unit.Stage.JUDGING)
    return screen_of(unit, [one.pk for one in outputs], {one.pk: one for one in outputs})


def parts_of(question: Question, screen: Screen) -> dict[str, str]:
    """The statements, turns or quiz questions of a screen's first output, by their ids."""
    asked = question.present(screen)
    parts = asked.get("parts_of", {}).get(screen.outputs[0].key) or asked.get("parts") or ()
    return {part["id"]: part["text"] for part in parts}


def decide(campaign: Campaign, output_id: int, values: Mapping[Place, Any], user: User) -> None:
    """Set some of an output's gold answers, all or none. A value of None takes a decision back.

    A rank is decided against one rival at a time, as `win`, `tie` or `loss`. Errors are decided as
    a list of spans, and a post-edit as its text.
    """
    outputs = Output.objects.filter(item__campaign=campaign).select_related("item")
    if (output := outputs.filter(pk=output_id).first()) is None:
        raise InputError(_("This campaign has no such output."))
    if not values:
        raise InputError(_("Give an answer first."))
    changes = [_change(campaign, output, place, value) for place, value in values.items()]
    with writing():
        for place, decided in changes:
            if decided is None:
                Adjudication.objects.filter(**place).delete()
            else:
                defaults = decided | {"user": user, "time": timezone.now()}
                Adjudication.objects.update_or_create(**place, defaults=defaults)
        log(campaign, user, gettext_noop("Adjudicated an item"), output.item.key)
        mark_changed(campaign)


def _change(
    campaign: Campaign, output: Output, place: Place, value: Any
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """The row that a value is for, and what that is to hold."""
    (name, part, rival), criteria = place, decidable_criteria(campaign)
    if name not in criteria:
        raise InputError(
            _("%(name)s cannot be adjudicated. These can: %(known)s.")
            % {"name": name, "known": ", ".join(criteria) or _("none")}
        )
    questions, screen = questions_by_criterion(campaign.protocol), screen_with(output)
    asking = [questions[one] for one in (name, *criteria[name].derived_from) if one in questions]
    if part and not any(part in parts_of(question, screen) for question in asking):
        raise InputError(_("This campaign has no such output."))
    row = {"output": output, "criterion": name, "part": part, "rival": None}
    if criteria[name].level == "rank":
        return _of_a_pair(row, rival, value)
    if rival:
        raise InputError(
            _("Only a comparison has a rival. Leave it out for %(name)s.") % {"name": name}
        )
    if value is None:
        return row, None
    question = questions.get(name)
    if isinstance(question, Spans | Edit) and not _is_a_figure(value, question):
        return row, _measured(campaign, question, screen, value)
    return row, {"value": _point(campaign, criteria[name], value), "extra": {}}


def _is_a_figure(value: Any, question: Question) -> bool:
    if isinstance(question, Edit):
        return not isinstance(value, str)
    return not isinstance(value, list)


def _of_a_pair(
    row: dict[str, Any], rival: str, outcome: Any
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """A pair has one row, under the lower of its ids."""
    output = row["output"]
    other = next((one for one in output.item.outputs.all() if str(one.pk) == rival), output)
    if other == output or outcome not in (None, *_SEEN_BY_THE_RIVAL):
        message = _("For %(name)s, name another output of the item as rival, and win, tie or loss.")
        raise InputError(message % {"name": row["criterion"]})
    if other.pk < output.pk:
        output, other, outcome = other, output, _SEEN_BY_THE_RIVAL.get(outcome)
    decided = {"value": outcome, "extra": {}} if outcome else None
    return row | {"output": output, "rival": other}, decided


def _measured(
    campaign: Campaign, question: Question, screen: Screen, answer: Any
) -> dict[str, Any]:
    """Checked and weighed exactly as a rater's answer is."""
    spec = campaign.spec
    subject = Subject(screen, screen.outputs[0], spec.language, spec.pretokenized)
    try:
        measured = next(question.measure(question.clean(answer, subject), subject))
    except InvalidValue as error:
        raise InputError(str(error)) from None
    extra = {name: measured.extra[name] for name in ("spans", "edit") if name in measured.extra}
    return {"value": measured.value, "extra": extra}


def _point(campaign: Campaign, criterion: Criterion, value: Any) -> float | str:
    check_value(value, criterion, campaign.protocol)
    if criterion.level == "nominal":
        return str(value)
    low, high = expected_range(value) or (0, 0)
    if low != high or (criterion.level != "interval" and low != int(low)):
        raise InputError(_("Give one point of the scale for %(name)s.") % {"name": criterion.name})
    return low
