"""What a team does: send a file, enter a bot, and name its primary run."""

from datetime import datetime, time, timedelta
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.accounts.limits import Limit
from annotations.campaigns.services import mark_changed
from annotations.database import writing
from annotations.submissions.config import rules_of, shown_time
from annotations.submissions.inputs import inputs_of
from annotations.submissions.models import Run, SharedTask, Team
from annotations.submissions.reading import read_run
from annotations.submissions.selectors import Phase, locked, phase_of
from evalhub.errors import InputError
from evalhub.metrics.scoring import digest
from evalhub.outbound.chat import complete
from evalhub.outbound.client import OutboundError

# A faulty file costs a team nothing of its quota, but the server has to read it.
TRIES = Limit("submission", count=120, seconds=3600)
BOT_SECONDS = 20


class NotOpen(InputError):
    status = 409


class TooMany(InputError):
    status = 429


def next_day() -> datetime:
    now = timezone.now()
    return datetime.combine(now.date() + timedelta(days=1), time.min, now.tzinfo)


def runs_left(team: Team) -> int:
    today = team.runs.filter(time__gte=next_day() - timedelta(days=1)).count()
    return max(0, rules_of(team.task.campaign).per_day - today)


def refusal_of(task: SharedTask) -> str:
    """Why teams can change nothing now, or ""."""
    deadline = {"deadline": shown_time(rules_of(task.campaign).deadline)}
    return {
        Phase.OPEN: "",
        Phase.WAITING: _("The organisers are not taking submissions at the moment."),
        Phase.DUE: _("The deadline was %(deadline)s. No more runs are taken.") % deadline,
        Phase.CLOSED: _("The task is closed. No more runs are taken."),
    }[phase_of(task)]


def send_file(team: Team, file: UploadedFile | None, label: str = "") -> Run:
    campaign = team.task.campaign
    _begin(team)
    if campaign.protocol.chat:
        raise InputError(_("This task is a live chat. Enter your bot's endpoint."))
    if file is None:
        raise InputError(_("Choose the file with your outputs."))
    inputs = inputs_of(campaign)
    notes: list[str] = []
    outputs = read_run(file, inputs, rules_of(campaign).max_megabytes, notes.append)
    label = label or file.name or ""
    return _accept(team, label, outputs=outputs, notes=notes, inputs_digest=inputs.digest)


def enter_bot(team: Team, url: str, model: str, system: str = "") -> Run:
    """The bot is greeted first, so that the team hears at once if it does not answer."""
    _begin(team)
    if not team.task.campaign.protocol.chat:
        raise InputError(_("This task takes files of outputs, and no bots."))
    greeting = [{"role": "user", "content": "Hello"}]
    allowed = settings.EVALHUB_ALLOWED_ENDPOINTS
    try:
        complete(
            url, model, greeting, allowed=allowed, key=team.bot_key, timeout=BOT_SECONDS, attempts=1
        )
    except OutboundError as error:
        raise InputError(str(error)) from None
    return _accept(team, model, bot={"url": url, "model": model, "system": system})


def choose_primary(team: Team, number: int) -> None:
    with writing():
        if refusal := refusal_of(locked(team.task)):
            raise NotOpen(refusal)
        if not team.runs.filter(number=number, failed=False).update(is_chosen=True):
            raise InputError(_("Your team has no such run that could be scored."))
        team.runs.exclude(number=number).update(is_chosen=False)
        mark_changed(team.task.campaign)


def _begin(team: Team) -> None:
    if refusal := refusal_of(team.task):
        raise NotOpen(refusal)
    if not TRIES.allow(str(team.pk)):
        raise TooMany(_("That is too many tries in one hour. Try again later."))


def _accept(team: Team, label: str, **fields: Any) -> Run:
    """What arrived before the deadline counts, however long it took to read."""
    content = digest([fields.get(name) for name in ("outputs", "bot", "inputs_digest")])
    with writing():
        task = locked(team.task)
        if task.closed_at:
            raise NotOpen(refusal_of(task))
        latest = team.runs.defer("outputs").last()
        if latest and latest.digest == content:
            return latest  # A double click, or a script that tries again.
        if not runs_left(team):
            message = _(
                "Your team has used today's quota of runs (%(quota)s). It starts anew at %(time)s."
            )
            quota = rules_of(task.campaign).per_day
            raise TooMany(message % {"quota": quota, "time": shown_time(next_day())})
        number = latest.number + 1 if latest else 1
        mark_changed(task.campaign)
        return team.runs.create(number=number, label=label[:200], digest=content, **fields)
