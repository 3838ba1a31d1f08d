"""WMT's direct assessment, its relative rankings, and its tables of system scores."""

import re

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.kinds import Kind
from evalhub.core.phrases import phrase
from evalhub.core.study import UNKNOWN_RATER
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.levels import of_level
from evalhub.formats.judgments.parsed import Decoded, Findings
from evalhub.formats.judgments.sheet import Sheet, joined, numbers, stacked, text_frame
from evalhub.formats.judgments.tools.decoding import present, whole
from evalhub.formats.names import columns_named, plain_name

_QUESTIONS = {"ad": "adequacy", "fl": "fluency"}
HUMAN = "human"


def read_ratings(sheet: Sheet, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    """Ratings with their controls, or pairs of an output and its degraded copy."""
    columns = present(
        sheet, rater="WorkerId", system="sys_id", item="sid", value=("score", "system_score")
    )
    if len(columns) < 4:
        return None
    # `time` is the seconds of a whole HIT, and so says nothing about one rating.
    columns |= present(sheet, source_language="Input.src", language="Input.trg", kind="type")
    question = sheet.named("Input.item")
    is_mixed = question and sheet.distinct(question) > 1
    sheet = sheet.with_columns(
        {"criterion": sheet[question].replace(_QUESTIONS) if question and is_mixed else "score"}
    )
    columns["criterion"] = ("criterion",)
    [score] = columns["value"]
    if degraded := sheet.named("bad_ref_score"):
        copies = sheet.frame.assign(kind=Kind.BAD_REFERENCE.value, **{score: sheet[degraded]})
        sheet = sheet.reshaped(stacked([sheet.frame.assign(kind=Kind.REAL.value), copies]))
        columns["kind"] = ("kind",)
    found.layout, found.protocol = phrase("WMT's direct assessment"), "direct_assessment"
    # Some of these files hold scores that are already standardised.
    bounds = (None, None) if (numbers(sheet[score]) < 0).any() else (0, 100)
    names = sheet.answers("criterion").index
    found.criteria |= {name: Criterion(name, "interval", True, *bounds) for name in names}
    return Decoded(sheet, columns, is_whole=True, shares_outputs=True)


def read_system_scores(sheet: Sheet, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    """The metrics task's table of scores, in which the metric `HUMAN` is the judgment."""
    roles = ("metric", "system", "value", "rater", "item", "pair")
    metric, system, score, rater, item, pair = (
        next(iter(columns_named(role, sheet.columns)), "") for role in roles
    )
    if rater or not (metric and system and score):
        return None
    is_human = sheet[metric].str.lower() == HUMAN
    if not is_human.any():
        return None
    item = item or sheet.named("testset") or ""
    rows = text_frame(
        {
            "item": sheet[item] if item else "1",
            "pair": sheet[pair] if pair else "",
            "system": sheet[system],
            "rater": UNKNOWN_RATER,
            "criterion": "score",
            "value": sheet[score],
        }
    )
    found.layout, found.protocol = phrase("scores by people and by metrics"), "direct_assessment"
    found.criteria["score"] = Criterion("score", "interval")
    return whole(sheet, rows[is_human])


def read_rankings(sheet: Sheet, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    """Up to five systems a row, or each ranking written out as its pairs."""
    places = [
        m[1] for name in sheet.columns if (m := re.fullmatch(r"system(\d+)rank", plain_name(name)))
    ]
    slots = [
        (system, sheet.column(f"system{place}rank"))
        for place in places
        if (system := sheet.named(f"system{place}id"))
    ]
    columns = present(
        sheet,
        item=("srcIndex", "segmentId"),
        rater="judgeId",
        task="rankingID",
        source_language="srclang",
        language="trglang",
    )
    columns |= {role: stated[role] for role in ("item", "rater") if stated[role]}
    if len(slots) < 2 or not {"item", "rater"} <= columns.keys():
        return None
    own_row = sheet.places["_file"] + ":" + (sheet.places["_row"] + 1).astype(str).astype(object)
    keys = [
        sheet.column(name) for role in ("rater", "item", "task") for name in columns.get(role, ())
    ]
    base = sheet.frame.assign(task=joined(sheet.frame, keys) if "task" in columns else own_row)
    rows = stacked(base.assign(system=sheet[system], rank=sheet[rank]) for system, rank in slots)
    rows = rows[(rows["system"] != "") & ~rows["rank"].isin(["", "-1"])]
    if len(slots) == 2:
        rows = _whole_rankings(rows, own_row)
    found.layout = phrase("WMT's relative rankings")
    return as_rankings(sheet, rows, columns, found)


def as_rankings(
    sheet: Sheet, rows: pd.DataFrame, columns: dict[str, tuple[str, ...]], found: Findings
) -> Decoded:
    """From rows with a `task`, a `system` and its `rank`, whose order on the screen is unknown."""
    position = rows.groupby("task", sort=False).cumcount().astype(str).astype(object)
    found.protocol, found.criteria["rank"] = "ranking", of_level("rank", "rank")
    found.options["positions_shown"] = False
    own = {name: (name,) for name in ("task", "system", "position")}
    ranked = sheet.reshaped(rows.assign(position=position))
    return Decoded(ranked, columns | own | {"value": ("rank",)}, is_whole=True, shares_outputs=True)


def _whole_rankings(rows: pd.DataFrame, own_row: pd.Series) -> pd.DataFrame:
    """Put pairs back together, but only where that implies exactly the pairs in the file."""
    by_task = rows.groupby("task", sort=False)["system"]
    systems = by_task.transform("nunique")
    ranks = rows.groupby(["task", "system"], sort=False)["rank"].transform("nunique")
    agrees = (ranks == 1).groupby(rows["task"].to_numpy()).transform("all")
    is_whole = agrees & (by_task.transform("size") == systems * (systems - 1))
    rows = rows.assign(task=rows["task"].where(is_whole, own_row[rows.index]))
    return rows.drop_duplicates(["task", "system"])
