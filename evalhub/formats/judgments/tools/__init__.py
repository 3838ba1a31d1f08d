"""Files of known tools. Each is recognised by its exact signature, and brings its mapping."""

from collections.abc import Callable
from dataclasses import replace

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats.judgment_mapping import NO_TOOL, JudgmentMapping
from evalhub.formats.judgments.parsed import Decoded, Findings, no_judgments
from evalhub.formats.judgments.sheet import Sheet
from evalhub.formats.judgments.tools import (
    alpaca_eval,
    appraise,
    argilla,
    headerless,
    huse,
    judge_bench,
    label_studio,
    mqm,
    mturk,
    own,
    pearmut,
    potato,
    pyramid,
    qualtrics,
    wmt,
)
from evalhub.formats.table import Table

OWN = "evalhub"

# These read a file before it has a header, or whose rows are not its judgments.
_OF_TABLES: list[tuple[str, Callable[[Table, JudgmentMapping, Findings], Decoded | None]]] = [
    ("pearmut", pearmut.read),
    ("judge_bench", judge_bench.read),
    ("label_studio", label_studio.read_json),
    ("argilla", argilla.read),
    ("appraise", appraise.read),
    ("", headerless.read),
]
_OF_SHEETS: list[tuple[str, Callable[[Sheet, JudgmentMapping, Findings], Decoded | None]]] = [
    (OWN, own.read),
    ("wmt", wmt.read_ratings),
    ("wmt", wmt.read_system_scores),
    ("wmt", wmt.read_rankings),
    ("mturk", mturk.read),
    ("qualtrics", qualtrics.read),
    ("label_studio", label_studio.read_table),
    ("potato", potato.read),
    ("alpaca_eval", alpaca_eval.read),
    ("mqm", mqm.read),
    ("mqm", mqm.read_segment_scores),
    ("huse", huse.read_means),
    ("pyramid", pyramid.read),
]


def decode_table(table: Table, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    for name, read in _OF_TABLES:
        if (not name or stated.tool in ("", name)) and (decoded := read(table, stated, found)):
            return replace(decoded, tool=name)
    return None


def decode_sheet(sheet: Sheet, file: str, stated: JudgmentMapping, found: Findings) -> Decoded:
    if not len(sheet):
        raise no_judgments(file)
    for name, read in _OF_SHEETS:
        if stated.tool in ("", name) and (decoded := read(sheet, stated, found)):
            return replace(decoded, tool=name)
    if stated.tool not in ("", NO_TOOL):
        message = _("The mapping is for a file of %(tool)s, and this is none.")
        raise InputError(message % {"tool": stated.tool}, file=file)
    return Decoded(sheet)
