"""What was counted in the transcripts of live chats."""

import pandas as pd

from evalhub import stats
from evalhub.i18n import _
from evalhub.report.blocks import Block, Section, Table
from evalhub.report.evidence import Evidence
from evalhub.report.model import Json
from evalhub.report.numbers import count, estimate
from evalhub.report.scorers.scorer import numbers_in

_MEASURES = {"turns": (0, None), "repetition_rate": (0, 1), "question_rate": (0, 1)}


def chat_figures(evidence: Evidence) -> list[Json]:
    """For each bot, the mean of each measure over its chats."""
    if not {"transcript", *_MEASURES} <= set(evidence.rows):
        return []
    chats = numbers_in(evidence.rows[evidence.is_counted], "turns")
    bots = {name: {"name": name, "n": len(own)} for name, own in chats.groupby("system")}
    for measure in _MEASURES:
        for name, figure in _means(numbers_in(chats, measure), measure).items():
            bots[name][measure] = figure
    return list(bots.values())


def _means(chats: pd.DataFrame, measure: str) -> dict[str, Json]:
    if chats.empty:
        return {}
    columns = chats[measure], chats["system"], chats["item_code"], chats["rater_code"]
    ranking = stats.rank_scores(*columns, outputs=chats["output_code"], bounds=_MEASURES[measure])
    means = chats.groupby("system")[measure].mean()
    return {
        one.name: {
            "value": means[one.name] if one.score is None else one.score,
            "low": one.low,
            "high": one.high,
            "raw": means[one.name],
        }
        for one in ranking.systems
    }


def chat_blocks(bots: list[Json]) -> list[Block]:
    rows = [
        [
            bot["name"],
            estimate(bot["turns"], 1),
            estimate(bot.get("repetition_rate", {})),
            estimate(bot.get("question_rate", {})),
            count(bot["n"]),
        ]
        for bot in bots
    ]
    columns = [_("System"), _("Turns"), _("Repetition rate"), _("Question rate"), _("Chats")]
    note = _(
        "Turns are both speakers'. Repetition is the share of the bot's word pairs that it had"
        " used in an earlier turn; a question is a turn with a question mark."
    )
    caption = _("Means for a chat, adjusted for raters, with 95% intervals")
    return [Section(_("Counted in the chats"), [Table(caption, columns, rows, note)])]
