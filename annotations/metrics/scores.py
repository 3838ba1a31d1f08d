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
from annotations.collection.setup.update import change_settings
from annotations.jobs.models import Job
from annotations.jobs.registry import job
from annotations.jobs.services import enqueue, latest_job
from annotations.studio.uploads import Upload
from evalhub.core.progress import Progress
from evalhub.errors import InputError


def configure(campaign: Campaign, user: User, **settings: Any) -> None:
    """Set `metrics`, `judge` or both, as an update of the campaign file would."""
    change_settings(campaign, settings, user)
    request_scores(Campaign.objects.get(pk=campaign.pk))


def last_upload(campaign: Campaign) -> Job | None:
    return latest_job(f"scores:{campaign.pk}")


def start_upload(
    campaign: Campaign,
    user: User,
    file: UploadedFile,
    lower_is_better: list[str],
    id_offset: int | None = None,
    *,
    by_api: bool = False,
) -> Job:
    with Upload.receiving(user, "scores") as upload:
        name = upload.add(file)
        return start_reading(
            campaign, user, upload, name, lower_is_better, id_offset, by_api=by_api
        )


def start_reading(
    campaign: Campaign,
    user: User,
    upload: Upload,
    name: str,
    lower_is_better: list[str],
    id_offset: int | None = None,
    *,
    by_api: bool = False,
) -> Job:
    arguments = {
        "campaign_id": campaign.pk,
        "upload": asdict(upload),
        "name": name,
        "lower_is_better": lower_is_better or None,
        "id_offset": id_offset,
        "by_api": by_api,
    }
    return _start(campaign, user, arguments)


def _start(campaign: Campaign, user: User, arguments: dict[str, Any]) -> Job:
    started = enqueue("studio.scores", arguments, key=f"scores:{campaign.pk}", owner=user)
    if started.arguments != arguments:
        raise InputError(_("Earlier work is still running. Try again when it has finished."))
    return started


def likely_offset(upload_job: Job | None) -> int | None:
    """What to add to the ids, if that is the question at which an upload stopped."""
    if upload_job is None or upload_job.state != Job.State.FAILED:
        return None
    return Upload(**upload_job.arguments["upload"]).notes.get("likely_offset")


def answer_offset(campaign: Campaign, user: User, id_offset: int) -> None:
    """Go on with the file that was asked about."""
    asked = last_upload(campaign)
    if asked and likely_offset(asked):
        _start(campaign, user, asked.arguments | {"id_offset": id_offset, "by_api": False})


@job("studio.scores")
def _upload(
    progress: Progress,
    campaign_id: int,
    upload: dict[str, Any],
    name: str,
    lower_is_better: list[str] | None,
    id_offset: int | None = None,
    by_api: bool = False,
) -> dict[str, Any]:
    sent, campaign = Upload(**upload), Campaign.objects.get(pk=campaign_id)
    try:
        with sent.reading():
            columns = upload_scores(campaign, sent.files / name, lower_is_better, id_offset)
    except InputError as error:
        offset = next((one.value for one in error.settings if one.name == "id_offset"), None)
        sent.note(likely_offset=offset and int(offset))
        if offset and by_api:
            advice = _("Send the file again with the field id_offset, such as %(value)s.")
            raise InputError(f"{error} {advice % {'value': offset}}") from error
        raise
    log(campaign, User.objects.get(pk=sent.owner_id), gettext_noop("Uploaded scores"), name)
    sent.discard()
    return {
        "scores": [
            {"name": column.name, "matched": column.count, "unmatched": column.data["unmatched"]}
            for column in columns
        ]
    }
