"""Which column of a table plays which role."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd

from evalhub.formats.judgments import vocabulary
from evalhub.formats.judgments.choices import JUDGMENT_ROLES, Choices
from evalhub.formats.judgments.sheet import Sheet, joined, per_value, text_frame
from evalhub.formats.names import LANGUAGE_PAIR, plain_name
from evalhub.formats.scores import is_metric_name
from evalhub.i18n import _
from evalhub.study import METRIC_PREFIX

FILE = "file"
"""Stands for the file's name where a column is asked for."""

_BY_NAME = (
    *("item", "system", "rater", "criterion", "value", "kind", "seconds", "time", "excluded"),
    *("task", "position", "part", "document", "domain", "pair", "source_language", "language"),
    *("expected", "text", "source", "reference", "logprob", "length"),
)
_VERBATIM = ("text", "source")
_NOT_COPIED = ("value", "tag", "metric", "reference", "model_a", "model_b", "winner")
_MOST_TAG_VALUES = 50
_ABOUT_LANGUAGES = re.compile("lang|locale|pair|direction|sprach|语")
_LANGUAGE_COLUMNS = ("lang", "language", "locale", "sprache", "zielsprache", "语言", "语种")
_LANGUAGE = re.compile(r"[a-z]{2,3}([_-][a-z]{2,4})?", re.IGNORECASE)
_ANY_PAIR = re.compile(
    rf"{LANGUAGE_PAIR.pattern}|[A-Za-z]{{2,3}}\s?(->|[-–_→>/2])\s?[A-Za-z]{{2,3}}"
    r"|[A-Z][a-z]+\s?(->|[-–→>]|to)\s?[A-Z][a-z]+|[中英德法日韩俄汉][译到→-]?[中英德法日韩俄汉]"
)
_MAY_HOLD_CRITERIA = ("question", "question_id", "metric", "measure", "attribute", "task", "问题")


def _names_a_criterion(text: str) -> bool:
    return len(text) <= 30 and len(text.split()) <= 2 and vocabulary.is_criterion_name(text)


class Roles:
    """The caller's choices, then what the layout knows, then the columns' usual names."""

    def __init__(
        self, sheet: Sheet, choices: Choices, known: Mapping[str, list[str]] | None = None
    ) -> None:
        self.sheet = sheet
        self.file_label = choices.file_label(sheet.file)
        self.chosen = {
            role: [self._column(name) for name in names]
            for role, names in choices.columns.items()
            if role not in ("lower", "higher")
        }
        self.columns = dict(self.chosen)
        for role, names in (known or {}).items():
            self.columns.setdefault(role, [name for name in names if name not in self.taken])
        self.grouping = [name for name in map(sheet.named, choices.by) if name]
        for role, name in self._told_by_their_cells().items():
            self.columns.setdefault(role, [name])
        for role in _BY_NAME:
            if role not in self.columns:
                column = sheet.table.find(role, self.taken)
                if column and self._fits(role, column):
                    self.columns[role] = [column]
        if not self.columns.keys() & {"pair", "language"}:
            self.columns["pair"] = [name for name in self.free if self._holds_pairs(name)][:1]
        metrics = [name for name in self.free if is_metric_name(name) and sheet.is_numeric(name)]
        self.columns.setdefault("metric", metrics)

    def _column(self, name: str) -> str:
        if name == FILE and not self.sheet.named(FILE):
            return FILE
        exact = name if name in self.sheet.columns else None
        return exact or self.sheet.named(name) or self.sheet.table.column(name)

    def _told_by_their_cells(self) -> dict[str, str]:
        """`src` and `tgt` may hold languages rather than texts, and `question` the criteria."""
        sheet = self.sheet
        found: dict[str, str] = {}

        def holding(test: Callable[[str], Any], *names: str) -> Iterator[str]:
            for column in filter(None, map(sheet.named, names)):
                values = sheet.answers(column).index
                if column not in self.taken and len(values) and all(map(test, values)):
                    yield column

        source = next(holding(_LANGUAGE.fullmatch, "src", "source"), None)
        target = next(holding(_LANGUAGE.fullmatch, "tgt", "trg", "target"), None)
        if source and target and "pair" not in self.columns:
            found |= {"source_language": source, "language": target}
        if not sheet.table.find("criterion"):
            for column in holding(_names_a_criterion, *_MAY_HOLD_CRITERIA):
                if len(sheet.answers(column)) > 1:
                    found.setdefault("criterion", column)
        return found

    def _fits(self, role: str, column: str) -> bool:
        """A usual name is not enough where it is also an ordinary word."""
        sheet = self.sheet
        if role == "kind":
            kinds = set(map(vocabulary.kind_of, sheet.answers(column).index))
            return None not in kinds and "real" in kinds
        if role in ("seconds", "position", "logprob", "length"):
            return sheet.is_numeric(column)
        if role == "value":
            # `Note` is a mark in German, and a remark in English. `answer` may be the output.
            labels = plain_name(column) != "note" and sheet.holds_labels(column)
            others = sheet.is_numeric(column) or sheet.holds_lists(column)
            return labels or others or sheet.answers(column).empty
        if role == "item":
            # An `id` that numbers the rows would hide that several of them share a source.
            source = sheet.table.find("source")
            return not (source and sheet[column].is_unique and not sheet[source].is_unique)
        if role in ("task", "part"):
            return plain_name(column) != "task" or bool(sheet.named("position"))
        if role == "expected":
            return not sheet[column].str.startswith("{").any()
        return self._is_filled(column)

    def _holds_pairs(self, column: str) -> bool:
        if not _ABOUT_LANGUAGES.search(plain_name(column)):
            return False
        sheet = self.sheet
        if all(map(_ANY_PAIR.fullmatch, sheet.answers(column).index)):
            return True
        # Languages that share their items' ids would pass for several raters of one output.
        items = [name for name in self["item"] if name in sheet.columns]
        is_language = plain_name(column) in _LANGUAGE_COLUMNS and bool(items)
        return is_language and sheet.frame.groupby(items)[column].nunique().median() > 1

    def __getitem__(self, role: str) -> list[str]:
        return self.columns.get(role, [])

    @property
    def taken(self) -> set[str]:
        return {name for names in self.columns.values() for name in names}

    @property
    def free(self) -> list[str]:
        """The named columns that hold something and have no role yet."""
        used = self.taken | self.sheet.table.unnamed | set(self.grouping)
        return [name for name in self.sheet.columns if name not in used and self._is_filled(name)]

    def _is_filled(self, name: str) -> bool:
        return any(self.sheet.frame[name].to_numpy())

    def values(self, role: str) -> pd.Series:
        """The role's cells. Several columns are joined, as in `abs/bart`."""
        sheet = self.sheet
        if role in _VERBATIM:
            return sheet.frame[self[role][0]]
        parts = {
            name: sheet[name] if name in sheet.columns else self.file_label for name in self[role]
        }
        return joined(pd.DataFrame(parts, index=sheet.frame.index, dtype=object), self[role])

    def base(self, *without: str) -> pd.DataFrame:
        """A frame with a column for each role that describes a whole row."""
        roles = [r for r in self.columns if self[r] and r not in (*_NOT_COPIED, *without)]
        columns = {role: self.values(role) for role in roles}
        for name in self["metric"]:
            columns[METRIC_PREFIX + name.removeprefix(METRIC_PREFIX)] = self.sheet[name]
        rows = text_frame(columns).reindex(self.sheet.frame.index)
        if "kind" in rows:
            rows["kind"] = self._kinds(rows["kind"])
        languages = [name for name in ("source_language", "language") if name in rows]
        if languages and "pair" not in rows:
            rows["pair"] = joined(rows, languages, "-")
        return rows

    def _kinds(self, words: pd.Series) -> pd.Series:
        kinds = per_value(words, vocabulary.kind_of)
        if kinds.isna().any():
            row = kinds.isna().idxmax()
            message = _("“%(value)s” is not a kind of task. Use real, repeat or bad_reference.")
            raise self.sheet.error(message % {"value": words[row][:40]}, row)
        return kinds

    def add_tags(self, rows: pd.DataFrame) -> list[str]:
        """Add the other columns that sort outputs into a few groups, and name all the tags."""
        outputs = [name for name in ("pair", "item", "system") if name in rows]
        count = rows.groupby(outputs, sort=False).ngroups
        tags = ["domain"] if "domain" in rows else []
        for name in (*self["tag"], *self.free):
            if name in self["tag"] or self._describes_outputs(name, rows[outputs], count):
                clashes = name in JUDGMENT_ROLES or name in rows or name.startswith("_")
                tags.append(f"tag:{name}" if clashes else name)
                rows[tags[-1]] = self.sheet[name]
        return tags

    def _describes_outputs(self, name: str, outputs: pd.DataFrame, count: int) -> bool:
        sheet = self.sheet
        values = sheet.answers(name).index
        if not 2 <= len(values) <= min(_MOST_TAG_VALUES, count // 2) or max(map(len, values)) > 60:
            return False
        if sheet.is_numeric(name) or vocabulary.is_bookkeeping(name):
            return False
        return len(outputs.assign(tag=sheet[name]).drop_duplicates()) == count

    def described(self, values_as: str = "value") -> str:
        """The choices as `--column` would state them: `rater=` for a column for each rater."""
        return ", ".join(
            f"{values_as if role == 'value' else role}={name}"
            for role, names in self.columns.items()
            for name in names[:12]
        )
