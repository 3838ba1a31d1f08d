"""Scores of automatic metrics that were computed elsewhere."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from evalhub.core.i18n import _
from evalhub.errors import InputError, Setting
from evalhub.formats.cells import as_name, as_number, as_text, is_no_value
from evalhub.formats.directions import measures_distance
from evalhub.formats.names import bare_name, plain_name
from evalhub.formats.table import Table, read_table
from evalhub.formats.text import FilePath
from evalhub.metrics.registry import metric_class

__all__ = ["Score", "is_metric_name", "metric_is_lower_better", "read_scores", "with_our_ids"]

_METRIC = re.compile(
    r"(sentence|sacre|sp|x)?(bleu|chrf|rouge|meteor|cider|spice|comet|bert(score|f|recall|prec)"
    r"|moverscore|metricx|gemba|bartscore|yisi|perplexity).*"
    r"|(sentence|sent|corpus)?(ter|wer|cer|nist|lepor|sari|wmd|ppl)(score)?"
)


class Score(NamedTuple):
    metric: str
    system: str
    item: str
    """Empty for the score of a whole system."""
    value: float
    pair: str = ""
    rival: str = ""
    """The other system, where the score is a verdict on two outputs: 1, a half or 0."""


def is_metric_name(name: str) -> bool:
    return name.startswith("metric:") or bool(_METRIC.fullmatch(plain_name(bare_name(name))))


def metric_is_lower_better(name: str) -> bool:
    try:
        return not metric_class(name).higher_is_better
    except InputError:
        return measures_distance(name)


def read_scores(path: FilePath) -> list[Score]:
    """A table of `system`, `item` unless scores are of whole systems, and a column a metric.

    It may instead have a row for each score, with the columns `metric` and `score`.
    """
    return scores_in(read_table(path))


def with_our_ids(
    scores: Sequence[Score], items: Collection[str], file: FilePath, id_offset: int | None = None
) -> list[Score]:
    """The scores with `id_offset` added to their ids, for a study that has these `items`.

    Ids that are off by one nearly all match, each to its neighbour's output. So where one side
    counts from 0 and the other does not, the offset must be given, if only as 0.
    """
    if id_offset is None:
        _check_first_id({score.item for score in scores if score.item}, items, file)
    if not id_offset:
        return list(scores)
    for score in scores:
        if score.item and not score.item.isdecimal():
            message = _("The id %(id)s is no whole number, so nothing can be added to it.")
            raise InputError(
                message % {"id": score.item}, file=file, settings=[Setting("id_offset", value="0")]
            )
    return [one._replace(item=one.item and str(int(one.item) + id_offset)) for one in scores]


def _check_first_id(theirs: set[str], ours: Collection[str], file: FilePath) -> None:
    if not (theirs and ours and all(key.isdecimal() and len(key) < 19 for key in (*theirs, *ours))):
        return
    their_ids, our_ids = set(map(int, theirs)), set(map(int, ours))
    if 0 in their_ids - our_ids:
        offset = 1
        message = _(
            "The ids of these scores start at 0, and the items' ids at %(first)s. If the file "
            "counts from 0, each score would go to the wrong output: add 1 to its ids. If the ids "
            "are the same on both sides, add 0."
        )
    elif 0 in our_ids - their_ids and max(our_ids) + 1 in their_ids:
        offset = -1
        message = _(
            "The items' ids start at 0, and the ids of these scores do not. If the file counts "
            "from 1, each score would go to the wrong output: add -1 to its ids. If the ids are "
            "the same on both sides, add 0."
        )
    else:
        return
    settings = [Setting("id_offset", value=str(offset))]
    raise InputError(message % {"first": min(our_ids)}, file=file, settings=settings)


def scores_in(table: Table, item: str | None = None) -> list[Score]:
    scores = []
    lines: dict[tuple[str, ...], int] = {}
    for line, score in _scores(table, item):
        key = (*score[:3], score.pair)
        if lines.setdefault(key, line) != line:
            message = _(
                "Line %(line)s scores the same output. Keep one row, or add an item column."
            )
            raise InputError(message % {"line": lines[key]}, file=table.file, line=line)
        scores.append(score)
    if not scores:
        raise _unclear(table)
    return scores


def _scores(table: Table, item_column: str | None) -> Iterator[tuple[int, Score]]:
    keys = {role: table.find(role) for role in ("system", "item", "metric", "pair", "kind")}
    keys["item"] = item_column or keys["item"] or table.find("document")
    keys["criterion"] = _column_of_criteria(table)
    value = table.find("value") if keys["metric"] else None
    if not keys["system"] or (keys["metric"] and not value):
        raise _unclear(table)
    columns = [value] if value else _numeric_columns(table, set(keys.values()))
    for line, cells in table.rows():
        row = {
            name: as_name(as_text(cell)) for name, cell in zip(table.columns, cells, strict=True)
        }
        system, item, metric, pair, family, criterion = (
            row.get(name or "", "") for name in keys.values()
        )
        if not system:
            message = _("This row names no system. Fill it in, or remove the row.")
            raise InputError(message, file=table.file, line=line)
        system = f"{family}/{system}" if family else system
        for name in columns:
            if (number := as_number(row[name])) is not None:
                own = ":".join(filter(None, [metric or name.removeprefix("metric:"), criterion]))
                yield line, Score(own, system, item, number, pair)
            elif not is_no_value(row[name]):
                raise not_a_number(row[name], name, table.file, line)


def _column_of_criteria(table: Table) -> str | None:
    """A judge of several criteria is a metric `NAME:CRITERION` for each."""
    if name := table.find("criterion"):
        place = table.columns.index(name)
        if len({as_text(cells[place]).strip() for _line, cells in table.rows()}) > 1:
            return name
    return None


def _numeric_columns(table: Table, taken: set[str | None]) -> list[str]:
    """The columns in which most of what is filled in is a number."""
    lead = dict.fromkeys(table.columns, 0)
    for _line, cells in table.rows():
        for name, text in zip(table.columns, map(as_text, cells), strict=True):
            if not is_no_value(text):
                lead[name] += -1 if as_number(text) is None else 1
    return [name for name in lead if lead[name] > 0 and name not in taken | table.unnamed]


def not_a_number(text: str, name: str, file: str, line: int) -> InputError:
    message = _("“%(value)s” in %(column)s is not a number. Mend it, or leave the cell empty.")
    return InputError(message % {"value": text[:40], "column": name}, file=file, line=line)


def _unclear(table: Table) -> InputError:
    message = _(
        "A table of scores needs the columns system and item, and a column of numbers for each "
        "metric. The columns are: %(columns)s."
    )
    return InputError(message % {"columns": table.listed()}, file=table.file)
