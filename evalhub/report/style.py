"""A second ranking of comparisons, with the texts' length and formatting held equal."""

import re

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
    result: CriterionResult, observations: Observations, criterion: Criterion
) -> None:
    if criterion.level != "rank" or len(result["systems"]) < 2:
        return
    rows, texts = observations.counted(criterion), observations.texts["text"]
    rows = rows[rows["system"].isin([system["name"] for system in result["systems"]])]
    # An empty text among others is an output. Many of them are texts that the file left out.
    if (texts.reindex(_keys(rows, "system"), fill_value="") != "").mean() < 0.9:
        return
    pairs = system_pairs(rows)
    if len(pairs) < FEWEST_PAIRS:
        return
    shown = pd.concat(
        [texts.reindex(_keys(pairs, side), fill_value="") for side in ("first", "second")]
    )
    codes, distinct = pd.factorize(shown)
    firsts, seconds = np.split(np.array(list(map(style_counts, distinct)), dtype=float)[codes], 2)
    if (firsts == seconds).all():
        return
    found = style_controlled(
        *(pairs["first"], pairs["second"], pairs["outcome"], firsts, seconds),
        items=default.clusters_of(pairs),
        raters=pairs["rater_code"] * (not observations.raters_are_votes),
    )
    systems = default.system_rows(found.ranking, rows)
    # It is fitted to people's votes, so a change that a judge's help made is none of style's.
    plain = result["control_variate"]["people_alone"] if "control_variate" in result else result
    winners = {result["systems"][0]["name"], plain["systems"][0]["name"]}
    controlled: StyleControlled = {
        "systems": systems,
        "comparisons": default.comparison_rows(found.ranking, observations, criterion),
        "features": {
            name: _figure(value, error)
            for name, value, error in zip(
                FEATURES, found.coefficients, found.standard_errors, strict=True
            )
            if not np.isnan(value)
        },
        "changes_winner": systems[0]["name"] not in winners,
    }
    result["style_controlled"] = controlled


def _keys(rows: pd.DataFrame, system: str) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays([rows["item"], rows[system]])


def _figure(value: float, error: float) -> Figure:
    margin = special.ndtri(0.975) * error
    return {"value": value, "low": value - margin, "high": value + margin}
