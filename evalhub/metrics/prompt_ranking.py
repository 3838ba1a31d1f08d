"""Prompt-ranking accuracy (Fan et al. 2018): is a story likeliest after its own prompt?"""

import random
from collections.abc import Sequence
from typing import Any

from evalhub.core.i18n import _, gettext_noop
from evalhub.errors import InputError
from evalhub.metrics.contract import FittedMetric, Segment, Statistics
from evalhub.metrics.models import Perplexity

OTHER_PROMPTS = 9


class PromptRanking(FittedMetric):
    """Every system meets the same nine other prompts. One language model scores them all."""

    description = gettext_noop("Stories likelier after their prompt than after nine others, 0–1")
    needs = ("source",)
    extra = "models"
    defaults = Perplexity.defaults

    def load(self) -> None:
        self._model = Perplexity(self.name, language=self.language, **self.options)
        self._model.load()

    def training_data(self, segments: Sequence[Segment]) -> list[str]:
        prompts = sorted({row.source for row in segments})
        if len(prompts) <= OTHER_PROMPTS:
            message = _("It needs ten different prompts, not %(count)s.")
            raise InputError(message % {"count": len(prompts)})
        return prompts

    def fit(self, training_data: list[str]) -> None:
        self._prompts = training_data

    def measure(self, segment: Segment) -> float:
        others = [prompt for prompt in self._prompts if prompt != segment.source]
        drawn = random.Random(segment.source).sample(others, OTHER_PROMPTS)
        own = self._model.logprob(segment.output, f"{segment.source}\n")
        return float(all(own > self._model.logprob(segment.output, f"{one}\n") for one in drawn))

    def landmarks(
        self, segments: Sequence[Segment], statistics: Sequence[Statistics]
    ) -> dict[str, float]:
        return {"chance": 1 / (OTHER_PROMPTS + 1)}

    def settings(self) -> dict[str, Any]:
        return self.options | {"prompts": OTHER_PROMPTS + 1}
