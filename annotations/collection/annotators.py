"""Adding, stopping and excluding annotators."""

import time
from collections.abc import Sequence
from itertools import count, islice

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotations.campaigns.models import Campaign
from annotations.campaigns.services import log, mark_changed
from annotations.collection import slots
from annotations.collection.models import Annotator, Exclusion, Task
from annotations.database import writing
from evalhub.core.kinds import Kind
from evalhub.errors import InputError


def invite(campaign: Campaign, names: Sequence[str] = (), unnamed: int = 0) -> list[Annotator]:
    """Make personal links. A name that is taken gives the annotator who has it."""
    with writing():
        slots.lock_pool(campaign)
        present = {annotator.name: annotator for annotator in campaign.annotators.all()}
        numbered = (f"annotator-{number}" for number in count(1))
        free = (name for name in numbered if name not in present and name not in names)
        wanted = list(dict.fromkeys([*names, *islice(free, unnamed)]))
        new = [
            Annotator(campaign=campaign, name=name, named=name in names)
            for name in wanted
            if name not in present
        ]
        present |= {annotator.name: annotator for annotator in Annotator.objects.bulk_create(new)}
    return [present[name] for name in wanted]


def stop(annotator: Annotator, reason: str) -> None:
    """Give someone no more tasks. What they have answered still counts."""
    with writing():
        _row(annotator).update(stopped=reason, lease_until=None)
        _free_held(annotator)
    annotator.stopped = reason


def restart(annotator: Annotator) -> None:
    if annotator.round:
        raise InputError(_("This rater's judgments were reused from an earlier campaign."))
    _row(annotator).update(stopped="")
    annotator.stopped = ""


def exclude(annotator: Annotator, reason: str, user: User | None = None) -> None:
    """Stop counting someone's judgments, and offer their slots to others."""
    if not reason.strip():
        raise InputError(_("Give a reason for the exclusion: the report will state it."))
    with writing():
        if _row(annotator).filter(excluded=False).update(excluded=True, lease_until=None):
            slots.lock_pool(annotator.campaign)
            slots.free(annotator.campaign, annotator.tasks.all())
            Exclusion.objects.create(annotator=annotator, reason=reason)
            log(
                annotator.campaign, user, gettext_noop("Excluded a rater"), f"{annotator}: {reason}"
            )
            mark_changed(Campaign(pk=annotator.campaign_id))
    annotator.excluded = True


def reinstate(annotator: Annotator, user: User | None = None) -> None:
    """Count their judgments again, as far as others have not filled the slots."""
    with writing():
        if _row(annotator).filter(excluded=True).update(excluded=False):
            slots.lock_pool(annotator.campaign)
            answered = annotator.tasks.filter(kind=Kind.REAL, state=Task.State.ANSWERED)
            answered.filter(unit__withdrawn=False).update(surplus=True)
            slots.count_surplus(annotator.campaign)
            annotator.exclusions.filter(lifted_at=None).update(lifted_at=timezone.now())
            log(annotator.campaign, user, gettext_noop("Reinstated a rater"), annotator.name)
            mark_changed(Campaign(pk=annotator.campaign_id))
    annotator.excluded = False


def expire_leases() -> None:
    expired = Annotator.objects.filter(lease_until__lt=time.time())
    for annotator in expired.select_related("campaign"):
        with writing():
            if expired.filter(pk=annotator.pk).update(lease_until=None):
                _free_held(annotator)


def _row(annotator: Annotator) -> QuerySet[Annotator]:
    return Annotator.objects.filter(pk=annotator.pk)


def _free_held(annotator: Annotator) -> None:
    slots.lock_pool(annotator.campaign)
    slots.free(annotator.campaign, annotator.tasks.filter(state=Task.State.HELD))
