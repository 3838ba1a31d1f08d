"""Adding a campaign's scores to its study."""

from dataclasses import replace

import pandas as pd
from django.utils.translation import gettext as _

from annotations.analysis.judges.answers import add_judges
from annotations.analysis.models import ScoreColumn
from annotations.analysis.score_store import save_column
from annotations.analysis.scoring.columns import score_at, scores_by_column
from annotations.analysis.scoring.measuring import column_of, failing_alone, learns_from_ratings
from annotations.analysis.scoring.selectors import metric_statuses
from annotations.analysis.scoring.texts import Texts
from annotations.campaigns.models import Campaign
from evalhub.core.criteria import Criterion
from evalhub.core.study import MetricScores, Study
from evalhub.errors import InputError
from evalhub.metrics.scoring import Scoring, digest
from evalhub.report.observations import LABEL_LEVELS, Observations, higher_merit_is_better


def with_scores(campaign: Campaign, study: Study) -> Study:
    for name in filter(learns_from_ratings, dict.fromkeys(campaign.spec.metrics)):
        with failing_alone(campaign, name, refresh_report=False):
            _fit_to_ratings(campaign, name, study)
    found = list(metric_statuses(campaign))
    if not found or study.outputs.empty:
        return study
    warnings = [f"{one.name}: {message}" for one in found for message in one.messages]
    if pending := [one.name for one in found if one.state == "pending"]:
        message = _("Still being computed, and so left out: %(metrics)s.")
        warnings.append(message % {"metrics": ", ".join(pending)})
    columns = [
        one.column for one in found if one.column and (one.column.count or one.column.systems)
    ]
    outputs = study.outputs.copy()
    places = list(zip(outputs["system"], outputs["output"], strict=True))
    for name, values in scores_by_column(campaign, columns).items():
        outputs[name] = pd.Series(
            [score_at(values, *place) for place in places], outputs.index, float
        )
    metrics: list[MetricScores] = []
    for column in columns:
        if column.kind != ScoreColumn.Kind.JUDGE:
            is_current = (
                column.kind != ScoreColumn.Kind.UPLOAD or column.basis == campaign.texts_version
            )
            systems = column.systems if is_current else {}
            criterion = column.data.get("criterion", "")
            metrics.append(
                MetricScores(
                    column.name,
                    column.higher_is_better,
                    column.signature,
                    systems,
                    criterion,
                    leaderboard=column.data.get("leaderboard"),
                )
            )
    judges = [one for one in columns if one.kind == ScoreColumn.Kind.JUDGE]
    metrics += add_judges(campaign, judges, outputs)
    design = replace(study.design, warnings=(*study.design.warnings, *warnings))
    return replace(study, design=design, outputs=outputs, metrics=tuple(metrics))


def _fit_to_ratings(campaign: Campaign, name: str, study: Study) -> None:
    texts = Texts(campaign)
    metric = texts.metric(name)
    criterion = _rated_criterion(study, metric.options.get("criterion", ""))
    judged = Observations(study).output_scores(criterion)
    sign = 1 if higher_merit_is_better(criterion) else -1
    ratings = dict(zip(judged["output"], sign * judged["score"], strict=True))
    others = [
        one.column.data["scores"]
        for one in metric_statuses(campaign)
        if one.column and "scores" in one.column.data and "criterion" not in one.column.data
    ]
    segments = [
        replace(
            segment,
            rating=ratings.get(str(id_)),
            other_scores=tuple(score_at(scores, segment.system, str(id_)) for scores in others),
        )
        for id_, segment in zip(texts.ids, texts.segments, strict=True)
    ]
    scoring = Scoring(metric, segments)
    basis = digest([scoring.keys, texts.ids, campaign.texts_version])
    if not campaign.score_columns.filter(name=name, basis=basis).exists():
        column = column_of(texts, scoring, dict(scoring.measure(list(scoring.distinct))))
        column.basis, column.data["criterion"] = basis, criterion.name
        save_column(column, refresh_report=False)


def _rated_criterion(study: Study, name: str) -> Criterion:
    for criterion in study.design.criteria:
        if criterion.level not in LABEL_LEVELS and name in ("", criterion.name):
            return criterion
    raise InputError(_("It is fitted to scores or ranks, and this protocol collects only labels."))
