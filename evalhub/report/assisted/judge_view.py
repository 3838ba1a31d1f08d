"""What a judge, or any metric, says of every output on one criterion."""

from functools import cached_property

import numpy as np
import pandas as pd

from evalhub import stats
from evalhub.core.criteria import Criterion
from evalhub.core.study import METRIC_PREFIX, MetricScores
from evalhub.report.observations import Observations, joint_codes
from evalhub.report.pairs import pairs_within
from evalhub.stats.control_variates import item_effects, system_means
from evalhub.stats.pair_variates import Verdicts
from evalhub.stats.ranking import Errors, Ranking, build_ranking

_PAIR = ["item", "part", "first", "second"]


def metric_for(observations: Observations, criterion: Criterion, name: str) -> MetricScores | None:
    """The metric `name:CRITERION`, or else `name`, if it scores outputs on this criterion."""
    study = observations.study
    described = {metric.name: metric for metric in study.metrics}
    for own in (f"{name}:{criterion.name}", name):
        metric = described.get(own, MetricScores(own))
        if METRIC_PREFIX + own in study.outputs and metric.criterion in ("", criterion.name):
            return metric
    return None


class JudgeView:
    def __init__(
        self, observations: Observations, criterion: Criterion, metric: MetricScores
    ) -> None:
        self.observations, self.criterion, self.metric = observations, criterion, metric
        outputs = observations.study.outputs.drop_duplicates(["item", "system"])
        values = outputs[METRIC_PREFIX + metric.name].astype(float)
        scored = outputs.assign(value=values)[np.isfinite(values) & (outputs["system"] != "")]
        self.scores = scored[["item", "system", "output", "value"]].sort_values(["item", "system"])

    def scores_of(self, rows: pd.DataFrame) -> np.ndarray:
        """NaN where it gave none."""
        known = self.scores.set_index(["item", "system"])["value"]
        return known.reindex(pd.MultiIndex.from_frame(rows[["item", "system"]])).to_numpy()

    @cached_property
    def _item_effects(self) -> pd.Series:
        names, effects = item_effects(*(self.scores[key] for key in ("value", "system", "item")))
        return pd.Series(effects, names)

    @cached_property
    def levelled(self) -> pd.Series:
        """The scores, each system's moved by how easy the items are that it was scored on."""
        ease = self.scores["item"].map(self._item_effects)
        return self.scores["value"] - ease.groupby(self.scores["system"]).transform("mean")

    def expected(self, rows: pd.DataFrame) -> pd.Series:
        means = self.levelled.groupby(self.scores["system"]).mean()
        return rows["system"].map(means) + rows["item"].map(self._item_effects).fillna(0)

    def skipped(self) -> pd.Series:
        """The share of each system's outputs that it gave no score, where that could favour one."""
        outputs = self.observations.study.outputs.drop_duplicates(["item", "system"])
        if self.criterion.level == "rank":
            outputs = outputs[outputs.groupby("item")["output"].transform("nunique") > 1]
        elif self.scores["system"].nunique() > 1:
            outputs = outputs[outputs["item"].isin(self.scores["item"])]
        is_skipped = pd.Series(np.isnan(self.scores_of(outputs)), outputs.index)
        return is_skipped.groupby(outputs["system"]).mean()

    def covers(self, rows: pd.DataFrame) -> bool:
        """Whether it scored most of what people judged, and something of every system."""
        is_scored = pd.Series(~np.isnan(self.scores_of(rows)))
        by_system = is_scored.groupby(rows["system"].to_numpy()).any()
        return bool(len(rows) and is_scored.mean() >= 0.5 and by_system.all())

    def clusters(self, items: pd.Series) -> pd.Series:
        """Each item's document. An item outside any is a document of its own."""
        return items.map(self._documents).astype("str").fillna("\x1f" + items)

    @cached_property
    def _documents(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for table in (self.observations.rows, self.observations.study.outputs):
            if "document" in table:
                known = table[table["document"].fillna("") != ""].drop_duplicates("item")
                found |= dict(zip(known["item"], known["document"], strict=True))
        return found if len(set(found.values())) > 1 else {}

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Its own comparisons where it made any, or else those that its scores imply."""
        if self.metric.answers:
            given = pd.DataFrame(
                list(self.metric.answers), columns=["item", "output", "part", "task", "value"]
            )
            rows = given.merge(self.scores[["item", "output", "system"]])
            screens, ranks = joint_codes(rows, "task", "item", "part"), rows["value"]
        else:
            rows = self.scores.assign(part="")
            screens = joint_codes(rows, "item")
            ranks = rows["value"] * (-1 if self.metric.higher_is_better else 1)
        return in_name_order(
            pairs_within(rows[["item", "part", "system"]], screens, ranks, "system")
        )

    def verdicts(self, pairs: pd.DataFrame) -> Verdicts:
        """Its mean verdict on each of these pairs, which are `in_name_order`."""
        keys = _PAIR if self.metric.answers else [key for key in _PAIR if key != "part"]
        means = self.pairs.groupby(keys, sort=False)["outcome"].mean()
        values = means.reindex(pd.MultiIndex.from_frame(pairs[keys])).to_numpy()
        return Verdicts(pairs["first"], pairs["second"], values, self.clusters(pairs["item"]))

    @cached_property
    def alone(self) -> Ranking:
        """On its own scale. The intervals allow for the items, and not for its errors."""
        if self.criterion.level == "rank":
            sides = self.pairs["first"], self.pairs["second"], self.pairs["outcome"]
            return stats.bradley_terry(*sides, items=self.clusters(self.pairs["item"]))
        if self.scores.empty:
            return Ranking("mean")
        clusters, systems = self.clusters(self.scores["item"]), self.scores["system"]
        names, means, variance = system_means(self.levelled, systems, clusters)
        seen = clusters.groupby(systems).nunique()[names].to_numpy()
        return build_ranking(
            "mean",
            names,
            means,
            systems.value_counts()[names].to_numpy(),
            Errors(variance, np.maximum(np.minimum.outer(seen, seen) - 1.0, 1)),
            higher_is_better=self.metric.higher_is_better,
        )


def in_name_order(pairs: pd.DataFrame) -> pd.DataFrame:
    swap = pairs["first"] > pairs["second"]
    return pairs.assign(
        first=pairs["first"].mask(swap, pairs["second"]),
        second=pairs["second"].mask(swap, pairs["first"]),
        outcome=pairs["outcome"].mask(swap, 1 - pairs["outcome"]),
    )
