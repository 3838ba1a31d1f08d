"""The roles and doubts that a table has so far, and what each step asks of its columns."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from evalhub.core.i18n import _
from evalhub.formats.items.columns import Column, Sample
from evalhub.formats.items.names import ID_WORD, REMARK_WORD, named, rank_of, words_in
from evalhub.formats.output_mapping import MEDIA_ROLES

Names = tuple[str, ...]

SHOWN_ROLES = (
    *("source", "context", "facts", "messages", *MEDIA_ROLES),
    *("goal", "opening", "request", "user_turns"),
)
"""Any of them tells a rater what the output answers."""


@dataclass(frozen=True)
class Doubt:
    role: str
    text: str
    likely: Names | None = None
    """The columns that probably have the role. None where only the researcher knows."""


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)


class Proposal:
    """`shown` are columns that raters see under their own names."""

    def __init__(self, sample: Sample, given: Mapping[str, Names], shown: Collection[str]) -> None:
        self.sample, self.given, self._shown = sample, given, shown
        self.columns: dict[str, Names] = dict(given)
        self.doubts: dict[str, Doubt] = {}
        self.guesses: dict[str, Doubt] = {}
        """Doubts about roles that the table may lack. They count only if the study needs them."""

    def has(self, *roles: str) -> bool:
        return any(self.columns.get(role) for role in roles)

    def doubt(self, doubt: Doubt) -> None:
        self.doubts[doubt.role] = doubt
        if doubt.likely is not None:
            self.columns[doubt.role] = doubt.likely

    def free(self) -> list[str]:
        """The columns and paths that have no role, and lie inside none that has."""
        used = {name for role, names in self.columns.items() for name in names if role != "item"}
        used |= {name for name in self.columns.get("item", ()) if not self._is_shown_id(name)}
        inside = tuple(f"{name}." for name in used)
        return [one for one in self.sample.names if one not in used and not one.startswith(inside)]

    def _is_shown_id(self, name: str) -> bool:
        """A prompt or a picture that is given as the id is still to be shown."""
        is_shown = any(rank_of(name, role) is not None for role in SHOWN_ROLES)
        return "item" in self.given and (is_shown or self.sample[name].is_prose)

    def named(self, role: str) -> list[Column]:
        columns = set(self.sample.table.columns)
        return [self.sample[name] for name in named(role, self.free()) if name in columns]

    def unexplained(self) -> list[Column]:
        """The columns with text whose names do not say that they are only about it."""
        return [
            self.sample[name]
            for name in self.free()
            if rank_of(name, "tag") is None
            and name not in self._shown
            and not (ID_WORD.search(words_in(name)) or REMARK_WORD.search(words_in(name)))
            and not self.sample[name].is_empty
        ]

    def compete(self, role: str, rivals: list[Column], likely: Names) -> None:
        messages = {
            "output": _("The outputs could be in any of the columns %(columns)s."),
            "source": _("The prompt could be in any of the columns %(columns)s, or in several."),
        }
        message = messages.get(role, _("The columns %(columns)s have the same name."))
        self.doubt(Doubt(role, message % {"columns": listed(one.name for one in rivals)}, likely))

    def take(self, role: str, column: Column) -> None:
        """Give a column its role, unless its cells are records that merely hold the text."""
        self.columns[role] = (column.name,)
        fits = {"source": column.holds_dialogues, "reference": column.holds_lists_of_texts}
        if column.holds_records and not fits.get(role):
            paths = (name for name in self.sample.names if name.startswith(f"{column.name}."))
            inner = longest(self.sample[name] for name in paths)
            message = _("The column %(column)s holds lists or records, and not one text a row.")
            self.doubt(Doubt(role, message % {"column": listed([column.name])}, inner))

    def item_count(self) -> int:
        if self.has("item"):
            return len(set(self.sample.keys(*self.columns["item"])))
        systems = len(set(self.sample.keys(*self.columns.get("system", ()))))
        return len(self.sample.rows) // max(1, systems)

    def repeats(self, column: Column) -> bool:
        """Whether many items share each of its values, as with a label or a fixed instruction."""
        return bool(column.filled) and 3 * column.distinct <= self.item_count()

    def varies(self, column: Column) -> bool:
        """Whether it is neither a label nor one fixed text. An article may stand in many rows."""
        return not self.repeats(column) or (column.is_long and column.distinct > 1)

    def in_order(self, columns: Iterable[Column]) -> Names:
        return tuple(sorted((one.name for one in columns), key=self.sample.names.index))


def longest(columns: Iterable[Column]) -> Names | None:
    def length(column: Column) -> tuple[bool, int]:
        return column.holds_dialogues or column.is_prose, sum(map(len, set(column.filled)))

    found = [
        one for one in columns if one.filled or one.holds_dialogues or one.holds_lists_of_texts
    ]
    return (max(found, key=length).name,) if found else None
