"""The releases that the worker makes. Each is kept for a day."""

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotations.analysis.reports import fingerprints
from annotations.campaigns.models import Campaign
from annotations.handover.services import handover_of
from annotations.jobs.models import Job
from annotations.jobs.services import enqueue, latest_job
from evalhub.errors import InputError
from evalhub.release.disclosure import FreeText, TextKind
from evalhub.site.home import private_folder

KEPT_SECONDS = 24 * 3600


def release_folder() -> Path:
    """Beside the stored files, since a backup need not hold what can be made again."""
    return private_folder(Path(settings.MEDIA_ROOT).with_name("releases"))


def archive_path(name: str) -> Path:
    return release_folder() / f"{name}.zip"


def discard_old_releases() -> None:
    for path in release_folder().glob("*.zip"):
        if path.stat().st_mtime < time.time() - KEPT_SECONDS:
            path.unlink(missing_ok=True)
            path.with_suffix(".json").unlink(missing_ok=True)


def decisions_digest(campaigns: Sequence[Campaign]) -> str:
    """Changes when something that was shown may no longer be: by a review, or by an erasure."""
    state = [
        [handover_of(one).decisions, one.annotators.filter(name__contains="erased-").count()]
        for one in campaigns
    ]
    return hashlib.sha256(json.dumps(state).encode()).hexdigest()[:16]


def _basis(campaigns: Sequence[Campaign]) -> str:
    state = [
        fingerprints(*(one.pk for one in campaigns)),
        [handover_of(c).answers for c in campaigns],
    ]
    return hashlib.sha256(json.dumps(state).encode()).hexdigest()[:16]


def state_of(campaigns: Sequence[Campaign]) -> dict[str, str]:
    return {"basis": _basis(campaigns), "decisions": decisions_digest(campaigns)}


@dataclass(frozen=True)
class Release:
    """The last one that was asked for."""

    campaigns: Sequence[Campaign]
    job: Job

    @property
    def archive(self) -> Path:
        return archive_path(self.job.result["archive"])

    @property
    def is_made(self) -> bool:
        return self.job.state == Job.State.DONE and self.archive.exists()

    @property
    def may_leave(self) -> bool:
        return self.is_made and self.job.result["decisions"] == decisions_digest(self.campaigns)

    @property
    def is_current(self) -> bool:
        return self.may_leave and self.job.result["basis"] == _basis(self.campaigns)

    def free_texts(self) -> list[FreeText]:
        listed = json.loads(self.archive.with_suffix(".json").read_bytes())
        return [FreeText(**one | {"kind": TextKind(one["kind"])}) for one in listed]


def _key(campaigns: Sequence[Campaign]) -> str:
    first = campaigns[0]
    return f"release:{first.pk}:{first.created_at.timestamp()}:{len(campaigns)}"


def last_release(campaigns: Sequence[Campaign]) -> Release | None:
    job = latest_job(_key(campaigns))
    return Release(campaigns, job) if job else None


def start_release(campaigns: Sequence[Campaign], user: User, texts: str, licence: str) -> Job:
    arguments = {"campaigns": [one.pk for one in campaigns], "texts": texts, "licence": licence}
    job = enqueue("handover.release", arguments, key=_key(campaigns), owner=user)
    if job.arguments != arguments:
        raise InputError(_("Earlier work is still running. Try again when it has finished."))
    return job
