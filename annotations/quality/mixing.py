"""Making controls for one rater's lease."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from django.db.models import Count

from annotations.campaigns.models import Campaign, Item, Output
from annotations.collection.models import Annotator, Pool, Task
from annotations.collection.tasks import KINDS_WITH_FEEDBACK, Control, PlannedTask
from annotations.quality.config import quality_of
from annotations.quality.documents import control_screen, planted_in
from annotations.quality.examples import item_key, planned
from evalhub.core.kinds import Kind
from evalhub.planning.controls import (
    STANDARD_MIX,
    WRITTEN_MIX,
    NeededChecks,
    fewest_tasks_for,
    mix_controls,
    share_of,
)

# Partners come from this many of a rater's latest tasks, so that a lease costs the same late on.
_REMEMBERED_TASKS = 80
_DONORS = 12
_MOST_IN_A_LEASE = 8
_TASKS_A_CHECK = 10
_CHECKED_WITHIN = 40


@dataclass
class Partner:
    unit_id: int
    outputs: list[int]


def mix_of(campaign: Campaign) -> dict[str, int]:
    """The controls in 100 tasks, of the kinds that suit this campaign's questions."""
    quality, suited = quality_of(campaign), campaign.protocol.controls()
    mix = {kind: weight for kind, weight in WRITTEN_MIX.items() if quality.examples(kind)}
    if campaign.spec.controls == "standard":
        mix |= STANDARD_MIX
    return {kind: weight for kind, weight in mix.items() if kind in suited}


def with_controls(annotator: Annotator, real: list[PlannedTask], rng: Random) -> list[PlannedTask]:
    mix = mix_of(annotator.campaign)
    if not annotator.campaign.protocol.shows_documents:
        return _among_tasks(annotator, real, mix, rng)
    # An example is a document of its own, after the real one.
    written = {kind: weight for kind, weight in mix.items() if kind in WRITTEN_MIX}
    tasks = sorted(_among_tasks(annotator, real, written, rng), key=lambda one: not one.unit_id)
    if real and mix.keys() & STANDARD_MIX.keys():
        tasks += control_screen(annotator, tasks, share_of(mix), rng)
    return tasks


def _among_tasks(
    annotator: Annotator, real: list[PlannedTask], mix: dict[str, int], rng: Random
) -> list[PlannedTask]:
    campaign = annotator.campaign
    has_rule = Kind.ATTENTION in mix and quality_of(campaign).stop_after_missed_checks
    if not mix or not (real or has_rule):
        return real
    work = annotator.tasks.exclude(kind__in=KINDS_WITH_FEEDBACK).exclude(state=Task.State.SKIPPED)
    served = Counter(dict(work.values_list("kind").annotate(Count("pk"))))
    unseen = {kind: _unseen_examples(annotator, kind, rng) for kind in mix if kind in WRITTEN_MIX}
    stock = {kind: served[kind] + len(tasks) for kind, tasks in unseen.items()}
    needed = _needed_checks(annotator, served, stock[Kind.ATTENTION]) if has_rule else None
    if needed and not real:
        # The work has run out before the checks did.
        owed = max(0, needed.count - served[Kind.ATTENTION]) if served[Kind.REAL] else 0
        return unseen[Kind.ATTENTION][:owed]
    latest = work.order_by("-place").values_list("kind", "unit", "outputs", "unit__withdrawn")
    recent = list(latest[:_REMEMBERED_TASKS])
    paired = {unit for kind, unit, _outputs, _withdrawn in recent if kind != Kind.REAL}
    earlier = {
        served.total() - 1 - back: Partner(unit, outputs)
        for back, (kind, unit, outputs, withdrawn) in enumerate(recent)
        if kind == Kind.REAL and unit not in paired and not withdrawn
    }
    partners = [*earlier.values(), *(Partner(task.unit_id or 0, task.outputs) for task in real)]
    texts = _texts_of(partners)
    steps = mix_controls(
        len(real),
        mix,
        rng,
        served=served,
        unpaired=earlier,
        stock=stock,
        needed=needed,
        suits=lambda kind, n: all(_suits(kind, texts[pk]) for pk in partners[n].outputs),
    )
    waiting = {Kind.REAL.value: real[::-1], **unseen}
    tasks = [
        waiting[step.kind].pop()
        if step.partner is None
        else _second_look(campaign, step.kind, partners[step.partner], texts, rng)
        for step in steps
    ]
    return [task for task in tasks if task]


def _needed_checks(annotator: Annotator, served: Counter[str], stock: int) -> NeededChecks:
    """Those that the rule counts to, and one in ten tasks as far as there are more."""
    campaign = annotator.campaign
    misses = quality_of(campaign).stop_after_missed_checks or 0
    # The latest that they could come: this person's work may end there.
    last = Pool.objects.values_list("units", flat=True).get(campaign=campaign) + misses
    if cap := campaign.spec.max_tasks:
        last = min(last, cap - (annotator.done - served.total()))
    within = min(last, max(_CHECKED_WITHIN, _TASKS_A_CHECK * misses))
    count = min(stock, max(misses, within // _TASKS_A_CHECK))
    # Someone may be past that place when the rule is set.
    soon = served.total() + fewest_tasks_for(count - served[Kind.ATTENTION])
    return NeededChecks(count, max(within, min(last, soon)))


def _unseen_examples(annotator: Annotator, kind: str, rng: Random) -> list[PlannedTask]:
    """Some of those that this rater has not met, in random order."""
    campaign = annotator.campaign
    controls = annotator.tasks.filter(kind=kind).values_list("control", flat=True)
    seen = {control["item"] for control in controls if control}
    left = [one for one in quality_of(campaign).examples(kind) if item_key(one, kind) not in seen]
    chosen = rng.sample(left, min(len(left), _MOST_IN_A_LEASE))
    return [planned(example, kind, campaign.protocol, rng) for example in chosen]


def _texts_of(partners: list[Partner]) -> dict[int, dict[str, Any]]:
    outputs = Output.objects.filter(pk__in={pk for one in partners for pk in one.outputs})
    rows = outputs.values(
        "pk", "text", "media", "material", "systems", "item", "item__references", "item__source"
    )
    return {row["pk"]: dict(row) for row in rows}


def _suits(kind: str, output: dict[str, Any]) -> bool:
    # An output of no system is a text of a first stage, or one that was replaced.
    if not output["systems"]:
        return False
    if kind == Kind.REPEAT:
        return True
    # Suggested spans and an output's own media belong to the very text that would change.
    if output["material"] or output["media"] or not output["text"].strip():
        return False
    if kind == Kind.BAD_REFERENCE:
        return True
    # Without a source, the reference is on the screen already.
    references = output["item__references"]
    return bool(output["item__source"] and references) and references[0].strip() not in (
        "",
        output["text"].strip(),
    )


def _second_look(
    campaign: Campaign, kind: str, partner: Partner, texts: dict[int, dict[str, Any]], rng: Random
) -> PlannedTask | None:
    order = rng.sample(partner.outputs, len(partner.outputs))
    changed = texts[rng.choice(order)]
    control = Control()
    if kind == Kind.REFERENCE:
        control["texts"] = {str(changed["pk"]): changed["item__references"][0]}
    elif kind == Kind.BAD_REFERENCE:
        donors = _donors(campaign, changed["item"], rng)
        if not (control := planted_in(changed["pk"], changed["text"], donors, rng)):
            return None
    return PlannedTask(kind, partner.unit_id, order, control)


def _donors(campaign: Campaign, item_id: int, rng: Random) -> Iterator[str]:
    """The references of nearby items, or else their outputs."""
    near = Item.objects.filter(campaign=campaign, pk__range=(item_id - 500, item_id + 500))
    others = list(near.exclude(pk=item_id).values_list("pk", flat=True))
    chosen = rng.sample(others, min(len(others), _DONORS))
    references = Item.objects.filter(pk__in=chosen).values_list("references", flat=True)
    texts = [text for own in references for text in own]
    yield from rng.sample(texts, len(texts))
    texts = list(Output.objects.filter(item__in=chosen).values_list("text", flat=True))
    yield from rng.sample(texts, len(texts))
