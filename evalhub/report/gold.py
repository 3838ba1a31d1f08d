"""Gold judgments: one best value for each output and criterion."""

from dataclasses import dataclass, replace

import pandas as pd

from evalhub import stats
from evalhub.core.criteria import Criterion
from evalhub.core.design import COHORT
from evalhub.core.kinds import Kind
from evalhub.core.progress import Progress, no_progress
from evalhub.core.study import Study
from evalhub.report.decided_pairs import between_systems, with_decided_pairs
from evalhub.report.gold_rules import DERIVED, made_consistent
from evalhub.report.observations import Observations, bounds_of, first_answers, joint_codes, once
from evalhub.report.pairs import output_pairs
from evalhub.report.phrases import phrase
from evalhub.report.schema.agreement import GoldSummary
from evalhub.report.winners import WINNER_COLUMNS, winners

__all__ = ["GOLD_COLUMNS", "GOLD_METHODS", "gold_by_output", "gold_table"]

GOLD_COLUMNS = ("item", "system", "criterion", "value", "confidence", "n", "method")
GOLD_METHODS = ("auto", "mace", "dawid_skene", "majority", "mean")
_LABEL_METHODS = ("mace", "dawid_skene", "majority")
_APPLICABLE = {
    "nominal": _LABEL_METHODS,
    "binary": (*_LABEL_METHODS, "mean"),
    "ordinal": (*_LABEL_METHODS, "mean"),
    "interval": ("mean",),
}


@dataclass(frozen=True)
class Consensus:
    """One criterion's gold. `units` has `unit_code`, `value`, `confidence` and `n`."""

    units: pd.DataFrame
    method: str
    reason: str


def gold_table(study: Study) -> pd.DataFrame:
    """A row for each item, system, criterion and part, from counted judgments only.

    After `GOLD_COLUMNS` come `part` and `adjudicated`, then as far as they apply `raw` (the plain
    mean), `WINNER_COLUMNS`, `edit` (the most typical post-edit, or the decided one), `spans` (the
    decided errors), `rater`, `source` and `text`. Whatever raters wrote has a row for each text.
    """
    observations = Observations(study)
    golds = _golds(observations)
    columns = [*GOLD_COLUMNS, "part", "adjudicated"]
    if not golds:
        return pd.DataFrame(columns=columns)
    tables = (_as_exported(observations, criterion, one.units) for criterion, one in golds.items())
    table = pd.concat(tables, ignore_index=True)
    known = [name for name in ("source", "text") if observations.readable_texts[name].any()]
    table = table.join(observations.readable_texts[known], on=["item", "system"])
    if (main := study.design.criteria[0]).level == "text":
        # Where there was no output, the text is one. A later campaign imports it under this name.
        texts = table.get("text", pd.Series("", table.index)).fillna("")
        written = (table["criterion"] == main.name) & (texts == "")
        table["text"] = table["value"].where(written, texts)
    optional = ("raw", *WINNER_COLUMNS, "edit", "spans", "rater", "source", "text")
    columns += [name for name in optional if name in table]
    table = table.sort_values(["item", "system", "part"], key=_naturally, kind="stable")
    return table[columns].astype(object).where(table.notna(), None).reset_index(drop=True)


def gold_by_output(observations: Observations) -> dict[Criterion, pd.DataFrame]:
    """The same values, with each row's `output`."""
    return {criterion: one.units for criterion, one in _golds(observations).items()}


def _naturally(names: pd.Series) -> pd.Series:
    """Item 2 comes before item 10."""
    return names.str.replace(r"\d+", lambda digits: digits[0].zfill(12), regex=True)


def _golds(
    observations: Observations, progress: Progress = no_progress
) -> dict[Criterion, Consensus]:
    """The final gold of each criterion that has any, with a row of `units` for each system."""
    models, tables = {}, {}
    for criterion in observations.design.criteria:
        counted = observations.counted(criterion)
        table = counted[["unit_code", "item", "system", "output", "part"]]
        table = table.drop_duplicates(["unit_code", "system"])
        found = Consensus(table, "adjudicated", "")
        if len(counted):
            found = consensus(observations, criterion, progress)
            table = table.merge(found.units, on="unit_code").assign(method=found.method)
        models[criterion] = found
        decided = with_decided_pairs if criterion.level == "rank" else _with_adjudications
        tables[criterion.name] = decided(table, observations, criterion)
    final = made_consistent(tables, observations)
    return {c: replace(one, units=final[c.name]) for c, one in models.items() if c.name in final}


def _as_exported(
    observations: Observations, criterion: Criterion, table: pd.DataFrame
) -> pd.DataFrame:
    table = table.assign(criterion=criterion.name)
    if criterion.level == "rank":
        won = winners(observations.counted(criterion), between_systems(observations, criterion))
        return table.merge(won, "left", on=["item", "part", "system"])
    if criterion.level in ("binary", "ordinal"):
        whole = [int(value) if float(value).is_integer() else value for value in table["value"]]
        table["value"] = pd.Series(whole, index=table.index, dtype=object)
        if words := observations.design.options.get("words", {}).get(criterion.name):
            spelt = table["value"].map(lambda point: words.get(str(point), point))
            table["value"] = spelt.where(table["method"].isin(_LABEL_METHODS), table["value"])
    return table


def _adjudications(observations: Observations, criterion: Criterion) -> pd.DataFrame:
    optional = ["rival", "spans", "edit"]
    given = pd.DataFrame(
        list(observations.design.options.get("adjudicated", ())),
        columns=["output", "criterion", "part", "value", *optional],
        dtype=object,
    )
    given = given[given["criterion"] == criterion.name].fillna({"part": ""})
    given = given.astype({"output": "str", "part": "str"})
    given = given.drop_duplicates(["output", "part", "rival"], keep="last")
    return given.drop(columns=["criterion", *(n for n in optional if given[n].isna().all())])


def _with_adjudications(
    table: pd.DataFrame, observations: Observations, criterion: Criterion
) -> pd.DataFrame:
    """A member's decision replaces the model's, and stands even where no judgment is counted."""
    table = table.assign(adjudicated=False)
    decisions = _adjudications(observations, criterion)
    if decisions.empty:
        return table
    identity = ["item", "system", "output"]
    known = pd.concat([table[identity], observations.study.outputs[identity]]).drop_duplicates()
    decided = decisions.merge(known.astype("str"), on="output")
    decided = decided.assign(confidence=1.0, method="adjudicated", adjudicated=True)
    keys = [*identity, "part"]
    modelled = table.drop_duplicates(keys).drop(
        columns=decided.columns.difference(keys), errors="ignore"
    )
    decided = decided.merge(modelled, on=keys, how="left")
    decided["n"] = decided["n"].fillna(0).astype(int) if "n" in decided else 0
    untouched = table[
        ~pd.MultiIndex.from_frame(table[keys]).isin(pd.MultiIndex.from_frame(decided[keys]))
    ]
    return pd.concat(
        [untouched.astype({"value": object}) if len(untouched) else None, decided],
        ignore_index=True,
    )


def method_applies(method: str, criterion: Criterion) -> bool:
    return method == "auto" or method in _APPLICABLE.get(criterion.level, ())


def consensus(observations: Observations, criterion: Criterion, progress: Progress) -> Consensus:
    """The gold of a criterion that has counted judgments."""
    answers = observations.answers(criterion)
    if criterion.level == "text":
        units = answers[["unit_code", "value", "rater"]].assign(confidence=None, n=1)
        return Consensus(units, "written", phrase("Each text is kept as it was written."))
    if criterion.level == "rank":
        return _mean_ranks(observations, criterion)
    if "edit" in answers and answers["edit"].notna().any():
        return _post_edits(answers, criterion)
    asked = (
        observations.design.gold if method_applies(observations.design.gold, criterion) else "auto"
    )
    if asked == "auto" and criterion.level == "binary" and criterion.scorer:
        voted = _modelled(observations, criterion, "majority")
        reason = phrase("The protocol defines its labels by majority.")
        return Consensus(voted.units, voted.method, reason)
    if asked == "auto" and criterion.level in ("interval", "ordinal"):
        asked = "mean"
    if asked == "auto" and observations.raters_are_votes:
        voted = _modelled(observations, criterion, "majority")
        reason = phrase("No column names the raters, so they cannot be weighed.")
        return Consensus(voted.units, voted.method, reason)
    return _modelled(observations, criterion, asked, progress)


def _modelled(
    observations: Observations, criterion: Criterion, method: str, progress: Progress = no_progress
) -> Consensus:
    answers = observations.answers(criterion)
    rows, known = anchored(observations, criterion, answers)
    if method == "mean":
        gold = stats.adjusted_means(
            rows["unit_code"],
            0 * rows["rater_code"] if observations.raters_are_votes else rows["rater_code"],
            rows["value"],
            systems=joint_codes(rows, "system", COHORT) if COHORT in rows else rows["system_code"],
            known=known,
            bounds=bounds_of(criterion),
            progress=progress,
        )
    else:
        rows = first_answers(rows)
        columns = rows["unit_code"], rows["rater_code"], rows["value"]
        gold = stats.gold_labels(
            *columns, method=method, known=known, seed=observations.design.seed
        )
    units = pd.DataFrame(
        {"unit_code": gold.items, "value": gold.values, "confidence": gold.confidence, "n": gold.n}
    )
    units = units[units["unit_code"] >= 0]
    if method == "mean":
        units["raw"] = units["unit_code"].map(answers.groupby("unit_code")["value"].mean())
    return Consensus(units, gold.method, gold.reason)


def anchored(
    observations: Observations, criterion: Criterion, answers: pd.DataFrame
) -> tuple[pd.DataFrame, dict]:
    """The answers with these raters' known-answer controls, and every unit whose value is known.

    Controls get negative unit codes: they tell the model about raters, and get no gold.
    """
    rows = observations.all_rows(criterion)
    if "expected" not in rows and not observations.design.options.get("adjudicated"):
        return answers, {}
    known = answers.iloc[:0].assign(expected=None)
    if "expected" in rows:
        controls = once(
            rows[(rows["kind"] == Kind.GOLD) & rows["rater_code"].isin(answers["rater_code"])]
        )
        controls = controls.assign(unit_code=-1 - controls["unit_code"])
        answers = pd.concat([answers, controls[_has_expected(controls)]])
        known = answers[_has_expected(answers)]
    decisions = _adjudications(observations, criterion).rename(columns={"value": "expected"})
    decided = decisions.merge(
        answers.loc[answers["unit_code"] >= 0, ["output", "part", "unit_code"]]
    )
    both = pd.concat([known[["unit_code", "expected"]], decided[["unit_code", "expected"]]])
    if criterion.level == "nominal":
        values = both["expected"].astype("str")
    else:
        # A known answer may be a range of acceptable scores, which anchors nothing.
        values = pd.to_numeric(both["expected"], errors="coerce").astype(float)
    return answers, values.set_axis(both["unit_code"]).dropna().to_dict()


def _has_expected(rows: pd.DataFrame) -> pd.Series:
    return rows["expected"].notna() & (rows["expected"] != "")


def _post_edits(answers: pd.DataFrame, criterion: Criterion) -> Consensus:
    """Edit rates are measured, not opined, so their mean is not adjusted for the editor."""
    units = answers.groupby("unit_code")["value"]
    ranked = answers.assign(
        support=answers.groupby(["unit_code", "edit"], dropna=False)["value"].transform("size"),
        distance=(answers["value"] - units.transform("median")).abs().round(9),
    ).sort_values(["support", "distance", "edit"], ascending=[False, True, True])
    typical = ranked.drop_duplicates("unit_code").set_index("unit_code")
    table = units.agg(value="mean", n="size").join(typical[["edit", "support"]])
    table["confidence"] = table.pop("support") / table["n"]
    reason = phrase(
        "The value is the mean over editors. The text is the edit that most editors made, or else"
        " the one nearest to the median; the confidence is the share of editors who made it."
    )
    return Consensus(table.reset_index(), "typical_edit", reason)


def _mean_ranks(observations: Observations, criterion: Criterion) -> Consensus:
    table = (
        observations.answers(criterion).groupby("unit_code")["value"].agg(value="mean", n="size")
    )
    pairs = output_pairs(observations.counted(criterion))
    votes = pairs.groupby(["unit_code", "outcome"])["outcome"].transform("size")
    by_pair = votes.groupby(pairs["unit_code"])
    pairs["share"] = by_pair.transform("max") / by_pair.transform("size")
    sides = pairs[["first", "second", "share"]].melt("share", value_name="unit")
    table["confidence"] = sides.groupby("unit")["share"].mean()
    reason = phrase(
        "The value is the output's mean rank, 1 being best. The confidence is the share of its"
        " pairwise judgments that side with the majority. Each row also names the item's winner."
    )
    return Consensus(table.reset_index(), "mean_rank", reason)


def summaries(
    observations: Observations, progress: Progress = no_progress
) -> dict[str, GoldSummary]:
    """What the report says about each criterion's gold."""
    golds = _golds(observations, progress)
    return {c.name: _summary(observations, c, one) for c, one in golds.items()}


def _summary(observations: Observations, criterion: Criterion, found: Consensus) -> GoldSummary:
    # A shared output has its rows once for each system.
    first_system = found.units.groupby(["item", "output", "part"])["system"].transform("first")
    units = found.units[found.units["system"] == first_system]
    result: GoldSummary = {
        "method": found.method,
        "reason": found.reason,
        "n": len(units),
        "mean_confidence": units["confidence"].astype(float).mean(),
        "adjudicated": len(_adjudications(observations, criterion)),
    }
    if (units["method"] == DERIVED).any():
        result["method"] = DERIVED
        result["reason"] = phrase("Its confidence is the lowest of theirs.")
    if criterion.level == "nominal":
        counts = units["value"].value_counts().sort_index()
        result["labels"] = [{"value": value, "n": n} for value, n in counts.items()]
    return result
