"""Metrics on the token vectors of a pretrained encoder. The best reference counts."""

from abc import abstractmethod
from typing import Any

import numpy as np

from evalhub.core.i18n import gettext_noop
from evalhub.metrics.contract import Metric, Segment, f_score
from evalhub.metrics.hub import needing_extra
from evalhub.metrics.lsa import unit

_SENTENCE_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_BERTSCORE_MODEL = "google-bert/bert-base-multilingual-cased"
# The layers that BERTScore's authors chose on WMT16; other models use their last.
_BERTSCORE_LAYERS = {
    "bert-base-multilingual-cased": 9,
    "bert-base-uncased": 9,
    "bert-base-chinese": 8,
    "roberta-base": 10,
    "roberta-large": 17,
    "xlm-roberta-base": 9,
    "xlm-roberta-large": 17,
}


class _Embedding(Metric):
    extra = "embeddings"
    defaults = {"model": _SENTENCE_MODEL, "layer": 0}
    unscored = gettext_noop(
        "The model's vocabulary does not cover their references. Name a model for this language."
    )
    worst = 0.0
    """What an empty output scores."""

    @abstractmethod
    def _against(self, output: str, reference: str) -> float: ...

    @property
    def _layer(self) -> int:
        return self.options["layer"]

    def load(self) -> None:
        with needing_extra(self.extra):
            from evalhub.metrics.encoder import encoder

        self._encoder = encoder(self.options["model"], self._layer)

    def measure(self, segment: Segment) -> float | None:
        references = list(filter(self._encoder.can_read, segment.references))
        if not references:
            return None
        if not len(self._encoder.word_vectors(segment.output)):
            return self.worst
        best = max if self.higher_is_better else min
        return float(best(self._against(segment.output, text) for text in references))

    def settings(self) -> dict[str, Any]:
        return self.options | {"layer": self._layer or "last", "multi": "best"}


class _OnOwnTokens(_Embedding):
    @abstractmethod
    def _compare(self, output: np.ndarray, reference: np.ndarray) -> float: ...

    def _against(self, output: str, reference: str) -> float:
        return self._compare(*map(self._encoder.word_vectors, (output, reference)))


class GreedyMatching(_OnOwnTokens):
    description = gettext_noop("Mean cosine of each token with its closest match, both ways")

    def _compare(self, output: np.ndarray, reference: np.ndarray) -> float:
        cosines = unit(output) @ unit(reference).T
        return (cosines.max(axis=0).mean() + cosines.max(axis=1).mean()) / 2


class EmbeddingAverage(_OnOwnTokens):
    description = gettext_noop("Cosine of the mean token vectors")

    def _compare(self, output: np.ndarray, reference: np.ndarray) -> float:
        return unit(output.mean(axis=0)) @ unit(reference.mean(axis=0))


class VectorExtrema(_OnOwnTokens):
    description = gettext_noop("Cosine of each dimension's most extreme value")

    def _compare(self, output: np.ndarray, reference: np.ndarray) -> float:
        ours, theirs = (
            np.take_along_axis(vectors, np.abs(vectors).argmax(axis=0)[None], axis=0)[0]
            for vectors in (output, reference)
        )
        return unit(ours) @ unit(theirs)


class WordMoversDistance(_OnOwnTokens):
    description = gettext_noop("Least distance that moves the tokens onto the reference's, 0–2")
    higher_is_better = False
    worst = 2**0.5  # The distance between unrelated unit vectors.

    def load(self) -> None:
        with needing_extra(self.extra):
            from ot import emd2

        self._cheapest_transport = emd2
        super().load()

    def _compare(self, output: np.ndarray, reference: np.ndarray) -> float:
        cosines = unit(output.astype(float)) @ unit(reference.astype(float)).T
        distances = np.sqrt(np.maximum(0, 2 - 2 * cosines))
        return self._cheapest_transport([], [], distances, numItermax=10_000_000)


class BertScore(_Embedding):
    """Zhang et al. (2020), without idf weights or rescaling."""

    description = gettext_noop("F1 of greedily matched contextual token vectors, 0–1")
    defaults = {"model": _BERTSCORE_MODEL, "layer": 0, "measure": "f"}
    choices = {"measure": ("f", "precision", "recall")}

    @property
    def _layer(self) -> int:
        usual = _BERTSCORE_LAYERS.get(self.options["model"].rpartition("/")[2], 0)
        return self.options["layer"] or usual

    def _against(self, output: str, reference: str) -> float:
        (ours, our_own), (theirs, their_own) = map(self._encoder.encode, (output, reference))
        # A token may match the other text's markers, as in the authors' code.
        cosines = np.clip(unit(ours) @ unit(theirs).T, 0, 1)
        precision = cosines[our_own].max(axis=1).mean()
        recall = cosines[:, their_own].max(axis=0).mean()
        results = {"f": f_score(precision, recall), "precision": precision, "recall": recall}
        return results[self.options["measure"]]
