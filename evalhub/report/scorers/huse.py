"""HUSE: how well typicality and a model's own probabilities tell its texts from people's."""

import numpy as np
import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.metrics.text import tokens
from evalhub.report.observations import Observations
from evalhub.report.phrases import phrase
from evalhub.report.schema.protocols import Huse
from evalhub.report.scorers.scorer import numbers_in

NEIGHBOURS = 16
HUMAN = "human"
_MOST_POINTS = 1000


def twice_the_error(features: np.ndarray, is_human: np.ndarray) -> float:
    """Of a leave-one-out vote among all texts as near as the 16th. An even vote says human."""
    spread = features.std(axis=0)
    scaled = features / np.where(spread > 0, spread, 1)
    wrong = 0
    for index, point in enumerate(scaled):
        distances = np.sqrt(((scaled - point) ** 2).sum(axis=1))
        distances[index] = np.inf
        near = distances <= np.partition(distances, NEIGHBOURS - 1)[NEIGHBOURS - 1]
        wrong += (is_human[near].mean() >= 0.5) != is_human[index]
    return 2 * wrong / len(scaled)


def _texts(observations: Observations, criterion: Criterion) -> pd.DataFrame:
    """Each judged text's mean rating, and its log-probability for each token where known."""
    outputs = observations.study.outputs.reindex(
        columns=["item", "system", "text", "length", "logprob"]
    )
    counted = outputs["text"].map(lambda text: len(tokens(str(text))), na_action="ignore")
    outputs["length"] = pd.to_numeric(outputs["length"], errors="coerce").fillna(counted)
    outputs = numbers_in(outputs, "length", "logprob").drop_duplicates(["item", "system"])
    outputs["logprob"] /= outputs["length"].clip(lower=1)
    texts = observations.output_scores(criterion).merge(outputs, "left", on=["item", "system"])
    return texts.assign(is_human=texts["system"].str.casefold() == HUMAN)


def huse_figures(observations: Observations, criterion: Criterion) -> Huse:
    texts = _texts(observations, criterion)
    if texts["system"].nunique() != 2 or texts["is_human"].nunique() != 2:
        return {
            "value": None,
            "reason": phrase("HUSE needs two systems: one model, and one named human."),
        }
    if texts["is_human"].mean() != 0.5:
        # In a campaign under way, one of an item's two texts is judged before the other.
        texts = texts[texts.duplicated("item", keep=False)]
    if len(texts) <= 2 * NEIGHBOURS:
        return {
            "value": None,
            "reason": phrase(
                "HUSE needs as many judged human texts as model texts, and more than %(least)s"
                " of each.",
                least=NEIGHBOURS,
            ),
        }
    is_human, ratings = texts["is_human"].to_numpy(), texts[["score"]].to_numpy(float)
    quality = twice_the_error(ratings, is_human)
    figures: Huse = {"huse": None, "huse_q": quality, "huse_d": None, "n": len(texts)}
    figures["ratings_per_text"] = texts["n"].mean()
    if unknown := int(texts["logprob"].isna().sum()):
        reason = phrase(
            "HUSE and HUSE-D need a `logprob` for every text, the human ones too, and %(count)s"
            " have none. Add that column, or the metric perplexity.",
            count=unknown,
        )
        return {**figures, "reason": reason}
    huse = twice_the_error(texts[["score", "logprob"]].to_numpy(float), is_human)
    points = texts.head(_MOST_POINTS).groupby("is_human")[["logprob", "score"]]
    return {
        **figures,
        "huse": huse,
        "huse_d": 1 + huse - quality,
        "points": {
            HUMAN if human else "model": own.to_numpy(float).tolist() for human, own in points
        },
    }
