"""The form that builds a filter, and the filter in words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.http import QueryDict
from django.utils.translation import gettext as _

from annotations.outputs.filters import BOUNDED, KEYS, bounded_names, sort_keys, split_bound
from annotations.outputs.notes import categories_in_use
from annotations.outputs.reading import Reading
from evalhub.protocols.wording import criterion_label

MODES = ("group", "blind", "adjudicate")
# A tag with a value for every item is for the address, and would only fill the menu.
_MOST_TAG_VALUES = 200
Choices = list[tuple[str, str]]


@dataclass(frozen=True)
class Menu:
    name: str
    label: str
    choices: Choices
    chosen: str


def tidied(query: QueryDict) -> QueryDict:
    """The address that a sent form stands for: no empty fields, and its bound as one condition."""
    tidy = QueryDict(mutable=True)
    for key in (*KEYS, *MODES, "page"):
        tidy.setlist(key, [one for one in dict.fromkeys(query.getlist(key)) if one.strip()])
    on, _colon, name = query.get("on", "").partition(":")
    if on in BOUNDED and (value := query.get("value", "").strip()):
        tidy.appendlist(on, f"{name}{query.get('is') or '='}{value}")
    return tidy


def address_with(query: QueryDict, **changes: str | list[str]) -> str:
    """Of its first page, unless `page` is among the changes."""
    changed = query.copy()
    for key, values in ({"page": ""} | changes).items():
        changed.setlist(key, list(filter(None, [values] if isinstance(values, str) else values)))
    return f"?{changed.urlencode(safe=':/')}"


def _same(values: Iterable[str]) -> Choices:
    return [(value, value) for value in values]


class Menus:
    def __init__(self, reading: Reading, query: QueryDict) -> None:
        self.reading, self.contents, self.query = reading, reading.contents, query
        self.criteria = {name: criterion_label(one) for name, one in self.contents.criteria.items()}
        self.operators = {
            "<=": _("at most"),
            ">=": _("at least"),
            "=": _("is"),
            "!=": _("is not"),
            "<": _("below"),
            ">": _("above"),
        }
        self.labels = {
            "search": _("Search"),
            "system": _("System"),
            "rater": _("Rater"),
            "item": _("Item"),
            "document": _("Task") if "trial" in self.contents.tags else _("Document"),
            "output": _("Output"),
            "tag": _("Tag"),
            "error": _("Error category"),
            "severity": _("Severity"),
            "length": _("Length"),
            "round": _("Round"),
            "note": _("Note"),
            "has": _("Only with"),
            "winner": _("Won by"),
            "loser": _("Lost by"),
            "criterion": _("Criterion"),
            "sort": _("Order"),
        }
        self.having = {
            "answer": _("Answers"),
            "comment": _("Comments"),
            "disagreement": _("Disagreement"),
        }
        if reading.reader.is_member:
            self.having["note"] = _("Notes")
        if reading.reader.is_member and reading.source.campaign:
            self.having |= {
                "flag": _("Flags"),
                "dispute": _("Something to decide"),
                "decision": _("Decisions"),
            }

    def _menu(self, name: str, choices: Choices, label: str = "") -> Menu:
        chosen = self.query.get(name, "")
        if chosen and chosen not in dict(choices):
            choices = [*choices, (chosen, chosen)]
        return Menu(name, label or self.labels[name], choices, chosen)

    def filters(self) -> list[Menu]:
        contents, blind = self.contents, self.reading.blind
        systems = _same(contents.systems) if len(contents.systems) > 1 and not blind else []
        tags = [
            (f"{name}:{value}", f"{name}: {value}")
            for name, values in contents.tags.items()
            for value in (values if len(values) <= _MOST_TAG_VALUES and not blind else ())
        ]
        can_win = bool(bounded_names("mean", contents))
        judged = [(name, self.criteria[name]) for name in bounded_names("answer", contents)]
        offered = {
            "system": systems,
            "rater": _same(self.reading.rater_names.values()),
            "tag": tags,
            "has": list(self.having.items()),
            "error": _same(contents.categories),
            "severity": _same(contents.severities),
            "note": _same(categories_in_use(self.reading)),
            "winner": systems if can_win else [],
            "loser": systems if can_win else [],
            "criterion": judged if len(judged) > 1 else [],
        }
        return [self._menu(name, choices) for name, choices in offered.items() if choices]

    def bound(self) -> list[Menu]:
        subjects = [
            (f"{on}:{name}", self._subject(on, name))
            for on in BOUNDED
            for name in bounded_names(on, self.contents)
            if on != "metric" or not self.reading.blind
        ]
        return [
            self._menu("on", subjects, _("Answer or metric")),
            self._menu("is", list(self.operators.items()), _("Comparison")),
        ]

    def _subject(self, on: str, name: str) -> str:
        if on in ("metric", "tag"):
            return self.contents.metric_label(name) if on == "metric" else name
        pattern = _("%(name)s (mean)") if on == "mean" else _("%(name)s (any rater)")
        return pattern % {"name": self.criteria[name]}

    def order(self) -> Menu:
        choices = [("-item", _("Last item first")), ("-disagreement", _("Most disagreement first"))]
        for key, is_offered, words in (
            ("-margin", self.query.get("winner"), _("Widest margin first")),
            ("system", not self.reading.blind, _("By system")),
            ("-errors", self.contents.severities, _("Most errors first")),
            ("-comments", True, _("Most comments first")),
            ("-flags", "flag" in self.having, _("Flagged first")),
        ):
            if is_offered:
                choices.append((key, words))
        for key in sort_keys(self.contents):
            on, _colon, name = key.partition(":")
            if name and not (self.reading.blind and on in ("metric", "tag")):
                named = {"name": self._subject(on, name)}
                choices.append((key, _("%(name)s, lowest first") % named))
                choices.append((f"-{key}", _("%(name)s, highest first") % named))
        return self._menu("sort", [("item", _("First item first")), *choices])

    def hidden(self, menus: Iterable[Menu]) -> Choices:
        """What the address holds beyond the form's own fields, which show one value each."""
        shown = {"search", "item", *(menu.name for menu in menus)}
        return [
            (key, value)
            for key in (*KEYS, *MODES)
            for value in self.query.getlist(key)[: -1 if key in shown else None]
        ]

    def conditions(self) -> Iterator[tuple[str, str]]:
        """Each in words, with the address without it."""
        query = self.query
        if (winner := query.get("winner")) and (loser := query.get("loser")):
            words = _("%(winner)s beat %(loser)s") % {"winner": winner, "loser": loser}
            sort = "" if query.get("sort", "").endswith("margin") else query.get("sort", "")
            yield words, address_with(query, winner="", loser="", sort=sort)
        for key in (key for key in KEYS if key not in ("sort", "winner", "loser")):
            values = query.getlist(key)
            for value in values:
                others = [one for one in values if one != value]
                yield self._in_words(key, value), address_with(query, **{key: others})

    def _in_words(self, key: str, value: str) -> str:
        if key in BOUNDED:
            parts = split_bound(value, bounded_names(key, self.contents))
            if not parts:
                return value
            return f"{self._subject(key, parts[0])} {self.operators[parts[1]]} {parts[2]}"
        words = {"has": self.having, "criterion": self.criteria}.get(key, {}).get(value, value)
        return _("%(name)s: %(value)s") % {"name": self.labels[key], "value": words}
