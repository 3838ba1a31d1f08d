"""A conversation cut into turns, and the assistant's part of it into numbered steps."""

from dataclasses import dataclass, field
from itertools import count

from evalhub.core.conversations import Message, ToolCall, conversation_of
from evalhub.core.items import ShownOutput


@dataclass(frozen=True, slots=True)
class Step:
    """One thing that the assistant did: it spoke or called a tool. Thinking is no step."""

    number: int | None
    reasoning: str = ""
    text: str = ""
    call: ToolCall | None = None
    offset: int = 0
    """Where `text` starts in the output's text."""


@dataclass(slots=True)
class Exchange:
    """What was said to the assistant, and all that it did before the next such message."""

    prompts: list[Message] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)


def exchanges(output: ShownOutput) -> list[Exchange]:
    """Only the last can be unanswered. An output that is one text is one reply."""
    messages = conversation_of(output.material) or [Message(role="assistant", text=output.text)]
    found, numbers, offset = [Exchange()], count(1), 0
    for message in messages:
        if message["role"] != "assistant":
            if found[-1].steps:
                found.append(Exchange())
            found[-1].prompts.append(message)
            continue
        steps, text, calls = found[-1].steps, message["text"], message.get("calls", [])
        if reasoning := message.get("reasoning"):
            steps.append(Step(None, reasoning=reasoning))
        if text or not (calls or reasoning):
            offset = output.text.find(text, offset)
            steps.append(Step(next(numbers), text=text, offset=offset))
            offset += len(text)
        steps += [Step(next(numbers), call=call) for call in calls]
    return found


def steps_of(output: ShownOutput) -> list[Step]:
    return [step for exchange in exchanges(output) for step in exchange.steps if step.number]


def replies_by_turn(output: ShownOutput) -> dict[str, str]:
    """What the assistant said in each turn, numbered from 1."""
    return {
        str(number): "\n\n".join(step.text for step in exchange.steps if step.text)
        for number, exchange in enumerate(exchanges(output), 1)
        if exchange.steps
    }
