"""What a protocol says about its criteria holds for their gold too."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.study import Design
from evalhub.protocols.catalogue import find_preset
from evalhub.protocols.derived import NO_CLAIM, UNIT_WORTH
from evalhub.report.observations import Observations

DERIVED = "derived"
_PLACE = ["item", "system", "output", "part"]


def made_consistent(
    tables: Mapping[str, pd.DataFrame], observations: Observations
) -> dict[str, pd.DataFrame]:
    """Each criterion's gold, once conditions hold and derived values follow from their parts."""
    found = {name: table for name, table in tables.items() if len(table)}
    criteria = {one.name: one for one in _with_rules(observations.design) if one.name in found}
    for name, criterion in reversed(criteria.items()):
        if criterion.only_if in found:
            found[criterion.only_if] = _implied(found[criterion.only_if], found[name])
    for name, criterion in criteria.items():
        if criterion.only_if in found:
            found[name] = _at_most(found[name], found[criterion.only_if])
    for name, criterion in criteria.items():
        if criterion.derived_from and found.keys() >= set(criterion.derived_from):
            sources = pd.concat([found[source] for source in criterion.derived_from])
            first = criteria[criterion.derived_from[0]]
            worths = _unit_worths(observations, first)
            if first.level == "nominal":
                sources, worths = _as_share(sources, name), None
            found[name] = _derived(found[name], sources, worths)
    return found


def _with_rules(design: Design) -> list[Criterion]:
    """A file may name a preset without stating its rules."""
    named = find_preset(design.protocol)
    preset = {one.name: one for one in named.criteria()} if named else {}
    return [
        replace(one, only_if=preset[one.name].only_if, derived_from=preset[one.name].derived_from)
        if one.name in preset and not (one.only_if or one.derived_from)
        else one
        for one in design.criteria
    ]


def _beside(table: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """The other table's row for the same output and part, for each row of this one."""
    columns = [*_PLACE, "value", "confidence"]
    rows = table[_PLACE].merge(other[columns].drop_duplicates(_PLACE), "left", on=_PLACE)
    return rows.astype({"value": float}).set_axis(table.index)


def _implied(condition: pd.DataFrame, dependent: pd.DataFrame) -> pd.DataFrame:
    """Whoever decides that a reply is specific has decided that it is sensible."""
    decided = _beside(condition, dependent[dependent["adjudicated"]])
    raised = (decided["value"] > condition["value"].astype(float)) & ~condition["adjudicated"]
    return _overruled(condition, decided, raised).assign(
        adjudicated=condition["adjudicated"] | raised,
        method=condition["method"].mask(raised, "adjudicated"),
    )


def _at_most(dependent: pd.DataFrame, condition: pd.DataFrame) -> pd.DataFrame:
    limit = _beside(dependent, condition)
    return _overruled(dependent, limit, limit["value"] < dependent["value"].astype(float))


def _overruled(table: pd.DataFrame, by: pd.DataFrame, where: pd.Series) -> pd.DataFrame:
    return table.assign(
        **{name: table[name].mask(where, by[name]) for name in ("value", "confidence")}
    )


def _unit_worths(observations: Observations, source: Criterion) -> pd.DataFrame | None:
    """What each content unit or check adds to a score, where the judgments record it."""
    rows = observations.counted(source)
    if UNIT_WORTH not in rows:
        return None
    worths = rows[_PLACE].assign(worth=pd.to_numeric(rows[UNIT_WORTH], errors="coerce"))
    return worths.dropna().drop_duplicates(_PLACE) if worths["worth"].notna().any() else None


def _as_share(labels: pd.DataFrame, counted: str) -> pd.DataFrame:
    """An output's parts as ones and zeros, whose mean is the share of the counted label."""
    claims = labels[labels["value"] != NO_CLAIM]
    return claims.assign(value=claims["value"] == counted, part="")


def _derived(
    table: pd.DataFrame, sources: pd.DataFrame, worths: pd.DataFrame | None
) -> pd.DataFrame:
    sources = sources.astype({"value": float, "confidence": float})
    if worths is not None:
        sources = sources.merge(worths, on=_PLACE)
        sources = sources.assign(value=sources["value"] * sources["worth"], part="")
    combined = sources.groupby(_PLACE, as_index=False).agg(
        value=("value", "mean" if worths is None else "sum"), confidence=("confidence", "min")
    )
    own = _beside(table, combined)
    follows = own["value"].notna() & ~table["adjudicated"]
    return _overruled(table, own, follows).assign(method=table["method"].mask(follows, DERIVED))
