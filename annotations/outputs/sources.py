"""What the tab reads: a campaign, or a file under Analyse a file.

What writes an index is imported late: the web server starts faster without pandas.
"""

import hashlib
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db.models import Sum

from annotations.analysis.reports import fingerprints
from annotations.analysis.scoring.measuring import learns_from_ratings
from annotations.campaigns.models import Campaign, Output
from annotations.collection.models import Task
from annotations.collection.throttle import throttled
from annotations.database import pages
from annotations.jobs.models import Job
from annotations.jobs.services import enqueue_unless_just_failed
from annotations.outputs.index import SUFFIX, Contents, Index
from annotations.quality.adjudication import Decision, decisions_of, flags_of
from annotations.studio import analyses
from annotations.studio.uploads import Upload
from evalhub.core.conversations import conversation_of, visible
from evalhub.core.items import Turn
from evalhub.core.progress import Progress, no_progress
from evalhub.site.home import private_folder

# A study this small is indexed while the request waits, so that a pilot's page is never behind.
FEW_ROWS = 1500
FEW_BYTES = 500_000
_LONGEST_WAIT_SECONDS = 2


@dataclass(frozen=True)
class Flagged:
    output: str
    rater: str
    comment: str
    time: datetime


class Source(ABC):
    """Outputs and raters are known by their keys in the index."""

    name: str
    path: Path
    campaign: Campaign | None = None

    @abstractmethod
    def fingerprint(self) -> str:
        """What changes whenever the index could."""

    @abstractmethod
    def is_small(self) -> bool: ...

    @abstractmethod
    def write_index(self, progress: Progress = no_progress) -> None: ...

    @abstractmethod
    def job_arguments(self) -> dict[str, Any]: ...

    def rater_names(self, contents: Contents) -> dict[str, str]:
        return {name: name for name in contents.raters}

    def prepare(self, output: Output) -> None:  # noqa: B027 (most show it as it is)
        """A chance to change a stored output and its item, in memory, before they are shown."""

    def flags(self) -> list[Flagged]:
        return []

    def decisions(self) -> list[Decision]:
        return []

    def open_index(self) -> tuple[Index | None, Job | None]:
        """The latest index, if there is one, and the job that is to replace it, if it is behind."""
        index, fingerprint = Index.at(self.path), self.fingerprint()
        if index and index.contents.fingerprint == fingerprint:
            return index, None
        if not self.is_small() or (index and index.contents.seconds > _LONGEST_WAIT_SECONDS):
            job = self.request_index(fingerprint)
            return index, job
        if index:
            index.close()
        self.write_index()
        return Index(self.path), None

    def request_index(self, fingerprint: str) -> Job:
        """Have a worker write it, unless one has just failed at that."""
        key = f"outputs:{self.name}"
        arguments = {**self.job_arguments(), "fingerprint": fingerprint}
        return enqueue_unless_just_failed("outputs.index", arguments, key=key)

    def is_indexed(self, fingerprint: str) -> bool:
        if index := Index.at(self.path):
            index.close()
        return index is not None and index.contents.fingerprint == fingerprint


def index_folder() -> Path:
    """Beside the stored files, since a backup need not hold what can be made again."""
    return private_folder(Path(settings.MEDIA_ROOT).with_name("indexes"))


class CampaignSource(Source):
    campaign: Campaign

    def __init__(self, campaign: Campaign) -> None:
        self.campaign, self.name = campaign, f"campaign-{campaign.pk}"
        # After a restore, the same number may be another campaign's.
        self.path = index_folder() / f"{campaign.pk}-{campaign.created_at:%Y%m%d%H%M%S%f}{SUFFIX}"

    def fingerprint(self) -> str:
        return fingerprints(self.campaign.pk)[self.campaign.pk]

    def is_small(self) -> bool:
        campaign = self.campaign
        submits = campaign.annotators.aggregate(all=Sum("submits", default=0))["all"]
        return not (
            submits > FEW_ROWS
            or Output.objects.filter(item__campaign=campaign)[FEW_ROWS:].exists()
            or any(map(learns_from_ratings, campaign.spec.metrics))
        )

    def job_arguments(self) -> dict[str, Any]:
        return {"campaign_id": self.campaign.pk}

    def write_index(self, progress: Progress = no_progress) -> None:
        from annotations.analysis.studies import study_of
        from annotations.outputs.indexing import CampaignDetails, write_index

        # Taken first: what arrives during the work makes the index stale, never falsely current.
        fingerprint, started = self.fingerprint(), time.thread_time()
        campaign = Campaign.objects.get(pk=self.campaign.pk)
        study = study_of(campaign, progress)
        keys = {name: str(pk) for pk, name in campaign.annotators.values_list("pk", "name")}
        stored = CampaignDetails(keys, *words_around_texts(campaign))
        write_index(self.path, study, fingerprint, stored=stored, started=started)

    def rater_names(self, contents: Contents) -> dict[str, str]:
        people = self.campaign.annotators.order_by("pk").values_list("pk", "name")
        return {str(pk): name for pk, name in people}

    def flags(self) -> list[Flagged]:
        fields = ("task__outputs", "task__public_id", "task__state", "task__annotator")
        found = []
        for outputs, task, state, rater, *said in flags_of(self.campaign).values_list(
            *fields, "comment", "time"
        ):
            is_own_output = self.campaign.protocol.blank and state == Task.State.ANSWERED
            for key in [task] if is_own_output else outputs:
                found.append(Flagged(str(key), str(rater), *said))
        return found

    def decisions(self) -> list[Decision]:
        return decisions_of(self.campaign)


def words_around_texts(campaign: Campaign) -> tuple[dict[str, str], dict[str, str]]:
    """By item, and by output."""
    of_items, of_outputs = {}, {}
    for items in throttled(pages(campaign.items.filter(withdrawn=False))):
        for item in items:
            around = [item.references, _turns(item.context), item.material]
            of_items[item.key] = "\n".join(_strings(around))
        outputs = Output.objects.filter(item__in=items).values_list("pk", "context", "material")
        for pk, context, material in outputs:
            said = visible(conversation_of(material), campaign.protocol.show)
            messages = [{**one, "role": ""} for one in said]
            if words := "\n".join(_strings([_turns(context), messages])):
                of_outputs[str(pk)] = words
    return of_items, of_outputs


def _turns(context: Iterable[Turn]) -> list[str]:
    """A document's other segments are found as items of their own."""
    return [turn["text"] for turn in context if turn["role"] not in ("before", "after")]


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _strings(inner)


class FileSource(Source):
    """One group of a finished analysis; by default its first."""

    def __init__(self, upload: Upload, analysis: Job, group: str = "") -> None:
        self.upload, self.analysis = upload, analysis
        self.group = group or next(iter(self.groups), "")
        digest = hashlib.sha256(self.group.encode()).hexdigest()[:16]
        self.name = f"{upload.owner_id}/{upload.id}/{digest}"
        self.path = upload.folder / f"{digest}{SUFFIX}"

    @cached_property
    def groups(self) -> list[str]:
        return analyses.groups_of(self.upload)

    def fingerprint(self) -> str:
        return str(self.analysis.pk)

    def is_small(self) -> bool:
        return analyses.size_of(self.upload) <= FEW_BYTES

    def job_arguments(self) -> dict[str, Any]:
        return {"upload": asdict(self.upload), "group": self.group}

    def write_index(self, progress: Progress = no_progress) -> None:
        from annotations.outputs.indexing import write_index

        started = time.thread_time()
        studies = analyses.studies_of(self.upload, self.analysis.arguments["options"], progress)
        write_index(self.path, studies[self.group], self.fingerprint(), started=started)
