"""The rules of a live chat, and what is counted in its transcript."""

import json
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

from pydantic import Field, model_validator

from evalhub.core.i18n import _
from evalhub.core.items import Screen, Turn
from evalhub.protocols.answers import InvalidValue, clean_text
from evalhub.protocols.material import Settings, read_material

MAX_TURN_LENGTH = 2000
_QUESTION_MARK = re.compile("[?？؟]")


class Chat(Settings):
    """Turns are counted in all, the annotator's and the bot's. The annotator speaks first."""

    min_turns: int = Field(2, ge=2)
    max_turns: int = Field(40, le=200)

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.min_turns + self.min_turns % 2 > self.max_turns:
            raise ValueError(_("max_turns must leave room for min_turns and the bot's reply."))
        return self

    def clean_turn(self, screen: Screen, text: object) -> str:
        """The annotator's next turn after `screen.context`. Raises `InvalidValue`."""
        if len(screen.context) + 2 > self.max_turns:
            raise InvalidValue(_("The chat has reached its last turn."))
        opening = read_material(screen.material).opening
        return opening if opening and not screen.context else clean_text(text, MAX_TURN_LENGTH)

    def check_finished(self, turns: Sequence[Turn]) -> None:
        if len(turns) < self.min_turns:
            raise InvalidValue(
                _("Keep chatting: this needs at least %(count)s turns.") % {"count": self.min_turns}
            )


def chat_statistics(turns: Sequence[Turn]) -> dict[str, Any]:
    """The transcript, with the bot's share of repeated word pairs and of turns that ask."""
    # Serving a task must not wait for the metrics' libraries to load.
    from evalhub.metrics.text import words

    replies = [turn["text"] for turn in turns if turn["role"] == "assistant"]
    said: set[tuple[str, str]] = set()
    repeated = total = 0
    for reply in replies:
        pairs = list(pairwise(words(reply)))
        repeated += sum(pair in said for pair in pairs)
        total += len(pairs)
        said.update(pairs)
    asking = sum(bool(_QUESTION_MARK.search(reply)) for reply in replies)
    transcript = [{"role": turn["role"], "content": turn["text"]} for turn in turns]
    return {
        "turns": len(turns),
        "repetition_rate": repeated / total if total else None,
        "question_rate": asking / len(replies) if replies else None,
        "transcript": json.dumps(transcript, ensure_ascii=False),
    }
