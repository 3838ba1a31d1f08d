"""Which column of one table has which role: what is certain, and a doubt about the rest.

A role is certain when it was given, when a known tool fixes it, or when one column is plainly
named for it, no other competes, and the cells agree.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from evalhub.core.i18n import _
from evalhub.formats.items.columns import Column, Sample
from evalhub.formats.items.names import (
    ID_WORD,
    NUMBERED_REFERENCE,
    OUTPUT_WORD,
    REFERENCE_WORD,
    REMARK_WORD,
    named,
    rank_of,
    words_in,
)
from evalhub.formats.names import bare_name, plain_name
from evalhub.formats.output_mapping import CHECKED_ROLES, ITEM_ROLES, MEDIA_ROLES

Names = tuple[str, ...]

SHOWN_ROLES = (
    *("source", "context", "facts", "messages", *MEDIA_ROLES),
    *("goal", "opening", "request", "user_turns"),
)
"""Any of them tells a rater what the output answers."""
_WEIGHED_ROLES = ("output", "source", "reference", "trial")
_NAME_ROLES = ("item", "system", "document", "pair")


@dataclass(frozen=True)
class Doubt:
    role: str
    text: str
    likely: Names | None = None
    """The columns that probably have the role. None where only the researcher knows."""


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)


class Proposal:
    """`holds` is the role that the file was given for, or empty for a table of items.

    `shown` are columns that raters see under their own names, and `unused` roles that only a given
    column takes.
    """

    def __init__(
        self,
        sample: Sample,
        given: Mapping[str, Names],
        holds: str,
        shown: Collection[str] = (),
        unused: Collection[str] = (),
    ) -> None:
        self.sample, self.given, self._shown = sample, given, shown
        self.columns: dict[str, Names] = dict(given)
        self.doubts: dict[str, Doubt] = {}
        self.guesses: dict[str, Doubt] = {}
        """Doubts about roles that the table may lack. They count only if the study needs them."""
        self._by_name_alone(unused)
        self._trial()
        self._source()
        self._reference()
        if holds == "output":
            self._output()
        elif holds:
            self._only_role(holds)
        self._guess_reference()
        self._guess_source()
        self._settle_dialogues()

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

    def _named(self, role: str) -> list[Column]:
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

    def _by_name_alone(self, unused: Collection[str]) -> None:
        for role in ITEM_ROLES:
            if role in self.columns or role in (*_WEIGHED_ROLES, *unused):
                continue
            found = self._named(role)
            if role in _NAME_ROLES:
                # `system` may be a system prompt, and `document` the text that was summarised.
                found = [one for one in found if not (one.is_long or one.holds_records)]
            elif role == "messages":
                found = [one for one in found if one.holds_dialogues]
            elif role in CHECKED_ROLES:
                found = [one for one in found if one.holds_records or one.is_prose]
            if found:
                self.columns[role] = (found[0].name,)
            if len(found) > 1 and _same_name(found[:2]) and not found[0].is_copy_of(found[1]):
                self._compete(role, found[:2], (found[0].name,))
        if "item" not in self.columns and self.has("document") and "document" not in self.given:
            self.columns["item"] = self.columns.pop("document")

    def _trial(self) -> None:
        """Only where it is what tells a system's rows with one id apart."""
        if "trial" in self.columns or not self.has("item"):
            return
        keys = [name for role in ("system", "pair", "item") for name in self.columns.get(role, ())]
        for column in self._named("trial"):
            with_it = len(set(self.sample.keys(*keys, column.name)))
            if len(set(self.sample.keys(*keys))) < with_it == len(self.sample.rows):
                self.columns["trial"] = (column.name,)

    def _compete(self, role: str, rivals: list[Column], likely: Names) -> None:
        messages = {
            "output": _("The outputs could be in any of the columns %(columns)s."),
            "source": _("The prompt could be in any of the columns %(columns)s, or in several."),
        }
        message = messages.get(role, _("The columns %(columns)s have the same name."))
        self.doubt(Doubt(role, message % {"columns": listed(one.name for one in rivals)}, likely))

    def _take(self, role: str, column: Column) -> None:
        """Give a column its role, unless its cells are records that merely hold the text."""
        self.columns[role] = (column.name,)
        fits = {"source": column.holds_dialogues, "reference": column.holds_lists_of_texts}
        if column.holds_records and not fits.get(role):
            paths = (name for name in self.sample.names if name.startswith(f"{column.name}."))
            inner = _longest(self.sample[name] for name in paths)
            message = _("The column %(column)s holds lists or records, and not one text a row.")
            self.doubt(Doubt(role, message % {"column": listed([column.name])}, inner))

    def _item_count(self) -> int:
        if self.has("item"):
            return len(set(self.sample.keys(*self.columns["item"])))
        systems = len(set(self.sample.keys(*self.columns.get("system", ()))))
        return len(self.sample.rows) // max(1, systems)

    def _repeats(self, column: Column) -> bool:
        """Whether many items share each of its values, as with a label or a fixed instruction."""
        return bool(column.filled) and 3 * column.distinct <= self._item_count()

    def _varies(self, column: Column) -> bool:
        """Whether it is neither a label nor one fixed text. An article may stand in many rows."""
        return not self._repeats(column) or (column.is_long and column.distinct > 1)

    def _is_label(self, column: Column) -> bool:
        """`source` is often the name of the data set that a prompt came from."""
        is_phrase = column.is_long if _is_called_source(column) else column.is_prose
        return self._repeats(column) and not is_phrase

    def _source(self) -> None:
        found = [] if "source" in self.columns else self._named("source")
        found = [one for one in found if not one.is_empty] or found[:1]
        texts = [one for one in found if not self._is_label(one)] or found
        if not texts:
            return
        first, *others = texts
        self._take("source", first)
        # A translation's prompt is a template around its source.
        is_source = _is_called_source(first) and first.is_prose
        rivals = [
            one
            for one in others
            if one.holds_records or not (first.holds(one) or (is_source and one.holds(first)))
        ]
        if rivals:
            prose = [one for one in [first, *rivals] if one.is_prose] or [first, *rivals]
            whole = [one for one in prose if all(map(one.holds, prose))]
            self._compete("source", [first, *rivals], self.in_order(whole[:1] or prose))

    def in_order(self, columns: Iterable[Column]) -> Names:
        return tuple(sorted((one.name for one in columns), key=self.sample.names.index))

    def _reference(self) -> None:
        if "reference" not in self.columns and (found := self._named("reference")):
            self._take("reference", found[0])
        if self.columns.get("reference") != () and "reference" not in self.doubts:
            more = [name for name in self.free() if NUMBERED_REFERENCE.fullmatch(plain_name(name))]
            if more:
                self.columns["reference"] = (*self.columns.get("reference", ()), *more)

    def _output(self) -> None:
        if "output" in self.columns or self.given.get("messages"):
            return
        plain, loose = (
            [one for one in self._named(names) if not one.is_empty]
            for names in ("output", "loose output")
        )
        if not (found := plain or loose or self._named("output")):
            if not self.has("messages", *MEDIA_ROLES) or self._likely_outputs():
                self._doubt_output()
            return
        first = found[0]
        rivals = [
            one
            for one in {one.name: one for one in [*found, *self.unexplained()]}.values()
            if one is not first
            and not one.name.startswith(f"{first.name}.")
            and (one in found or self._could_be_output(one, first, bool(plain)))
            and not one.is_copy_of(first)
        ]
        self._take("output", first)
        if rivals and "output" not in self.doubts:
            rivals = [first, *rivals]
            # A loose name beside an unknown one is more often the right answer than the output.
            is_inner = rivals[1].name not in self.sample.table.columns
            is_kept = plain or rivals[1] in found or (is_inner and first.is_long)
            likely = first if is_kept else rivals[1]
            self._compete("output", rivals, self._a_system_each(rivals) or (likely.name,))

    def _could_be_output(self, other: Column, named_one: Column, is_plain: bool) -> bool:
        words = words_in(other.name)
        if REFERENCE_WORD.search(words) or other.holds_dialogues or not other.filled:
            return False
        is_alike = (other.is_prose, other.is_figure) == (named_one.is_prose, named_one.is_figure)
        if is_plain:
            is_known = rank_of(other.name.split(".")[0], "loose reference") is not None
            return is_alike and not is_known and bool(OUTPUT_WORD.search(words))
        if other.is_prose:
            return self._varies(other)
        shares_values = 2 * len(set(other.filled) & set(named_one.filled)) >= other.distinct
        return is_alike and (shares_values or bool(OUTPUT_WORD.search(words)))

    def _likely_outputs(self) -> list[Column]:
        texts = [one for one in self.unexplained() if one.is_prose and not self._repeats(one)]
        texts = [one for one in texts if not REFERENCE_WORD.search(words_in(one.name))]
        if self.has("messages"):
            texts = [one for one in texts if OUTPUT_WORD.search(words_in(one.name))]
        return texts

    def _doubt_output(self) -> None:
        logs = [one.name for one in self.unexplained() if one.holds_dialogues]
        texts = self._likely_outputs()
        if logs and all(one.name.startswith(f"{logs[0]}.") for one in texts):
            message = _("No column is named as the outputs, but %(column)s holds dialogues.")
            self.doubt(Doubt("messages", message % {"column": listed(logs[:1])}, (logs[0],)))
            return
        worded = [one for one in self.unexplained() if OUTPUT_WORD.search(words_in(one.name))]
        worded = [one for one in worded if not REFERENCE_WORD.search(words_in(one.name))]
        likely = [one for one in worded if one in texts] or texts or [w for w in worded if w.filled]
        if any(one.name not in self.sample.table.columns for one in likely):
            likely = likely[:1]
        elif likely is texts and not self.has(*SHOWN_ROLES):
            likely = texts[1:] or texts  # The prompt stands before what answers it.
        if len(likely) > 1 and self.has("system"):
            likely = [max(likely, key=lambda one: one.distinct)]
        message = _("No column is named as the outputs.")
        if len(likely) > 1:
            message = _("No column is named as the outputs. Each of several may be one system's.")
            self._pair_with_systems(likely)
        names = self.in_order(likely)
        if not self.sample.table.has_keys and any(Column(one, [one]).is_long for one in names):
            names, message = (
                (),
                _(
                    "The first row looks like texts and not like a header. Add a row that names "
                    "the columns, or for one output a line, end the file's name in .txt."
                ),
            )
        if not names and self.has("reference") and "reference" not in self.given:
            names = self.columns.pop("reference")[:1]
        self.doubt(Doubt("output", message, names or None))

    def _a_system_each(self, rivals: list[Column]) -> Names:
        """`output_1` and `output_2`, or `Reply (A)` and `Reply (B)`."""
        stems = {re.sub(r"[\W_]+(\d+|\w)$|\d+$", "", bare_name(one.name)) for one in rivals}
        if len(stems) > 1 or self.has("system"):
            return ()
        return self.in_order(rivals)

    def _pair_with_systems(self, outputs: list[Column]) -> None:
        """`model_a` may name the system of `response_a`."""
        if self.has("system"):
            return
        names = []
        for output in self.in_order(outputs):
            ending = words_in(output).split()[-1:]
            names += [
                name
                for name in self.free()
                if words_in(name).split()[1:] == ending
                and rank_of(words_in(name).split()[0], "system") is not None
            ]
        if len(names) == len(outputs) == len(set(names)):
            message = _("The columns %(columns)s may name the system of each output.")
            self.doubt(Doubt("system", message % {"columns": listed(names)}, tuple(names)))

    def _only_role(self, role: str) -> None:
        """A file of sources or references may call its one column of text anything."""
        if role in self.columns:
            return
        texts = [one for one in self.unexplained() if one.filled or one.holds_lists_of_texts]
        texts = [one for one in texts if one.is_prose or one.holds_lists_of_texts] or texts
        known = [one for one in texts if one in self._named("output") + self._named("loose output")]
        if len(known or texts) == 1 and (known or self.has("item")):
            self._take(role, (known or texts)[0])
        else:
            message = _("No column is named as what this file was given for.")
            self.doubt(Doubt(role, message, _longest(known or texts)))

    def _guess_reference(self) -> None:
        if "reference" in self.columns:
            return
        found = self._named("loose reference") + [
            one for one in self.unexplained() if REFERENCE_WORD.search(words_in(one.name))
        ]
        if found := [one for one in found if one.filled or one.holds_lists_of_texts]:
            likely = max(found, key=lambda one: one.is_prose)
            message = _("No column is named as the reference, but %(column)s may be it.")
            text = message % {"column": listed([likely.name])}
            self.guesses["reference"] = Doubt("reference", text, (likely.name,))

    def _guess_source(self) -> None:
        if "source" in self.given or "source" in self.doubts:
            return
        known = [self.sample[name] for name in self.columns.get("source", ())]
        if not all(map(self._repeats, known)):
            return
        if not known and self.has(*SHOWN_ROLES):
            return
        reference = self.guesses["reference"].likely if "reference" in self.guesses else None
        found = [one for one in self.unexplained() if self.could_be_prompt(one)]
        found = [one for one in found if not REFERENCE_WORD.search(words_in(one.name))]
        found = [one for one in found if (one.name,) != reference] or found
        if known and known[0].is_long:
            found = [one for one in found if one.name in self.sample.table.columns]
        by_name = [one for one in found if rank_of(one.name.split(".")[-1], "source") is not None]
        likely = _longest(by_name or found) or ()
        if known and (likely or not known[0].is_prose):
            message = _("Many items share each value of %(column)s, so it may not be the prompt.")
            kept = (known[0].name,) if known[0].is_long else ()
            text = message % {"column": listed([known[0].name])}
            self.doubt(Doubt("source", text, (*kept, *likely)))
        elif likely:
            message = _("No column is named as the prompt or source, but %(column)s may be it.")
            self.guesses["source"] = Doubt("source", message % {"column": listed(likely)}, likely)

    def could_be_prompt(self, column: Column) -> bool:
        if column.holds_dialogues:
            return True
        if (
            not self._varies(column)
            or column.is_figure
            or 2 * len(column.filled) < len(column.texts)
        ):
            return False
        item = self.columns.get("item", ())
        if item and len(set(self.sample.keys(*item, column.name))) > self._item_count():
            return False
        outputs = self.columns.get("output", ())
        if any(column.is_copy_of(self.sample[name]) for name in outputs):
            return False
        is_a_word_each = column.distinct >= max(3, self._item_count())
        return column.is_prose or (is_a_word_each and all(map(str.isalpha, column.filled)))

    def _settle_dialogues(self) -> None:
        if self.has("messages") and self.has("output"):
            self.columns["context"] = self.columns.pop("messages")


def _is_called_source(column: Column) -> bool:
    return plain_name(column.name).startswith(("source", "src", "quelle"))


def _same_name(columns: list[Column]) -> bool:
    return len({plain_name(bare_name(one.name)) for one in columns}) == 1


def _longest(columns: Iterable[Column]) -> Names | None:
    def length(column: Column) -> tuple[bool, int]:
        return column.holds_dialogues or column.is_prose, sum(map(len, set(column.filled)))

    found = [
        one for one in columns if one.filled or one.holds_dialogues or one.holds_lists_of_texts
    ]
    return (max(found, key=length).name,) if found else None
