"""A release in the place of files of judgments."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from evalhub.core.i18n import _
from evalhub.core.study import Study
from evalhub.errors import InputError
from evalhub.formats.stored_study import JUDGMENTS_FILE, changed_judgments, released_studies


def studies_of_release(source: Any, method: str, is_adjusted: bool) -> dict[str, Study] | None:
    """None for anything else. `is_adjusted` says that columns, groups or scores were named."""
    path = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    if not isinstance(path, str | PathLike) or (is_adjusted and Path(path).name == JUDGMENTS_FILE):
        return None
    studies = released_studies(Path(path))
    if studies is None:
        return None
    if is_adjusted:
        message = _(
            "A release is read as it is. To read it in another way, give its judgments.csv."
        )
        raise InputError(message, file=path)
    if changed := changed_judgments(Path(path)):
        message = _(
            "This file has changed since the release. Give the file itself to analyse it as it is"
            " now, or study.json for the report as it was released."
        )
        raise InputError(message, file=changed[0])
    if method == "default":
        return studies
    return {
        name: replace(study, design=replace(study.design, method=method))
        for name, study in studies.items()
    }
