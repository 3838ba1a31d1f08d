"""What a column holds, and what its name hints at. A hint only ever shapes a question."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from evalhub.formats.cells import as_truth
from evalhub.formats.directions import words_of
from evalhub.formats.judgments import vocabulary
from evalhub.formats.judgments.scales import points_of
from evalhub.formats.judgments.sheet import Sheet
from evalhub.formats.judgments.vocabulary import holds_numbers, number_in
from evalhub.formats.material import structured
from evalhub.formats.names import columns_named

_HINTS = {
    "system": """system systems sys model models method approach engine generator variant condition
        submission team bot agent algorithm decoder decoding setting config summarizer
        source 系统 模型""",
    "rater": """rater raters annotator annotators worker workers judge judges evaluator participant
        coder user email respondent reviewer expert turker contributor volunteer person subject
        prolific 标注者 标注员 姓名""",
    "id": "id ids idx index no nr number num key hash uid uuid code 编号 序号",
    "tag": """domain genre topic category type language lang dataset corpus split subset difficulty
        task tag testset benchmark 领域 类别""",
    # Columns about how the work was organised, and figures that were made from the answers.
    "clerical": """row order batch session round wave trial pass age attempt repeat page year seed
        version hit assignment time date ms sec secs seconds duration length len words tokens count
        n trust confidence comment comments commentbox note notes remark remarks feedback reason
        explanation rationale kommentar bemerkung 备注 status gender country region city ip channel
        price cost reward at timestamp finished progress url""",
    "summary": """mean avg average median total sum sd std var variance majority agreement zscore z
        normalized 平均 平均分 总分 mittelwert summe""",
    "worst": "worst worse least loser 最差 更差",
    "control": "attention catch check control practice trap rejected invalid exclude",
    "swap": "swap swapped flip flipped reversed shuffled",
    "winner": """best better winner win wins prefer prefers preferred preference choice chosen vote
        more most selected verdict 更好""",
}
_WORDS = {hint: frozenset(words.split()) for hint, words in _HINTS.items()}
_DATE = re.compile(r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2,4}|.* [0-9]{1,2}:[0-9]{2}:[0-9]{2}")
_LONGEST_LABEL = 40
_MOST_OPTIONS = 12


def hints(name: str, hint: str) -> bool:
    words = words_of(name)
    if hint == "id":
        return bool(words) and (
            words[-1] in _WORDS[hint] or words[-1].endswith("id") != ("valid" in words[-1])
        )
    # In a question that was asked, such a word means nothing.
    is_sentence = len(words) > 4 and hint in ("clerical", "summary", "tag")
    return not is_sentence and not _WORDS[hint].isdisjoint(words)


def is_clerical(name: str) -> bool:
    return hints(name, "clerical") or hints(name, "summary")


def mentions_a_criterion(name: str) -> bool:
    words = (word for word in words_of(name) if not columns_named("value", [word]))
    return any(map(vocabulary.is_criterion_name, [name, *words]))


def mentions_an_output(name: str) -> bool:
    return bool(columns_named("text", words_of(name)))


def numbers_in(sheet: Sheet, column: str) -> pd.Series:
    """The distinct numbers."""
    return pd.Series(
        [number_in(text) for text in sheet.answers(column).index], dtype=float
    ).dropna()


def holds_records(sheet: Sheet, column: str) -> bool:
    cells = sheet.answers(column).index[:20]
    return sum(isinstance(structured(cell), dict | list) for cell in cells) * 2 > len(cells)


def holds_label_sets(sheet: Sheet, column: str) -> bool:
    cells = list(map(structured, sheet.answers(column).index[:50]))
    labels = [label for cell in cells for label in (cell if isinstance(cell, list) else [cell])]
    are_words = all(isinstance(label, str) and len(label) <= _LONGEST_LABEL for label in labels)
    return are_words and any(isinstance(cell, list) for cell in cells)


def holds_times(sheet: Sheet, column: str) -> bool:
    return all(_DATE.match(cell[:60]) for cell in sheet.answers(column).index[:20])


def holds_texts(sheet: Sheet, column: str) -> bool:
    """Sentences, unlike names, labels and ids."""
    cells = sheet.answers(column).index[:200]
    long = sum(
        (len(cell) > 25 and " " in cell) or len(cell.encode()) > len(cell) + 20 for cell in cells
    )
    is_varied = len(sheet.answers(column)) > _MOST_OPTIONS
    return long * 2 > len(cells) or (
        is_varied and sum(c.count(" ") > 1 for c in cells) * 2 > len(cells)
    )


def holds_labels(sheet: Sheet, column: str, most: int = 50) -> bool:
    """Whether its values are few and short."""
    cells = sheet.answers(column).index
    return (
        0 < len(cells) <= most
        and max(map(len, cells)) <= 2 * _LONGEST_LABEL
        and not (holds_records(sheet, column) or holds_times(sheet, column))
    )


def holds_options(sheet: Sheet, column: str) -> bool:
    """Words from a short list, each chosen more than once."""
    counts = sheet.answers(column)
    is_repeated = counts.sum() >= 2 * len(counts) or len(sheet) < 6
    return (
        holds_labels(sheet, column, _MOST_OPTIONS)
        and is_repeated
        and not holds_numbers(sheet, column)
    )


def holds_ids(sheet: Sheet, column: str) -> bool:
    """Whole numbers that count things, or codes."""
    counts = sheet.answers(column)
    if holds_numbers(sheet, column):
        numbers = numbers_in(sheet, column)
        is_even = len(counts) > 11 and counts.value_counts().max() >= 0.9 * len(counts)
        is_run = numbers.max() - numbers.min() + 1 == len(numbers)
        return bool((numbers % 1 == 0).all() and (numbers.max() > 100 or (is_even and is_run)))
    is_other = (
        holds_texts(sheet, column) or holds_records(sheet, column) or holds_times(sheet, column)
    )
    return len(counts) > _MOST_OPTIONS and not is_other


def holds_a_scale(sheet: Sheet, column: str) -> bool:
    """Numbers, yes and no, or the words of a known scale."""
    if holds_numbers(sheet, column):
        return not holds_ids(sheet, column)
    cells = sheet.answers(column).index
    return bool(len(cells)) and (
        all(as_truth(cell) is not None for cell in cells) or bool(points_of(cells))
    )


def determines(sheet: Sheet, columns: Sequence[str], other: str) -> bool:
    """Whether rows that agree in `columns` agree in `other`."""
    return sheet.distinct(*columns, other) == sheet.distinct(*columns)


def is_summary_of(sheet: Sheet, column: str, answers: str) -> bool:
    """Whether the column only sorts these answers into fewer classes."""
    return sheet.distinct(column) < sheet.distinct(answers) and determines(sheet, [answers], column)


def conflicting_rows(sheet: Sheet, columns: Sequence[str], text: str) -> np.ndarray:
    """The rows whose text is not that of the first row that agrees with them in `columns`."""
    if determines(sheet, columns, text):
        return np.empty(0, dtype=int)
    codes, distinct = pd.factorize(sheet[text])
    loose = pd.Series([vocabulary.loosely(cell) or None for cell in distinct], dtype=object)
    own = pd.Series(pd.factorize(loose)[0][codes]).replace(-1, np.nan)
    return np.flatnonzero(
        own.notna() & (own != own.groupby(sheet.codes(*columns)).transform("first"))
    )


def role_of(names: Collection[str], lacking: Collection[str], context: str = "") -> str:
    """What the names in a row of headers, or the keys of an object, most likely stand for."""
    is_numbered = all(re.search("[0-9]", name) for name in names)
    is_numbered &= len({re.sub("[0-9]+", "", name) for name in names}) == 1
    likely = {
        "criterion": sum(mentions_a_criterion(n) or "?" in n for n in names) * 3 >= len(names),
        "rater": hints(context, "rater") or all(map(vocabulary.names_a_rater, names)),
        "system": hints(context, "system") or all(hints(name, "system") for name in names),
        "item": is_numbered,
    }
    if likely["criterion"]:
        return "criterion"
    order = ("rater", "system") if is_numbered else ("system", "rater")
    choices = [*(role for role in likely if likely[role]), *order]
    return next((role for role in choices if role in lacking), "criterion")
