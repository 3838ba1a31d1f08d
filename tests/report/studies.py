"""Small simulated studies."""

import numpy as np
import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.study import Design, Study, observation_frame

SCORE = Criterion("score", "interval", minimum=0, maximum=100)
LIKERT = Criterion("fluency", "ordinal", minimum=1, maximum=5)
LABEL = Criterion("label", "nominal")
RANK = Criterion("rank", "rank", higher_is_better=False)
BINARY = Criterion("correct", "binary", minimum=0, maximum=1)


def judgments(criterion=SCORE, gaps=(12, 0, -12), items=30, raters=8, each=3, seed=0):
    """`each` of the raters judge every system's output for an item."""
    rng = np.random.default_rng(seed)
    harshness, rows = rng.normal(0, 5, raters), []
    for item in range(items):
        quality = 55 + rng.normal(0, 8) + np.array(gaps) + rng.normal(0, 4, len(gaps))
        for rater in rng.choice(raters, each, replace=False):
            scores = quality + harshness[rater] + rng.normal(0, 6, len(gaps))
            values = _answers(scores, criterion)
            for system, value, position in zip(
                "ABCDEF", values, rng.permutation(len(gaps)), strict=False
            ):
                rows.append(
                    {"item": str(item), "system": system, "rater": f"r{rater}", "value": value}
                    | {"task": f"{item}-{rater}", "position": position, "criterion": criterion.name}
                )
    return pd.DataFrame(rows)


def _answers(scores, criterion):
    return {
        "interval": scores.round().clip(0, 100),
        "ordinal": (scores / 18).round().clip(1, 5),
        "binary": (scores > 55).astype(float),
        "nominal": np.where(scores > 55, "good", "bad").tolist(),
        "rank": pd.Series(-(scores / 5).round()).rank(method="min").to_numpy(),
    }[criterion.level]


def study(rows, criterion=SCORE, outputs=None, protocol="rating", **design):
    frame = observation_frame(pd.DataFrame(rows).assign(criterion=criterion.name))
    given = {} if outputs is None else {"outputs": pd.DataFrame(outputs)}
    return Study(frame, Design(protocol, (criterion,), **design), **given)


def outputs_of(rows, text):
    """The outputs table for these judgments; `text(item, system)` gives each text."""
    table = observation_frame(rows)[["item", "system", "output"]].drop_duplicates()
    return table.assign(text=list(map(text, table["item"], table["system"])))
