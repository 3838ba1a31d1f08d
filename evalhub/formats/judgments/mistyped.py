"""Answers that cannot be read. A few may be left out on request, and are then listed."""

from pathlib import Path

import pandas as pd

from evalhub.core.i18n import _, gettext_noop
from evalhub.core.phrases import phrase
from evalhub.errors import InputError, Setting
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.parsed import Findings
from evalhub.formats.judgments.sheet import listed

_MOST_MISTYPED = 0.1


def leave_out(
    wrong: pd.DataFrame, total: int, error: InputError, mapping: JudgmentMapping, found: Findings
) -> None:
    """Account for the `wrong` rows among `total`. `error` is about the first of them."""
    if len(wrong) > max(1, _MOST_MISTYPED * total):
        raise error
    cells = wrong[["_file", "_line", "value"]].itertuples(index=False)
    places = listed((f"{Path(file).name}:{line} “{text[:20]}”" for file, line, text in cells), 100)
    if mapping.skip_mistyped:
        message = gettext_noop("Mistyped answers that were left out: %(n)s (%(places)s).")
        found.warnings.append(phrase(message, n=len(wrong), places=places))
        return
    message = _("Answers like it, which could be left out: %(n)s of %(total)s.")
    cause = f"{error.message} " + message % {"n": len(wrong), "total": total}
    settings = [Setting("skip_mistyped", value="yes")]
    found.doubts.append(InputError(cause, file=error.file, line=error.line, settings=settings))
