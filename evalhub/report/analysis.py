"""Reports from files, rows or data frames of judgments."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from evalhub.core.i18n import _
from evalhub.core.progress import Progress, no_progress
from evalhub.core.study import Study
from evalhub.errors import InputError
from evalhub.formats.judgments import read_judgments
from evalhub.report.build import build_report
from evalhub.report.gold import GOLD_METHODS, gold_table
from evalhub.report.model import Report
from evalhub.report.schema.study import DesignSummary

__all__ = ["METHODS", "analyze", "combined_gold", "combined_report", "read_studies"]

METHODS = ("default", "wmt")


def analyze(source: Any, *, progress: Progress = no_progress, **options: Any) -> Report:
    """The report on a path, several paths, rows or a data frame of judgments.

    The options are those of `read_studies`. Several language pairs, or the groups of `by`, are
    never pooled: each has its own report in `Report.groups`.
    """
    return combined_report(read_studies(source, progress=progress, **options), progress)


def read_studies(
    source: Any,
    *,
    method: str = "default",
    gold: str = "auto",
    seed: int | None = None,
    **options: Any,
) -> dict[str, Study]:
    """One study for each group; the only key is "" when there are no groups.

    The other options are `mapping`, `protocol`, `columns`, `by`, `metrics`, `scores`,
    `control_variate`, `truth` and `progress`. A file that could be read in several ways raises
    `Question`.
    """
    for name, value, choices in (("method", method, METHODS), ("gold", gold, GOLD_METHODS)):
        if value not in choices:
            raise InputError(
                _("%(name)s cannot be “%(value)s”. Choose one of: %(choices)s.")
                % {"name": name, "value": value, "choices": ", ".join(choices)}
            )
    return with_gold(read_judgments(source, method=method, **options), gold, seed)


def with_gold(studies: Mapping[str, Study], gold: str, seed: int | None = None) -> dict[str, Study]:
    chosen: dict[str, Any] = {"gold": gold} | ({} if seed is None else {"seed": seed})
    return {name: replace(s, design=replace(s.design, **chosen)) for name, s in studies.items()}


def combined_report(studies: Mapping[str, Study], progress: Progress = no_progress) -> Report:
    series = next(iter(studies.values())).design.options.get("series", "")
    return grouped({name: build_report(one, progress) for name, one in studies.items()}, series)


def grouped(reports: Mapping[str, Report], title: str = "") -> Report:
    first = next(iter(reports.values()))
    if list(reports) == [""]:
        return first
    shared = [w for w in first.warnings if all(w in report.warnings for report in reports.values())]
    design = DesignSummary(title=title or first.design["title"], notes=first.design["notes"])
    return Report(first.signature, first.protocol, shared, design=design, groups=reports)


def combined_gold(studies: Mapping[str, Study]) -> pd.DataFrame:
    """The gold of every study, with a `group` column if they are groups."""
    tables = [gold_table(study).assign(group=name) for name, study in studies.items()]
    table = pd.concat(tables, ignore_index=True)
    return table.drop(columns="group") if list(studies) == [""] else table
