"""The reasons that a rule gives for an exclusion.

They are stored in English, whoever's request set the rule off, and translated where shown.
"""

import re

from django.utils.translation import gettext_noop

from evalhub.core.phrases import Phrase, phrase, translated

MISSED_CHECKS = gettext_noop("Missed attention checks: %(count)s.")
STOPPED_AT_INTERIM_CHECK = gettext_noop(
    "Stopped automatically after %(tasks)s tasks: failed the quality checks."
)
FAILED_CHECKS = gettext_noop("Failed the quality checks.")

_PATTERNS = {
    message: re.compile(re.sub(r"%\\\((\w+)\\\)s", r"(?P<\1>\\d+)", re.escape(message)))
    for message in (MISSED_CHECKS, STOPPED_AT_INTERIM_CHECK, FAILED_CHECKS)
}


def as_phrase(reason: str) -> str:
    """A rule's reason as a `Phrase`; a researcher's own words as they are."""
    for message, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(reason):
            return phrase(message, **match.groupdict())
    return reason


def reason_in_words(reason: str) -> str:
    shown = as_phrase(reason)
    return translated(shown) if isinstance(shown, Phrase) else reason
