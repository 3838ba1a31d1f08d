"""Two outputs and what they answer, as a trainer takes them: plain texts, or lists of messages."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any, TypedDict

from evalhub.core.conversations import Message, conversation_of
from evalhub.core.items import ItemRecord, OutputRecord

Messages = list[dict[str, Any]]


class Example(TypedDict):
    prompt: str | Messages
    chosen: str | Messages
    rejected: str | Messages


def example_of(item: ItemRecord, chosen: OutputRecord, rejected: OutputRecord) -> Example | None:
    """None where the two answer different prompts, or read the same."""
    if conversation_of(chosen.material) and conversation_of(rejected.material):
        return _from_conversations(item, chosen, rejected)
    prompt = _prompt(item, chosen)
    if prompt != _prompt(item, rejected) or chosen.text == rejected.text:
        return None
    if isinstance(prompt, list):
        return as_messages(prompt, chosen.text, rejected.text)
    return {"prompt": prompt, "chosen": chosen.text, "rejected": rejected.text}


def as_messages(
    prompt: str | Messages, chosen: str | Messages, rejected: str | Messages
) -> Example:
    def said(role: str, given: str | Messages) -> Messages:
        return [{"role": role, "content": given}] if isinstance(given, str) else given

    return {
        "prompt": said("user", prompt),
        "chosen": said("assistant", chosen),
        "rejected": said("assistant", rejected),
    }


def all_alike(rows: Sequence[Mapping[str, Any]]) -> Sequence[Mapping[str, Any]]:
    """A trainer takes a file as all plain or all conversational."""
    if not any(isinstance(row["prompt"], list) for row in rows):
        return rows
    return [{**row, **as_messages(row["prompt"], row["chosen"], row["rejected"])} for row in rows]


def _prompt(item: ItemRecord, output: OutputRecord) -> str | Messages:
    """A document's neighbouring segments were shown to raters, but are no part of the prompt."""
    context = [*item.context, *output.context]
    given = [turn["text"] for turn in context if turn["role"] == "context"]
    text = "\n\n".join(
        filter(None, [*given, *_material(item.material | output.material), item.source])
    )
    turns = [
        {"role": turn["role"], "content": turn["text"]}
        for turn in context
        if turn["role"] in ("system", "user", "assistant")
    ]
    if not turns:
        return text
    if not text or text == turns[-1]["content"]:
        return turns
    if turns[-1]["role"] == "user":
        return [{"role": "system", "content": text}, *turns]
    return [*turns, {"role": "user", "content": text}]


def _material(material: Mapping[str, Any]) -> Iterator[str]:
    """What the systems were given. Rubrics, quizzes and content units were for the raters."""
    yield "\n".join(": ".join(map(str, row)) for row in material.get("facts", ()))
    for number, passage in enumerate(material.get("passages", ()), 1):
        yield " ".join(filter(None, [f"[{number}]", passage.get("title"), passage["text"]]))


def _from_conversations(
    item: ItemRecord, chosen: OutputRecord, rejected: OutputRecord
) -> Example | None:
    """The prompt is all that the two share before a reply of the assistant."""
    sides = [
        [one for message in conversation_of(output.material) for one in _messages(message)]
        for output in (chosen, rejected)
    ]
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(*sides, strict=False))))
    starts = [
        place
        for place in range(1, min(shared + 1, *map(len, sides)))
        if sides[0][place - 1]["role"] in ("user", "tool")
        and all(side[place]["role"] == "assistant" for side in sides)
    ]
    if sides[0] == sides[1] or not (starts or item.source):
        return None
    start = starts[-1] if starts else 0
    return as_messages(sides[0][:start] or item.source, sides[0][start:], sides[1][start:])


def _messages(message: Message) -> Iterator[dict[str, Any]]:
    """Arguments stay JSON text, as OpenAI has them: a column's records must all be alike."""
    said: dict[str, Any] = {"role": message["role"], "content": message["text"]}
    calls = message.get("calls", [])
    if named := [call for call in calls if call["name"]]:
        said["tool_calls"] = [
            {
                "type": "function",
                "function": {"name": one["name"], "arguments": _compact(one["arguments"])},
            }
            for one in named
        ]
    yield said
    for call in calls:
        if call["result"] is not None:
            yield {"role": "tool", "name": call["name"], "content": call["result"]}


def _compact(arguments: str) -> str:
    try:
        return json.dumps(json.loads(arguments), ensure_ascii=False)
    except (ValueError, RecursionError):
        return arguments
