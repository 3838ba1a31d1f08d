"""Adversarial success (Li et al. 2017): how often a system passes for a person."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from evalhub.core.i18n import _, gettext_noop
from evalhub.errors import InputError
from evalhub.metrics.contract import FittedMetric, Segment
from evalhub.metrics.learned import style_features
from evalhub.stats.held_out import FOLDS, MIN_GROUPS, folds_of, logistic_scores


class AdversarialSuccess(FittedMetric):
    """One less the held-out accuracy of a classifier of one system's outputs and the references.

    The classes are balanced, so 0.5 is a system that cannot be told from people.
    """

    description = gettext_noop("Errors of a classifier that tells a system from people, 0–1")
    optional = ("system",)

    def training_data(self, segments: Sequence[Segment]) -> list[list[str]]:
        items = defaultdict(set)
        for row in segments:
            items[row.system].add(row.item)
        if (count := min(map(len, items.values()), default=0)) < MIN_GROUPS:
            message = _("It learns from the set: it needs %(least)s items, not %(count)s.")
            raise InputError(message % {"least": MIN_GROUPS, "count": count})
        return sorted([row.system, row.item, row.output, row.references[0]] for row in segments)

    def fit(self, training_data: list[list[str]]) -> None:
        self._errors: dict[tuple[str, str], float] = {}
        for system in {row[0] for row in training_data}:
            items, outputs, references = zip(
                *(row[1:] for row in training_data if row[0] == system), strict=True
            )
            features = style_features([*outputs, *references], self.pretokenized)
            is_human = np.repeat([0, 1], len(items))
            folds, guesses = folds_of(np.array(items * 2)), np.empty(len(is_human))
            for fold in range(FOLDS):
                train, test = folds != fold, folds == fold
                guesses[test] = logistic_scores(
                    features[train], is_human[train], features[test], 1e-3
                )
            wrong = ((guesses > 0.5) != is_human).reshape(2, -1).mean(axis=0).tolist()
            self._errors |= {(system, item): one for item, one in zip(items, wrong, strict=True)}

    def measure(self, segment: Segment) -> float:
        return self._errors[segment.system, segment.item]

    def landmarks(self, segments: Sequence[Segment], statistics: Sequence[Any]) -> dict[str, float]:
        return {"chance": 0.5}

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"held-out": f"{FOLDS}-fold-by-item"}
