"""Translation edit rate, against a reference (TER) or against a post-edit (HTER).

Imports wait until they are needed, so that the web server can name `hter` without sacrebleu.
"""

from functools import cached_property
from statistics import fmean
from typing import Any, ClassVar

from evalhub.core.i18n import gettext_noop
from evalhub.metrics.contract import Metric, Segment, Statistics
from evalhub.metrics.text import guess_unspaced_language, is_unspaced, space_out


class Ter(Metric):
    description = gettext_noop("Edits and shifts for each reference word, in percent")
    pooled = True
    higher_is_better = False
    beam: ClassVar[bool] = True

    @cached_property
    def _scorer(self) -> Any:
        from sacrebleu import TER

        asian = is_unspaced(self.language) and not self.pretokenized
        return TER(normalized=asian, asian_support=asian)

    @property
    def _splits_letters(self) -> bool:
        """Tercom's Asian support splits Han characters only, which leaves Thai in one piece."""
        return self._scorer.asian_support and self.language not in ("zh", "ja")

    def _tokenized(self, text: str) -> str:
        return self._scorer.tokenizer((space_out(text) if self._splits_letters else text).rstrip())

    def measure(self, segment: Segment) -> Statistics:
        from evalhub.metrics.shifts import count_edits

        output = self._tokenized(segment.output).split()
        # sacrebleu tokenises references twice, which differs from once in runs of punctuation.
        references = [self._tokenized(self._tokenized(text)).split() for text in segment.references]
        edits = min(count_edits(output, reference, beam=self.beam) for reference in references)
        return [edits, fmean(map(len, references))]

    def segment_score(self, statistics: Statistics) -> float:
        edits, length = statistics
        return 100 * (edits / length if length else min(edits, 1))

    def settings(self) -> dict[str, Any]:
        self._scorer.num_refs = 1
        fields = dict(part.split(":") for part in str(self._scorer.get_signature()).split("|")[1:])
        return ({"letters": True} if self._splits_letters else {}) | fields


class _Hter(Ter):
    """Editors delete and add whole passages, across which Tercom's beam cannot align."""

    beam = False


def hter(output: str, edit: str, language: str = "", pretokenized: bool = False) -> tuple[int, int]:
    """The edits that turn an output into its post-edit, and the post-edit's length in tokens.

    HTER is `min(1, edits / length)`; an emptied text has length 0. The edits never exceed the plain
    word distance. Without a language, the script decides how the texts are split.
    """
    language = language or guess_unspaced_language([output, edit])
    metric = _Hter("hter", language=language, pretokenized=pretokenized)
    edits, length = metric.measure(Segment(output, (edit,)))
    return edits, round(length)
