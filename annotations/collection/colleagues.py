"""Keeping half of a study for named colleagues who have yet to start."""

from datetime import timedelta
from functools import reduce
from operator import or_
from typing import NamedTuple

from django.utils import timezone

from annotations.collection.loaded_annotator import LoadedAnnotator
from annotations.collection.models import Annotator, Judgment, Pool, Task
from annotations.collection.reservations import reservation_for

ABSENT_AFTER = timedelta(days=1)


class Share(NamedTuple):
    tasks: int
    """The most real tasks that one person may have in all."""
    reservations: int
    """Those of the colleagues who are waited for."""


def share_of(annotator: LoadedAnnotator) -> Share | None:
    """None if nobody is waited for. A colleague has a day from when this person began."""
    campaign = annotator.campaign
    # With two raters for each item, nobody can take more than half.
    if campaign.spec.raters_per_item > 1:
        return None
    to_come = Annotator.objects.filter(
        campaign=campaign, named=True, done=0, stopped="", excluded=False
    ).exclude(pk=annotator.id)
    invited = dict(to_come.values_list("name", "created_at"))
    if not invited:
        return None
    answered = Task.objects.filter(annotator=annotator.id, state=Task.State.ANSWERED).order_by(
        "place"
    )
    first = Judgment.objects.filter(task=answered.values("pk")[:1]).order_by("revision").first()
    now = timezone.now()
    began = first.time if first else now
    names = [name for name, time in invited.items() if max(time, began) > now - ABSENT_AFTER]
    if not names:
        return None
    units = Pool.objects.values_list("units", flat=True).get(campaign=campaign)
    reservations = reduce(or_, (reservation_for(campaign.spec, name) for name in names))
    return Share(max(1, units // 2), reservations)
