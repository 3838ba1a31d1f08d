"""Files that come with judgments: known answers, documents' domains, and metric scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from evalhub.errors import InputError
from evalhub.formats.judgments.layouts.wmt import HUMAN
from evalhub.formats.judgments.sheet import Sheet, joined
from evalhub.formats.scores import Score, scores_in
from evalhub.formats.table import Table, is_table, read_table
from evalhub.formats.text import FilePath, read_lines, suffix_of
from evalhub.i18n import _
from evalhub.phrases import phrase


@dataclass
class Companions:
    known: list[tuple[str, pd.DataFrame]] = field(default_factory=list)
    domains: dict[str, str] = field(default_factory=dict)
    scores: list[Score] = field(default_factory=list)

    def take_file(self, path: FilePath) -> bool:
        """Keep a file of lines if its name shows that it is a companion."""
        if suffix_of(path) == ".docs":
            lines = (line.split("\t") for line in read_lines(path))
            self.domains |= {cells[1].strip(): cells[0].strip() for cells in lines if cells[1:]}
        elif suffix_of(path) == ".key":
            self.add_truth(path)
        return suffix_of(path) in (".docs", ".key")

    def take_table(self, table: Table) -> bool:
        """Keep a table that holds no judgments. One of scores may hold people's too."""
        if table.find("rater"):
            return False
        if table.find("metric") and table.find("system") and table.find("value"):
            scores = scores_in(table)
            self.scores += [score for score in scores if score.metric.lower() != HUMAN]
            return all(score.metric.lower() != HUMAN for score in scores)
        if len(table.columns) == 2 and table.find("expected"):
            self._add_known(Sheet.read(table))
            return True
        return False

    def add_truth(self, path: FilePath) -> None:
        """A table of items and answers, or one answer a line."""
        if is_table(path):
            self._add_known(Sheet.read(read_table(path)))
            return
        answers = [line.strip() for line in read_lines(path)]
        items = [str(number) for number in range(1, len(answers) + 1)]
        self.known.append((str(path), pd.DataFrame({"item": items, "expected": answers})))

    def _add_known(self, sheet: Sheet) -> None:
        table = sheet.table
        columns = {role: table.find(role) for role in ("item", "system", "criterion")}
        columns["expected"] = table.find("expected") or table.find("value")
        columns["item"] = columns["item"] or table.find("source")
        if not columns["item"] or not columns["expected"]:
            message = _("Known answers need the columns item and truth. These are: %(columns)s.")
            raise sheet.error(message % {"columns": table.listed()})
        known = pd.DataFrame({role: sheet[name] for role, name in columns.items() if name})
        self.known.append((sheet.file, known))

    def add_to(self, rows: pd.DataFrame) -> list[str]:
        """Give the rows their `expected` and `domain`, and say so."""
        notes: list[str] = []
        for file, known in self.known:
            keys = [name for name in known if name != "expected" and name in rows]
            answers = dict(zip(joined(known, keys), known["expected"], strict=True))
            expected = joined(rows, keys).map(answers)
            if expected.isna().all():
                message = _("No item of this file was judged. Use the same ids in both files.")
                raise InputError(message, file=file)
            rows["expected"] = expected.astype(object).fillna(rows.get("expected", ""))
            count = rows.loc[expected.fillna("") != "", "item"].nunique()
            notes.append(phrase("Items with a known answer: %(n)s.", n=count))
        if self.domains and "document" in rows:
            rows["domain"] = rows["document"].map(self.domains).astype(object).fillna("")
        return notes


def scores_of_pair(scores: Sequence[Score], pair: str) -> pd.DataFrame:
    frame = pd.DataFrame(scores, columns=Score._fields)
    return frame[frame["pair"].isin(["", pair])] if pair else frame
