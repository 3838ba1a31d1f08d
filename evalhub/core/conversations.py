"""A conversation or an agent's trace, as it is stored when it is the output.

It holds no id, time or model's name: a call's id alone tells its vendor.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal, NotRequired, TypedDict

SYSTEM_PROMPT = "system_prompt"
REASONING = "reasoning"
HIDDEN_PARTS = (SYSTEM_PROMPT, REASONING)
"""Left out unless a protocol's `show` names them."""
SIMULATED_USER = "simulated_user"
"""The tag of a dialogue whose user was played by a model, which it names."""


class ToolCall(TypedDict):
    name: str
    """Empty for a result whose call is not in the log."""
    arguments: str
    """JSON, indented alike for every vendor; or what the model wrote, where that is no JSON."""
    result: str | None
    """None where the log holds no answer to the call."""
    failed: NotRequired[bool]
    """Whether the log marks the result as an error."""


class Message(TypedDict):
    """Only the assistant has reasoning and calls. Their order is: reasoning, text, calls."""

    role: Literal["system", "user", "assistant"]
    text: str
    reasoning: NotRequired[str]
    calls: NotRequired[list[ToolCall]]


def conversation_of(material: Mapping[str, Any]) -> list[Message]:
    """The messages in an output's `material`. An output that is one text has none."""
    return material.get("conversation", [])


def visible(messages: Iterable[Message], show: Collection[str]) -> list[Message]:
    """Without the hidden parts that `show` does not name."""
    kept = []
    for message in messages:
        if message["role"] == "system" and SYSTEM_PROMPT not in show:
            continue
        if "reasoning" in message and REASONING not in show:
            message = message.copy()
            del message["reasoning"]
            if not (message["text"] or message.get("calls")):
                continue
        kept.append(message)
    return kept


def replies(messages: Iterable[Message]) -> str:
    """All that the assistant said, which is such an output's `text`."""
    said = (one["text"] for one in messages if one["role"] == "assistant")
    return "\n\n".join(filter(None, said))
