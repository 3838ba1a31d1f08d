"""Warnings: what a reader must know before quoting the figures."""

from collections.abc import Iterable, Iterator

import pandas as pd

from evalhub.core.conversations import SIMULATED_USER
from evalhub.core.criteria import Criterion
from evalhub.report.gold import method_applies
from evalhub.report.observations import Observations
from evalhub.report.phrases import phrase
from evalhub.report.ranking import are_trials
from evalhub.report.results import Results
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.figures import Figure

NAMES_LISTED = 5
FEW_DOCUMENTS = 10


def listed(names: Iterable[str]) -> str:
    given = list(names)
    return ", ".join(given[:NAMES_LISTED]) + (", …" if len(given) > NAMES_LISTED else "")


def study_warnings(observations: Observations, report: Results) -> list[str]:
    """Every warning once. One that holds for only some criteria names them."""
    warnings = list(observations.design.warnings)
    if observations.design.simulated:
        warnings.insert(
            0, phrase("The raters of this study are simulated: no person made these judgments.")
        )
    if SIMULATED_USER in observations.design.tags:
        warnings.insert(
            0,
            phrase(
                "The users in these dialogues are simulated: a model played them. People may get"
                " on differently with the same bots."
            ),
        )
    judged = set(observations.rows.loc[observations.is_counted, "system"].unique())
    waiting = sorted(set(observations.study.outputs["system"].unique()) - judged - {""})
    if judged and waiting:
        warnings.append(
            phrase("No counted judgments yet, so not ranked: %(systems)s.", systems=listed(waiting))
        )
    undirected = [
        result["label"]
        for result in report.criteria.values()
        if result["systems"] and not result["direction_known"]
    ]
    if undirected:
        warnings.append(
            phrase(
                "Nobody said whether higher is better for %(criteria)s, so this report says only"
                " which scores are higher.",
                criteria=listed(undirected),
            )
        )
    concerned: dict[str, list[str]] = {}
    for result in report.criteria.values():
        for warning in result["warnings"]:
            concerned.setdefault(warning, []).append(result["label"])
    ranked = sum(bool(result["systems"]) for result in report.criteria.values())
    for warning, labels in concerned.items():
        if len(labels) < ranked:
            warning = phrase("%(criteria)s: %(warning)s", criteria=listed(labels), warning=warning)
        warnings.append(warning)
    return list(dict.fromkeys(warnings))


def criterion_warnings(
    observations: Observations, criterion: Criterion, result: CriterionResult
) -> Iterator[str]:
    design = observations.design
    if not method_applies(design.gold, criterion) and result["n"]:
        yield phrase(
            "The gold method %(asked)s does not suit answers of this kind, so %(used)s was used.",
            asked=design.gold,
            used=result["gold"]["method"],
        )
    if not result["method"]:
        return
    if design.method == "wmt" and not result["method"]["name"].startswith("wmt"):
        yield phrase("WMT has no recipe for answers of this kind, so the default method was used.")
    if result["with_excluded"] and not result["with_excluded"]["same_clusters"]:
        yield phrase(
            "The clusters are different when the excluded raters are counted. Report both rankings."
        )
    if "document_system" in result["method"]["variances"]:
        rows = observations.counted(criterion)
        documents = rows.get("document", pd.Series()).nunique()
        if 1 < documents < FEW_DOCUMENTS and are_trials(rows):
            yield phrase(
                "The trials come from only %(count)s tasks. The tests ask whether a difference"
                " would hold on other tasks, so more of those would help most.",
                count=documents,
            )
        elif 1 < documents < FEW_DOCUMENTS:
            yield phrase(
                "The items come from only %(count)s documents. The tests ask whether a difference"
                " would hold on other documents, so more of those would help most.",
                count=documents,
            )
    if "diagnosis" in result:
        yield from _position_warnings(result["diagnosis"]["position_bias"])


def _position_warnings(position: Figure) -> Iterator[str]:
    low, high = position.get("low"), position.get("high")
    if low is not None and high is not None and not low <= 0.5 <= high:
        yield phrase(
            "Order on the screen mattered: the output shown earlier won %(share)s of untied pairs."
            " This biases the ranking unless the order was shuffled.",
            share=f"{position['value']:.0%}",
        )
