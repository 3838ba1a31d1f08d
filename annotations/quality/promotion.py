"""Turning the items on which a pilot's raters agreed into examples."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from statistics import fmean
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotations.analysis.observations import observation_rows
from annotations.campaigns.models import Campaign, Output
from annotations.jobs.models import Job
from annotations.jobs.services import enqueue
from annotations.quality.config import LIST_OF_KIND, change_list, quality_of
from annotations.quality.examples import markable_criteria
from annotations.quality.known_spans import agreed_spans
from evalhub.core.criteria import Criterion
from evalhub.core.kinds import Kind
from evalhub.core.progress import Progress
from evalhub.errors import InputError

Votes = dict[str, dict[int, list[Any]]]
"""One screen's answers, by criterion and output."""
_CLOSE = 0.2
"""Scores agree within this share of their scale, and the known answer allows as much either way."""


def promotion_key(campaign: Campaign) -> str:
    return f"promote:{campaign.pk}"


def start_promotion(campaign: Campaign, pilot: Campaign, kind: str, count: int, user: User) -> Job:
    if pilot.protocol.meaning() != campaign.protocol.meaning():
        raise InputError(_("The pilot asked other questions, so its answers do not carry over."))
    ids = {"campaign_id": campaign.pk, "pilot_id": pilot.pk, "user_id": user.pk}
    arguments = {**ids, "kind": kind, "count": count}
    return enqueue("quality.promote", arguments, key=promotion_key(campaign), owner=user)


def promote(
    campaign: Campaign, pilot: Campaign, kind: str, count: int, user: User, progress: Progress
) -> int:
    """Add up to `count` of the pilot's clearest screens, and return how many there were."""
    agreed = _agreed(pilot, progress)
    campaign = Campaign.objects.get(pk=campaign.pk)
    quality = quality_of(campaign)
    used = {(one.source, *one.outputs) for each in LIST_OF_KIND for one in quality.examples(each)}
    examples = filter(None, (_example(outputs, answer) for outputs, answer in agreed))
    new = list(
        islice((one for one in examples if (one["source"], *one["outputs"]) not in used), count)
    )
    if not new:
        raise InputError(
            _("The pilot has no further text-only items on which two or more raters agreed.")
        )
    change_list(campaign, user, LIST_OF_KIND[kind], lambda _now, entries: [*entries, *new])
    return len(new)


def _agreed(
    pilot: Campaign, progress: Progress
) -> Iterator[tuple[tuple[int, ...], dict[str, Any]]]:
    """Taking turns among labels, or between the ends of the scale, from the clearest down."""
    derived = {one.name for one in pilot.protocol.derived}
    criteria = [
        one for one in markable_criteria(pilot.protocol).values() if one.name not in derived
    ]
    sides = defaultdict(list)
    for outputs, votes in _votes_by_screen(pilot, progress).items():
        asked = [criterion for criterion in criteria if criterion.name in votes]
        answer = {one.name: [_known(one, votes[one.name][pk]) for pk in outputs] for one in asked}
        if asked and None not in chain(*answer.values()):
            given = votes[asked[0].name][outputs[0]]
            if asked[0].scorer == "spans":
                given = list(map(len, given))
            side, clarity = _side(asked[0], given)
            sides[side].append((-len(given), -clarity, outputs, answer))
    turns = chain(*zip_longest(*(sorted(own, key=lambda one: one[:3]) for own in sides.values())))
    return (entry[2:] for entry in turns if entry)


def _votes_by_screen(pilot: Campaign, progress: Progress) -> dict[tuple[int, ...], Votes]:
    tasks: dict[str, dict[tuple[str, int], Any]] = defaultdict(dict)
    for row in observation_rows(pilot, progress=progress):
        if row["kind"] == Kind.REAL and not row["excluded"] and not row["part"] and row["system"]:
            value = json.loads(row["spans"]) if "spans" in row else row["value"]
            # An answer about a whole document is of no one output.
            if row["output"].isdecimal():
                tasks[row["task"]][row["criterion"], int(row["output"])] = value
    screens: dict[tuple[int, ...], Votes] = defaultdict(
        lambda: defaultdict(lambda: defaultdict(list))
    )
    for answers in tasks.values():
        votes = screens[tuple(sorted({pk for _name, pk in answers}))]
        for (name, pk), value in answers.items():
            votes[name][pk].append(value)
    return screens


def _known(criterion: Criterion, values: list[Any]) -> Any:
    """The answer to expect, or None where the raters did not agree."""
    if len(values) < 2:
        return None
    if criterion.scorer == "spans":
        return agreed_spans(values)
    if criterion.level not in ("interval", "ordinal"):
        agreed = values[0] if criterion.level == "nominal" else int(values[0])
        return agreed if len(set(values)) == 1 else None
    low, mean = criterion.minimum or 0, fmean(values)
    # A penalty has no upper end, so its tolerance grows with it.
    high = max(5, 3 * mean) if criterion.maximum is None else criterion.maximum
    close = max(_CLOSE * (high - low), criterion.level == "ordinal" and high - low > 1)
    if max(values) - min(values) > close:
        return None
    digits = 0 if high - low > 1 else 2
    ends = max(low, mean - close), min(high, mean + close)
    return "..".join(f"{round(end, digits):g}" for end in ends)


def _side(criterion: Criterion, values: list[Any]) -> tuple[Any, float]:
    if criterion.level not in ("interval", "ordinal"):
        return values[0], 0
    middle = ((criterion.minimum or 0) + (criterion.maximum or 2)) / 2
    return fmean(values) > middle, abs(fmean(values) - middle)


def _example(output_ids: tuple[int, ...], answer: dict[str, Any]) -> dict[str, Any] | None:
    outputs = list(Output.objects.filter(pk__in=output_ids).select_related("item").order_by("pk"))
    item = outputs[0].item
    # An example's outputs are texts alone: a trace would lose its tool calls, and so its answer.
    if item.media or any(one.media or one.material.keys() - {"spans"} for one in outputs):
        return None
    optional = {
        "reference": item.references[0] if item.references else None,
        "context": [*item.context, *outputs[0].context],
        "material": item.material,
    }
    return {
        "source": item.source,
        **{name: value for name, value in optional.items() if value},
        "outputs": [output.text for output in outputs],
        "answer": {name: own if len(own) > 1 else own[0] for name, own in answer.items()},
    }
