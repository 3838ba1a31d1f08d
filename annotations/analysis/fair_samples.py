"""Which of a campaign's judgments must wait after its outputs have changed."""

import math
from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Min

from annotations.campaigns.models import Campaign, Output
from annotations.collection.models import Task, Unit
from annotations.collection.throttle import throttled
from annotations.database import batches
from evalhub.core.kinds import Kind
from evalhub.planning.fair_sample import FairSample, StoredScreen, fair_sample


def fair_sample_of(campaign: Campaign) -> FairSample:
    units = Unit.objects.filter(item__campaign=campaign, after_task__gt=0)
    if not (first_change := units.aggregate(first=Min("after_task"))["first"]):
        return FairSample()
    screens = list(_screens(campaign, first_change if campaign.spec.reuse else None))
    compared = campaign.protocol.compares_outputs
    return fair_sample(screens, campaign.spec.raters_per_item, compared=compared)


def _screens(campaign: Campaign, reused_until: int | None) -> Iterator[StoredScreen]:
    units = Unit.objects.filter(item__campaign=campaign, stage=Unit.Stage.JUDGING)
    tasks = Task.objects.filter(unit__in=units, kind=Kind.REAL)
    begun = dict(tasks.values_list("unit__item").annotate(Min("pk")))
    if reused_until:
        # The earlier campaign began these, though none of its judgments may have come along.
        begun |= dict.fromkeys(
            units.filter(after_task=reused_until).values_list("item", flat=True), 0
        )
    counted = tasks.filter(state=Task.State.ANSWERED, surplus=False, annotator__excluded=False)
    answers = defaultdict(list)
    for unit_id, task_id in counted.order_by("pk").values_list("unit", "pk"):
        answers[unit_id].append(task_id)
    live = units.filter(withdrawn=False).order_by("block", "item", "pk")
    rows = list(live.values_list("pk", "item", "outputs", "systems", "after_task"))
    for batch in throttled(batches(rows, 500)):
        outputs = Output.objects.filter(item__in={row[1] for row in batch})
        makers = dict(outputs.values_list("pk", "systems"))
        for pk, item, shown, systems, after_task in batch:
            # On a document's screen, a text counts only for the systems of that lineup.
            own = {one: [name for name in makers[one] if name in systems] for one in shown}
            yield StoredScreen(item, own, answers[pk], after_task, begun.get(item, math.inf))
