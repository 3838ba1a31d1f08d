"""What the page and the API for metrics share."""

from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotations.analysis.scoring.services import request_scores
from annotations.analysis.scoring.uploads import upload_scores
from annotations.campaigns.models import Campaign
from annotations.campaigns.services import log
from annotations.collection.setup.update import update_campaign
from annotations.jobs.models import Job
from annotations.jobs.registry import job
from annotations.jobs.services import enqueue, latest_job
from annotations.studio.uploads import Upload
from evalhub.errors import InputError
from evalhub.progress import Progress


def configure(campaign: Campaign, user: User, **settings: Any) -> None:
    """Set `metrics`, `judge` or both, as an update of the campaign file would."""
    update_campaign(campaign, campaign.spec.model_copy(update=settings), user=user)
    request_scores(Campaign.objects.get(pk=campaign.pk))


def last_upload(campaign: Campaign) -> Job | None:
    return latest_job(f"scores:{campaign.pk}")


def start_upload(
    campaign: Campaign, user: User, file: UploadedFile, lower_is_better: list[str]
) -> Job:
    with Upload.receiving(user, "scores") as upload:
        arguments = {
            "campaign_id": campaign.pk,
            "upload": asdict(upload),
            "name": upload.add(file),
            "lower_is_better": lower_is_better or None,
        }
        started = enqueue("studio.scores", arguments, key=f"scores:{campaign.pk}", owner=user)
        if started.arguments != arguments:
            raise InputError(_("Earlier work is still running. Try again when it has finished."))
    return started


@job("studio.scores")
def _upload(
    progress: Progress,
    campaign_id: int,
    upload: dict[str, Any],
    name: str,
    lower_is_better: list[str] | None,
) -> dict[str, Any]:
    sent, campaign = Upload(**upload), Campaign.objects.get(pk=campaign_id)
    with sent.reading():
        columns = upload_scores(campaign, sent.files / name, lower_is_better)
    log(campaign, User.objects.get(pk=sent.owner_id), gettext_noop("Uploaded scores"), name)
    sent.discard()
    return {
        "scores": [
            {"name": column.name, "matched": column.count, "unmatched": column.data["unmatched"]}
            for column in columns
        ]
    }
