"""Messages as OpenAI, Anthropic, Inspect and ShareGPT write them, in the one shape that is stored.

Only what is named here is copied, so ids, signatures and models' names stay behind.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from evalhub.core.conversations import Message, ToolCall
from evalhub.core.i18n import _
from evalhub.formats import limits
from evalhub.formats.cells import as_text
from evalhub.formats.json_rows import storable
from evalhub.formats.material import (
    SPEAKER_KEYS,
    SPEAKERS,
    first_of,
    is_dialogue,
    structured,
)

_SYSTEM_ROLES = ("system", "developer")
_RESULT_ROLES = ("tool", "function", "observation", "ipython", "function_response")
_MEDIA = re.compile("image|audio|video|document|file")
_MEDIA_TYPE = re.compile(rf"(?:[a-z]+_)?({_MEDIA.pattern})(?:_url|_file)?")
_MEDIA_MARK = re.compile(rf"^\[({_MEDIA.pattern})\]$", re.MULTILINE)
_CALL_IDS = ("tool_call_id", "tool_use_id", "call_id")
_TEXT_KEYS = ("content", "text", "value", "refusal")
_CALL_KEYS = ("tool_calls", "function_call")
_THOUGHT_KEYS = ("reasoning_content", "reasoning", "thinking")
_VENDORS_KEYS = ("type", "encrypted_content", *_CALL_IDS)
# A chat template may open the tag itself, so that a reply only closes it, on a line of its own.
_THOUGHT = re.compile(
    r"\s*<(think|thinking)>(?P<tagged>.*?)(</\1>\s*|\Z)|(?P<bare>((?!<think>).)*?)\n</think>\n\s*",
    re.DOTALL,
)


def read_messages(cell: Any) -> list[Message]:
    """Raises `ValueError` with what the cell should hold."""
    entries = structured(cell)
    if not is_dialogue(entries):
        raise ValueError(_('Give a list such as [{"role": "user", "content": "Hello"}].'))
    transcript = _Transcript()
    for entry in entries:
        transcript.add(entry)
        if len(transcript.messages) > limits.DIALOGUE_TURNS:
            message = _("The dialogue has more than %(limit)s turns, which is the limit.")
            raise ValueError(message % {"limit": limits.DIALOGUE_TURNS})
    return transcript.messages


def ends_in_null(cell: Any) -> bool:
    """Whether the last reply is null, as when its request failed. An empty one was written."""
    entries = structured(cell)
    last = entries[-1] if is_dialogue(entries) else {}
    is_reply = SPEAKERS.get(_role_of(last)) == "assistant"
    has_more = any(map(last.get, (*_CALL_KEYS, *_THOUGHT_KEYS)))
    return is_reply and first_of(last, *_TEXT_KEYS) is None and not has_more


def _role_of(entry: dict[str, Any]) -> str:
    return as_text(first_of(entry, *SPEAKER_KEYS)).strip().lower()


def has_media(messages: list[Message]) -> bool:
    results = [call["result"] or "" for one in messages for call in one.get("calls", ())]
    return any(map(_MEDIA_MARK.search, [*(one["text"] for one in messages), *results]))


class _Transcript:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self._waiting: list[tuple[Any, ToolCall]] = []
        """Calls without a result yet, with their ids. Real logs use one id for several calls."""

    def add(self, entry: dict[str, Any]) -> None:
        role = _role_of(entry)
        content = first_of(entry, *_TEXT_KEYS)
        if not role and _is_result(entry):
            self._answer(entry, first_of(entry, "content", "output"))
        elif not role and entry.get("type"):
            # OpenAI's Responses API lists calls, results and reasoning beside the messages.
            self._add_to_reply([entry], goes_on=True)
        elif role in _RESULT_ROLES:
            self._answer(entry, content)
        elif role in _SYSTEM_ROLES:
            if text := _text_of(content):
                self.messages.append(Message(role="system", text=text))
        elif role == "function_call":
            call = structured(content)
            self._add_to_reply([_call_part(call if isinstance(call, dict) else {"input": call})])
        elif SPEAKERS.get(role) == "user":
            self._add_user(_parts(content))
        elif role in SPEAKERS:
            thought = first_of(entry, *_THOUGHT_KEYS)
            calls = _parts(first_of(entry, *_CALL_KEYS) or None)
            parts = [{"type": "thinking", "thinking": _text_of(thought)}, *_parts(content)]
            self._add_to_reply([*parts, *map(_call_part, calls)])
        else:
            message = _('The role "%(role)s" is unknown. Use user, assistant or system.')
            raise ValueError(message % {"role": role[:40]})

    def _add_user(self, parts: list[dict[str, Any]]) -> None:
        """Anthropic's results come in the user's name."""
        said = [part for part in parts if not _is_result(part)]
        for part in filter(_is_result, parts):
            self._answer(part, part.get("content"))
        if said or not parts:
            self.messages.append(Message(role="user", text=_text_of(said)))

    def _add_to_reply(self, parts: list[dict[str, Any]], goes_on: bool = False) -> None:
        if not (goes_on and self._is_open()):
            self._begin_reply()
        for part in parts:
            kind = as_text(part.get("type"))
            if _is_result(part):
                self._answer(part, first_of(part, "content", "output"))
            elif kind.endswith(("tool_use", "_call")):
                self._call(part)
            elif kind.endswith(("thinking", "reasoning")):
                self._say(reasoning=_reasoning_of(part))
            else:
                self._say(*_without_thought(_text_of([part])), goes_on=bool(part.get("citations")))

    def _is_open(self) -> bool:
        """Whether the last message is the assistant's, and no result has come since it began."""
        if not self.messages or self.messages[-1]["role"] != "assistant":
            return False
        return all(call["result"] is None for call in self.messages[-1].get("calls", ()))

    def _begin_reply(self) -> Message:
        self.messages.append(Message(role="assistant", text=""))
        return self.messages[-1]

    def _say(self, text: str = "", reasoning: str = "", goes_on: bool = False) -> None:
        if not (text or reasoning):
            return
        reply = self._begin_reply() if "calls" in self.messages[-1] else self.messages[-1]
        if reasoning:
            reply["reasoning"] = "\n\n".join(filter(None, [reply.get("reasoning"), reasoning]))
        # A citation cuts a sentence into parts.
        is_cut = goes_on or text[:1] in ("", " ", ".", ",") or reply["text"][-1:] in ("", " ", "\n")
        reply["text"] += text if is_cut else f"\n{text}"

    def _call(self, part: dict[str, Any]) -> None:
        function = part.get("function")
        about = function if isinstance(function, dict) else part
        name = first_of(about, "name", "function", "type")
        arguments = first_of(about, "arguments", "input", "args", "parameters", "action")
        call = ToolCall(name=as_text(name), arguments=_arguments(arguments), result=None)
        self.messages[-1].setdefault("calls", []).append(call)
        self._waiting.append((first_of(part, "call_id", "id"), call))
        if (result := first_of(part, "result", "output", "results")) is not None:
            self._answer(part | {"call_id": self._waiting[-1][0]}, result)

    def _answer(self, entry: dict[str, Any], content: Any) -> None:
        call = self._take_call(first_of(entry, *_CALL_IDS))
        if call is None:
            name = as_text(first_of(entry, "name", "function"))
            call = ToolCall(name=name, arguments="", result=None)
            is_reply = self.messages and self.messages[-1]["role"] == "assistant"
            reply = self.messages[-1] if is_reply else self._begin_reply()
            reply.setdefault("calls", []).append(call)
        error = entry.get("error")
        cause = as_text(error.get("message") if isinstance(error, dict) else error or None)
        call["result"] = "\n".join(filter(None, dict.fromkeys([_text_of(content), cause])))
        if error or entry.get("is_error"):
            call["failed"] = True

    def _take_call(self, wanted: Any) -> ToolCall | None:
        """The first call that fits, in the latest message that has one."""
        fitting = [call for own, call in self._waiting if not (own and wanted) or own == wanted]
        calls = (call for one in reversed(self.messages) for call in one.get("calls", ()))
        found = next((call for call in calls if any(call is one for one in fitting)), None)
        self._waiting = [(own, call) for own, call in self._waiting if call is not found]
        return found


def _parts(content: Any) -> list[dict[str, Any]]:
    parts = content if isinstance(content, list) else [content]
    return [
        part if isinstance(part, dict) else {"text": as_text(part)}
        for part in parts
        if part is not None
    ]


def _call_part(call: dict[str, Any]) -> dict[str, Any]:
    return call | {"type": "tool_call"}


def _is_result(part: dict[str, Any]) -> bool:
    return as_text(part.get("type")).endswith(("tool_result", "_call_output"))


def _text_of(content: Any) -> str:
    return "\n".join(filter(None, _texts(content)))


def _texts(content: Any) -> Iterator[str]:
    for part in _parts(content):
        kind = as_text(part.get("type"))
        text = first_of(part, "text", "refusal")
        if isinstance(text, str) and (kind or len(part) == 1):
            yield text
        elif media := _MEDIA_TYPE.fullmatch(kind):
            yield f"[{media[1]}]"
        elif kind != "data":  # Inspect keeps a vendor's own records under this type.
            is_vendors = kind.endswith(("_result", "_error", "_output"))
            yield _as_json(_unmarked(part) if is_vendors else part)


def _unmarked(value: Any) -> Any:
    """A block of a vendor's own tool, such as a search result, without what marks it as theirs."""
    if isinstance(value, dict):
        return {key: _unmarked(inner) for key, inner in value.items() if key not in _VENDORS_KEYS}
    return list(map(_unmarked, value)) if isinstance(value, list) else value


def _reasoning_of(part: dict[str, Any]) -> str:
    whole = None if part.get("redacted") else first_of(part, "thinking", "reasoning", "content")
    return _text_of(whole or part.get("summary") or part.get("text"))


def _without_thought(text: str) -> tuple[str, str]:
    if "think" not in text or not (match := _THOUGHT.match(text)):
        return text, ""
    return text[match.end() :], (match["tagged"] or match["bare"] or "").strip()


def _arguments(given: Any) -> str:
    if not isinstance(given, str):
        return "" if given is None else _as_json(given)
    try:
        return _as_json(storable(json.loads(given)))
    except (ValueError, RecursionError):
        return given


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2, default=str)
