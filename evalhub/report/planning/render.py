"""A plan or a replay as a file."""

from pathlib import Path

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.report.blocks import Block, Plot
from evalhub.report.render.figures import plot_file
from evalhub.report.render.html import as_fragment, as_page

_SUFFIXES = (".html", ".svg", ".pdf")


def check_destination(path: Path) -> None:
    """Refuse before the work, not after it."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(_("Write the plot as .html, .svg or .pdf."), file=path)
    if not path.parent.is_dir():
        raise InputError(_("This folder does not exist. Create it first."), file=path.parent)


def write_blocks(blocks: list[Block], title: str, path: Path) -> None:
    """All the blocks as a page, or their plot as a figure, by the file's suffix."""
    if path.suffix.lower() == ".html":
        path.write_text(as_page(title, as_fragment(blocks, "")), encoding="utf-8")
    else:
        plot = next(block for block in blocks if isinstance(block, Plot))
        path.write_bytes(plot_file(plot, path.suffix.lower()[1:]))
