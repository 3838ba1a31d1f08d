"""The file readers' messages for a page. They advise flags, which only the command takes."""

import re
from typing import Any

from django.utils.translation import gettext as _

from evalhub.phrases import translated

_FLAG = r"--(?:column|by|protocol)\b"
_ASIDE = re.compile(rf" ?[(（][^()（）]*{_FLAG}[^()（）]*[)）]")
_WHOLE_SENTENCES = re.compile(r".*(?:\.(?= )|。)", re.DOTALL)


def names_a_flag(message: str) -> bool:
    return re.search(_FLAG, message) is not None


def without_flags(message: str) -> str:
    """What the message found, with a pointer to the form in place of its advice."""
    finding, *advice = re.split(_FLAG, _ASIDE.sub("", message), maxsplit=1)
    if not advice:
        return finding
    sentences = _WHOLE_SENTENCES.match(finding)
    pointer = _("Say what each column holds under “Columns and method”.")
    return f"{sentences[0]} {pointer}" if sentences else pointer


def for_the_page(data: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """A report without flags, and its notes on how the file was read, in the reader's language."""
    from evalhub.report.model import Report

    report, notes = Report.from_dict(data), []
    for one in (report, *report.groups.values()):
        one.warnings = [without_flags(translated(text)) for text in one.warnings]
        if "notes" in one.design:
            one.design["notes"] = [without_flags(translated(text)) for text in one.design["notes"]]
            notes += one.design["notes"]
    return report.to_dict(), list(dict.fromkeys(notes))
