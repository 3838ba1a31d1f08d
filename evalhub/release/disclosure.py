"""What may be shown to people outside a study: pseudonyms, and texts without names or secrets."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import regex

from evalhub.core.phrases import WITHHELD, Phrase, phrase
from evalhub.protocols.wording import preset_wording

Decision = bool | str
"""On one text: True releases it as proposed, False withholds it, and a text takes its place."""

# A secret this long is no word, so it is looked for even in the systems' own texts.
_LONG_SECRET = 12
_LETTER = r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]]"
_ADDRESS = r"[!#-'*-;=?-Z\\^-z~]*[\w/=#--[^\x00-\x7f]]"
_PATTERNS = {
    "link": rf"\b(?:[a-z][a-z0-9+]{{1,15}}://|www\.){_ADDRESS}|(?<=[^\x00-\x7f])https?://{_ADDRESS}",
    "address": (
        r"[a-z0-9._%+-]{1,64}@[a-z0-9-]+(?:\.[a-z0-9-]+)+"
        r"|(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?(?!\.?\d)"
        r"|(?<![\d.])(?:\+\d[\d ()-]{7,}\d|1[3-9]\d{9})(?!\d)"
    ),
    "removed": (
        r"\b(?:evh|sk|hf|ghp|gsk)[-_][a-z0-9_-]{16,}|(?<![a-z0-9])[a-f0-9]{24}(?![a-z0-9])"
        # The secret of an invitation or a sign-in link, of which only a digest is stored.
        r"|(?<![a-z0-9_-])[a-z0-9_-]{43}(?![a-z0-9_-])"
    ),
}
_FILE = regex.compile(
    r"(?i)[^\s:,“”\"'（）：，]+\.(?:txt|[ct]sv|jsonl?|xlsx?|ods|parquet|xml|ya?ml|zip|gz|eval)\b"
)
# Names that say what someone is, and not who.
_ROLES = {
    *("annotator", "rater", "erased", "simulated", "researcher", "admin", "owner", "editor"),
    *("viewer", "expert", "student", "translator", "worker", "test", "tester", "user", "root"),
    *("the", "van", "von", "der", "prof", "标注者", "测试"),
}


class TextKind(StrEnum):
    COMMENT = "comment"
    FLAG = "flag"
    CHAT = "chat"
    REASON = "reason"
    EDIT = "edit"
    WORDING = "wording"

    @property
    def waits_for_review(self) -> bool:
        """An edit restates a given text, and every rater has seen the wording. Others are free."""
        return self not in (TextKind.EDIT, TextKind.WORDING)


@dataclass(frozen=True)
class Identities:
    """Whom and what a study's records could give away."""

    pseudonyms: Mapping[str, str]
    """By each rater's name."""
    names: Collection[str] = ()
    """Of everyone else: researchers, and people who were invited."""
    secrets: Collection[str] = ()
    """Panel ids, tokens, completion codes, keys, and the addresses of servers."""


@dataclass(frozen=True)
class FreeText:
    """A text for the researcher to review. It holds nothing of what was taken out."""

    id: str
    kind: TextKind
    proposed: str
    is_altered: bool


def decision_on(text: FreeText, is_released: bool, wording: str | None = None) -> Decision:
    """An emptied text is withheld."""
    if wording is None or wording.split() == text.proposed.split():
        # What was taken out stays out, even once its name is erased and no longer known.
        return text.proposed if is_released and text.is_altered else is_released
    return (is_released and wording.strip()) or False


class _Words:
    """A crowd has thousands of names and ids, and one pattern for all would take milliseconds."""

    def __init__(self, words: Iterable[str]) -> None:
        self._by_start: dict[tuple[str, str], list[str]] = {}
        for word in words:
            self._by_start.setdefault((word[0], word[1]), []).append(word)

    def within(self, text: str) -> frozenset[str]:
        starts = self._by_start.keys() & set(pairwise(text))
        return frozenset(word for one in starts for word in self._by_start[one] if word in text)


@dataclass
class Disclosure:
    """Every text passes through here on its way out. `seen` collects those to be reviewed."""

    identities: Identities
    decisions: Mapping[str, Decision] = field(default_factory=dict)
    seen: dict[str, FreeText] = field(default_factory=dict)

    def __post_init__(self) -> None:
        known = self.identities
        names = _spellings([*known.pseudonyms, *known.names])
        secrets = {one for one in known.secrets if len(one) >= (5 if one.isdecimal() else 2)}
        self._long_secrets = _Words(one for one in secrets if len(one) >= _LONG_SECRET)
        self._secrets, self._names = _Words(map(str.casefold, secrets)), _Words(names)

    def rater(self, name: str) -> str:
        return name and self.identities.pseudonyms[name]

    def data(self, text: str) -> str:
        """A text under evaluation keeps its names, and its length, on which figures rest."""
        for secret in sorted(self._long_secrets.within(text), key=lambda one: (-len(one), one)):
            text = text.replace(secret, "*" * len(secret))
        return text

    def _finder(self, text: str, is_wording: bool = True) -> regex.Pattern[str]:
        folded = text.casefold()
        names = self._names.within(folded)
        # A rater called Mark must not cost the instructions their "Mark each error".
        return _finder(names - _task_words() if is_wording else names, self._secrets.within(folded))

    def tag(self, value: str) -> str:
        """A tag may name the rater whom its items are reserved for."""
        is_a_name = value in self.identities.pseudonyms and _spellings([value])
        return self.rater(value) if is_a_name else self.data(value)

    def written(self, text: str, kind: TextKind, about: str = "") -> str:
        """What someone typed. A name or a link stays if it is in the texts that this is `about`."""
        if not text.strip() or (kind == TextKind.WORDING and text in _own_wording()):
            return text
        finder = self._finder(text, is_wording=kind == TextKind.WORDING)
        proposed = _redacted(finder, self.data(text), self.data(about).casefold())
        # It starts with a letter, or a spreadsheet might take it for a number.
        id_ = "t" + hashlib.sha256(f"{kind} {text}".encode(errors="replace")).hexdigest()[:16]
        if kind == TextKind.WORDING and proposed == text and id_ not in self.decisions:
            return text
        self.seen.setdefault(id_, FreeText(id_, kind, proposed, proposed != text))
        decision = self.decisions.get(id_, not kind.waits_for_review)
        if isinstance(decision, str):
            return self.data(decision)
        return proposed if decision else WITHHELD

    def without_names(self, text: str) -> str:
        """What the researcher wrote in order to publish it: its links stay."""
        return _redacted(self._finder(text), self.data(text), "", keep=("link", "address"))

    def message(self, text: str) -> str:
        """One of our own notes or warnings, which may name a rater or a file."""
        if isinstance(text, Phrase):
            values = {
                key: self.message(value) if isinstance(value, str) else value
                for key, value in text.values.items()
            }
            return phrase(text.message, **values)
        return _redacted(self._finder(text), _FILE.sub("[file]", self.data(text)), "")

    def settings(self, value: Any, keep: Collection[str] = ()) -> Any:
        """Any JSON value, with each text in it taken for wording, unless it is one of `keep`."""
        if isinstance(value, str):
            is_kept = value in keep or isinstance(value, Phrase)
            return value if is_kept else self.written(value, TextKind.WORDING)
        if isinstance(value, Mapping):
            return {key: self.settings(entry, keep) for key, entry in value.items()}
        if isinstance(value, list | tuple):
            return [self.settings(entry, keep) for entry in value]
        return value

    def unreviewed(self) -> list[FreeText]:
        """The texts that were withheld for want of a decision."""
        waiting = (text for text in self.seen.values() if text.kind.waits_for_review)
        return [text for text in waiting if text.id not in self.decisions]


def marks_in(text: str) -> set[str]:
    """Those that stand for what was withheld or taken out."""
    marks = (WITHHELD, "[name]", *(f"[{kind}]" for kind in _PATTERNS))
    return {mark for mark in marks if mark in text}


def every_text(value: Any, change: Callable[[str], str], but: Collection[str] = ()) -> Any:
    """A JSON value with each text changed, but for those under certain keys."""
    if isinstance(value, Mapping):
        return {k: v if k in but else every_text(v, change, but) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [every_text(entry, change, but) for entry in value]
    return change(value) if isinstance(value, str) else value


def anonymous_material(material: Mapping[str, Any], disclosure: Disclosure, about: str) -> Any:
    """An item's content units may have been written by raters."""
    result = every_text(material, disclosure.data)
    for unit in result.get("content_units", ()):
        unit["text"] = disclosure.written(unit["text"], TextKind.EDIT, about)
    return result


@cache
def _own_wording() -> frozenset[str]:
    return frozenset(preset_wording())


@cache
def _task_words() -> frozenset[str]:
    return frozenset(regex.findall(r"\w+", " ".join(_own_wording()).casefold()))


def _spellings(names: Iterable[str]) -> set[str]:
    """Each name and its parts. A letter or a small number is taken for what it usually is."""
    found = set()
    for name in names:
        parts = regex.split(r"[\s._/,()-]+", name.partition("@")[0])
        found |= {name.casefold(), *(part.casefold() for part in parts if part.isalpha())}
    return {one for one in found - _ROLES if len(one) >= (5 if one.isdecimal() else 2)}


@lru_cache(maxsize=256)
def _finder(names: frozenset[str], secrets: frozenset[str]) -> regex.Pattern[str]:
    lists = {kind: words for kind, words in (("secret", secrets), ("name", names)) if words}
    whole = (
        rf"(?P<{kind}>(?:(?<!{_LETTER})|(?!{_LETTER}))\L<{kind}>(?:(?!{_LETTER})|(?<!{_LETTER})))"
        for kind in lists
    )
    patterns = (f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items())
    return regex.compile("(?V1i)" + "|".join([*patterns, *whole]), **lists)


def _redacted(finder: regex.Pattern[str], text: str, about: str, keep: Collection[str] = ()) -> str:
    def replacement(found: regex.Match[str]) -> str:
        kind, word = found.lastgroup, regex.escape(found[0].casefold())
        is_quoted = about and regex.search(rf"(?V1)(?<!{_LETTER}){word}|(?!{_LETTER}){word}", about)
        if kind in keep or is_quoted:
            return found[0]
        return "[removed]" if kind == "secret" else f"[{kind}]"

    return regex.sub(r"\[name\](?: \[name\])+", "[name]", finder.sub(replacement, text))
