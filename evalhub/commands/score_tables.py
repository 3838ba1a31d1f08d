"""What `evalhub score` prints below its scores: intervals, tests and scores by tag."""

from collections.abc import Sequence
from typing import Any

from evalhub.core.i18n import _
from evalhub.core.leaderboard import Leaderboard
from evalhub.errors import InputError
from evalhub.metrics import Segment
from evalhub.report.blocks import Block
from evalhub.report.layout import leaderboard
from evalhub.report.render.text import as_text

_MOST_VALUES = 200


def tags_named(names: Sequence[str], segments: Sequence[Segment]) -> list[str]:
    """The tags as the files spell them."""
    values: dict[str, set[str]] = {}
    for segment in segments if names else ():
        for tag, value in segment.tags.items():
            values.setdefault(tag, set()).add(value)
    spelt = {tag.casefold(): tag for tag in values}
    for name in names:
        if name.casefold() not in spelt:
            message = _("There is no tag %(name)s. The tags are: %(tags)s.")
            raise InputError(message % {"name": name, "tags": ", ".join(values) or _("none")})
        if len(values[spelt[name.casefold()]]) > _MOST_VALUES:
            message = _("%(name)s has more than %(limit)s values. Choose a tag with fewer.")
            raise InputError(message % {"name": name, "limit": _MOST_VALUES})
    return [spelt[name.casefold()] for name in names]


def figures_of(system: str, board: Leaderboard) -> dict[str, Any]:
    """One system's part of a leaderboard, for JSON."""
    standing = next((one for one in board["systems"] if one["name"] == system), None)
    found: dict[str, Any] = {
        key: value for key, value in (standing or {}).items() if key not in ("name", "score")
    }
    for part in board["by_tag"]:
        for one in (one for one in part["systems"] if one["name"] == system):
            own = {key: value for key, value in one.items() if key != "name"}
            found.setdefault("by", {}).setdefault(part["tag"], {})[part["value"]] = own
    return found | board["landmarks"]


def tables_of(boards: Sequence[Leaderboard]) -> str:
    blocks: list[Block] = []
    for board in (board for board in boards if board["systems"]):
        blocks.append(leaderboard.table(board))
        if board["comparisons"]:
            blocks.append(leaderboard.pairs_table(board))
        blocks += leaderboard.tag_tables(board)
    return as_text(blocks, full=True)
