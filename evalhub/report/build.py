"""From a study to its report. The same study always gives the same report."""

from itertools import count

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _
from evalhub.core.kinds import Kind
from evalhub.core.progress import Progress, no_progress
from evalhub.core.study import Study
from evalhub.core.version import __version__
from evalhub.report import agreement, diagnosis, gold, ranking
from evalhub.report.answers import add_answers
from evalhub.report.assisted.results import add_assisted_figures
from evalhub.report.cautions import criterion_warnings, study_warnings
from evalhub.report.competence import competence, rater_rows
from evalhub.report.counts import is_compared, one_row_each, sizes
from evalhub.report.exclusions import excluded_raters, ranking_with_excluded
from evalhub.report.layout.answer import answers
from evalhub.report.layout.methods import methods_paragraph
from evalhub.report.leaderboards import add_leaderboards
from evalhub.report.metrics.comparison import add_metrics
from evalhub.report.model import Report
from evalhub.report.observations import LABEL_LEVELS, Observations, higher_merit_is_better
from evalhub.report.phrases import phrase
from evalhub.report.planning.adaptive import add_adaptive_inference
from evalhub.report.raters.verdicts import add_verdicts
from evalhub.report.reproduction import reproduction
from evalhub.report.schema.agreement import LabelShares
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.study import DesignSummary
from evalhub.report.scorers.registry import SCORERS, add_protocol_figures
from evalhub.report.set_aside import add_set_aside, for_ranking
from evalhub.stats.score_design import rater_warnings

__all__ = ["build_report"]

_STEPS_PER_CRITERION = 2


def build_report(study: Study, progress: Progress = no_progress) -> Report:
    steps, total = count(1), 2 + _STEPS_PER_CRITERION * len(study.design.criteria)

    def begin(stage: str) -> None:
        progress(stage, next(steps), total)

    begin(_("Ordering judgments"))
    observations = Observations(study)
    ranked = for_ranking(observations)
    report = Report(protocol=study.design.protocol, design=_design(observations))
    begin(_("Working out the gold"))
    golds = gold.summaries(observations, progress)
    competences = {}
    for criterion in study.design.criteria:
        result = report.criteria[criterion.name] = _outline(ranked, criterion)
        begin(_("Ranking systems"))
        if reason := _why_unranked(ranked.counted(criterion), criterion):
            result["reason"] = reason
        else:
            _add_ranking(result, ranked, criterion, progress)
        if result["n"]:
            result["gold"] = golds[criterion.name]
        begin(_("Measuring agreement"))
        if criterion.level != "text":
            labels = agreement.labels_of(observations.counted(criterion), criterion)
            result["agreement"] = agreement.agreement(observations, criterion, labels)
            result["rater_pairs"] = agreement.rater_pairs(observations, criterion, labels)
            result["disputed"] = agreement.disputed(observations, criterion, labels)
            competences[criterion] = competence(observations, criterion, labels)
        result["warnings"] += criterion_warnings(ranked, criterion, result)
    report.raters = [] if observations.raters_are_votes else rater_rows(observations, competences)
    report.warnings = study_warnings(ranked, report)
    add_set_aside(report, observations)
    add_answers(report, ranked)
    add_protocol_figures(report, ranked)
    add_adaptive_inference(report, ranked, progress)
    add_assisted_figures(report, ranked, progress)
    add_metrics(report, ranked, progress)
    add_leaderboards(report, study)
    add_verdicts(report, observations, progress)
    if conduct := study.design.options.get("conduct"):
        report.sections["conduct"] = conduct
    if original := study.design.options.get("original"):
        report.sections["reproduction"] = reproduction(report, original)
    report.signature = _signature(report)
    progress(_("Writing the report"), 0, 1)
    report = report.as_stored()
    report.sections |= {"answer": " ".join(answers(report)), "methods": methods_paragraph(report)}
    return report


def _design(observations: Observations) -> DesignSummary:
    design, rows, compared = observations.design, observations.rows, is_compared(observations)
    counted, work = rows[observations.is_counted], one_row_each(rows, compared)
    is_real = work["kind"] == Kind.REAL
    return {
        "title": design.title,
        "citation": design.citation,
        "adapted": design.adapted,
        "language": design.language,
        "source_language": design.source_language,
        "raters_per_item": design.raters_per_item,
        "method": design.method,
        "gold": design.gold,
        "seed": design.seed,
        "tags": design.tags,
        "goal": design.goal,
        "notes": design.notes,
        "simulated": design.simulated,
        **sizes(counted, compared),
        "n_systems": len(set(counted["system"].unique()) - {""}),
        "controls": work.loc[~is_real, "kind"].value_counts().sort_index().to_dict(),
        "exclusions": excluded_raters(observations),
        "n_excluded": (work["excluded"] & is_real).sum(),
    }


def _outline(observations: Observations, criterion: Criterion) -> CriterionResult:
    outline: CriterionResult = {
        "name": criterion.name,
        "label": criterion.label or criterion.name,
        "level": criterion.level,
        "higher_is_better": higher_merit_is_better(criterion),
        "direction_known": criterion.direction_known,
        "minimum": criterion.minimum,
        "maximum": criterion.maximum,
        **sizes(observations.counted(criterion), criterion.level == "rank"),
        "method": None,
        "systems": [],
        "comparisons": [],
        "agreement": {},
        "correlations": [],
        "warnings": [],
    }
    if criterion.derived_from:
        outline["derived_from"] = list(criterion.derived_from)
    if criterion.level == "nominal":
        outline["label_shares"] = _label_shares(observations.counted(criterion))
    return outline


def _label_shares(rows: pd.DataFrame) -> list[LabelShares]:
    counts = rows.groupby(["system", "value"]).size()
    return [
        {"system": system, "n": own.sum(), "shares": (own.droplevel(0) / own.sum()).to_dict()}
        for system, own in counts.groupby(level="system")
    ]


def _why_unranked(counted: pd.DataFrame, criterion: Criterion) -> str | None:
    if criterion.level in LABEL_LEVELS:
        return phrase("Labels and texts have no order, so they rank no systems.")
    if counted.empty:
        return phrase("There are no counted judgments yet.")
    if (scorer := SCORERS.get(criterion.scorer)) and scorer.unranked:
        return phrase(scorer.unranked)
    if (counted["system"] == "").all():
        return phrase("The judgments name no systems, so there is nothing to rank.")
    if criterion.level == "rank" and counted["system_code"].nunique() < 2:
        return phrase("A ranking needs at least two systems.")
    return None


def _add_ranking(
    result: CriterionResult, observations: Observations, criterion: Criterion, progress: Progress
) -> None:
    design, rows = observations.design, observations.all_rows(criterion)
    rows = rows[~rows["excluded"] & ((rows["system"] != "") | (rows["kind"] != Kind.REAL))]
    # One of two raters is left with another question: what that one person thinks.
    stability = not design.goal and result["n_raters"] > 2
    found = ranking.rank(rows, criterion, design, stability=stability, progress=progress)
    # Of unnamed raters, the file's reader has spoken already, and their number is not known.
    moot = [] if result["raters_named"] else rater_warnings(1)
    result["warnings"] = [warning for warning in found.warnings if warning not in moot]
    if not found.systems:
        result["reason"] = phrase("The method has no judgments left to rank systems by.")
        return
    of_trials = ranking.are_trials(observations.counted(criterion))
    result["method"] = ranking.method_of(found, criterion, design, result, of_trials=of_trials)
    systems = result["systems"] = ranking.system_rows(found, rows)
    result["comparisons"] = ranking.comparison_rows(found, observations, criterion)
    result["with_excluded"] = ranking_with_excluded(observations, criterion, systems)
    if criterion.level == "rank":
        ranking.add_other_pair_scores(systems, observations, criterion)
    if len(systems) > 1:
        result["each_rater_agrees"] = diagnosis.each_rater_agrees(observations, criterion, systems)
        result["diagnosis"] = {
            "by_tag": diagnosis.by_tag(observations, criterion, rows, progress),
            "losses": diagnosis.losses(observations, criterion),
            "drop_one_rater": diagnosis.drop_one_rater(found, observations),
            "length_bias": diagnosis.length_bias(observations, criterion),
            "position_bias": diagnosis.position_bias(observations, criterion),
        }


def _signature(report: Report) -> str:
    """Everything besides the judgments that the figures depend on."""
    results = report.criteria.values()
    methods = dict.fromkeys(result["method"]["name"] for result in results if result["method"])
    golds = dict.fromkeys(result["gold"]["method"] for result in results if "gold" in result)
    settings = {
        "evalhub": __version__,
        "protocol": report.protocol,
        "method": report.design["method"],
        "model": "+".join(methods) or "none",
        "gold": "+".join(golds) or "none",
        "alpha": 0.05,
        "seed": report.design["seed"],
        "excluded": len(report.design["exclusions"]),
    }
    return "|".join(f"{name}:{value}" for name, value in settings.items())
