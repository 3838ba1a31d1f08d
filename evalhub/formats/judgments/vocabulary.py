"""What the words in other people's files mean."""

import re

from evalhub.formats.directions import words_of
from evalhub.formats.names import bare_name, plain_name
from evalhub.study import KINDS

_KINDS = {
    **{plain_name(kind): kind for kind in KINDS},
    **dict.fromkeys(["", "tgt", "system", "normal", "regular", "main", "experimental"], "real"),
    **dict.fromkeys(["attentioncheck", "catch"], "attention"),
    **dict.fromkeys(["practice", "warmup"], "tutorial"),
    **dict.fromkeys(["chk", "rep"], "repeat"),
    **dict.fromkeys(["bad", "badref", "degraded"], "bad_reference"),
    "ref": "reference",
}
_CRITERIA = re.compile(
    r"adequa|fluen|accura|coheren|consisten|relevan|informativ|natural|quality|grammatical|grammar"
    r"|faithful|factual|helpful|harmless|readab|simplicity|meaning|overall|engaging|interest"
    r"|sensible|specific|correctness|coverage|concise|clarity|redundan|responsiv|intelligib"
    r"|fidelity|humanness|understandab|grounded|appropriate|creativ|^(style|focus|structure|esa"
    r"|mqm|hter|da)$|流畅|流利|忠实|充分|准确|连贯|相关|质量|flüssig|adäquat|qualität|genauigkeit"
)
_LABELS = re.compile(r"label|answer|class|category|标签|类别|答案|kategorie|klasse")
_RANKS = re.compile(r"rank|ranking|排名|rang|platz")
_BOOKKEEPING = re.compile(
    r"(.*[\W_])?(id|ids|index|idx|no|nr|number|row|order|batch|session|round|wave|trial|pass|age"
    r"|attempt|repeat|page"
    r"|year|seed|version|hit|time|ms|sec|secs|length|len|words|tokens|count|n|trust|confidence"
    r"|turn|comment|comments|note|notes|remark|remarks|feedback|kommentar|bemerkung|备注|mean|avg"
    r"|average|median|total|sum|sd|std|majority|平均|平均分|总分|mittelwert|summe)|_.*",
    re.IGNORECASE,
)
_RATER = re.compile(
    r"(.*?)[\W_]*?(?<![a-z])((?:rater|annotator|judge|worker|coder|evaluator|reviewer|expert|ann|"
    r"bewerter|标注者|标注员|评分者|评委)[\W_]*(?:[0-9]+|[a-z](?![a-z]))|[rawj][0-9]+)[\W_]*(.*)",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(.*?[^\W\d_])[\W_]*([0-9]+)")
DEGRADED_SYSTEMS = ("qualitycontrol",)


def _plain(name: str) -> str:
    return plain_name(bare_name(name))


def kind_of(word: str) -> str | None:
    return _KINDS.get(plain_name(word))


def is_criterion_name(name: str) -> bool:
    return bool(_CRITERIA.search(_plain(name))) or name.startswith("human.")


def is_label_name(name: str) -> bool:
    return bool(_LABELS.fullmatch(_plain(name)))


def is_rank_name(name: str) -> bool:
    """`rank`, `fluency_rank` or `rank_overall`."""
    first, *rest = words_of(name) or [""]
    leads = _RANKS.fullmatch(first) and all(map(is_criterion_name, rest))
    return bool(leads or _RANKS.fullmatch([first, *rest][-1])) or _plain(name).endswith("排名")


def is_bookkeeping(name: str) -> bool:
    """Whether the name says that the column, numbers or not, holds nobody's judgment."""
    return bool(_BOOKKEEPING.fullmatch(bare_name(name)[:200])) or name.endswith(("Id", "ID"))


def rater_and_criterion(name: str) -> tuple[str, str] | None:
    """The parts of a wide table's header, such as `rater2`, `fluency_r2` or `fluency_2`."""
    if match := _RATER.fullmatch(name[:200]):
        return match[2], match[1] or match[3]
    if match := _NUMBERED.fullmatch(name[:200]):
        word = match[1]
        if is_criterion_name(word) or is_label_name(word) or _plain(word) in ("score", "rating"):
            return match[2], word
    return None
