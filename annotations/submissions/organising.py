"""What organisers do: admit teams, close the task, and send its runs to people."""

from collections.abc import Iterable, Sequence

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotations.campaigns.models import new_secret
from annotations.campaigns.services import log, mark_changed
from annotations.collection.setup.wanted import with_settings
from annotations.database import writing
from annotations.submissions.config import MOST_TEAMS
from annotations.submissions.models import Run, SharedTask, Standings, Team
from annotations.submissions.scoring import are_current
from annotations.submissions.selectors import locked, primaries, runs_of, standings_of
from evalhub.errors import InputError


def check_names(names: Iterable[str], systems: Iterable[str]) -> None:
    if taken := {name.casefold() for name in systems} & {name.casefold() for name in names}:
        message = _("%(name)s is the name of one of your own systems. Give the team another.")
        raise InputError(message % {"name": min(taken)})


def admit(task: SharedTask, names: Iterable[str]) -> list[Team]:
    """The teams of these names, new or not."""
    with writing():
        task = locked(task)
        known = {team.name.casefold(): team for team in task.teams.all()}
        wanted = {
            name.casefold(): name for name in (" ".join(one.split()) for one in names) if name
        }
        new = [name for folded, name in wanted.items() if folded not in known]
        check_names(new, [*task.campaign.systems, *task.campaign.spec.bots])
        if len(known) + len(new) > MOST_TEAMS:
            raise InputError(_("A task has at most %(count)s teams.") % {"count": MOST_TEAMS})
        return [
            known.get(folded) or task.teams.create(name=name) for folded, name in wanted.items()
        ]


def add_teams(task: SharedTask, names: Sequence[str], user: User) -> list[Team]:
    teams = admit(task, names)
    log(task.campaign, user, gettext_noop("Added teams"), ", ".join(map(str, teams)))
    return teams


def set_withdrawn(team: Team, withdrawn: bool, user: User) -> None:
    """Its runs and any judgments of them are kept, and count again if it is brought back."""
    action = gettext_noop("Withdrew a team") if withdrawn else gettext_noop("Brought a team back")
    with writing():
        campaign = locked(team.task).campaign
        team.withdrawn = withdrawn
        team.save(update_fields=["withdrawn"])
        mark_changed(campaign)
        log(campaign, user, action, team.name)


def replace_link(team: Team, user: User) -> None:
    with writing():
        team.token = new_secret()
        team.save(update_fields=["token"])
        log(team.task.campaign, user, gettext_noop("Replaced a team's link"), team.name)


def close(task: SharedTask, user: User) -> None:
    """It cannot be undone: teams then learn their private scores."""
    with writing():
        if not locked(task).closed_at:
            task.closed_at = timezone.now()
            task.save(update_fields=["closed_at"])
            mark_changed(task.campaign)
            log(task.campaign, user, gettext_noop("Closed the submissions"))


def retry(task: SharedTask) -> None:
    """What a metric lacked may have been installed since."""
    with writing():
        Run.objects.filter(team__task=locked(task)).update(basis="")
        Standings.objects.filter(task=task).update(basis="")
        mark_changed(task.campaign)


def send_to_people(
    task: SharedTask, user: User, raters_per_item: int, top: int | None, items: int | None
) -> list[str]:
    """Returns the teams' names. Sending again changes who is judged, and loses no judgment."""
    with writing():
        task = locked(task)
        campaign = task.campaign
        if not task.closed_at:
            raise InputError(_("Close the submissions first."))
        runs = _leaders(task, top) if top else list(primaries(runs_of(task)).values())
        teams = set(task.teams.values_list("name", flat=True))
        systems = len(runs) + len(set(campaign.systems) - teams)
        if not runs or systems < campaign.protocol.min_outputs_per_screen:
            raise InputError(_("There are too few runs for people to judge."))
        sample = campaign.spec.human_items
        task.asked = {
            "raters_per_item": raters_per_item,
            "human_items": {"n": items, "by": sample and sample.by} if items else None,
        }
        with_settings(campaign, task.asked, user)
        task.judged = [run.team_id for run in runs]
        task.save(update_fields=["asked", "judged"])
        names = [run.team.name for run in runs]
        mark_changed(campaign)
        log(campaign, user, gettext_noop("Sent runs to people"), ", ".join(names))
    return names


def _leaders(task: SharedTask, top: int) -> list[Run]:
    """With all that tie for the last place."""
    standings = standings_of(task)
    if not (standings and are_current(task)):
        raise InputError(_("The final scores are still being computed. Try again in a moment."))
    if not standings.boards:
        raise InputError(_("No metric ranks the runs, so there are no leaders. Send all of them."))
    runs = {run.team.name: run for run in primaries(runs_of(task)).values()}
    ranked = [one for one in standings.boards[0]["systems"] if one["name"] in runs]
    leading = {one["score"] for one in ranked[:top]}
    return [runs[one["name"]] for one in ranked if one["score"] in leading]
