"""Files that come with judgments: known answers, documents' domains, and metric scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from evalhub.core.i18n import _
from evalhub.core.phrases import phrase
from evalhub.errors import InputError
from evalhub.formats.cells import as_text
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.judge_scores import score_tables, scores_or_verdicts
from evalhub.formats.judgments.parsed import Findings
from evalhub.formats.judgments.sheet import Sheet, joined
from evalhub.formats.judgments.tools.wmt import HUMAN
from evalhub.formats.names import USUAL_NAMES, columns_named
from evalhub.formats.scores import Score, is_metric_name, scores_in, with_our_ids
from evalhub.formats.table import Table, is_table, read_table
from evalhub.formats.text import FilePath, read_lines, suffix_of


@dataclass
class SideFiles:
    known: list[tuple[str, pd.DataFrame]] = field(default_factory=list)
    domains: dict[str, str] = field(default_factory=dict)
    scores: list[Score] = field(default_factory=list)
    score_files: dict[str, list[Score]] = field(default_factory=dict)
    """Scores whose ids have yet to be held against ours."""
    score_tables: list[Table] = field(default_factory=list)
    """Read once the judgments' item column is known, which they may share."""
    control_variate: str = ""

    @classmethod
    def of(cls, scores: Any, truth: FilePath | None, control_variate: str = "") -> "SideFiles":
        side_files = cls(score_tables=score_tables(scores), control_variate=control_variate)
        if truth:
            side_files.add_truth(truth)
        return side_files

    def take_file(self, path: FilePath) -> bool:
        """Keep a file of lines if its name shows that it holds no judgments."""
        if suffix_of(path) == ".docs":
            lines = (line.split("\t") for line in read_lines(path))
            self.domains |= {cells[1].strip(): cells[0].strip() for cells in lines if cells[1:]}
        elif suffix_of(path) == ".key":
            self.add_truth(path)
        return suffix_of(path) in (".docs", ".key")

    def take_table(self, table: Table) -> bool:
        """Keep a table that holds no judgments. One of scores may hold people's too."""
        roles = {role for role in USUAL_NAMES if columns_named(role, table.columns)}
        if "rater" in roles:
            return False
        if roles >= {"metric", "system", "value"} and _names_metrics(table):
            scores = scores_in(table)
            self.score_files[table.file] = [one for one in scores if one.metric.lower() != HUMAN]
            return all(score.metric.lower() != HUMAN for score in scores)
        if len(table.columns) == 2 and "expected" in roles:
            self._add_known(table)
            return True
        return False

    def add_truth(self, path: FilePath) -> None:
        """A table of items and answers, or one answer a line."""
        if is_table(path):
            self._add_known(read_table(path))
            return
        answers = [line.strip() for line in read_lines(path)]
        items = [str(number) for number in range(1, len(answers) + 1)]
        self.known.append((str(path), pd.DataFrame({"item": items, "expected": answers})))

    def _add_known(self, table: Table) -> None:
        sheet = Sheet.read(table)
        columns = {role: table.find(role) for role in ("item", "system", "criterion")}
        columns["expected"] = table.find("expected") or table.find("value")
        columns["item"] = columns["item"] or table.find("source")
        if not columns["item"] or not columns["expected"]:
            message = _("Known answers need the columns item and truth. These are: %(columns)s.")
            raise InputError(message % {"columns": table.listed()}, file=table.file)
        known = pd.DataFrame({role: sheet[name] for role, name in columns.items() if name})
        self.known.append((table.file, known))

    def add_to(self, rows: pd.DataFrame, mapping: JudgmentMapping, found: Findings) -> None:
        """Give the rows their `expected` and `domain`, and the scores our ids."""
        given_scores = {
            one.file: scores_or_verdicts(one, mapping["item"]) for one in self.score_tables
        }
        for file, scores in (given_scores | self.score_files).items():
            ours, offset = set(rows["item"]), mapping.id_offset
            found.score_names += dict.fromkeys(score.metric for score in scores)
            # The judged items are then a sample, which may well lack the first.
            if self.control_variate and ours < {score.item for score in scores}:
                offset = offset or 0
            try:
                self.scores += with_our_ids(scores, ours, file, offset)
            except InputError as error:
                found.doubts.append(error)
        for file, given in self.known:
            known = given.assign(item=_our_ids(given["item"], rows, file, mapping, found))
            keys = [name for name in known if name != "expected" and name in rows]
            answers = dict(zip(joined(known, keys), known["expected"], strict=True))
            expected = joined(rows, keys).map(answers)
            if expected.isna().all():
                message = _("No item of this file was judged. Use the same ids in both files.")
                raise InputError(message, file=file)
            rows["expected"] = expected.astype(object).fillna(rows.get("expected", ""))
            count = rows.loc[expected.fillna("") != "", "item"].nunique()
            found.notes.append(phrase("Items with a known answer: %(n)s.", n=count))
        if self.domains and "document" in rows:
            rows["domain"] = rows["document"].map(self.domains).astype(object).fillna("")
        if "domain" in rows and "domain" not in found.tags and not found.design:
            found.tags.append("domain")


def _our_ids(
    ids: pd.Series, rows: pd.DataFrame, file: str, mapping: JudgmentMapping, found: Findings
) -> list[str]:
    """Known answers whose ids are off by one would each overrule the raters of another item."""
    as_scores = [Score("", "", item, 0) for item in ids]
    try:
        return [
            one.item for one in with_our_ids(as_scores, set(rows["item"]), file, mapping.id_offset)
        ]
    except InputError as error:
        message = _(
            "The ids of these known answers and those of the items do not start at the same "
            "number. Say what must be added to them, if only 0."
        )
        found.doubts.append(InputError(message, file=file, settings=error.settings))
        return list(ids)


def _names_metrics(table: Table) -> bool:
    """A column `metric` may also say which criterion people judged."""
    index = table.columns.index(columns_named("metric", table.columns)[0])
    names = {as_text(cells[index]).strip() for _line, cells in table.rows()}
    return any(is_metric_name(name) or name.lower() == HUMAN for name in names)


def scores_of_pair(scores: Sequence[Score], pair: str) -> pd.DataFrame:
    frame = pd.DataFrame(scores, columns=Score._fields)
    return frame[frame["pair"].isin(["", pair])] if pair else frame
