"""Answers written as words, such as `Strongly agree`, and their points on a scale."""

import re
from collections.abc import Collection

from evalhub.formats.cells import is_no_value
from evalhub.formats.names import plain_name

_NEUTRAL = "neutral|neither|undecided|一般|中立|中性|weder noch|teils teils"
_AGREE = (
    "strongly disagree|completely disagree|totally disagree|非常不同意|完全不同意|很不同意"
    "|强烈不同意|强烈反对|stimme überhaupt nicht zu|stimme gar nicht zu",
    "disagree|不同意|反对|stimme nicht zu",
    "somewhat disagree|slightly disagree|比较不同意|不太同意|有点不同意|stimme eher nicht zu",
    f"neither agree nor disagree|neither disagree nor agree|不确定|{_NEUTRAL}",
    "somewhat agree|slightly agree|比较同意|有点同意|基本同意|stimme eher zu",
    "agree|同意|stimme zu",
    "strongly agree|completely agree|totally agree|非常同意|完全同意|很同意|强烈同意"
    "|stimme voll zu|stimme voll und ganz zu",
)
_SATISFIED = (
    "very dissatisfied|very unsatisfied|extremely dissatisfied|非常不满意|很不满意",
    "dissatisfied|unsatisfied|somewhat dissatisfied|不满意|不太满意",
    f"neither satisfied nor dissatisfied|{_NEUTRAL}",
    "satisfied|somewhat satisfied|满意|比较满意",
    "very satisfied|extremely satisfied|非常满意|很满意",
)
_FAIR = f"fair|average|ok|okay|acceptable|mittel|中|中等|{_NEUTRAL}"
# From worst to best. The first scale that holds all of a criterion's answers is taken.
_SCALES = (
    ("incorrect|wrong|错误|不正确|错", "correct|right|正确|对"),
    ("fail|failed|不合格|不通过", "pass|passed|合格|通过"),
    ("unacceptable|not acceptable|不可接受", "acceptable|可接受"),
    ("bad|poor|差|不好", "good|好"),
    ("disagree|不同意", "agree|同意"),
    ("no|incorrect|否", "partly|partially|somewhat|partially correct|部分", "yes|correct|是"),
    ("bad|poor|差", _FAIR, "good|好"),
    ("low|低", "medium|moderate|中", "high|高"),
    tuple(_AGREE[point] for point in (0, 1, 3, 5, 6)),
    tuple(_AGREE[point] for point in (0, 2, 3, 4, 6)),
    _AGREE,
    _SATISFIED,
    ("poor|bad|差|较差", f"及格|{_FAIR}", "good|良|良好", "excellent|优|优秀"),
    ("bad", "poor", "fair", "good", "excellent"),
    (
        "very poor|very bad|terrible|很差|非常差|极差|sehr schlecht",
        "poor|bad|差|较差|schlecht",
        _FAIR,
        "good|好|较好|良好|gut",
        "very good|excellent|很好|非常好|极好|优秀|sehr gut",
    ),
    ("poor", _FAIR, "good", "very good", "excellent"),
    ("very poor", "poor", _FAIR, "good", "very good", "excellent"),
    ("very low|很低", "low|低", "medium|moderate|中", "high|高", "very high|很高"),
    ("never|从不", "rarely|seldom|很少", "sometimes|有时", "often|经常", "always|总是"),
    ("not at all", "slightly", "moderately|somewhat", "very", "extremely"),
    ("none", "little", "much", "most", "all"),
    ("incomprehensible", "disfluent", "non-native", "good", "flawless"),
)
_POINTS = [
    {
        plain_name(word): point
        for point, words in enumerate(scale, 0 if len(scale) == 2 else 1)
        for word in words.split("|")
    }
    for scale in _SCALES
]
_MOST_ANSWERS = 200
_NO_ANSWER = ("notapplicable", "不适用")
_OUT_OF = re.compile(r"([0-9]{1,3})\s*/\s*([0-9]{1,3})")
_POINT_THEN_WORDS = re.compile(r"([0-9]{1,2})(?:\s+[^\W\d]{2}[^0-9]*|星)?")
_WORDS_THEN_POINT = re.compile(r"[^\W\d][^0-9]*[(（]([0-9]{1,2})[)）]")


def points_of(answers: Collection[str]) -> dict[str, int]:
    """Each answer's point, gaps left out; empty unless all of them lie on one known scale."""
    if len(answers) > _MOST_ANSWERS:
        return {}
    for scale in _POINTS:
        given = [text for text in answers if plain_name(text) in scale or not _is_gap(text)]
        words = set(map(plain_name, given))
        # Two words for one point, such as `OK` and `Fair`, show a scale that is not this one.
        if words <= scale.keys() and len({scale[word] for word in words}) == len(words) > 1:
            return {text: scale[plain_name(text)] for text in given}
    return _numbered([text for text in answers if not _is_gap(text)])


def _is_gap(text: str) -> bool:
    return is_no_value(text) or plain_name(text) in _NO_ANSWER


def _numbered(answers: list[str]) -> dict[str, int]:
    """`Good (4)`, `5 Very good`, or `4/5` where all are out of the same number."""
    for form in (_WORDS_THEN_POINT, _OUT_OF):
        matches = [match for text in answers if (match := form.fullmatch(text))]
        if len(matches) == len(answers) and len({match.groups()[1:] for match in matches}) == 1:
            return {match[0]: int(match[1]) for match in matches}
    points = {m[0]: int(m[1]) for text in answers if (m := _POINT_THEN_WORDS.fullmatch(text))}
    # `2 cats` and `2 dogs` are labels, and bare numbers need no reading.
    is_scale = len(set(points.values())) == len(answers) and not all(map(str.isdigit, answers))
    return points if is_scale else {}
