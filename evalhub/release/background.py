"""Raters' background, as totals in which no small group stands alone."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

SMALLEST_GROUP = 5
MERGED = "[other answers]"


class AnswerCount(TypedDict):
    question: str
    answer: str
    raters: int


def background_totals(
    prompts: Mapping[str, str], answers: Sequence[Mapping[str, str]]
) -> list[AnswerCount]:
    """`prompts` are by the names that each rater's `answers` use."""
    return [
        {"question": prompt, "answer": answer, "raters": raters}
        for name, prompt in prompts.items()
        for answer, raters in _groups(str(own.get(name) or "") for own in answers)
    ]


def _groups(answers: Iterable[str]) -> list[tuple[str, int]]:
    """The merged group is large enough too, or its size would tell what the rest left over."""
    spellings: dict[str, str] = {}
    tidy = (" ".join(answer.split()) for answer in answers)
    counts = Counter(spellings.setdefault(answer.casefold(), answer) for answer in tidy)
    kept = [(answer, n) for answer, n in counts.most_common() if answer and n >= SMALLEST_GROUP]
    while kept and 0 < counts.total() - sum(n for _answer, n in kept) < SMALLEST_GROUP:
        kept.pop()
    rest = counts.total() - sum(n for _answer, n in kept)
    return [*kept, (MERGED, rest)] if rest else kept
