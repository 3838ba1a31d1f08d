"""Scores that come with judgments: of outputs that nobody judged, and of pairs of outputs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import pandas as pd

from evalhub.core.i18n import _
from evalhub.core.study import MetricScores
from evalhub.errors import InputError
from evalhub.formats.cells import as_name, as_text, is_no_value
from evalhub.formats.judgments.sheet import per_value
from evalhub.formats.judgments.winners import FIRST, SECOND, TIE, sides_of
from evalhub.formats.names import plain_name
from evalhub.formats.scores import Score, scores_in
from evalhub.formats.table import Table, read_table, table_of

_POINTS = {FIRST: 1.0, TIE: 0.5, SECOND: 0.0}


def score_tables(given: Any) -> list[Table]:
    """From a path or a data frame, or a list of those."""
    sources = [given] if isinstance(given, str | PathLike | pd.DataFrame) else given
    return [
        table_of(one.astype(object).where(one.notna(), None).to_dict("records"), f"scores {number}")
        if isinstance(one, pd.DataFrame)
        else read_table(one)
        for number, one in enumerate(sources, 1)
    ]


def scores_or_verdicts(table: Table, item_columns: Sequence[str]) -> list[Score]:
    """`item_columns` are the judgments'. The scores' column of that name is their item too."""
    wanted = [plain_name(name) for name in item_columns]
    item = next((name for name in table.columns if [plain_name(name)] == wanted), None)
    first, second = table.find("model_a"), table.find("model_b")
    if first and second and not table.find("system"):
        return list(_verdicts(table, table.find("item") if item is None else item, first, second))
    return scores_in(table, item)


def _verdicts(table: Table, item: str | None, first: str, second: str) -> Iterator[Score]:
    """Every column in which most cells name a winner is a judge's."""
    lines, cells = zip(*table.rows(), strict=True) if any(table.rows()) else ((), ())
    frame = pd.DataFrame(cells, lines, table.columns).map(lambda cell: as_name(as_text(cell)))
    judges = 0
    for name in frame.columns.difference([item, first, second]) if item else ():
        filled = frame[~per_value(frame[name], is_no_value, bool)]
        points = sides_of(filled[name], filled[first], filled[second]).map(_POINTS)
        if not points.notna().mean() > 0.5:
            continue
        if points.hasnans:
            line = points.isna().idxmax()
            message = _(
                "“%(value)s” in %(column)s names no winner. Write model_a, model_b or tie, or "
                "leave the cell empty."
            ) % {"value": filled.loc[line, name][:40], "column": name}
            raise InputError(message, file=table.file, line=int(line))
        judges += 1
        for key, a, b, won in zip(filled[item], filled[first], filled[second], points, strict=True):
            if a != b:
                yield from (
                    Score(name, a, key, won, rival=b),
                    Score(name, b, key, 1 - won, rival=a),
                )
    if not judges:
        message = _(
            "A table of verdicts needs the columns item, model_a and model_b, and a column of "
            "winners for each judge. The columns are: %(columns)s."
        )
        raise InputError(message % {"columns": table.listed()}, file=table.file)


def is_named(metrics: pd.Series, name: str) -> pd.Series:
    """A judge of several criteria has a metric `NAME:CRITERION` for each."""
    return (metrics == name) | metrics.str.startswith(f"{name}:")


def with_unjudged(outputs: pd.DataFrame, scores: pd.DataFrame, name: str) -> pd.DataFrame:
    """The outputs, and those that only the control variate `name` has scored."""
    own = scores[is_named(scores["metric"].astype("str"), name) & (scores["item"] != "")]
    if not own["item"].isin(outputs["item"]).any():
        return outputs
    more = own[["item", "system"]].assign(output=own["item"] + "\x1f" + own["system"])
    return pd.concat([outputs, more]).drop_duplicates(["item", "system"], ignore_index=True)


def by_output(scores: pd.DataFrame) -> pd.DataFrame:
    """A judge's verdicts become each output's share of wins."""
    is_verdict = scores["rival"] != ""
    shares = scores[is_verdict].groupby(["metric", "item", "system"], as_index=False, sort=False)
    return pd.concat([scores[~is_verdict], shares["value"].mean()]) if is_verdict.any() else scores


def with_verdicts(
    metric: MetricScores, scores: pd.DataFrame, outputs: pd.DataFrame
) -> MetricScores:
    own = scores[(scores["metric"] == metric.name) & (scores["rival"] != "")]
    if own.empty:
        return metric
    own = own.assign(task=[row // 2 for row in range(len(own))], part="", value=2 - own["value"])
    own = own.merge(outputs[["item", "system", "output"]])
    answers = own[own.duplicated("task", keep=False)][["item", "output", "part", "task", "value"]]
    return replace(
        metric, higher_is_better=True, is_model_judge=True, answers=answers.to_dict("records")
    )
