"""Latent semantic analysis of a set's own texts."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import svds

from evalhub.core.i18n import _, gettext_noop
from evalhub.errors import InputError
from evalhub.metrics.contract import FittedMetric, Segment
from evalhub.metrics.text import words

DIMENSIONS = 100
_FEW_TEXTS = 200


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale along the last axis to length 1. A zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def tf_idf(documents: Sequence[Sequence[str]]) -> tuple[Any, dict[str, int], np.ndarray]:
    """A sparse row of length 1 for each document, each term's column, and the columns' weights."""
    columns: dict[str, int] = {}
    counted = [
        Counter(columns.setdefault(term, len(columns)) for term in terms) for terms in documents
    ]
    indices = np.array([column for counts in counted for column in counts], dtype=np.int64)
    counts = np.array([count for counts in counted for count in counts.values()], dtype=float)
    rows = np.repeat(np.arange(len(counted)), [len(counts) for counts in counted])
    weights = np.log((1 + len(documents)) / np.bincount(indices))
    values = counts * weights[indices]
    values /= np.sqrt(np.bincount(rows, values**2))[rows]
    matrix = sparse.csr_array((values, (rows, indices)), shape=(len(documents), len(columns)))
    return matrix, columns, weights


class LsaSpace:
    """Word vectors from the tf-idf matrix of some texts."""

    def __init__(self, texts: Sequence[str], pretokenized: bool) -> None:
        self._pretokenized = pretokenized
        matrix, self._columns, weights = tf_idf([words(text, pretokenized) for text in texts])
        if not self._columns:
            raise InputError(_("The texts hold no words to learn from."))
        if min(matrix.shape) <= DIMENSIONS:
            axes = np.linalg.svd(matrix.toarray(), full_matrices=False)[2]
        else:
            start = np.random.default_rng(0).normal(size=min(matrix.shape))
            axes = svds(matrix, DIMENSIONS, v0=start)[2]
        # The sign of an axis is arbitrary, but pooling by maximum would depend on it.
        axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
        self._vectors = axes.T * weights[:, None]

    def word_vectors(self, text: str) -> np.ndarray:
        return self._vectors[[self._columns[word] for word in words(text, self._pretokenized)]]


class Lsa(FittedMetric):
    description = gettext_noop("Cosine with the source in a latent space of the set's own texts")
    needs = ("source",)

    def training_data(self, segments: Sequence[Segment]) -> list[str]:
        return sorted({text for row in segments for text in (row.source, row.output)})

    def fit(self, training_data: list[str]) -> None:
        self._space = LsaSpace(training_data, self.pretokenized)

    def measure(self, segment: Segment) -> float:
        output, source = (
            unit(self._space.word_vectors(text).sum(axis=0))
            for text in (segment.output, segment.source)
        )
        return float(output @ source)

    def cautions(self, segments: Sequence[Segment]) -> list[str]:
        found = []
        if (count := len(self.training_data(segments))) < _FEW_TEXTS:
            message = _("With only %(count)s texts to learn from, it is little but word overlap.")
            found.append(message % {"count": count})
        sample = segments[:_FEW_TEXTS]
        known = {word for row in sample for word in words(row.source)}
        shared = [word in known for row in sample for word in words(row.output)]
        if 3 * sum(shared) < len(shared):
            found.append(_("Outputs and sources share few words. It cannot judge a translation."))
        return found

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"dimensions": DIMENSIONS}
