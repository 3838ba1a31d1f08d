"""The work that researchers start and then watch. Each kind has a function that starts it."""

from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign, Edits
from annotations.collection.annotators import invite
from annotations.collection.setup.create import clone_campaign, create_campaigns, size_of
from annotations.collection.setup.edits import Conflict
from annotations.jobs.models import Job
from annotations.jobs.registry import job, periodic
from annotations.jobs.services import enqueue
from annotations.studio import campaign_files
from annotations.studio.analyses import analyze_upload
from annotations.studio.changes import Change
from annotations.studio.page_terms import in_page_terms
from annotations.studio.uploads import Upload, discard_old_uploads
from evalhub.core.progress import Progress
from evalhub.errors import InputError
from evalhub.formats.campaign_keys import in_campaign_terms
from evalhub.formats.campaign_reading import parse_campaign

periodic(every_seconds=3600)(discard_old_uploads)


def _start(kind: str, upload: Upload, key: str = "", **arguments: Any) -> Job:
    arguments["upload"] = asdict(upload)
    owner = User.objects.get(pk=upload.owner_id)
    started = enqueue(kind, arguments, key=key or f"upload:{upload.id}", owner=owner)
    # A double click finds its own job; anything else would be dropped without a word.
    if started.arguments != arguments:
        raise InputError(_("Earlier work is still running. Try again when it has finished."))
    upload.note(job=str(started.pk))
    return started


def job_of(upload: Upload) -> Job | None:
    """The last job that was started on an upload."""
    started = upload.notes.get("job")
    return Job.objects.filter(pk=started).first() if started else None


def start_import(
    upload: Upload, campaign: str | dict[str, Any], *, state: str | None, annotators: int = 0
) -> Job:
    """`campaign` is a campaign file's path or its keys. Without a `state` it is a dry run."""
    return _start("studio.import", upload, campaign=campaign, state=state, annotators=annotators)


@job("studio.import")
def _import(
    progress: Progress,
    upload: dict[str, Any],
    campaign: str | dict[str, Any],
    state: str | None,
    annotators: int,
) -> dict[str, Any]:
    sent = Upload(**upload)
    with in_campaign_terms() if isinstance(campaign, str) else in_page_terms(), sent.reading():
        if isinstance(campaign, str):
            specs, folder = campaign_files.read(sent, campaign)
        else:
            specs, folder = parse_campaign(campaign), sent.files
        owner = User.objects.get(pk=sent.owner_id)
        if state is None:
            sizes = [
                size_of(spec, folder, owner, confined=True, progress=progress) for spec in specs
            ]
            named = [{"name": a.name, **asdict(b)} for a, b in zip(specs, sizes, strict=True)]
            return {"sizes": named}
        created = create_campaigns(
            specs, folder, owner, state=Campaign.State(state), confined=True, progress=progress
        )
    for one in created:
        invite(one, unnamed=annotators)
        if not isinstance(campaign, str):
            Edits.objects.create(campaign=one, settings=None)
    sent.discard_files()
    return {"campaigns": [one.slug for one in created], "series": created[0].group or None}


def start_change(campaign: Campaign, upload: Upload, change: Change, *, dry_run: bool) -> Job:
    key = "" if dry_run else f"change:{campaign.pk}"
    arguments = {"campaign": campaign.pk, "change": asdict(change), "dry_run": dry_run}
    return _start("studio.change", upload, key, **arguments)


@job("studio.change")
def _change(
    progress: Progress, upload: dict[str, Any], campaign: int, change: dict[str, Any], dry_run: bool
) -> dict[str, Any]:
    sent = Upload(**upload)
    is_by_file = bool(change["file"]) or sent.notes.get("purpose") != f"change {campaign}"
    with in_campaign_terms() if is_by_file else in_page_terms(), sent.reading():
        changed, user = Campaign.objects.get(pk=campaign), User.objects.get(pk=sent.owner_id)
        sent.note(conflict=False)
        try:
            effect = Change(**change).make(changed, sent, user, dry_run, progress)
        except Conflict as conflict:
            sent.note(conflict=True)
            if sent.notes.get("purpose") == "update":
                advice = _("With the field force, it wins.")
                raise InputError(f"{conflict} {advice}") from None
            raise
    if not dry_run:
        sent.discard_files()
    return {"effect": asdict(effect)}


def start_clone(campaign: Campaign, owner: User, name: str = "") -> Job:
    arguments = {"campaign": campaign.pk, "owner": owner.pk, "name": name}
    return enqueue("studio.clone", arguments, key=f"clone:{campaign.pk}:{owner.pk}", owner=owner)


@job("studio.clone")
def _clone(progress: Progress, campaign: int, owner: int, name: str) -> dict[str, Any]:
    original, user = Campaign.objects.get(pk=campaign), User.objects.get(pk=owner)
    return {"campaigns": [clone_campaign(original, user, name=name, progress=progress).slug]}


def start_analysis(upload: Upload, options: dict[str, Any]) -> Job:
    return _start("studio.analyze", upload, options=options)


@job("studio.analyze")
def _analyze(progress: Progress, upload: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    sent = Upload(**upload)
    with sent.reading():
        analyze_upload(sent, options, progress)
    return {"analysis": sent.id}
