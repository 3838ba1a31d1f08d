"""What a read-only link shows: a report and an index that are made from the anonymous study."""

import json
import time
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.conf import settings

from annotations.campaigns.models import Campaign, Output
from annotations.handover.identities import disclosure_of
from annotations.handover.releases import decisions_digest
from annotations.handover.setups import anonymous_campaign
from annotations.jobs.models import Job
from annotations.jobs.services import enqueue_unless_just_failed
from annotations.outputs.index import Contents
from annotations.outputs.sources import CampaignSource, words_around_texts
from evalhub.core.progress import Progress, no_progress
from evalhub.release.disclosure import anonymous_material, every_text
from evalhub.site.home import private_folder


def _folder() -> Path:
    return private_folder(Path(settings.MEDIA_ROOT).with_name("shared"))


def _stem(campaign: Campaign) -> str:
    """What was made before a text was withheld, or someone erased, is never opened again."""
    return f"{campaign.pk}-{campaign.created_at:%Y%m%d%H%M%S%f}-{decisions_digest([campaign])}"


class SharedSource(CampaignSource):
    def __init__(self, campaign: Campaign) -> None:
        self.disclosure = disclosure_of(campaign)
        super().__init__(anonymous_campaign(campaign, self.disclosure))
        self.path = _folder() / f"{_stem(campaign)}{self.path.suffix}"
        self._report = self.path.with_suffix(".json")

    def is_small(self) -> bool:
        return False

    def rater_names(self, contents: Contents) -> dict[str, str]:
        return {name: name for name in contents.raters}

    def prepare(self, output: Output) -> None:
        item, disclosure = output.item, self.disclosure
        for owner, names in ((item, ("source", "references")), (output, ("text",))):
            for name in (*names, "context"):
                setattr(owner, name, every_text(getattr(owner, name), disclosure.data))
        about = "\n".join([item.source, *item.references, output.text])
        item.material = anonymous_material(item.material, disclosure, about)
        output.material = every_text(output.material, disclosure.data)

    def request_index(self, fingerprint: str) -> Job:
        key, arguments = f"share:{self.campaign.pk}", self.job_arguments()
        return enqueue_unless_just_failed("handover.share", arguments, key=key)

    def write_index(self, progress: Progress = no_progress) -> None:
        # Imported here to keep pandas and scipy out of processes that only serve pages.
        from annotations.analysis.studies import study_of
        from annotations.outputs.indexing import CampaignDetails, write_index
        from evalhub.release.anonymous import anonymous_study
        from evalhub.report.build import build_report

        fingerprint, started = self.fingerprint(), time.thread_time()
        campaign = Campaign.objects.get(pk=self.campaign.pk)
        study = study_of(campaign, progress)
        disclosure = disclosure_of(campaign)
        study = anonymous_study(study, disclosure)
        written = self.path.with_name(uuid.uuid4().hex)
        written.write_text(json.dumps(build_report(study, progress).to_dict()), "ascii")
        written.replace(self._report)
        # A search would tell whether a guessed name is there.
        words = (self._searchable(own) for own in words_around_texts(campaign))
        keys = {name: name for name in disclosure.identities.pseudonyms.values()}
        write_index(
            self.path, study, fingerprint, stored=CampaignDetails(keys, *words), started=started
        )

    def _searchable(self, words: Mapping[str, str]) -> dict[str, str]:
        hidden = self.disclosure.without_names if self.campaign.protocol.stages == 2 else None
        return every_text(words, hidden or self.disclosure.data)

    def report(self) -> tuple[dict[str, Any] | None, str, Job | None]:
        """The latest, what tells it from others, and the job that is to replace it."""
        index, job = self.open_index()
        if index is None:
            return None, "", job
        index.close()
        version = f"shared:{self._report.name}:{self._report.stat().st_mtime_ns}"
        return json.loads(self._report.read_bytes()), version, job


def discard_unshared() -> None:
    shared = Campaign.objects.filter(shared_links__isnull=False).distinct()
    needed = set(map(_stem, shared))
    for path in _folder().iterdir():
        if path.stem not in needed and path.stat().st_mtime < time.time() - 3600:
            path.unlink(missing_ok=True)
