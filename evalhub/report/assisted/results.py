"""Adding to a report what is known besides people's answers: a judge's scores, and the texts."""

from evalhub.core.criteria import Criterion
from evalhub.core.design import JUDGE
from evalhub.core.progress import Progress
from evalhub.report import ranking as default
from evalhub.report.assisted.agreement import add_judge_agreement
from evalhub.report.assisted.combining import combine, gain
from evalhub.report.assisted.judge_view import JudgeView, metric_for
from evalhub.report.assisted.new_systems import add_new_systems
from evalhub.report.diagnosis import each_rater_agrees
from evalhub.report.observations import LABEL_LEVELS, Observations
from evalhub.report.phrases import phrase
from evalhub.report.results import Results
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.style import add_style_control


def add_assisted_figures(report: Results, observations: Observations, progress: Progress) -> None:
    for criterion in observations.design.criteria:
        add_judge_agreement(report.criteria[criterion.name], observations, criterion)
    # An adaptive study has an inference of its own, which its second rankings must follow.
    if observations.design.goal:
        return
    _add_judge(report, observations, progress)
    for criterion in observations.design.criteria:
        rows = observations.counted(criterion)
        add_style_control(report.criteria[criterion.name], observations, criterion, rows)


def _add_judge(report: Results, observations: Observations, progress: Progress) -> None:
    design = observations.design
    name, is_used = design.options.get("control_variate"), False
    for criterion in design.criteria:
        if criterion.level in LABEL_LEVELS or design.method != "default":
            continue
        result, metric = (
            report.criteria[criterion.name],
            metric_for(observations, criterion, name or JUDGE),
        )
        if metric is None or not (name or metric.is_model_judge):
            continue
        progress(phrase("Ranking systems"), 0, result["n"])
        judge = JudgeView(observations, criterion, metric)
        # People and the judge would each choose their own outputs to answer such a question of.
        if name and criterion.name not in design.options.get("asked", ()):
            is_used |= _combine(result, judge, criterion)
        is_used |= not result["systems"]
        add_new_systems(result, judge)
    if name and not is_used and report.design["n"]:
        report.warnings.append(unused_variate(name))


def _combine(result: CriterionResult, judge: JudgeView, criterion: Criterion) -> bool:
    observations = judge.observations
    rows = observations.counted(criterion)
    rows = rows[rows["system"] != ""]
    if not judge.covers(rows):
        return False
    people = default.rank(rows, criterion, observations.design)
    if not people.systems:
        return False
    combined = combine(judge, rows, people)
    result["control_variate"] = gain(judge, combined, people, result["n"])
    default.replace_ranking(result, combined.ranking, rows, observations, criterion)
    if result["comparisons"]:
        result["each_rater_agrees"] = each_rater_agrees(observations, criterion, result["systems"])
    return True


def unused_variate(metric: str) -> str:
    return phrase(
        "The control variate %(metric)s is not used here. It needs the default method, and a "
        "score for most of the judged outputs and for every system.",
        metric=metric,
    )
