"""What does the work is imported late: the web server starts faster without pandas."""

import uuid
from typing import Any

from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.handover import releases
from annotations.handover.shared import SharedSource, discard_unshared
from annotations.jobs.registry import job, periodic
from evalhub.core.progress import Progress
from evalhub.errors import InputError
from evalhub.release.parts import Texts

periodic(every_seconds=3600)(releases.discard_old_releases)
periodic(every_seconds=3600)(discard_unshared)


@job("handover.release")
def _release(progress: Progress, campaigns: list[int], texts: str, licence: str) -> dict[str, Any]:
    from annotations.handover.making import make_archive

    found = list(Campaign.objects.filter(pk__in=campaigns).order_by("pk"))
    if len(found) < len(campaigns):
        raise InputError(_("None of your campaigns has this name."))
    # Taken first: what arrives during the work makes the release stale, never falsely current.
    state, name = releases.state_of(found), uuid.uuid4().hex
    outcome = make_archive(found, releases.archive_path(name), Texts(texts), licence, progress)
    return {**outcome, **state, "archive": name}


@job("handover.share")
def _share(progress: Progress, campaign_id: int) -> None:
    if campaign := Campaign.objects.filter(pk=campaign_id).first():
        SharedSource(campaign).write_index(progress)
