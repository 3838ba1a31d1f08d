"""The report that users hold: results that can also be printed and saved."""

from collections.abc import Mapping
from os import PathLike

from evalhub.report.render.formats import render_text, write_report
from evalhub.report.results import Results


class Report(Results):
    """The results of one study. `docs/reference/report.md` describes each field."""

    groups: Mapping[str, "Report"]

    def save(self, path: str | PathLike[str]) -> None:
        """Write a `.html`, `.json`, `.txt`, `.tex`, `.svg` or `.pdf` file."""
        write_report(self, path)

    def __str__(self) -> str:
        return render_text(self)
