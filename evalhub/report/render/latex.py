"""Tables for a paper, in booktabs style, that fit one column of two or else span both."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from evalhub.core.i18n import _
from evalhub.report.blocks import Cell, Table
from evalhub.report.layout.paper import LabelledTable, label_for
from evalhub.report.phrases import prose
from evalhub.report.render.tables import cells_of, figure_columns

# In points, as ACL's style has them: A4, with two columns of 7.7 cm.
COLUMN_WIDTH, TEXT_WIDTH = 219, 455
_GAP = 8
_WIDEST_TEXT = 120
_MOST_LINES = 42
# Widths are estimates. What is left over is taken up by shrinking, which is not seen this far.
_SHRINK = 1.08

_GREEK = {"α": "alpha", "κ": "kappa", "μ": "mu", "ρ": "rho", "τ": "tau", "ε": "varepsilon"}
_ESCAPES = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {char: f"$\\{name}$" for char, name in _GREEK.items()}
    | {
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
        "−": "$-$",
        "×": r"$\times$",
        "±": r"$\pm$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "\u2068": "",
        "\u2069": "",
        "\0": "{}",
        "\1": r"\allowbreak{}",
    }
)
_LONG_WORD = re.compile(r"[!-~]{21,}")
_PIECE = re.compile(r".{1,13}?[/_.:,=-](?=[^-])|.{1,14}")
_PREAMBLE = r"% Needs \usepackage{booktabs,graphicx}."
_OTHER_SCRIPTS = (
    "% Some text is not in Latin script: use XeLaTeX or LuaLaTeX with a font for it. For Chinese,"
    r" \usepackage{ctex}."
)


def escaped(text: str) -> str:
    """One line of text, in which a long word such as an address may break."""
    one_line = re.sub(r"[\s\x00-\x1f\x7f]+", " ", text)
    breakable = _LONG_WORD.sub(lambda word: "\1".join(_PIECE.findall(word[0])), one_line)
    return re.sub(r"-(?=-)", "-\0", breakable).translate(_ESCAPES)


def paragraph(latex: str) -> str:
    """In a narrow column, loose lines are better than lines that stick out."""
    return f"\\begin{{sloppypar}}\n{latex}\n\\end{{sloppypar}}"


def with_notes(body: str, packages: bool = True) -> str:
    """A file's content, below comments that say what it takes to compile it."""
    notes = [_PREAMBLE] if packages else []
    if re.search("[^\x00-\u024f\u2014-\u2026]", body):
        notes.append(_OTHER_SCRIPTS)
    return "\n".join([*notes, body]) + "\n"


def as_latex(tables: Sequence[Table], paragraphs: Sequence[str]) -> str:
    floats, labels = [], set()
    for table in tables:
        stem = table.label if isinstance(table, LabelledTable) else label_for(table.caption)
        for part in _parts(table):
            label, number = stem, 1
            while label in labels:
                number += 1
                label = f"{stem}-{number}"
            labels.add(label)
            floats.append(_float(part, label))
    prose_parts = (paragraph(escaped(_with_minus_signs(text))) for text in paragraphs if text)
    return with_notes("\n\n".join([*floats, *prose_parts]))


def _with_minus_signs(text: str) -> str:
    return re.sub(r"(?<=[\s(\[])-(?=\d)", "−", text)


def _width(text: str) -> float:
    """In a 10-point Computer Modern, which is wider than Times."""
    return sum(map(_character_width, text))


def _character_width(char: str) -> float:
    if unicodedata.east_asian_width(char) in "WF":
        return 10
    if char in " .,:;'[]()/-iljtfr":
        return 3.3
    return 7.6 if char.isupper() or char in "mw%" else 5.1


@dataclass(frozen=True)
class _Column:
    heading: str
    cells: list[Cell]
    holds_figures: bool

    @property
    def body_width(self) -> float:
        widths = (_width(cell.text) * (1.12 if cell.strong else 1) for cell in self.cells)
        widest = max(widths, default=0)
        return widest if self.holds_figures else min(widest, _WIDEST_TEXT)

    def heading_lines(self, narrow: bool) -> list[str]:
        room = max(self.body_width, 40) if narrow else _WIDEST_TEXT
        lines = [""]
        for word in re.findall(
            r"[\u3400-\u9fff][^\w\s（(]*|[^\s\u3400-\u9fff]{1,20} *| +", self.heading
        ):
            if (
                lines[-1]
                and _width((lines[-1] + word).rstrip()) > room
                and word.strip() not in "↑↓"
            ):
                lines.append("")
            lines[-1] += word
        return [line.strip() for line in lines]

    def width(self, narrow: bool) -> float:
        return max(self.body_width, *map(_width, self.heading_lines(narrow)))


def _columns(table: Table) -> list[_Column]:
    rows = cells_of(table)
    return [
        _Column(" ".join(heading.split()), [row[index] for row in rows], holds_figures)
        for index, (heading, holds_figures) in enumerate(
            zip(table.columns, figure_columns(table), strict=True)
        )
    ]


def _total(columns: Sequence[_Column], narrow: bool) -> float:
    return sum(column.width(narrow) for column in columns) + _GAP * (len(columns) - 1)


def _parts(table: Table) -> Iterator[Table]:
    """A table that is too wide or too long for a page, as several that repeat its headings."""
    first, *others = columns = _columns(table)
    across: list[list[int]] = [[]]
    for index, column in enumerate(others, 1):
        together = [first, *(columns[one] for one in across[-1]), column]
        if across[-1] and _total(together, narrow=True) > TEXT_WIDTH * _SHRINK:
            across.append([])
        across[-1].append(index)
    starts, lines = [0], 0
    for number in range(len(table.rows)):
        own = max(int(_width(one.cells[number].text) * 1.2 // _WIDEST_TEXT) + 1 for one in columns)
        if lines + own > _MOST_LINES:
            starts, lines = [*starts, number], 0
        lines += own
    continued = _("%(caption)s (continued)") % {"caption": table.caption}
    for kept in ([0, *indices] for indices in across):
        for start, end in zip(starts, [*starts[1:], len(table.rows)], strict=True):
            part = replace(
                table,
                columns=[table.columns[index] for index in kept],
                rows=[[row[index] for index in kept] for row in table.rows[start:end]],
                rules=[rule - start for rule in table.rules],
            )
            is_first = start == 0 and kept[1:] == across[0]
            yield part if is_first else replace(part, caption=continued, note="")


def _float(table: Table, label: str) -> str:
    columns = _columns(table)
    spans = _total(columns, narrow=True) > COLUMN_WIDTH * _SHRINK
    narrow = _total(columns, narrow=False) > (TEXT_WIDTH if spans else COLUMN_WIDTH)
    environment = "table*" if spans else "table"
    sides = "".join("r" if column.holds_figures else "l" for column in columns)
    lines = [
        rf"\begin{{{environment}}}[tp]",
        rf"\centering\small\sloppy\setlength{{\tabcolsep}}{{{_GAP // 2}pt}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{@{{}}{sides}@{{}}}}",
        r"\toprule",
        " & ".join(_heading(column, narrow) for column in columns) + r" \\",
    ]
    for index in range(len(table.rows)):
        if index == 0 or index in table.rules:
            lines.append(r"\midrule")
        cells = (_cell(column.cells[index], column.holds_figures) for column in columns)
        lines.append(" & ".join(cells) + r" \\")
    caption = prose([_("%(caption)s.") % {"caption": table.caption}, _with_minus_signs(table.note)])
    closing = [
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{escaped(caption)}}}",
        rf"\label{{tab:{label}}}",
        rf"\end{{{environment}}}",
    ]
    return "\n".join([*lines, *closing])


def _heading(column: _Column, narrow: bool) -> str:
    lines = list(map(escaped, column.heading_lines(narrow)))
    if len(lines) == 1:
        return lines[0]
    side, stacked = "r" if column.holds_figures else "l", r"\\".join(lines)
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"


def _cell(cell: Cell, is_figure: bool) -> str:
    text = escaped(cell.text)
    if is_figure:
        text = re.sub(r"(?<![\d-])-(?=\d)", "$-$", text)
    if cell.strong:
        text = rf"\textbf{{{text}}}"
    if not is_figure and _width(cell.text) > _WIDEST_TEXT:
        return rf"\parbox[t]{{{_WIDEST_TEXT}pt}}{{\raggedright {text}\strut}}"
    return text
