"""Reading time, adjusted for the text's length and for its reader."""

import numpy as np
import pandas as pd

from evalhub import stats
from evalhub.criteria import Criterion
from evalhub.i18n import _, gettext_noop
from evalhub.report.blocks import Block, Paragraph, Table
from evalhub.report.evidence import Evidence
from evalhub.report.model import Json
from evalhub.report.numbers import count, interval, number
from evalhub.report.scorers.scorer import Scorer, numbers_in, ranked_names


def _length_slope(rows: pd.DataFrame, log_seconds: pd.Series, log_length: pd.Series) -> float:
    """Fitted within readers and systems, so that neither passes for an effect of length."""
    columns = pd.get_dummies(rows["system_code"], dtype=float).assign(x=log_length, y=log_seconds)
    within = (columns - columns.groupby(rows["rater_code"]).transform("mean")).to_numpy()
    systems, both = within[:, :-2], within[:, -2:]
    length, seconds = (both - systems @ np.linalg.lstsq(systems, both)[0]).T
    # Where lengths do not vary, time is taken to be in proportion to length.
    return float(length @ seconds / (length @ length)) if length @ length > 1e-9 else 1.0


def _adjusted(evidence: Evidence, criterion: Criterion) -> Json | None:
    rows = numbers_in(evidence.counted(criterion), "reading_seconds", "characters")
    rows = rows[(rows["reading_seconds"] > 0) & (rows["characters"] > 0)]
    if rows.empty:
        return None
    length = rows["characters"].median()
    log_seconds, log_length = np.log(rows["reading_seconds"]), np.log(rows["characters"] / length)
    slope = _length_slope(rows, log_seconds, log_length)
    ranking = stats.rank_scores(
        log_seconds - slope * log_length,
        rows["system"],
        rows["item_code"],
        rows["rater_code"],
        outputs=rows["unit_code"],
        higher_is_better=False,
    )
    medians = rows.groupby("system")["reading_seconds"].median()
    systems = [
        {"name": one.name, "n": one.n, "median": medians[one.name], "reason": one.reason or None}
        | {
            name: None if value is None else np.exp(value)
            for name, value in {"seconds": one.score, "low": one.low, "high": one.high}.items()
        }
        for one in ranking.systems
    ]
    return {"characters": length, "slope": slope, "systems": systems}


def _table(result: Json) -> list[Block]:
    figures = result["figures"]
    rows = [
        [
            one["name"],
            number(one["seconds"]),
            interval(one["low"], one["high"]),
            number(one["median"]),
            count(one["n"]),
        ]
        for one in figures["systems"]
    ]
    caption = _("Seconds that a typical reader takes for %(length)s characters")
    columns = [_("System"), _("Adjusted seconds"), _("95% interval"), _("Median as timed"), "n"]
    note = _("Time grew as length to the power %(slope)s; the intervals take that as known.")
    blocks: list[Block] = [
        Table(
            caption % {"length": count(figures["characters"])},
            columns,
            rows,
            note % {"slope": number(figures["slope"])},
        )
    ]
    if [one["name"] for one in figures["systems"]] != ranked_names(result):
        warning = _(
            "This order differs from that by seconds per 100 characters, which favours long texts"
            " and is moved by a few slow readings. Claim no difference that both do not show."
        )
        blocks.append(Paragraph(warning, "warning"))
    return blocks


READING_TIME = Scorer(
    figures=_adjusted,
    blocks=_table,
    method=gettext_noop(
        "Adjusted reading times come from the same model of the logarithm of time, after taking"
        " out its regression on the logarithm of length."
    ),
)
