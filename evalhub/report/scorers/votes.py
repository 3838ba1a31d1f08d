"""Plain figures that count votes: majorities, content units, best and worst, raters fooled."""

import numpy as np
import pandas as pd

from evalhub.i18n import _, gettext_noop
from evalhub.report.blocks import Block, Table
from evalhub.report.model import Json
from evalhub.report.numbers import MISSING, count, percent
from evalhub.report.scorers.scorer import Scorer


def _shares_of_yes(rows: pd.DataFrame, yes: pd.Series) -> pd.Series:
    return yes.groupby([rows["system"], rows["item_code"], rows["part"]], sort=False).mean()


def _majority_rate(rows: pd.DataFrame, yes: pd.Series) -> pd.Series:
    # An even vote counts half, so that an even number of raters does not lower the rate.
    majorities = (np.sign(_shares_of_yes(rows, yes) - 0.5) + 1) / 2
    return majorities.groupby(level="system").mean()


def majority(rows: pd.DataFrame) -> pd.Series:
    return _majority_rate(rows, rows["value"] > 0.5)


def ssa(rows: pd.DataFrame) -> pd.Series:
    """A rater's value is 0, ½ for sensible alone, or 1 for sensible and specific."""
    value = rows["value"]
    return (_majority_rate(rows, value > 0.25) + _majority_rate(rows, value > 0.75)) / 2


def lite_pyramid(rows: pd.DataFrame) -> pd.Series:
    present = _shares_of_yes(rows, rows["value"] > 0.5) > 0.5
    return present.groupby(level=["system", "item_code"]).mean().groupby(level="system").mean()


def best_worst(rows: pd.DataFrame) -> pd.Series:
    ranks = rows["value"]
    screen = ranks.groupby(rows["task_code"])
    best, worst = ranks == screen.transform("min"), ranks == screen.transform("max")
    return (best.astype(float) - worst).groupby(rows["system"]).mean()


def _fooled_table(result: Json) -> list[Block]:
    rows = [
        [
            system["name"],
            percent(system["raw"] if system["score"] is None else system["score"], 1),
            MISSING
            if system["low"] is None
            else f"[{percent(system['low'], 1)}, {percent(system['high'], 1)}]",
            count(system["n"]),
        ]
        for system in result["systems"]
    ]
    note = _(
        "For a machine this is the share of raters fooled. Read it against the share for human"
        " texts, not against 50%: raters also take people for machines."
    )
    columns = [_("System"), _("Taken for human"), _("95% interval"), "n"]
    return [Table(_("How often each system passed for a person"), columns, rows, note)]


MAJORITY = Scorer(majority, gettext_noop("Majority rate"))
SSA = Scorer(
    ssa,
    gettext_noop("SSA by majority"),
    method=gettext_noop(
        "SSA by majority is the mean of the rates of replies that most raters found sensible and"
        " specific; an even vote counts half."
    ),
)
LITE_PYRAMID = Scorer(
    lite_pyramid,
    gettext_noop("Units present by majority"),
    method=gettext_noop(
        "LitePyramid is the share of a summary's content units that more than half of its raters"
        " found present, averaged over summaries."
    ),
)
BEST_WORST = Scorer(
    best_worst,
    gettext_noop("Best minus worst"),
    method=gettext_noop(
        "The best-worst score is the times a system was chosen as best, less the times it was"
        " chosen as worst, over the times it was shown."
    ),
)
TURING = Scorer(blocks=_fooled_table)
