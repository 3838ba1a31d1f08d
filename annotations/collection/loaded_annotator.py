"""An annotator as the work routes hold them: one row, read and written in plain SQL."""

import time
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import NamedTuple

from django.conf import settings
from django.http import Http404
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import cached_campaign
from annotations.collection.extensions import Extension, extensions_of
from annotations.collection.models import Annotator
from annotations.collection.tasks import LoadedTask, load_tasks
from annotations.database import execute, for_update, select


@dataclass
class Counters:
    """The columns of `Annotator` that work changes."""

    held: int
    done: int
    skipped: int
    submits: int
    seconds: float
    real_tasks: int
    leases: int
    next_place: int
    cursor: int
    shown_at: float
    lease_until: float | None
    begun_block: int | None
    begun_run: int | None


class PoolSize(NamedTuple):
    open_slots: int
    most_tasks: int
    """That one person could be given."""


_POOL = "p.open_slots, CASE WHEN p.one_version_each THEN p.items ELSE p.units END"
_COUNTERS = [f'"{counter.name}"' for counter in fields(Counters)]
_READ = ", ".join(f"a.{column}" for column in ["stopped", "excluded", *_COUNTERS])
_WRITE = ", ".join(f"{column} = %s" for column in _COUNTERS)


@dataclass
class LoadedAnnotator:
    id: int
    name: str
    campaign: Campaign
    stopped: str
    excluded: bool
    counters: Counters
    pool: PoolSize
    extensions: list[Extension] = field(init=False)
    reason_to_wait: str = ""
    """Set by a lease that left open work to others."""

    def __post_init__(self) -> None:
        self.extensions = extensions_of(self.campaign)

    def as_model(self) -> Annotator:
        annotator = Annotator.objects.get(pk=self.id)
        annotator.campaign = self.campaign
        return annotator

    def lock(self) -> None:
        """Make one person's requests take turns, and read what an earlier one has changed."""
        ((self.stopped, self.excluded, *counters),) = select(
            f"SELECT {_READ} FROM collection_annotator a WHERE id = %s{for_update()}", self.id
        )
        self.counters = Counters(*counters)

    def reread_pool(self) -> None:
        sql = f"SELECT {_POOL} FROM collection_pool p WHERE campaign_id = %s"
        self.pool = PoolSize(*select(sql, self.campaign.pk)[0])

    def task(self, public_id: str) -> LoadedTask:
        """One of this person's own tasks."""
        queue = _queue(self.id, self.counters.leases, self.campaign.texts_version)
        if task := queue.get(public_id):
            return task
        if tasks := load_tasks(self.id, "t.public_id = %s", public_id):
            return tasks[0]
        raise Http404(_("You have no task with this id."))

    def renew_lease(self) -> None:
        if self.lapsed_for_good:
            return
        until = time.time() + settings.EVALHUB_LEASE_SECONDS
        self.counters.lease_until = until if self.counters.held else None

    def save(self) -> None:
        values = vars(self.counters).values()
        execute(f"UPDATE collection_annotator SET {_WRITE} WHERE id = %s", *values, self.id)

    @property
    def lapsed(self) -> bool:
        """Their queue is still there, but its slots went back to the pool."""
        return self.counters.held > 0 and self.counters.lease_until is None

    @property
    def lapsed_for_good(self) -> bool:
        return self.lapsed and self.campaign.state == Campaign.State.CLOSED

    @property
    def dismissed(self) -> bool:
        return bool(self.stopped or self.excluded)


@lru_cache(maxsize=1024)
def _queue(annotator_id: int, lease: int, texts_version: str) -> dict[str, LoadedTask]:
    """A lease's screens, read at once."""
    tasks = load_tasks(annotator_id, "t.state = 'held' ORDER BY t.place LIMIT 24")
    return {task.public_id: task for task in tasks}


def load_annotator(token: str) -> LoadedAnnotator | None:
    rows = select(
        f"SELECT a.id, a.name, c.id, c.version, {_POOL}, {_READ} FROM collection_annotator a "
        f"JOIN campaigns_campaign c ON c.id = a.campaign_id "
        f"JOIN collection_pool p ON p.campaign_id = c.id WHERE a.token = %s",
        token,
    )
    if not rows:
        return None
    annotator_id, name, campaign_id, version, *rest = rows[0]
    pool, (stopped, excluded, *counters) = PoolSize(*rest[:2]), rest[2:]
    campaign = cached_campaign(campaign_id, version)
    return LoadedAnnotator(
        annotator_id, name, campaign, stopped, excluded, Counters(*counters), pool
    )
