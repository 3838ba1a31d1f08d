"""What a team or the public may see of the results. No page or route shows them any other."""

from dataclasses import dataclass
from typing import Any

from annotations.analysis.reports import stored_report
from annotations.campaigns.models import Campaign
from annotations.submissions.config import rules_of
from annotations.submissions.models import SharedTask, Team
from annotations.submissions.selectors import standings_of
from evalhub.core.leaderboard import AgainstField, Leaderboard, Slice

LEAST_DIAGNOSED = 10
"""A score on fewer items says little about a system, and much about their answers."""


@dataclass(frozen=True)
class Results:
    part: str | None
    is_final: bool
    leaderboards: list[Leaderboard]
    diagnosis: list[dict[str, Any]]
    """The team's own score by tag, on the ranking metric."""
    people: dict[str, Any] | None
    """Their ranking, once the campaign is closed."""


class Viewer:
    """A team, or with None the public."""

    def __init__(self, task: SharedTask, team: Team | None) -> None:
        self.task, self.own = task, team.name if team else None
        mode = rules_of(task.campaign).leaderboard
        self.sees_others = mode != "hidden"
        teams = list(task.teams.all())
        self._withdrawn = {one.name for one in teams if one.withdrawn}
        self._aliases = {one.name: one.alias for one in teams if mode != "public" and one != team}

    def results(self) -> Results:
        standings = standings_of(self.task)
        boards = standings.boards if standings else []
        return Results(
            part=standings.part if standings else None,
            is_final=bool(standings and standings.is_final),
            leaderboards=[board for board in map(self._board, boards) if board["systems"]],
            diagnosis=[
                self._against_field(part, one)
                for part in (boards[0]["by_tag"] if boards else ())
                for one in part["systems"]
                if one["name"] == self.own and one["n"] >= LEAST_DIAGNOSED
            ],
            people=self._people(),
        )

    def _sees(self, name: str) -> bool:
        return name == self.own or (self.sees_others and name not in self._withdrawn)

    def _named(self, name: str) -> str:
        return self._aliases.get(name, name)

    def _board(self, board: Leaderboard) -> Leaderboard:
        shown = board.copy()
        shown["by_tag"] = []
        shown["systems"] = [one.copy() for one in board["systems"] if self._sees(one["name"])]
        for one in shown["systems"]:
            one["name"] = self._named(one["name"])
            if not self.sees_others:
                one["cluster"], one["rank_range"] = 1, []
        shown["comparisons"] = [
            pair | {"a": self._named(pair["a"]), "b": self._named(pair["b"])}
            for pair in board["comparisons"]
            if self._sees(pair["a"]) and self._sees(pair["b"])
        ]
        return shown

    def _against_field(self, part: Slice, own: AgainstField) -> dict[str, Any]:
        figures: dict[str, Any] = dict(own)
        # Among two teams, the field's mean is the rival's score.
        field = ("field", "gap_low", "gap_high")
        return {
            "tag": part["tag"],
            "value": part["value"],
            **{name: figures[name] for name in ("n", "score", "low", "high")},
            **{name: figures[name] if self.sees_others else None for name in field},
        }

    def _people(self) -> dict[str, Any] | None:
        """While people judge, teams could steer them by what they see."""
        campaign = self.task.campaign
        if not (self.task.entered and campaign.state == Campaign.State.CLOSED):
            return None
        stored, _is_current = stored_report(campaign)
        criteria = stored.data["criteria"].values() if stored else ()
        if not (ranked := next((one for one in criteria if one["systems"]), None)):
            return None
        systems = [
            {
                "name": self._named(one["name"]),
                **{name: one[name] for name in ("score", "low", "high")},
                "rank_range": one["rank_range"] if self.sees_others else [],
            }
            for one in ranked["systems"]
            if self._sees(one["name"])
        ]
        return {"criterion": ranked["label"], "systems": systems} if systems else None
