"""Tables for a paper, in booktabs style."""

import re
from collections.abc import Sequence

from evalhub.report.blocks import Cell, Table
from evalhub.report.render.tables import cells_of, figure_columns

_ESCAPES = {char: "\\" + char for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar\allowbreak{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    # After a line break these would be read as its options.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "–": "--",
    "α": r"$\alpha$",
    "κ": r"$\kappa$",
    "μ": r"$\mu$",
    "×": r"$\times$",
    "≤": r"$\le$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
}
_PREAMBLE = r"% Needs \usepackage{booktabs}."
_OTHER_SCRIPTS = "% Some text is not in Latin script: use XeLaTeX or LuaLaTeX, with a font for it."


def escaped(text: str) -> str:
    one_line = re.sub(r"[\s\x00-\x1f\x7f]+", " ", text)
    return re.sub(r"-(?=-)", "-\0", one_line).translate(str.maketrans(_ESCAPES | {"\0": "{}"}))


def as_latex(tables: Sequence[Table], paragraphs: Sequence[str]) -> str:
    body = "\n\n".join([*map(_table, tables), *map(escaped, paragraphs)])
    notes = (
        [_PREAMBLE, _OTHER_SCRIPTS]
        if re.search("[^\x00-\u024f\u2018-\u201d]", body)
        else [_PREAMBLE]
    )
    return "\n".join([*notes, body]) + "\n"


def _table(table: Table) -> str:
    right = figure_columns(table)
    lines = [
        r"\begin{table}[t]",
        r"\centering\small",
        rf"\begin{{tabular}}{{{''.join('r' if figures else 'l' for figures in right)}}}",
        r"\toprule",
        " & ".join(map(escaped, table.columns)) + r" \\",
    ]
    for index, row in enumerate(cells_of(table)):
        lines += [r"\midrule"] if index == 0 or index in table.rules else []
        lines.append(" & ".join(map(_cell, row, right)) + r" \\")
    caption = escaped(f"{table.caption}. {table.note}".strip())
    closing = [r"\bottomrule", r"\end{tabular}", rf"\caption{{{caption}}}", r"\end{table}"]
    return "\n".join([*lines, *closing])


def _cell(cell: Cell, is_figure: bool) -> str:
    text = escaped(cell.text)
    if is_figure:
        text = re.sub(r"(?<![\d-])-(?=\d)", "$-$", text)
    return rf"\textbf{{{text}}}" if cell.strong else text
