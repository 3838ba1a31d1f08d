"""Our own export, which carries its design and whose cells are taken exactly as they are."""

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from evalhub.core.i18n import _
from evalhub.core.phrases import phrase
from evalhub.core.study import KINDS, OBSERVATION_COLUMNS, Design
from evalhub.formats.cells import as_truth
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.applying import GROUP
from evalhub.formats.judgments.parsed import Decoded, Findings
from evalhub.formats.judgments.sheet import Sheet, per_value, text_frame
from evalhub.formats.own_export import DESIGN_COLUMN, unguarded


def read(sheet: Sheet, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    own = {name: column for name in OBSERVATION_COLUMNS if (column := sheet.named(name))}
    has_design = DESIGN_COLUMN in sheet.columns and own.keys() >= {"item", "rater", "value"}
    is_export = has_design or own.keys() >= {
        "item",
        "rater",
        "criterion",
        "value",
        "task",
        "output",
    }
    if not is_export or stated.columns.keys() & set(OBSERVATION_COLUMNS):
        return None
    names = {column: name for name, column in own.items()}
    columns = {
        names.get(column, unguarded(column)): _cells(sheet, column)
        for column in sheet.columns
        if column not in sheet.unnamed and column != DESIGN_COLUMN
    }
    rows = text_frame(columns)
    if "kind" in rows and (odd := ~rows["kind"].isin(["", *KINDS])).any():
        message = _("The kind must be one of these: %(kinds)s.") % {"kinds": ", ".join(KINDS)}
        raise sheet.error(message, odd.idxmax())
    rows["criterion"] = rows.get("criterion", "value")
    found.layout = phrase("EvalHub's export")
    if has_design and (design := _design(sheet)):
        found.design, found.protocol = found.design or design, design.protocol
        found.tags = list(dict.fromkeys([*found.tags, *design.tags]))
        found.criteria = {
            criterion.name: criterion for criterion in design.criteria
        } | found.criteria
        pair = "-".join(filter(None, (design.source_language, design.language)))
        rows = rows.assign(
            _source_language=design.source_language, _language=design.language, pair=pair
        )
    return Decoded(sheet.reshaped(_counted(rows)), is_whole=True)


def observations(sheet: Sheet, mapping: JudgmentMapping) -> pd.DataFrame:
    """Every column is kept, since a protocol may have added any."""
    groups = {
        f"{GROUP}{number}": sheet[sheet.column(name)] for number, name in enumerate(mapping.by)
    }
    cells = sheet.frame.drop(columns=list(sheet.unnamed), errors="ignore")
    return pd.concat([cells, sheet.places[["_file", "_line"]]], axis="columns").assign(**groups)


def _counted(rows: pd.DataFrame) -> pd.DataFrame:
    """Without what a campaign's own report leaves out: withdrawn texts and uncounted answers."""
    if "withdrawn" in rows:
        rows = rows[~per_value(rows.pop("withdrawn"), as_truth).eq(True)]
    if "status" in rows:
        rows = rows[~rows["status"].isin(["superseded", "surplus"])]
    return rows


def _cells(sheet: Sheet, column: str) -> pd.Series:
    cells = sheet.frame[column]
    is_guarded = not sheet.has_keys and any(cell[:1] == "'" for cell in cells.to_numpy())
    return per_value(cells, unguarded) if is_guarded else cells


def _design(sheet: Sheet) -> Design | None:
    """None where the row that held it has been filtered away."""
    designs = sheet[DESIGN_COLUMN][sheet[DESIGN_COLUMN] != ""]
    if designs.empty:
        return None
    try:
        return TypeAdapter(Design).validate_json(designs.iloc[0])
    except ValidationError:
        message = _("The cell in %(column)s is damaged. Empty it, or export again.")
        raise sheet.error(message % {"column": DESIGN_COLUMN}, designs.index[0]) from None
