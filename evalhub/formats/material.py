"""Cells that hold more than text: dialogues, facts, questions, rubrics, spans and the like.

Each function takes a cell as JSON or as text, and raises `ValueError` with what it should hold.
"""

import ast
import json
import re
import warnings
from typing import Any

from evalhub.core.i18n import _
from evalhub.core.items import Turn
from evalhub.formats import limits
from evalhub.formats.cells import as_number, as_text
from evalhub.formats.json_rows import storable

SPEAKER_KEYS = ("role", "from", "speaker")
SPEAKERS = {
    **dict.fromkeys(["user", "human", "customer", "prompter"], "user"),
    **dict.fromkeys(["assistant", "bot", "gpt", "model", "ai", "chatbot", "agent"], "assistant"),
}
_HIDDEN_ROLES = ("system", "developer", "tool", "function", "observation", "ipython")
_NUMBERED = re.compile(r"^\s*\[(\d{1,3})\]\s*", re.MULTILINE)
_SLOT = re.compile(r"([^,\[\]]{1,100})\[([^\]]{0,1000})\]")


def structured(cell: Any) -> Any:
    """A list or mapping that a spreadsheet holds as JSON, or as Python prints it; else the cell."""
    if not isinstance(cell, str) or not cell.lstrip().startswith(("[", "{")):
        return cell
    try:
        return storable(json.loads(cell))
    except (ValueError, RecursionError):
        return _python_literal(cell) if len(cell) <= limits.TEXT_CHARACTERS else cell


def _python_literal(cell: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(cell.strip())
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return cell
    return storable(value) if isinstance(value, list | dict) else cell


def unwrapped(cell: Any) -> Any:
    """The text of a list of one text, or of one message of the assistant."""
    if isinstance(cell, list) and len(cell) == 1 and isinstance(cell[0], str):
        return cell[0]
    return cell["content"] if isinstance(cell, dict) and "content" in cell else cell


def first_of(entry: dict[str, Any], *keys: str) -> Any:
    return next((entry[key] for key in keys if entry.get(key) is not None), None)


def _entries(cell: Any) -> list[Any]:
    """A list, or the lines of a text."""
    value = structured(cell)
    if isinstance(value, str):
        return [line.strip() for line in value.split("\n") if line.strip()]
    return value if isinstance(value, list) else [value]


def is_dialogue(cell: Any) -> bool:
    return isinstance(cell, list) and bool(cell) and all(isinstance(turn, dict) for turn in cell)


def messages(cell: Any) -> list[Turn]:
    """The user's and the assistant's turns. System prompts and tool calls are never shown."""
    value = structured(cell)
    if not is_dialogue(value):
        raise ValueError(_('Give a list such as [{"role": "user", "content": "Hello"}].'))
    if len(value) > limits.DIALOGUE_TURNS:
        message = _("The dialogue has more than %(limit)s turns, which is the limit.")
        raise ValueError(message % {"limit": limits.DIALOGUE_TURNS})
    turns = []
    for entry in value:
        role = as_text(first_of(entry, *SPEAKER_KEYS)).strip().lower()
        content = first_of(entry, "content", "text", "value")
        if role in _HIDDEN_ROLES or (
            not content and first_of(entry, "tool_calls", "function_call")
        ):
            continue
        if role not in SPEAKERS:
            message = _('The role "%(role)s" is unknown. Use user, assistant or system.')
            raise ValueError(message % {"role": role[:40]})
        text = _content(content)
        if text or not (content and isinstance(content, list)):
            turns.append(Turn(role=SPEAKERS[role], text=text, source=""))
    return turns


def _content(content: Any) -> str:
    if not isinstance(content, list):
        return as_text(content)
    parts = (part.get("text") if isinstance(part, dict) else part for part in content)
    return "\n".join(filter(None, map(as_text, parts)))


def context(cell: Any) -> list[Turn]:
    """Plain text, messages, or a list of turns whose last is the user's."""
    value = structured(cell)
    if is_dialogue(value):
        return messages(value)
    if not isinstance(value, list):
        return [Turn(role="context", text=as_text(cell), source="")]
    return [
        Turn(role="user" if (len(value) - n) % 2 else "assistant", text=as_text(text), source="")
        for n, text in enumerate(value)
    ]


def references(cell: Any) -> list[str]:
    value = structured(cell)
    several = isinstance(value, list) and all(isinstance(text, str) for text in value)
    return list(value) if several else [as_text(cell)]


def facts(cell: Any) -> list[list[str]]:
    """Rows of a table, from a mapping, from rows, from `name[value], …` or from `name: value`."""
    value = structured(cell)
    if isinstance(value, dict):
        return [[as_text(name), _content(fact)] for name, fact in value.items()]
    if isinstance(value, str) and (slots := _SLOT.findall(value)):
        return [[name.strip(), fact.strip()] for name, fact in slots]
    return [_fact(entry) for entry in _entries(value)]


def _fact(entry: Any) -> list[str]:
    if isinstance(entry, str):
        parts = entry.split("|") if "|" in entry else re.split("[:：]", entry, maxsplit=1)
        return [part.strip() for part in parts]
    cells = list(entry.values()) if isinstance(entry, dict) else entry
    return list(map(as_text, cells if isinstance(cells, list) else [cells]))


def questions(cell: Any) -> list[dict[str, Any]]:
    return [_question(entry) for entry in _entries(cell)]


def _question(entry: Any) -> dict[str, Any]:
    entry = entry if isinstance(entry, dict) else {}
    text = as_text(first_of(entry, "question", "text"))
    given = first_of(entry, "options", "choices")
    options = list(map(as_text, given)) if isinstance(given, list) else []
    answer = as_text(first_of(entry, "answer", "correct"))
    if not text or len(set(options)) < 2 or answer not in options:
        example = '[{"question": "Who?", "options": ["Ana", "Bo"], "answer": "Bo"}]'
        message = _("Give questions whose answer is one of their options, such as %(example)s.")
        raise ValueError(message % {"example": example})
    return {"question": text, "options": options, "answer": answer}


def content_units(cell: Any) -> list[dict[str, Any]]:
    units = []
    for entry in _entries(cell):
        given = entry if isinstance(entry, dict) else {"text": entry}
        text, weight = as_text(given.get("text")), as_number(as_text(given.get("weight", 1)))
        if not text or weight is None or weight <= 0:
            raise ValueError(_('Give content units such as [{"text": "It rained.", "weight": 2}].'))
        units.append({"text": text, "weight": int(weight) if weight.is_integer() else weight})
    return units


def rubric(cell: Any) -> list[dict[str, Any]]:
    """Checks with their weights, ours or HealthBench's."""
    checks = []
    for entry in _entries(cell):
        given = entry if isinstance(entry, dict) else {"text": entry}
        text = as_text(first_of(given, "text", "criterion", "description", "check"))
        points = first_of(given, "weight", "points")
        weight = 1.0 if points is None else as_number(as_text(points))
        if not (text.strip() and weight):
            example = '[{"text": "Names a dose.", "weight": 2}]'
            message = _("Give checks whose weights are not 0, such as %(example)s.")
            raise ValueError(message % {"example": example})
        checks.append({"text": text, "weight": int(weight) if weight.is_integer() else weight})
    return checks


def passages(cell: Any) -> list[dict[str, str]]:
    """A list, or a text whose passages start with [1], [2] and so on. Any other text is one."""
    value = structured(cell)
    if isinstance(value, str):
        before, *parts = _NUMBERED.split(value)
        counts_up = list(map(int, parts[::2])) == list(range(1, len(parts) // 2 + 1))
        value = map(str.strip, parts[1::2]) if counts_up and not before.strip() else [value]
    entries = [value] if isinstance(value, dict | int | float) else value
    return [_passage(one if isinstance(one, dict) else {"text": one}) for one in entries]


def _passage(entry: dict[str, Any]) -> dict[str, str]:
    text = as_text(first_of(entry, "text", "content", "page_content", "passage"))
    if not text.strip():
        raise ValueError(_('Give passages such as [{"title": "Rain", "text": "It rained."}].'))
    return {"text": text, "title": as_text(entry.get("title"))}


def claims(cell: Any) -> list[str]:
    entries = _entries(cell)
    texts = [first_of(one, "text", "claim") if isinstance(one, dict) else one for one in entries]
    if not all(isinstance(text, str) and text.strip() for text in texts):
        raise ValueError(_('Give claims such as ["It rained.", "Bo won."].'))
    return texts


def spans(cell: Any) -> list[dict[str, Any]]:
    """Error spans, ours or those of Appraise and Pearmut, whose `end_i` is inclusive."""
    return [_span(entry) for entry in _entries(cell)]


def _span(entry: Any) -> dict[str, Any]:
    entry = entry if isinstance(entry, dict) else {}
    start, end = first_of(entry, "start", "start_i"), first_of(entry, "end", "end_i")
    category = first_of(entry, "category", "error_type")
    span = {
        "start": None,
        "end": None,
        "severity": as_text(entry.get("severity")).lower(),
        "category": "/".join(map(as_text, category if isinstance(category, list) else [category])),
        "side": "source" if entry.get("side") == "source" else "output",
    }
    if "missing" in (start, entry.get("side")):
        return span | {"side": "missing"}
    if type(start) is not int or type(end) is not int or not 0 <= start <= end:
        raise ValueError(_('Give spans such as [{"start": 0, "end": 4, "severity": "minor"}].'))
    return span | {"start": start, "end": end + ("end" not in entry)}
