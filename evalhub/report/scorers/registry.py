"""The scorers that a question may name."""

from evalhub.core.i18n import gettext_noop
from evalhub.report.observations import Observations
from evalhub.report.results import Results
from evalhub.report.scorers import (
    chats,
    checks,
    editing,
    huse,
    reading,
    retention,
    spans,
    steps,
    votes,
)
from evalhub.report.scorers.scorer import Scorer

SCORERS = {
    "best_worst": Scorer(votes.best_worst, gettext_noop("Best minus worst")),
    "checks": Scorer(
        figures=checks.failed_checks,
        unranked=gettext_noop(
            "Checks differ in weight and direction, so only the score ranks systems."
        ),
    ),
    "hter": Scorer(raw_label=gettext_noop("Mean HTER"), figures=editing.effort),
    "huse": Scorer(figures=huse.huse_figures),
    "lite_pyramid": Scorer(votes.lite_pyramid, gettext_noop("Units present by majority")),
    "majority": Scorer(votes.majority, gettext_noop("Majority rate")),
    "reading_time": Scorer(figures=reading.adjusted_times),
    "retention": Scorer(figures=retention.retention),
    "spans": Scorer(figures=spans.marked_errors),
    "ssa": Scorer(votes.ssa, gettext_noop("SSA by majority")),
    "steps": Scorer(figures=steps.wrong_steps),
    "turing": Scorer(),
    "verdicts": Scorer(figures=votes.verdicts),
}


def add_protocol_figures(report: Results, observations: Observations) -> None:
    for criterion in observations.design.criteria:
        result, scorer = report.criteria[criterion.name], SCORERS.get(criterion.scorer)
        if scorer is None or not (result["systems"] or (scorer.unranked and result["n"])):
            continue
        if scorer.figures:
            if (figures := scorer.figures(observations, criterion)) is None:
                continue
            result["figures"] = figures
        result["scorer"] = criterion.scorer
        if scorer.raw_label:
            result["raw_label"] = scorer.raw_label
        if scorer.raw:
            plain = scorer.raw(observations.counted(criterion))
            for system in result["systems"]:
                system["raw"] = plain.get(system["name"])
    if bots := chats.chat_figures(observations):
        report.sections["chats"] = bots
