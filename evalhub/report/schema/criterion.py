"""Everything that a report holds about one criterion."""

from typing import NotRequired

from evalhub.core.criteria import Level
from evalhub.report.schema.agreement import (
    Coefficient,
    Dispute,
    GoldSummary,
    LabelShares,
    RaterPairs,
)
from evalhub.report.schema.answers import AskedWhen, Distribution
from evalhub.report.schema.assisted import (
    Calibration,
    ControlVariate,
    JudgeAgreement,
    NewSystems,
    StyleControlled,
)
from evalhub.report.schema.figures import Sizes
from evalhub.report.schema.metrics import Correlations, MetricComparison, ModelJudge
from evalhub.report.schema.protocols import ProtocolFigures
from evalhub.report.schema.ranking import Diagnosis, Method, Pair, System, WithExcluded


class CriterionResult(Sizes):
    name: str
    label: str
    level: Level
    higher_is_better: bool
    direction_known: bool
    minimum: float | None
    maximum: float | None
    method: Method | None
    systems: list[System]
    comparisons: list[Pair]
    agreement: dict[str, Coefficient]
    correlations: list[Correlations]
    warnings: list[str]
    derived_from: NotRequired[list[str]]
    reason: NotRequired[str]
    """Why no systems are ranked."""
    each_rater_agrees: NotRequired[bool]
    """Whether each of a few raters, taken alone, clearly puts the first system above all others."""
    asked: NotRequired[AskedWhen]
    distribution: NotRequired[Distribution]
    label_shares: NotRequired[list[LabelShares]]
    label_wording: NotRequired[dict[str, str]]
    """What raters read in place of each label's value."""
    with_excluded: NotRequired[WithExcluded | None]
    diagnosis: NotRequired[Diagnosis]
    gold: NotRequired[GoldSummary]
    rater_pairs: NotRequired[RaterPairs]
    disputed: NotRequired[list[Dispute]]
    scorer: NotRequired[str]
    raw_label: NotRequired[str]
    figures: NotRequired[ProtocolFigures]
    control_variate: NotRequired[ControlVariate]
    calibration: NotRequired[Calibration]
    judge_agreement: NotRequired[dict[str, JudgeAgreement]]
    new_systems: NotRequired[NewSystems]
    unjudged_changes: NotRequired[dict[str, float]]
    """How far a system's few changed outputs that nobody has judged could move its score.

    For comparisons, its win rate.
    """
    style_controlled: NotRequired[StyleControlled]
    metric_comparison: NotRequired[MetricComparison]
    model_judge: NotRequired[ModelJudge]
