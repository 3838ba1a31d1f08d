"""The gold of comparisons, once members have decided some pairs."""

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.report.observations import Observations
from evalhub.report.pairs import pairs_within, screens

_OUTCOMES = {"win": 1.0, "tie": 0.5, "loss": 0.0}
_PAIR = ["part", "first", "second"]


def decided_pairs(observations: Observations, criterion: Criterion) -> pd.DataFrame:
    """`part`, the outputs `first` and `second`, and `outcome`: each pair in both orders."""
    given = [
        (one.get("part") or "", str(one["output"]), str(one["rival"]), _OUTCOMES[one["value"]])
        for one in observations.design.options.get("adjudicated", ())
        if one["criterion"] == criterion.name and one.get("rival")
    ]
    pairs = pd.DataFrame(given, columns=[*_PAIR, "outcome"]).astype(dict.fromkeys(_PAIR, "str"))
    if pairs.empty:
        return pairs
    # A decision on a text that was since replaced says nothing about its successor.
    current = _producers(observations, criterion)["output"]
    current = current[current.isin({*pairs["first"], *pairs["second"]})]
    return _in_both_orders(pairs[pairs["first"].isin(current) & pairs["second"].isin(current)])


def between_systems(observations: Observations, criterion: Criterion) -> pd.DataFrame:
    """The same with their `item`, and with systems as `first` and `second`."""
    return _by_system(decided_pairs(observations, criterion), _producers(observations, criterion))


def votes_as_decided(observations: Observations, criterion: Criterion) -> pd.DataFrame:
    """Each vote between two systems, in both orders, with a decision in place of its pair's."""
    votes = _as_decided(observations.answers(criterion), decided_pairs(observations, criterion))
    return _by_system(votes, _producers(observations, criterion))


def _by_system(pairs: pd.DataFrame, producers: pd.DataFrame) -> pd.DataFrame:
    for side in ("first", "second"):
        named = producers.rename(columns={"output": side})
        pairs = pairs.merge(named).drop(columns=side).rename(columns={"system": side})
    return pairs


def with_decided_pairs(
    table: pd.DataFrame, observations: Observations, criterion: Criterion
) -> pd.DataFrame:
    """A decided output's rank is what it would be had every rater seen those pairs as decided."""
    table, decided = table.assign(adjudicated=False), decided_pairs(observations, criterion)
    if decided.empty:
        return table
    pairs = _as_decided(observations.answers(criterion), decided)
    lost = pairs.assign(lost=pairs["outcome"] == 0).groupby(["part", "first", "screen"])["lost"]
    votes = pairs.groupby([*_PAIR, "outcome"]).size().groupby(_PAIR)
    figures = pd.DataFrame(
        {
            "value": 1.0 + lost.sum().groupby(["part", "first"]).mean(),
            "confidence": (votes.max() / votes.sum()).groupby(["part", "first"]).mean(),
        }
    ).reset_index()
    figures = figures.merge(decided[["part", "first"]].drop_duplicates())
    own = figures.rename(columns={"first": "output"}).merge(_producers(observations, criterion))
    place = ["item", "system", "output", "part"]
    own = own.merge(table.reindex(columns=[*place, "n"]), "left", on=place)
    own = own.assign(n=own["n"].fillna(0).astype(int), method="adjudicated", adjudicated=True)
    others = table[
        ~pd.MultiIndex.from_frame(table[place]).isin(pd.MultiIndex.from_frame(own[place]))
    ]
    return pd.concat([others if len(others) else None, own], ignore_index=True)


def _as_decided(answers: pd.DataFrame, decided: pd.DataFrame) -> pd.DataFrame:
    """Each screen's pairs. A decided pair that no screen showed counts as a screen of its own."""
    unseen = decided.assign(screen=-1 - decided.index)
    if answers.empty:
        return unseen
    rows = answers[["output", "part"]].assign(screen=screens(answers))
    voted = pairs_within(rows, rows["screen"].to_numpy(), answers["value"], "output")
    voted = _in_both_orders(voted[[*_PAIR, "screen", "outcome"]])
    ruling = voted[_PAIR].merge(decided, "left")["outcome"]
    seen = pd.MultiIndex.from_frame(decided[_PAIR]).isin(pd.MultiIndex.from_frame(voted[_PAIR]))
    return pd.concat([voted.assign(outcome=ruling.fillna(voted["outcome"])), unseen[~seen]])


def _in_both_orders(pairs: pd.DataFrame) -> pd.DataFrame:
    back = pairs.assign(first=pairs["second"], second=pairs["first"], outcome=1 - pairs["outcome"])
    return pd.concat([pairs, back], ignore_index=True)


def _producers(observations: Observations, criterion: Criterion) -> pd.DataFrame:
    identity = ["item", "system", "output"]
    known = [observations.counted(criterion)[identity], observations.study.outputs[identity]]
    return pd.concat(known).astype("str").drop_duplicates()
