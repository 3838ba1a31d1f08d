"""A repeated study beside its original: scores, their order, and the findings."""

from collections.abc import Iterator, Sequence

import scipy

from evalhub import stats
from evalhub.report.phrases import phrase
from evalhub.report.results import Results
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.figures import Figure
from evalhub.report.schema.handover import (
    Finding,
    Original,
    OriginalCriterion,
    OriginalPair,
    Outcome,
    RepeatedCriterion,
    RepeatedScore,
    Reproduction,
)
from evalhub.report.schema.ranking import System


def as_original(report: Results) -> Original:
    criteria = {name: _summary(one) for name, one in report.criteria.items() if one["systems"]}
    return {"title": report.design["title"], "criteria": criteria}


def _summary(result: CriterionResult) -> OriginalCriterion:
    scores = {
        system["name"]: score
        for system in result["systems"]
        if (score := _on_its_scale(system, result)) is not None
    }
    place = {system["name"]: index for index, system in enumerate(result["systems"])}
    pairs: list[OriginalPair] = []
    for pair in result["comparisons"]:
        better, worse = sorted((pair["a"], pair["b"]), key=place.__getitem__)
        pairs.append({"better": better, "worse": worse, "significant": pair["significant"]})
    return {"scores": scores, "pairs": pairs}


def _on_its_scale(system: System, result: CriterionResult) -> float | None:
    """Strengths and z-scores are centred on 0, where variation has no scale."""
    if result["level"] == "rank":
        return system.get("expected_wins")
    is_standardised = result["method"] and result["method"]["name"] == "wmt_direct_assessment"
    return system["raw"] if is_standardised else system["score"]


def reproduction(report: Results, original: Original) -> Reproduction:
    criteria = {
        name: _compared(result, original["criteria"][name])
        for name, result in report.criteria.items()
        if result["systems"] and name in original["criteria"]
    }
    return {"title": original["title"], "criteria": criteria}


def _compared(result: CriterionResult, original: OriginalCriterion) -> RepeatedCriterion:
    repeated = _summary(result)
    start = 0.0 if result["level"] == "rank" else result["minimum"] or 0.0
    scores: list[RepeatedScore] = [
        {
            "system": name,
            "original": before,
            "repeated": now,
            "cv_star": stats.cv_star([before, now], start),
        }
        for name, before in original["scores"].items()
        if (now := repeated["scores"].get(name)) is not None
    ]
    spearman, pearson = _correlations(scores)
    return {
        "scores": scores,
        "spearman": spearman,
        "pearson": pearson,
        "findings": list(_findings(original["pairs"], repeated["pairs"])),
        "missing_systems": [name for name in original["scores"] if name not in repeated["scores"]],
    }


def _correlations(scores: Sequence[RepeatedScore]) -> tuple[Figure, Figure]:
    sides = [one["original"] for one in scores], [one["repeated"] for one in scores]
    if len(scores) < 3 or any(len(set(side)) == 1 for side in sides):
        reason = phrase("A correlation needs three systems in both studies, not all alike.")
        undefined: Figure = {"value": None, "n": len(scores), "reason": reason}
        return undefined, undefined
    return (
        {"value": scipy.stats.spearmanr(*sides).statistic, "n": len(scores)},
        {"value": scipy.stats.pearsonr(*sides).statistic, "n": len(scores)},
    )


def _findings(before: Sequence[OriginalPair], now: Sequence[OriginalPair]) -> Iterator[Finding]:
    again = {frozenset((pair["better"], pair["worse"])): pair for pair in now}
    for old in before:
        new = again.get(frozenset((old["better"], old["worse"])))
        if new and old["significant"]:
            yield {"better": old["better"], "worse": old["worse"], "outcome": _outcome(old, new)}
        elif new and new["significant"]:
            yield {"better": new["better"], "worse": new["worse"], "outcome": "new"}


def _outcome(old: OriginalPair, new: OriginalPair) -> Outcome:
    if old["better"] == new["better"]:
        return "held" if new["significant"] else "same_direction"
    return "reversed" if new["significant"] else "other_direction"
