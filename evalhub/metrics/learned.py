"""Metrics trained on the set that they score. No item is scored by a fit that saw it."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from functools import cache, lru_cache
from typing import Any, ClassVar

import numpy as np

from evalhub.core.i18n import _, gettext_noop
from evalhub.errors import InputError
from evalhub.metrics.contract import FittedMetric, Input, Segment
from evalhub.metrics.hub import needing_extra
from evalhub.metrics.lsa import LsaSpace, tf_idf, unit
from evalhub.metrics.text import tokens
from evalhub.stats.held_out import (
    FOLDS,
    MIN_GROUPS,
    folds_of,
    held_out_blend,
    held_out_ridge,
    logistic_scores,
)

_NEGATIVES = 5
_ADEM_DIMENSIONS = 10


class Learned(FittedMetric):
    @abstractmethod
    def _held_out(self, rows: list[Segment]) -> np.ndarray: ...

    def training_data(self, segments: Sequence[Segment]) -> list[tuple]:
        usable = [row for row in segments if row.rating is not None or not self.learns_from_ratings]
        if (count := len({row.item for row in usable})) < MIN_GROUPS:
            message = (
                _("It learns from ratings: it needs %(least)s judged items, not %(count)s.")
                if self.learns_from_ratings
                else _("It learns from the set: it needs %(least)s items, not %(count)s.")
            )
            raise InputError(message % {"least": MIN_GROUPS, "count": count})
        # Systems that share an output make one row, and their names play no part.
        rows = {
            (row.item, row.output, row.context): replace(row, system="", tags={})
            for row in segments
        }
        return [astuple(rows[key]) for key in sorted(rows)]

    def fit(self, training_data: list[tuple]) -> None:
        rows = [Segment(*values) for values in training_data]
        keys = ((row.item, row.output, row.context) for row in rows)
        self._scores = dict(zip(keys, self._held_out(rows).tolist(), strict=True))

    def measure(self, segment: Segment) -> float:
        return self._scores[segment.item, segment.output, segment.context]

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"held-out": f"{FOLDS}-fold-by-item"}


def _items(rows: Sequence[Segment]) -> np.ndarray:
    return np.unique([row.item for row in rows], return_inverse=True)[1]


def _ratings(rows: Sequence[Segment]) -> np.ndarray:
    return np.array([row.rating for row in rows], dtype=float)


def _last_turn(row: Segment) -> str:
    return row.context.rpartition("\n")[2]


def _pooled(vectors: np.ndarray) -> np.ndarray:
    """The mean, the maximum and the minimum over a text's words."""
    if not len(vectors):
        return np.zeros((3, vectors.shape[1]))
    return np.array([vectors.mean(axis=0), vectors.max(axis=0), vectors.min(axis=0)])


@lru_cache(maxsize=20_000)
def _pooled_by_model(model: str, text: str) -> np.ndarray:
    """Kept between fits, since new ratings do not change the texts."""
    from evalhub.metrics.encoder import encoder

    return _pooled(encoder(model, 0).word_vectors(text))


class _OnVectors(Learned):
    """Word vectors come from LSA of the set's texts, or from the pretrained `model` named."""

    needs: ClassVar[tuple[Input, ...]] = ("references", "context")
    defaults = {"model": "lsa"}

    def load(self) -> None:
        if self.options["model"] != "lsa":
            with needing_extra("embeddings"):
                from evalhub.metrics.encoder import encoder

            encoder(self.options["model"], 0)

    def fit(self, training_data: list[tuple]) -> None:
        self._pool = self._pooling([Segment(*values) for values in training_data])
        super().fit(training_data)

    def _pooling(self, rows: list[Segment]) -> Callable[[str], np.ndarray]:
        if self.options["model"] != "lsa":
            return lambda text: _pooled_by_model(self.options["model"], text)
        texts = {
            text for row in rows for text in (row.output, *row.references, *row.context.split("\n"))
        }
        space = LsaSpace(sorted(texts), self.pretokenized)
        return cache(lambda text: _pooled(space.word_vectors(text)))

    def _means(self, texts: Sequence[str]) -> np.ndarray:
        return unit(np.array([self._pool(text)[0] for text in texts]))

    def _referenced(self, rows: list[Segment]) -> np.ndarray:
        def extremes(text: str) -> np.ndarray:
            return unit(self._pool(text)[1:].ravel())

        return np.array(
            [max(extremes(row.output) @ extremes(text) for text in row.references) for row in rows]
        )

    def _unreferenced(self, rows: list[Segment]) -> np.ndarray:
        """How like a true reply each output is, after learning to tell those from random ones."""
        items = _items(rows)
        first = np.unique(items, return_index=True)[1]
        last_turns = self._means([_last_turn(row) for row in rows])
        contexts = self._means([row.context for row in rows])
        truths = self._means([row.references[0] for row in rows])
        outputs = self._means([row.output for row in rows])

        def features(asked: np.ndarray, replies: np.ndarray) -> np.ndarray:
            near, far = last_turns[asked] * replies, contexts[asked] * replies
            return np.column_stack([near.sum(axis=1), far.sum(axis=1), near, far])

        folds = folds_of(items)
        rng = np.random.default_rng(0)
        scores = np.empty(len(rows))
        for fold in range(FOLDS):
            train, test = first[folds[first] != fold], np.flatnonzero(folds == fold)
            steps = rng.integers(1, len(train), size=(_NEGATIVES, len(train)))
            strangers = train[(np.arange(len(train)) + steps) % len(train)].ravel()
            pairs = features(np.tile(train, 1 + _NEGATIVES), truths[np.append(train, strangers)])
            labels = (np.arange(len(pairs)) < len(train)).astype(int)
            scores[test] = logistic_scores(pairs, labels, features(test, outputs[test]), 1e-2)
        return scores


class RuberReferenced(_OnVectors):
    description = gettext_noop("RUBER-style: cosine of pooled word vectors with the reference's")
    needs = ("references",)

    def _held_out(self, rows: list[Segment]) -> np.ndarray:
        return self._referenced(rows)


class RuberUnreferenced(_OnVectors):
    description = gettext_noop("RUBER-style: how well the reply fits its context, 0–1")

    def _held_out(self, rows: list[Segment]) -> np.ndarray:
        return self._unreferenced(rows)


class Ruber(_OnVectors):
    """After Tao et al. (2018), with a linear scorer in place of their network."""

    description = gettext_noop("RUBER-style: the mean of its two parts, each scaled to 0–1")

    def _held_out(self, rows: list[Segment]) -> np.ndarray:
        parts = np.array([self._referenced(rows), self._unreferenced(rows)])
        spread = np.maximum(np.ptp(parts, axis=1, keepdims=True), 1e-9)
        return ((parts - parts.min(axis=1, keepdims=True)) / spread).mean(axis=0)


class Adem(_OnVectors):
    """After Lowe et al. (2017): `context' M reply + reference' N reply`.

    M and N are a multiple of the identity, plus a penalised matrix on the first principal axes.
    """

    description = gettext_noop("ADEM-style: context, reference and reply fitted to the ratings")
    defaults = _OnVectors.defaults | {"criterion": ""}
    learns_from_ratings = True

    def _held_out(self, rows: list[Segment]) -> np.ndarray:
        replies = self._means([row.output for row in rows])
        contexts = self._means([row.context for row in rows])
        references = unit(np.array([self._means(row.references).mean(axis=0) for row in rows]))
        everything = np.concatenate([replies, contexts, references])
        centre = everything.mean(axis=0)
        covariance = (everything - centre).T @ (everything - centre)
        axes = np.linalg.eigh(covariance)[1][:, -_ADEM_DIMENSIONS:]
        cosines, products = [], []
        for other in (contexts, references):
            cosines.append((other * replies).sum(axis=1))
            left, right = unit((other - centre) @ axes), unit((replies - centre) @ axes)
            products.append((left[:, :, None] * right[:, None]).reshape(len(rows), -1))
        features = np.column_stack([*cosines, *products])
        return held_out_ridge(features, _ratings(rows), _items(rows), unpenalised=len(cosines))


def style_features(texts: Sequence[str], pretokenized: bool) -> Any:
    """A sparse row for each text: its words, its word pairs and its length."""

    def terms(text: str) -> list[str]:
        found = tokens(text, pretokenized)
        pairs = map(" ".join, zip(["", *found], [*found, ""], strict=True))
        return [*found, *pairs, f"\n{len(found).bit_length()}"]

    # Presence alone: what gives a machine away is mostly common words, which idf would mute.
    present = tf_idf(list(map(terms, texts)))[0].sign()
    return (present / np.sqrt(present.sum(axis=1))[:, None]).tocsr()


class Discriminator(Learned):
    description = gettext_noop("How likely a classifier finds it that a person wrote this, 0–1")

    def _held_out(self, rows: list[Segment]) -> np.ndarray:
        """References are the human texts. An output that copies one is not trained on."""
        human = sorted({(row.item, text) for row in rows for text in row.references})
        texts = [(row.item, row.output) for row in rows] + human
        features = style_features([text for _item, text in texts], self.pretokenized)
        folds = folds_of(np.array([item for item, _text in texts]))
        is_human = np.arange(len(texts)) >= len(rows)
        is_example = np.array(
            [row.output not in row.references for row in rows] + [True] * len(human)
        )
        scores = np.empty(len(texts))
        for fold in range(FOLDS):
            train, test = is_example & (folds != fold), folds == fold
            labels = is_human[train].astype(int)
            scores[test] = logistic_scores(features[train], labels, features[test], 1e-3)
        return scores[: len(rows)]


class Blend(Learned):
    description = gettext_noop("The campaign's other metrics, weighted to fit the ratings")
    needs = ()
    defaults = {"criterion": ""}
    learns_from_ratings = True

    def _held_out(self, rows: list[Segment]) -> np.ndarray:
        scores = np.array([row.other_scores for row in rows], dtype=float)
        if scores.shape[1] < 2:
            raise InputError(_("It needs at least two other metrics to blend."))
        return held_out_blend(scores, _ratings(rows), _items(rows))

    def settings(self) -> dict[str, Any]:
        return {key: value for key, value in super().settings().items() if key != "tok"}
