"""A campaign's screens as a judge is shown them, and what its replies say of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from annotations.campaigns.models import Campaign, Output
from annotations.collection.models import Unit
from annotations.collection.tasks import screen_of
from annotations.database import batches
from evalhub.core.items import Screen
from evalhub.outbound.judge import Judge, orders, reason_in
from evalhub.protocols.questions.rank import VERDICT
from evalhub.protocols.questions.steps import FIRST_WRONG_STEP, WRONG_TOOL

Replies = Mapping[str, str | None]
"""By key. None where the endpoint refused the prompt."""
_DETAILS = (VERDICT, FIRST_WRONG_STEP, WRONG_TOOL)
"""Of an answer, what its value does not say."""


@dataclass(frozen=True)
class Showing:
    """One unit in one order."""

    unit: Unit
    screen: Screen
    place_of: dict[str, int]
    keys: list[str]
    prompt_bytes: int

    @property
    def key(self) -> str:
        return self.keys[0]


@dataclass
class Verdicts:
    answers: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    """By criterion."""
    reasons: dict[str, str] = field(default_factory=dict)
    """By the answers' `task`."""
    refused: set[str] = field(default_factory=set)
    invalid: set[str] = field(default_factory=set)


def units_of(campaign: Campaign) -> QuerySet[Unit]:
    """In serving order, so that a capped run covers a fair sample."""
    units = Unit.objects.filter(item__campaign=campaign, withdrawn=False, locked=False)
    return units.filter(stage=Unit.Stage.JUDGING).order_by("block", "pk")


def showings_of(judge: Judge, unit_ids: Sequence[int]) -> Iterator[Showing]:
    for ids in batches(unit_ids, 500):
        units = Unit.objects.select_related("item").in_bulk(ids)
        outputs = Output.objects.in_bulk({pk for unit in units.values() for pk in unit.outputs})
        for unit in map(units.__getitem__, ids):
            for screen, place_of in orders(screen_of(unit, unit.outputs, outputs)):
                if not (screen.media or any(output.media for output in screen.outputs)):
                    yield Showing(unit, screen, place_of, *judge.keys_and_size(screen))


def verdicts_of(
    campaign: Campaign, judge: Judge, showings: Sequence[Showing], replies: Replies
) -> Verdicts:
    given = [judge.answers_in(replies.get(one.key) or "", one.screen) for one in showings]
    lacking = [one for one, found in zip(showings, given, strict=True) if found is None]
    asked = {one.key for one in lacking if one.key in replies}
    refused = {key for key in asked if replies[key] is None}
    verdicts, spec = Verdicts(refused=refused, invalid=asked - refused), campaign.spec
    # A comparison counts only with both orders, or the first place's advantage would stay in it.
    incomplete = {one.unit.pk for one in lacking}
    for number, (one, found) in enumerate(zip(showings, given, strict=True)):
        if found is None or one.unit.pk in incomplete:
            continue
        verdicts.reasons[str(number)] = reason_in(replies[one.key] or "")
        outputs = {key: str(one.unit.outputs[place]) for key, place in one.place_of.items()}
        positions = {key: position for position, key in enumerate(one.place_of)}
        for measured in judge.protocol.measure(
            one.screen, found, language=spec.language, pretokenized=spec.pretokenized
        ):
            verdicts.answers.setdefault(measured.criterion, []).append(
                {
                    "item": one.unit.item.key,
                    "output": outputs.get(measured.key, f"screen-{one.unit.pk}"),
                    "part": measured.part,
                    "task": number,
                    "screen": one.unit.pk,
                    "position": positions.get(measured.key),
                    "value": measured.value,
                    **{name: measured.extra[name] for name in _DETAILS if name in measured.extra},
                }
            )
    return verdicts
