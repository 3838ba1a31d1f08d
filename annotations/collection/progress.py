"""How far a campaign has come."""

import time
from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, Q, Sum

from annotations.campaigns.models import Campaign
from annotations.collection.models import Task

ACTIVE_SECONDS = 300


@dataclass
class Tally:
    done: int = 0
    wanted: int = 0


@dataclass
class CampaignProgress:
    done: int
    wanted: int
    systems: dict[str, Tally]
    active_annotators: int
    seconds_of_work_left: float | None
    """For all annotators together, at their pace so far."""


def progress_of(campaign: Campaign) -> CampaignProgress:
    """Counted judgments against wanted ones. It reads every slot: not for annotators' routes."""
    groups = campaign.slots.values_list("unit__systems").annotate(
        done=Count("pk", filter=Q(task__state=Task.State.ANSWERED)), wanted=Count("pk")
    )
    total: Counter[str] = Counter()
    systems = {name: Tally() for name in campaign.systems}
    for names, done, wanted in groups:
        total.update(done=done, wanted=wanted)
        for name in names:
            tally = systems.setdefault(name, Tally())
            tally.done += done
            tally.wanted += wanted
    people = campaign.annotators.aggregate(
        tasks=Sum("done"),
        time=Sum("seconds"),
        active=Count("pk", filter=Q(shown_at__gt=time.time() - ACTIVE_SECONDS, held__gt=0)),
    )
    left = total["wanted"] - total["done"]
    seconds = left * people["time"] / people["tasks"] if people["tasks"] else None
    return CampaignProgress(total["done"], total["wanted"], systems, people["active"], seconds)
