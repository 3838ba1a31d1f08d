"""Outputs that are messages: a reply to a prompt, a whole conversation, or one turn at a time."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from evalhub.core.conversations import REASONING, SYSTEM_PROMPT, Message, replies, visible
from evalhub.core.i18n import _
from evalhub.core.items import ItemRecord, OutputRecord, Turn
from evalhub.errors import InputError, Setting
from evalhub.formats.items.assembly import agreed, assemble
from evalhub.formats.items.media import MediaFiles
from evalhub.formats.items.messages import has_media
from evalhub.formats.items.rows import Row

MESSAGE_FIELDS = frozenset({"messages", "request", "user_turns"})


@dataclass
class Exchanges:
    """Makes items of rows with messages, and counts what it keeps from raters."""

    show: Collection[str] = ()
    needs_prompt: bool = False
    cuts_turns: bool = False
    """Whether a question whose later turns some model lacks is judged without them."""
    hidden: Counter[str] = field(default_factory=Counter)
    _remarks: dict[str, None] = field(default_factory=dict)

    def whole(
        self, key: str, about: list[Row], rows: list[Row], media: MediaFiles | None
    ) -> ItemRecord:
        """One item, whose outputs are conversations unless each is a single reply."""
        about, rows = self._answered_by_all(key, about, rows)
        item = assemble(key, about, rows, media)
        logged = [
            (row, output, *self._visible(key, about, row, self.show))
            for row, output in zip(rows, item.outputs, strict=True)
            if any(one.fields.keys() & MESSAGE_FIELDS for one in [row, *about])
        ]
        for _row, output, _given, own in logged:
            output.text = replies(own)
        if all(_is_one_reply(given, own) for _row, _output, given, own in logged):
            _set_prompt(item, [(row, given) for row, _output, given, _own in logged])
            return item
        for _row, output, given, own in logged:
            output.material["conversation"] = [*given, *own]
        prompt = [Message(role="user", text=item.source)] if item.source else []
        for output in item.outputs:
            reply = Message(role="assistant", text=output.text)
            output.material.setdefault("conversation", [*prompt, reply])
        if all(_says(one.material["conversation"], item.source) for one in item.outputs):
            item.source = ""
        return item

    def by_turn(
        self, key: str, about: list[Row], row: Row, media: MediaFiles | None
    ) -> Iterator[ItemRecord]:
        """An item for each of the assistant's turns. Their ids name the bot, so none is paired."""
        about, [row] = self._answered_by_all(key, about, [row])
        whole, system = assemble(key, about, [row], media), row.fields["system"]
        messages = list(chain(*self._visible(key, about, row, ())))
        self.hidden["calls"] += sum(len(one.get("calls", ())) for one in messages)
        turns = row.fields.get("turns") or _turns(m for m in messages if not _only_calls(m))
        places = [index for index, turn in enumerate(turns) if turn["role"] == "assistant"]
        for number, index in enumerate(places, 1):
            yield ItemRecord(
                key=f"{system}/{key}/{number}",
                outputs=[OutputRecord(system, turns[index]["text"], media=whole.outputs[0].media)],
                context=turns[:index],
                document=f"{system}/{key}",
                media=whole.media,
                tags=whole.tags | {"turn": str(number)},
                material=whole.material,
            )

    def _answered_by_all(
        self, key: str, about: list[Row], rows: list[Row]
    ) -> tuple[list[Row], list[Row]]:
        asked = len(agreed(key, "user_turns", about) or ())
        # An answer with too many turns is refused later.
        counts = [len(row.fields["messages"]) if "messages" in row.fields else 1 for row in rows]
        if (least := min(counts)) >= asked or max(counts) > asked:
            return about, rows
        if not self.cuts_turns:
            message = _(
                "The question %(id)s has %(asked)s turns, but this answer has %(given)s. Leave "
                "this file out, or judge only the turns that every model answered."
            )
            short = rows[counts.index(least)]
            raise InputError(
                message % {"id": key, "asked": asked, "given": least},
                file=short.file,
                line=short.line,
                settings=[Setting("missing", value="keep")],
            )
        self.hidden["turns"] += 1
        return [_cut(row, least) for row in about], [_cut(row, least) for row in rows]

    def _visible(
        self, key: str, about: list[Row], row: Row, show: Collection[str]
    ) -> tuple[list[Message], list[Message]]:
        """What the model was given, and all from its first reply on."""
        given, own = self._messages(key, about, row)
        if SYSTEM_PROMPT not in show:
            self.hidden[SYSTEM_PROMPT] += any(one["role"] == "system" for one in [*given, *own])
        if REASONING not in show:
            self.hidden[REASONING] += any("reasoning" in one for one in own)
        self.hidden["media"] += has_media([*given, *own])
        # A model that ran out of tokens while it reasoned has given an empty reply.
        return visible(given, show), visible(own, show) or [Message(role="assistant", text="")]

    def _messages(
        self, key: str, about: list[Row], row: Row
    ) -> tuple[list[Message], list[Message]]:
        reply = Message(role="assistant", text=row.fields.get("output", ""))
        messages: list[Message] = row.fields.get("messages", [reply])
        if asked := agreed(key, "user_turns", about):
            messages = _alternated(key, asked, messages, row)
        first = next((n for n, one in enumerate(messages) if one["role"] == "assistant"), None)
        first = len(messages) if first is None else first
        request = row.fields.get("request") or agreed(key, "request", about) or []
        is_bare = not request and all(one["role"] == "assistant" for one in messages)
        has_prompt = any(one.fields.keys() & {"source", "context"} for one in [*about, row])
        if is_bare and self.needs_prompt and not has_prompt:
            message = _(
                "This file holds only the replies, so raters would not see what was asked. Give "
                "the file of questions or requests as the source."
            )
            # One side of several turns cannot be judged at all.
            if sum(bool(one["text"]) and "calls" not in one for one in messages) > 1:
                raise InputError(message, file=row.file, settings=[Setting("data", "source")])
            self._remarks[f"{row.file}: {message}"] = None
        return [*request, *messages[:first]], messages[first:]

    def notes(self, by_turn: bool) -> Iterator[str]:
        yield from self._remarks
        parts = {
            SYSTEM_PROMPT: _(
                "Raters do not see the system prompt. Outputs that have one: %(count)s."
            ),
            REASONING: _(
                "Raters do not see the model's reasoning. Outputs that have some: %(count)s."
            ),
        }
        for part, sentence in parts.items():
            if count := self.hidden[part]:
                advice = _("To show it, add %(part)s to the setting show.") % {"part": part}
                yield sentence % {"count": count} + ("" if by_turn else f" {advice}")
        if count := self.hidden["media"]:
            message = _(
                "Raters see only a mark such as [image] for a picture, a sound or a file within "
                "messages. Outputs that have one: %(count)s."
            )
            yield message % {"count": count}
        if count := self.hidden["turns"]:
            message = _(
                "Turns that some model did not answer are left out, and so are their questions' "
                "references. Questions that lose a turn: %(count)s."
            )
            yield message % {"count": count}
        if count := self.hidden["calls"]:
            message = _("Raters do not see %(count)s tool calls, since each turn is judged alone.")
            yield message % {"count": count}


def _cut(row: Row, turns: int) -> Row:
    """A reference is one text for all the turns, so it fits no longer."""
    fields = {role: value for role, value in row.fields.items() if role != "reference"}
    first = {role: fields[role][:turns] for role in ("user_turns", "messages") if role in fields}
    return row._replace(fields=fields | first)


def _alternated(key: str, asked: list[str], answers: list[Message], row: Row) -> list[Message]:
    if len(answers) != len(asked):
        message = _(
            "The question %(id)s has %(asked)s turns, but this answer has %(given)s. Use the "
            "questions that the model was asked."
        )
        raise row.error(message % {"id": key, "asked": len(asked), "given": len(answers)})
    questions = [Message(role="user", text=text) for text in asked]
    return list(chain(*zip(questions, answers, strict=True)))


def _only_calls(message: Message) -> bool:
    return "calls" in message and not message["text"]


def _is_one_reply(given: list[Message], own: list[Message]) -> bool:
    is_text = all(one.keys() == {"role", "text"} for one in [*given, *own])
    return len(own) == 1 and is_text and all(one["role"] != "system" for one in given)


def _turns(messages: Iterable[Message]) -> list[Turn]:
    return [Turn(role=one["role"], text=one["text"], source="") for one in messages]


def _says(messages: list[Message], text: str) -> bool:
    return any(one["role"] == "user" and text.strip() in one["text"] for one in messages)


def _set_prompt(item: ItemRecord, prompts: list[tuple[Row, list[Message]]]) -> None:
    """Where each system's prompt wraps the item's source in its own way, the source stands."""
    (first, given), *others = prompts
    if differing := [row for row, own in others if own != given]:
        if item.source:
            return
        message = _(
            "The id %(id)s has a different %(role)s here than in %(file)s, line %(line)s. "
            "An id must mean the same item everywhere: mend the id or the %(role)s."
        )
        values = {"id": item.key, "role": "source", "file": first.file, "line": first.line}
        raise differing[0].error(message % values)
    if given and _says(given, item.source):
        item.source = ""
    if len(given) == 1 and not (item.source or item.context):
        item.source = given[0]["text"]
    else:
        item.context = [*item.context, *_turns(given)]
