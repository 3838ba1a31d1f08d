"""Tables without a header: an item × rater matrix, or columns that the caller names by number."""

from collections import Counter
from itertools import islice, takewhile

from evalhub.core.phrases import phrase
from evalhub.formats import limits
from evalhub.formats.cells import Record, as_number, is_no_value
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.parsed import Decoded, Findings
from evalhub.formats.judgments.sheet import Sheet
from evalhub.formats.judgments.tools.decoding import whole
from evalhub.formats.names import is_usual_name
from evalhub.formats.table import Table

_SAMPLE_ROWS = 500


def has_no_header(table: Table) -> bool:
    """Whether the would-be header holds the same sort of cells as the rows below it."""
    names = [name for name in table.header if not is_no_value(name)]
    numbers = [name for name in names if as_number(name) is not None]
    if table.has_keys or (len(set(filter(is_usual_name, names))) > 2 and not numbers):
        return False
    below = (cells for line, cells in table.records if line > table.header_line)
    values = {cell.strip() for cells in islice(below, _SAMPLE_ROWS) for cell in cells}
    new = [name for name in names if name not in values and as_number(name) is None]
    counts_up = len(names) > 2 and names == [str(n) for n in range(1, len(names) + 1)]
    if any(map(is_usual_name, new)) or (counts_up and not table.header[0]):
        return False
    return len(new) * 2 < len(names) or not new


def read(table: Table, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    if not has_no_header(table):
        return None
    above, records = _below_title(table)
    width = max(len(cells) for _line, cells in records)
    if width > limits.COLUMNS:
        raise limits.too_many_columns(table.file, records[0][0])
    header = [str(number) for number in range(1, width + 1)]
    named = {name for names in stated.columns.values() for name in names}
    if named.isdisjoint(header):
        cells = (
            (line, [str(line - above), rater, cell.strip()])
            for line, row in records
            for rater, cell in zip(header, row, strict=False)
            if cell.strip()
        )
        sheet = Sheet.of(table.file, ["item", "rater", "value"], cells)
        if _is_matrix(sheet, width):
            found.layout = phrase("a matrix of items and raters")
            note = phrase("Items are numbered by their line and raters by their column, from 1.")
            found.notes.append(note)
            return whole(sheet, sheet.frame.assign(criterion="label"))
    filled = (record for record in records if "".join(record[1]).strip())
    padded = ((line, cells + [""] * (width - len(cells))) for line, cells in filled)
    return Decoded(Sheet.of(table.file, header, padded))


def _below_title(table: Table) -> tuple[int, list[Record]]:
    """How many lines a title and the gap below it take, and the rows after them."""
    records = list(table.records)
    seen = Counter(cell.strip() for _line, cells in records[:_SAMPLE_ROWS] for cell in cells)

    def is_title(cells: list[str]) -> bool:
        filled = [cell.strip() for cell in cells if cell.strip()]
        return len(filled) == 1 and seen[filled[0]] == 1 and as_number(filled[0]) is None

    top = takewhile(lambda row: is_title(row[1]) or not "".join(row[1]).strip(), records[:-1])
    above = [is_title(cells) for _line, cells in top]
    return (records[len(above)][0] - 1, records[len(above) :]) if any(above) else (0, records)


def _is_matrix(sheet: Sheet, width: int) -> bool:
    """Raters answer one question, so a column of ids or names shows that this is no matrix."""
    cells = sheet.frame[[not is_no_value(value) for value in sheet["value"]]]
    is_shared = cells.groupby("value")["rater"].transform("nunique") > 1
    is_fraction = cells["value"].str.fullmatch(r"-?[0-9]*[.,][0-9]+")
    by_rater = (is_shared | is_fraction).groupby(cells["rater"]).agg(["mean", "size"])
    numeric = cells["value"].map(as_number).notna()
    is_apart = (by_rater["mean"] < 0.5) & (by_rater["size"] > 3)
    # In a small matrix of scores from 0 to 100, few numbers stand twice by chance.
    is_small = len(cells) < 300 and numeric.all() and is_apart.mean() > 0.5
    return width > 1 and (is_small or not is_apart.any())
