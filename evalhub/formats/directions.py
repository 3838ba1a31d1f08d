"""What the name of a criterion or a metric says about which way is better."""

import re

from evalhub.formats.names import bare_name, plain_name

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+")
_SAYS_LOWER = re.compile(
    r"↓|\b(lower|less|smaller)\W+(is\W+)?better|\b[01]\W+(is\W+)?best|越[低小少]越好", re.IGNORECASE
)
_SAYS_HIGHER = re.compile(
    r"↑|\b(higher|more|larger)\W+(is\W+)?better|\b[01]\W+(is\W+)?worst|越[高大多]越好"
    r"|\b([2-9]|10|100)\W+(is\W+)?best",
    re.IGNORECASE,
)
_ONE_IS_BEST = re.compile(r"\b1\W+(is\W+)?best", re.IGNORECASE)
_NEGATED = re.compile(r"(no|non|not|free|without|absence|lack|neg|negative|negated|inv|inverse)")
_ONE_MINUS = re.compile(r"(1|100)\s*[-−]")
_FILLER = re.compile(r"scores?|ratings?|value|count|rate|total|sum|mean|avg|level|per|words?")
_FAULT = re.compile(
    r"robotic|repetitive(ness)?|repetitions?|redundancy|toxic(ity)?|hallucinations?|h?ter|wer|edits"
    r"|penalty|penalties|errors?|mistakes?|omissions?|fehler(zahl)?|错误数量?|扣分"
)
_FAULT_IN_ONE_WORD = re.compile(r".*mqm.*|.*errors?(count|rate)?|readingtime|editdistance")
# Studies score these either way round.
_DOUBTFUL = re.compile(
    r"effort|difficulty|severity|complexity|harm(ful(ness)?)?|bias|offensive(ness)?|time|难度"
)
_DISTANCE = re.compile(r"h?ter|wer|cer|wmd|ppl|perplexity|nll|loss|distance|errors?|penalty")
_DISTANCE_IN_ONE_WORD = re.compile(r"metricx.*|perplexity.*|.*(dist|distance|loss)")


def words_of(name: str) -> list[str]:
    """`ter` is a word of `sacrebleu_ter` and `CharacTER`, but not of `rater`."""
    return [word.casefold() for word in _WORD.findall(bare_name(name)[:200])]


def stated_direction(header: str, highest: float = 1) -> bool | None:
    """Whether higher is better, where a remark such as `(1 = best)` or an arrow says so."""
    if highest <= 1:
        header = _ONE_IS_BEST.sub("↑", header[:200])
    lower, higher = (bool(says.search(header[:200])) for says in (_SAYS_LOWER, _SAYS_HIGHER))
    return None if lower == higher else higher


def _is_negated(name: str) -> bool:
    words = " ".join(words_of(name)).replace("no of ", "").split()
    return any(map(_NEGATED.fullmatch, words)) or bool(_ONE_MINUS.match(name))


def counts_faults(name: str) -> bool:
    """Whether a criterion of this name is better when lower."""
    words = [word for word in words_of(name) if not _FILLER.fullmatch(word)]
    is_fault = bool(words) and _FAULT.fullmatch(words[-1])
    in_one_word = _FAULT_IN_ONE_WORD.fullmatch(plain_name(bare_name(name))[:200])
    return bool(is_fault or in_one_word) and not _is_negated(name)


def leaves_doubt(name: str) -> bool:
    """Whether it names something bad, but not so plainly that `counts_faults` can tell."""
    words = words_of(name)
    # `no_errors` may be their number or their absence. `non_redundancy` is clear.
    if counts_faults(name) or (_is_negated(name) and "no" not in words):
        return False
    return any(_DOUBTFUL.fullmatch(word) or _FAULT.fullmatch(word) for word in words)


def measures_distance(name: str) -> bool:
    """Whether a metric of this name is better when lower."""
    if (higher := stated_direction(name)) is not None:
        return not higher
    in_one_word = _DISTANCE_IN_ONE_WORD.fullmatch(plain_name(bare_name(name))[:200])
    is_distance = in_one_word or any(map(_DISTANCE.fullmatch, words_of(name)))
    return bool(is_distance) and not _is_negated(name)
