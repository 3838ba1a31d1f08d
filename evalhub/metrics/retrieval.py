"""Outputs that are lists of ids: ranked results, or the sentences chosen for a summary."""

import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from evalhub.core.i18n import _, gettext_noop
from evalhub.errors import InputError
from evalhub.metrics.contract import Metric, Segment, Statistics, column_sums, f_score, ratio

_IN_A_LINE = re.compile(r"""[^\s,;，、；\[\]"']+""")


def ids_in(text: str) -> list[str]:
    """One a line if there is a line break, so that an id may hold spaces; else as in `3, 7 12`."""
    lines = map(str.strip, text.split("\n"))
    return list(filter(None, lines)) if "\n" in text else _IN_A_LINE.findall(text)


def _right_ids(segment: Segment) -> set[str]:
    return {one for text in segment.references for one in ids_in(text)}


class _Ranked(Metric):
    """A query counts if it has a relevant id. DSTC9 also counts those wrongly answered, by half."""

    optional = ("references",)
    choices = {"queries": ("gold", "dstc9")}
    unscored = gettext_noop("Their queries have no relevant result.")
    pooled = True
    is_a_test = True

    @abstractmethod
    def _credit(self, rank: int) -> float: ...

    def load(self) -> None:
        if self.options["k"] < 0:
            raise InputError(_("Its k must be a number of results, or 0 for all."))

    def measure(self, segment: Segment) -> Statistics:
        right, ranked = _right_ids(segment), ids_in(segment.output)[: self.options["k"] or None]
        rank = next((rank for rank, one in enumerate(ranked, 1) if one in right), 0)
        is_dstc9 = self.options["queries"] == "dstc9"
        weight = (bool(right) + bool(ranked)) / 2 if is_dstc9 else float(bool(right))
        return [self._credit(rank) if rank else 0.0, weight]

    def segment_score(self, statistics: Statistics) -> float | None:
        return statistics[0] / statistics[1] if statistics[1] else None

    def settings(self) -> dict[str, Any]:
        return dict(self.options)


class Hits(_Ranked):
    description = gettext_noop("Share of queries with a relevant result in the first k, 0–1")
    defaults = {"k": 1, "queries": "gold"}

    def _credit(self, rank: int) -> float:
        return 1.0


class Mrr(_Ranked):
    description = gettext_noop("Mean reciprocal rank of the first relevant result, 0–1")
    defaults = {"k": 0, "queries": "gold"}

    def _credit(self, rank: int) -> float:
        return 1 / rank


class Coselection(Metric):
    """Macro F1 is that of the documents' mean precision and mean recall, as in CL-SciSumm."""

    description = gettext_noop("Overlap of the chosen sentences' ids with a person's, 0–1")
    optional = ("references", "document", "item")
    defaults = {"measure": "f", "average": "pooled"}
    choices = {"measure": ("f", "precision", "recall"), "average": ("pooled", "macro")}
    is_a_test = True

    def measure(self, segment: Segment) -> Statistics:
        chosen, right = set(ids_in(segment.output)), _right_ids(segment)
        return [segment.document or segment.item, len(chosen & right), len(chosen), len(right)]

    def segment_score(self, statistics: Statistics) -> float:
        return self.corpus_score([statistics])

    def corpus_score(self, statistics: Sequence[Statistics]) -> float:
        groups = defaultdict(list)
        for document, *counts in statistics:
            groups[document if self.options["average"] == "macro" else ""].append(counts)
        totals = list(map(column_sums, groups.values()))
        precision = fmean(ratio(both, chosen) for both, chosen, _right in totals)
        recall = fmean(ratio(both, right) for both, _chosen, right in totals)
        found = {"f": f_score(precision, recall), "precision": precision, "recall": recall}
        return found[self.options["measure"]]

    def settings(self) -> dict[str, Any]:
        return dict(self.options)
