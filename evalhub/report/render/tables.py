"""What every rendering of a table needs to know about it."""

import re

from evalhub.report.blocks import Cell, Table

_FIGURES = re.compile(r"[\d\s.,%+\-−–<>\[\]()/*†±×]*")


def cell_of(given: str | Cell) -> Cell:
    return given if isinstance(given, Cell) else Cell(given)


def cells_of(table: Table) -> list[list[Cell]]:
    return [list(map(cell_of, row)) for row in table.rows]


def figure_columns(table: Table) -> list[bool]:
    """For each column, whether it holds only figures. The first names the row, so never does."""
    rows = [[cell.text if isinstance(cell, Cell) else cell for cell in row] for row in table.rows]
    return [
        index > 0 and all(_FIGURES.fullmatch(row[index]) for row in rows)
        for index in range(len(table.columns))
    ]
