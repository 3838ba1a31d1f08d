"""A second ranking of comparisons, with the texts' length and formatting held equal."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import special

from evalhub.core.criteria import Criterion
from evalhub.report import ranking as default
from evalhub.report.observations import Observations
from evalhub.report.pairs import system_pairs
from evalhub.report.schema.assisted import StyleControlled
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.figures import Figure
from evalhub.stats.ranking import Ranking
from evalhub.stats.sequential import always_valid_margin
from evalhub.stats.style import style_controlled

FEATURES = ("length", "headers", "lists", "bold")
# With fewer, four more parameters cost more than they can show.
FEWEST_PAIRS = 30
# Chinese, Japanese, Thai, Lao, Burmese and Khmer put no spaces between words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
_FENCED = re.compile(r"```.*?```", re.DOTALL)
_FORMATTING = (
    re.compile(r"^#{1,6}\s", re.MULTILINE),
    re.compile(r"^[ \t]*(?:\d+\.|[-*+])\s", re.MULTILINE),
    re.compile(r"\*\*[^*\n]+\*\*|__[^_\n]+__"),
)


def style_counts(text: str) -> list[int]:
    """Its words, and the headers, list items and bold spans outside its code."""
    prose = _FENCED.sub("", text)
    return [len(_WORD.findall(text)), *(len(mark.findall(prose)) for mark in _FORMATTING)]


def add_style_control(
    result: CriterionResult,
    observations: Observations,
    criterion: Criterion,
    rows: pd.DataFrame,
    over_looks: Callable[[Ranking], Ranking] | None = None,
) -> None:
    """`over_looks` gives an adaptive study's tests, which allow for its many looks at the data."""
    if criterion.level != "rank" or len(result["systems"]) < 2 or not observations.has_texts:
        return
    texts = observations.texts["text"]
    rows = rows[rows["system"].isin([system["name"] for system in result["systems"]])]
    # An empty text among others is an output. Many of them are texts that the file left out.
    if (texts.reindex(_keys(rows, "system"), fill_value="") != "").mean() < 0.9:
        return
    pairs = system_pairs(rows)
    if over_looks:
        # The ties of shared texts show even for pairs that are no longer served.
        pairs = pairs[np.not_equal(*_texts_of(pairs, texts))]
    if len(pairs) < FEWEST_PAIRS:
        return
    codes, distinct = pd.factorize(np.concatenate(_texts_of(pairs, texts)))
    firsts, seconds = np.split(np.array(list(map(style_counts, distinct)), dtype=float)[codes], 2)
    if (firsts == seconds).all():
        return
    found = style_controlled(
        *(pairs["first"], pairs["second"], pairs["outcome"], firsts, seconds),
        items=default.clusters_of(pairs),
        raters=pairs["rater_code"] * (not observations.raters_are_votes),
    )
    ranking = over_looks(found.ranking) if over_looks else found.ranking
    systems = default.system_rows(ranking, rows)
    # It is fitted to people's votes, so a change that a judge's help made is none of style's.
    plain = result["control_variate"]["people_alone"] if "control_variate" in result else result
    winners = {result["systems"][0]["name"], plain["systems"][0]["name"]}
    controlled: StyleControlled = {
        "systems": systems,
        "comparisons": default.comparison_rows(ranking, observations, criterion),
        "features": {
            name: _figure(value, error, len(pairs), is_sequential=bool(over_looks))
            for name, value, error in zip(
                FEATURES, found.coefficients, found.standard_errors, strict=True
            )
            if not np.isnan(value)
        },
        "changes_winner": systems[0]["name"] not in winners,
    }
    result["style_controlled"] = controlled


def _texts_of(pairs: pd.DataFrame, texts: pd.Series) -> list[np.ndarray]:
    sides = (_keys(pairs, side) for side in ("first", "second"))
    return [texts.reindex(keys, fill_value="").to_numpy(object) for keys in sides]


def _keys(rows: pd.DataFrame, system: str) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays([rows["item"], rows[system]])


def _figure(value: float, error: float, pairs: int, *, is_sequential: bool) -> Figure:
    margin = special.ndtri(0.975) * error
    if is_sequential:
        margin = always_valid_margin(error, pairs - 1, scale=1)
    return {"value": value, "low": value - margin, "high": value + margin}
