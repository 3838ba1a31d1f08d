"""What the words in other people's files mean."""

import re
import unicodedata

from evalhub.core.kinds import Kind
from evalhub.formats.cells import as_number
from evalhub.formats.directions import known_direction, words_of
from evalhub.formats.judgments.sheet import Sheet
from evalhub.formats.names import bare_name, plain_name

_KINDS = {
    **{plain_name(kind): kind for kind in Kind},
    **dict.fromkeys(["", "tgt", "system", "normal", "regular", "main", "experimental"], Kind.REAL),
    **dict.fromkeys(["attentioncheck", "catch"], Kind.ATTENTION),
    **dict.fromkeys(["practice", "warmup"], Kind.TUTORIAL),
    **dict.fromkeys(["chk", "rep"], Kind.REPEAT),
    **dict.fromkeys(["bad", "badref", "degraded"], Kind.BAD_REFERENCE),
    "ref": Kind.REFERENCE,
}
_FILLERS = ("score", "scores", "rating", "ratings", "human", "is", "rank", "ranking")
_LABELS = re.compile(r"label|answer|class|category|标签|类别|答案|kategorie|klasse")
_RANKS = re.compile(r"rank|ranking|排名|rang|platz")
_RATER = re.compile(
    r"(.*?)[\W_]*?(?<![a-z])((?:rater|annotator|judge|worker|coder|evaluator|reviewer|expert|ann|"
    r"human|grader|bewerter|"
    r"标注者|标注员|评分者|评委)[\W_]*(?:[0-9]+|[a-z](?![a-z]))|r[0-9]+)[\W_]*(.*)",
    re.IGNORECASE,
)
_POINT_WITH_WORDS = re.compile(r"([0-9]{1,3})\s*(?:[-–=:.)(（]\s*[^\W\d].*|分)", re.DOTALL)
DEGRADED_SYSTEMS = ("qualitycontrol",)


def kind_of(word: str) -> str | None:
    kind = _KINDS.get(plain_name(word))
    return kind and kind.value


def number_in(text: str) -> float | None:
    """Forms give `4 - good`, and spreadsheets `73%`."""
    if match := _POINT_WITH_WORDS.fullmatch(text):
        return float(match[1])
    return as_number(text.removesuffix("%"))


def holds_numbers(sheet: Sheet, column: str) -> bool:
    """Whether most cells are numbers. The others are then mistakes, to be named later."""
    counts = sheet.answers(column)
    if all(number_in(text) is None for text in counts.index[:200]):
        return False
    numeric = [number_in(text) is not None for text in counts.index]
    return bool(counts[numeric].sum() * 2 > counts.sum())


def loosely(text: str) -> str:
    """A text as two people would copy it: whatever its case, width, spacing and last full stop."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".。")


def is_criterion_name(name: str) -> bool:
    """`fluency` or `Fluency rating`, but not `gpt4_fluency`."""
    whole = "".join(word for word in words_of(name) if word not in _FILLERS)
    is_known = not re.search("[0-9]", bare_name(name)) and known_direction(whole) is not None
    return is_known or name.startswith("human.")


def is_label_name(name: str) -> bool:
    return bool(_LABELS.fullmatch(plain_name(bare_name(name))))


def is_rank_name(name: str) -> bool:
    """`rank`, `fluency_rank` or `rank_overall`."""
    first, *rest = words_of(name) or [""]
    leads = _RANKS.fullmatch(first) and all(map(is_criterion_name, rest))
    return bool(leads or _RANKS.fullmatch([first, *rest][-1])) or first.endswith("排名")


def rater_and_criterion(name: str) -> tuple[str, str] | None:
    """The parts of a wide table's header, such as `rater2` or `fluency_r2`."""
    match = _RATER.fullmatch(name[:200])
    return (match[2], match[1] or match[3]) if match else None


def names_a_rater(name: str) -> bool:
    return (parts := rater_and_criterion(name)) is not None and not parts[1]
