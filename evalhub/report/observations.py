"""A study's rows, selected and ordered once for everything that computes a figure."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.kinds import Kind
from evalhub.core.study import RATERS_ARE_VOTES, Design, Study
from evalhub.report.schema.figures import Quote
from evalhub.stats.codes import count

LABEL_LEVELS = ("nominal", "text")
QUOTED_LENGTH = 800
MASKED_TEXTS = "masked_texts"
"""The option that names the outputs' columns whose letters were replaced: they are not quoted."""


def codes(values: pd.Series | np.ndarray) -> np.ndarray:
    """Number the distinct values from 0, in order of first appearance."""
    return pd.factorize(values, use_na_sentinel=False)[0]


def joint_codes(rows: pd.DataFrame, *columns: str) -> np.ndarray:
    """Number the distinct combinations of some columns, in order of first appearance."""
    keys = np.zeros(len(rows), dtype=np.int64)
    for column in columns:
        is_numbered = column.endswith("_code") and rows[column].dtype == np.int64
        own = rows[column].to_numpy() if is_numbered else codes(rows[column])
        own = own - own.min(initial=0)  # Controls can have negative codes.
        if int(keys.max(initial=0)) * count(own) >= 2**62:
            keys = codes(keys)
        keys = keys * count(own) + own
    return codes(keys)


class Observations:
    """The observations in an order that depends on neither the file's order nor raters' names.

    Rows gain the integer columns `item_code`, `system_code`, `rater_code`, `output_code`,
    `task_code` and `unit_code` (one part of one output). Whatever is seeded should work from these,
    never from names. The frames are shared: do not change them in place.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self.design = study.design
        self.raters_are_votes = bool(study.design.options.get(RATERS_ARE_VOTES))
        self.rows = _in_canonical_order(_current(study.observations), study.design)
        self._frames: dict[tuple[str, str], pd.DataFrame] = {}

    @cached_property
    def is_counted(self) -> pd.Series:
        return (self.rows["kind"] == Kind.REAL) & ~self.rows["excluded"]

    @cached_property
    def rater_names(self) -> pd.Series:
        """Each rater's name, by `rater_code`."""
        return self.rows.drop_duplicates("rater_code").set_index("rater_code")["rater"].sort_index()

    def all_rows(self, criterion: Criterion) -> pd.DataFrame:
        """Every answered row, controls and excluded ones too. Numeric values are floats."""

        def select() -> pd.DataFrame:
            rows = self.rows[self.rows["criterion"] == criterion.name]
            rows = rows[rows["value"].notna()]
            return rows.astype({"value": "str" if criterion.level in LABEL_LEVELS else float})

        return self._remember("all", criterion, select)

    def counted(self, criterion: Criterion) -> pd.DataFrame:
        """What scores rest on: real rows, not excluded, a shared output once for each system."""

        def select() -> pd.DataFrame:
            rows = self.all_rows(criterion)
            return rows[self.is_counted[rows.index]]

        return self._remember("counted", criterion, select)

    def answers(self, criterion: Criterion) -> pd.DataFrame:
        """What agreement and gold rest on: the counted rows, a shared output only once."""
        return self._remember("answers", criterion, lambda: once(self.counted(criterion)))

    def output_scores(self, criterion: Criterion) -> pd.DataFrame:
        """`item`, `system`, `output`, `score`, `n`: the mean of `merit` for each judged output."""

        def average() -> pd.DataFrame:
            rows = self.counted(criterion)
            grouped = rows.assign(score=merit(rows, criterion)).groupby(
                ["item_code", "system_code", "output_code"], sort=False
            )
            names = grouped.head(1)[["item", "system", "output"]].reset_index(drop=True)
            scores = grouped["score"].agg(score="mean", n="count").reset_index(drop=True)
            return names.join(scores).dropna(subset="score")

        return self._remember("outputs", criterion, average)

    @cached_property
    def texts(self) -> pd.DataFrame:
        """`text` and `source` by item and system, empty where unknown."""
        outputs = self.study.outputs.drop_duplicates(["item", "system"]).set_index(
            ["item", "system"]
        )
        return outputs.reindex(columns=["text", "source"]).astype("str").fillna("")

    @cached_property
    def readable_texts(self) -> pd.DataFrame:
        """Masked ones can be measured, but not shown."""
        return self.texts.assign(**dict.fromkeys(self.design.options.get(MASKED_TEXTS, ()), ""))

    @cached_property
    def has_texts(self) -> bool:
        return "text" in self.study.outputs or "source" in self.study.outputs

    def quote(self, item: str, system: str) -> Quote:
        """An output's `text` and `source`, cut to a length that suits a report."""
        if not self.has_texts or (item, system) not in self.texts.index:
            return {"text": "", "source": ""}
        text, source = (
            text if len(text) <= QUOTED_LENGTH else text[:QUOTED_LENGTH] + "…"
            for text in self.readable_texts.loc[item, system]
        )
        return {"text": text, "source": source}

    def _remember(
        self, kind: str, criterion: Criterion, make: Callable[[], pd.DataFrame]
    ) -> pd.DataFrame:
        if (kind, criterion.name) not in self._frames:
            self._frames[kind, criterion.name] = make()
        return self._frames[kind, criterion.name]


def once(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep a shared output's rows for only one of the systems that produced it."""
    looks, systems = (
        joint_codes(rows, "unit_code", "rater_code", "task_code"),
        rows["system_code"].to_numpy(),
    )
    first = np.full(len(rows), np.iinfo(np.intp).max)
    np.minimum.at(first, looks, systems)
    return rows[systems == first[looks]]


def first_answers(rows: pd.DataFrame) -> pd.DataFrame:
    """One answer for each rater and unit: nobody agrees, or votes, with themselves."""
    return rows.drop_duplicates(["unit_code", "rater_code"])


def merit(rows: pd.DataFrame, criterion: Criterion) -> pd.Series:
    """Values that compare across screens: a rank becomes the share of rivals beaten, ties half.

    Other values stay as they are, so `higher_merit_is_better` gives the direction.
    """
    if criterion.level != "rank":
        return rows["value"]
    screen = rows.groupby(["task_code", "part"], sort=False)["value"]
    rivals = screen.transform("size") - 1
    return (screen.rank(ascending=False) - 1) / rivals.where(rivals > 0)


def bounds_of(criterion: Criterion) -> tuple[float, float]:
    low, high = criterion.minimum, criterion.maximum
    return float("-inf") if low is None else low, float("inf") if high is None else high


def higher_merit_is_better(criterion: Criterion) -> bool:
    return criterion.level == "rank" or criterion.higher_is_better


def _current(observations: pd.DataFrame) -> pd.DataFrame:
    """Judgments of a replaced or withdrawn text say nothing about the systems as they stand."""
    if "withdrawn" not in observations:
        return observations
    return observations[~observations["withdrawn"].eq(True)]


def _in_canonical_order(observations: pd.DataFrame, design: Design) -> pd.DataFrame:
    # A comment may be reworded or withheld before it is shared, and that must move no figure.
    written = [criterion.name for criterion in design.criteria if criterion.level == "text"]
    ordered_by = observations
    if (is_written := observations["criterion"].isin(written)).any():
        ordered_by = observations.assign(value=observations["value"].mask(is_written))
    keys = pd.DataFrame(
        {
            name: pd.factorize(ordered_by[name], sort=True, use_na_sentinel=False)[0]
            for name in ("criterion", "item", "system", "part", "kind", "value", "excluded")
        }
    )
    content = pd.util.hash_pandas_object(keys, index=False).to_numpy()
    keys["task"] = _ranked_by_content(observations["task"], content)
    keys["rater"] = _ranked_by_content(observations["rater"], content)
    keys["time"] = pd.factorize(observations["time"], sort=True)[0]
    # Sorting by value would make "a rater's first answer" their lowest, where times are unknown.
    keys["content"] = content
    priority = ("criterion", "item", "system", "part", "rater", "time", "content", "task")
    order = np.lexsort([keys[name].to_numpy() for name in reversed(priority)])
    keys = keys.iloc[order].reset_index(drop=True)
    rows = observations.iloc[order].reset_index(drop=True)
    keys["output"] = codes(rows["output"])
    # Without task ids, what one rater said about one item counts as one screen.
    keys["screen_item"] = keys["item"].where(rows["task"] == "", -1)
    return rows.assign(
        item_code=keys["item"],
        system_code=keys["system"],
        rater_code=keys["rater"],
        output_code=joint_codes(keys, "item", "output"),
        task_code=joint_codes(keys, "task", "rater", "screen_item"),
        unit_code=joint_codes(keys, "item", "output", "part"),
    )


def _ranked_by_content(names: pd.Series, content: np.ndarray) -> np.ndarray:
    """Number raters or tasks by a digest of their rows, which no renaming changes."""
    index = codes(names)
    digest = np.zeros(index.max(initial=-1) + 1, dtype=np.uint64)
    np.add.at(digest, index, content)
    return np.argsort(np.argsort(digest, kind="stable"))[index]
