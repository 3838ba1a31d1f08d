"""What is wrong with a researcher's settings, in one line."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from evalhub.core.i18n import _, gettext_noop
from evalhub.errors import InputError, Setting

_NUMBER = gettext_noop("Give a number.")
_WHOLE_NUMBER = gettext_noop("Give a whole number.")
_YES_OR_NO = gettext_noop("Give true or false.")
_LIST = gettext_noop("Give a list.")
_SECTION = gettext_noop("Give names with their values.")
_SENTENCES = {
    "missing": gettext_noop("This is needed. Add it."),
    "extra_forbidden": gettext_noop("There is no such setting. Check its spelling, or remove it."),
    "greater_than": gettext_noop("Give a number above %(gt)s."),
    "greater_than_equal": gettext_noop("Give a number of at least %(ge)s."),
    "less_than": gettext_noop("Give a number below %(lt)s."),
    "less_than_equal": gettext_noop("Give a number of at most %(le)s."),
    "string_too_long": gettext_noop("Use at most %(max_length)s characters."),
    "string_too_short": gettext_noop("This cannot be empty."),
    "too_long": gettext_noop("Give at most %(max_length)s entries."),
    "too_short": gettext_noop("Give %(min_length)s or more entries."),
    "literal_error": gettext_noop("Choose one of these: %(expected)s."),
    "union_tag_invalid": gettext_noop("Choose one of these: %(expected_tags)s."),
    "union_tag_not_found": gettext_noop("Say which type it is."),
    "string_type": gettext_noop("Give a text."),
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), _WHOLE_NUMBER),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), _NUMBER),
    **dict.fromkeys(("decimal_type", "decimal_parsing"), _NUMBER),
    **dict.fromkeys(("bool_type", "bool_parsing"), _YES_OR_NO),
    **dict.fromkeys(("list_type", "tuple_type"), _LIST),
    **dict.fromkeys(("dict_type", "model_type", "model_attributes_type"), _SECTION),
}
_PATTERNS = {
    r"^\w+$": gettext_noop("Use only letters, digits and _."),
    r"^[\w-]+$": gettext_noop("Use only letters, digits, - and _."),
    r"^[A-Z]{3}$": gettext_noop("Give three capital letters, such as GBP."),
    r"^https?://\S+$": gettext_noop("Give an address that begins with https:// or http://."),
}


class SettingError(InputError):
    """A wrong setting. A page shows `message` beside its field; as text it begins with the key."""

    def __init__(self, message: str, key: str) -> None:
        name, _dot, rest = key.partition(".")
        super().__init__(message, settings=[Setting(name, rest)])
        self.key = key

    def __str__(self) -> str:
        return f"{self.key.replace('.', ': ', 1)}: {self.message}"


def plain(problem: Mapping[str, Any]) -> str:
    """One of a `ValidationError`'s problems in the reader's language, without its place."""
    facts = dict(problem.get("ctx", {}))
    if problem["type"] == "value_error":
        return str(facts["error"])
    if "expected" in facts:
        facts["expected"] = facts["expected"].replace(" or ", ", ").replace("'", "")
    sentence = _SENTENCES.get(problem["type"]) or _PATTERNS.get(facts.get("pattern", ""))
    return _(sentence) % facts if sentence else _("This value does not fit here.")


def explain(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"{place}: {plain(first)}" if (place := _place(first)) else plain(first)


def refusal(section: str, error: ValidationError) -> SettingError:
    first = error.errors()[0]
    return SettingError(plain(first), ".".join(filter(None, [section, _place(first)])))


def _place(problem: Mapping[str, Any]) -> str:
    return ".".join(str(step + 1 if isinstance(step, int) else step) for step in problem["loc"])
