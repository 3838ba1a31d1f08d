"""One answer an item from several raters' labels: by vote, by MACE or by Dawid-Skene."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from evalhub.core.i18n import _
from evalhub.core.phrases import phrase
from evalhub.errors import InputError
from evalhub.stats.codes import (
    Codes,
    Column,
    Floats,
    by_content,
    check_lengths,
    encode,
    group_of,
    tally,
)

Known = Mapping[Any, Any] | None
_ENOUGH_LABELS = 10
_SKEWED = 0.8
_MOST_CONFUSED_CLASSES = 50
_CONFUSION_PRIOR = 0.01
_KNOWING_PRIOR = 0.5
_GUESS_PRIOR = 10.0
# MACE runs as many starts side by side as keep its beliefs within this many numbers.
_MOST_BELIEFS = 1_000_000


@dataclass(frozen=True)
class Gold:
    """An answer for each of the sorted `items`, with its confidence (0 to 1) and `n` judgments."""

    method: str
    items: NDArray[Any]
    values: NDArray[Any]
    confidence: Floats
    n: Codes
    competence: Mapping[Any, float | None] = field(default_factory=dict)
    reason: str = ""
    """Why `auto` chose the method."""
    classes: tuple[Any, ...] = ()
    probabilities: Floats | None = None
    """For labels: a row for each item, and a column for each of the `classes`."""

    def surest(self, share: float) -> NDArray[np.bool_]:
        """Mark the given share of items with the lowest entropy, as MACE's threshold does."""
        doubt = -self.confidence
        if self.probabilities is not None:
            doubt = special.entr(self.probabilities).sum(axis=1)
            doubt[self.confidence < self.probabilities.max(axis=1) - 1e-9] = np.inf
        return np.argsort(np.argsort(doubt, kind="stable")) < round(share * len(doubt))


class _Labels:
    """Labels as a table of items by answers, an answer being a class from one rater.

    Beliefs have a row for each class and a column for each item.
    """

    def __init__(self, items: Column, raters: Column, labels: Column, known: Known) -> None:
        check_lengths(items, raters, labels)
        if not len(labels):
            raise InputError(_("There are no labels to combine."))
        self.item, self.rater, given = encode(items), encode(raters), encode(labels)
        answers = {name: known[name] for name in self.item.names if name in known} if known else {}
        classes = encode([*given.names, *answers.values()])
        self.classes, label = classes.names, classes.codes[given.codes]
        item, rater = by_content(self.item.codes, self.rater.codes, label)
        self.item_places = group_of(self.item.codes, item)
        self.rater_places = group_of(self.rater.codes, rater)
        self.shape = (classes.size, self.rater.size)
        self.by_item = tally(
            item, label * self.rater.size + rater, width=classes.size * self.rater.size
        )
        self.by_answer = self.by_item.T.tocsr()
        self.given = self.by_answer.sum(axis=1).reshape(self.shape)
        self.votes = tally(item, label, width=classes.size).toarray().T
        self.known_items = self.item_places[[name in answers for name in self.item.names]]
        self.known_classes = classes.codes[given.size :]

    def anchored(self, beliefs: Floats) -> Floats:
        if len(self.known_items):
            beliefs[:, self.known_items] = 0
            beliefs[self.known_classes, self.known_items] = 1
        return beliefs

    def vote(self) -> Floats:
        return self.anchored(self.votes / self.votes.sum(axis=0))

    def gold(self, method: str, beliefs: Floats, competence: Floats) -> Gold:
        probabilities = beliefs.T[self.item_places]
        # A tie goes to the class that is most common overall.
        preferred = np.argsort(-self.given.sum(axis=1), kind="stable")
        # A model may believe most in a class that nobody chose, which no one could defend.
        offered = np.where(self.vote().T[self.item_places] > 0, probabilities, -1)
        best = preferred[offered[:, preferred].round(12).argmax(axis=1)]
        return Gold(
            method=method,
            items=self.item.names,
            values=self.classes[best],
            confidence=probabilities[np.arange(len(best)), best],
            n=np.bincount(self.item.codes),
            competence=dict(
                zip(self.rater.names, competence[self.rater_places].tolist(), strict=True)
            ),
            classes=tuple(self.classes),
            probabilities=probabilities,
        )

    def accuracy(self, beliefs: Floats) -> Floats:
        """The share of each rater's labels that the beliefs expect to be right."""
        table = self.by_item.tocoo()
        labels, raters = divmod(table.col, self.rater.size)
        return np.bincount(raters, table.data * beliefs[labels, table.row]) / self.given.sum(axis=0)


def gold_labels(
    items: Column,
    raters: Column,
    labels: Column,
    *,
    method: str = "auto",
    known: Known = None,
    seed: int = 1,
) -> Gold:
    """Combine labels by `mace`, `dawid_skene` or `majority`; `auto` chooses, and says why.

    `known` maps items to their true labels, which also teaches the models whom to trust.
    """
    if method == "majority":
        return majority_vote(items, raters, labels, known=known)
    if method == "dawid_skene":
        return dawid_skene(items, raters, labels, known=known)
    if method == "mace":
        return mace(items, raters, labels, known=known, seed=seed)
    if method != "auto":
        raise InputError(_("The method must be auto, mace, dawid_skene or majority."))
    method, reason = _choose(_Labels(items, raters, labels, None))
    gold = gold_labels(items, raters, labels, method=method, known=known, seed=seed)
    return replace(gold, reason=reason)


def majority_vote(items: Column, raters: Column, labels: Column, *, known: Known = None) -> Gold:
    """Each item's most frequent label. Its confidence is its share of the votes."""
    data = _Labels(items, raters, labels, known)
    return data.gold("majority", data.vote(), data.accuracy(data.vote()))


def dawid_skene(
    items: Column,
    raters: Column,
    labels: Column,
    *,
    known: Known = None,
    iterations: int = 100,
) -> Gold:
    """Dawid and Skene's model, a confusion matrix for each rater, by EM from the vote.

    A rater's competence is the share of their labels that the model expects to be right.
    """
    data = _Labels(items, raters, labels, known)
    beliefs = data.vote()
    for _iteration in range(iterations):
        # Indexed by true class, given class and rater.
        confusion = np.array([data.by_answer @ row for row in beliefs]).reshape(-1, *data.shape)
        confusion += _CONFUSION_PRIOR
        confusion /= confusion.sum(axis=1, keepdims=True)
        evidence = np.array([data.by_item @ row.ravel() for row in np.log(confusion)])
        evidence += np.log(beliefs.sum(axis=1, keepdims=True) + _CONFUSION_PRIOR)
        beliefs = data.anchored(_normalised(evidence))
    return data.gold("dawid_skene", beliefs, data.accuracy(beliefs))


def mace(
    items: Column,
    raters: Column,
    labels: Column,
    *,
    known: Known = None,
    iterations: int = 50,
    starts: int = 10,
    seed: int = 1,
) -> Gold:
    """MACE (Hovy et al. 2013), by variational Bayes, from the likeliest of several random starts.

    A rater's competence is the chance that they know an answer rather than guess it.
    """
    data = _Labels(items, raters, labels, known)
    classes, size = data.shape
    # With a block for each class, one product gives the evidence for every class of every item.
    blocks = [data.by_item[:, k * size : (k + 1) * size] for k in range(classes)]
    support = sparse.block_diag(blocks, "csr")
    draws = 1 + np.random.default_rng(seed).random((2 + classes, size, starts)) / 2
    batch = max(_MOST_BELIEFS // data.votes.size, 1)
    fits = (
        _fit_mace(data, support, draws[:, :, k : k + batch], iterations)
        for k in range(0, starts, batch)
    )
    _likelihood, beliefs, knowing = max(fits, key=lambda fit: fit[0])
    return data.gold("mace", beliefs, knowing)


def _fit_mace(
    data: _Labels, support: sparse.csr_array, draws: Floats, iterations: int
) -> tuple[float, Floats, Floats]:
    """The likelihood, beliefs and competences of the best start. Starts are the last axis."""
    classes, starts = len(data.classes), draws.shape[-1]
    guessing, knowing = draws[:2] / draws[:2].sum(axis=0)
    guesses = draws[2:] / draws[2:].sum(axis=0)
    credit, given = support.T, data.given[:, :, None]
    totals = given.sum(axis=0)
    mode_total = special.digamma(totals + 2 * _KNOWING_PRIOR)

    def evidence() -> tuple[Floats, Floats]:
        odds = knowing / (guessing * guesses)
        return odds, (support @ np.log(1 + odds).reshape(-1, starts)).reshape(classes, -1, starts)

    for _iteration in range(iterations):
        odds, logs = evidence()
        beliefs = data.anchored(_normalised(logs))
        knew = (credit @ beliefs.reshape(-1, starts)).reshape(odds.shape) * odds / (1 + odds)
        guessed = given - knew
        guessed_total = guessed.sum(axis=0)
        knowing = np.exp(special.digamma(totals - guessed_total + _KNOWING_PRIOR) - mode_total)
        guessing = np.exp(special.digamma(guessed_total + _KNOWING_PRIOR) - mode_total)
        guesses = np.exp(
            special.digamma(guessed + _GUESS_PRIOR)
            - special.digamma(guessed_total + classes * _GUESS_PRIOR)
        )
    logs = evidence()[1]
    by_item = np.logaddexp.reduce(logs, axis=0)
    by_item[data.known_items] = logs[data.known_classes, data.known_items]
    likelihood = by_item.sum(axis=0) + (given * np.log(guessing * guesses)).sum(axis=(0, 1))
    best = likelihood.argmax()
    return likelihood[best], data.anchored(_normalised(logs[:, :, best])), knowing[:, best]


def _normalised(logs: Floats) -> Floats:
    """Turn each column of log-weights into probabilities, in place."""
    logs -= logs.max(axis=0)
    np.exp(logs, out=logs)
    logs /= logs.sum(axis=0)
    return logs


def _choose(data: _Labels) -> tuple[str, str]:
    if data.votes.sum(axis=0).max() < 2 or data.rater.size < 2:
        return "majority", _("No item has labels from two raters, so each label stands as given.")
    if len(data.classes) > _MOST_CONFUSED_CLASSES:
        return "mace", phrase(
            "There are %(classes)s classes, too many for Dawid-Skene to learn which of them each "
            "rater confuses.",
            classes=len(data.classes),
        )
    leading = data.votes == data.votes.max(axis=0)
    top_share = float((leading / leading.sum(axis=0)).mean(axis=1).max())
    median = float(np.median(data.given.sum(axis=0)))
    if median >= _ENOUGH_LABELS:
        return "dawid_skene", phrase(
            "The median rater gave %(labels)s labels, enough for Dawid-Skene to learn which "
            "classes each rater confuses.",
            labels=int(median),
        )
    if top_share > _SKEWED:
        return "dawid_skene", phrase(
            "One class wins the vote on %(share)s of items. Dawid-Skene allows for that; "
            "MACE assumes that classes are equally common.",
            share=f"{top_share:.0%}",
        )
    return "mace", _(
        "The median rater gave fewer than ten labels, and no class dominates. "
        "MACE needs fewer labels from each rater than Dawid-Skene."
    )
