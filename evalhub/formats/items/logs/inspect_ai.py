"""Inspect's logs: one JSON document, or an `.eval` archive with a member for each sample."""

import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats import limits
from evalhub.formats.cells import as_text
from evalhub.formats.items.logs.values import as_dict, as_list, at, said
from evalhub.formats.items.reader import Candidate, Fields, Reader
from evalhub.formats.json_rows import parse_json
from evalhub.formats.text import unreadable

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_HEADERS = ("header.json", "_journal/start.json")
"""A run that was interrupted has only the second."""
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_ATTACHMENT = re.compile(r"(?:attachment|tc)://(.+)")


def _is_archive(file: Candidate) -> bool:
    if file.suffix != ".eval":
        return False
    try:
        with file.path.open("rb") as stream:
            return stream.read(4) == b"PK\x03\x04"
    except OSError:
        return False


def _recognises(file: Candidate) -> bool:
    about = as_dict(file.first.get("eval"))
    return _is_archive(file) or (file.has_keys("plan") and {"task", "model"} <= about.keys())


def _rows(file: Candidate) -> list[Fields]:
    if file.suffix == ".eval":
        members = _members(file.path)
        about = at(next(members), "eval")
        rows = [_row(sample, about) for sample in members]
    else:
        about = file.first["eval"]
        rows = [_row(sample, about) for sample in as_list(file.first.get("samples"))]
    if not rows:
        message = _("This Inspect log holds no samples. Run the task again, and log its samples.")
        raise InputError(message, file=file.path)
    # An archive has them in the order in which they finished.
    return sorted(rows, key=lambda row: (_in_order(row["item"]), _in_order(row["trial"])))


def _in_order(name: Any) -> tuple[int, str]:
    text = as_text(name)
    return len(text) if text.isdecimal() else 0, text


def _members(path: Path) -> Iterator[Any]:
    """The header, then the samples. Of two members with one name, the later is a second attempt."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = {member.filename: member for member in archive.infolist()}
            header = next((members[name] for name in _HEADERS if name in members), None)
            if header is None:
                raise InputError(_("This archive is no log of Inspect."), file=path)
            samples = [one for name, one in members.items() if re.match(r"samples/.+\.json$", name)]
            if sum(one.file_size for one in samples) > limits.UNZIPPED_BYTES:
                raise limits.too_large(limits.UNZIPPED_BYTES, path)
            for member in (header, *samples):
                if member.file_size > limits.JSON_ARRAY_CHARACTERS:
                    raise limits.too_large(limits.JSON_ARRAY_CHARACTERS, path)
                with archive.open(member) as stream:
                    text = stream.read(member.file_size).decode(errors="replace")
                yield parse_json(text, f"{path}/{member.filename}", 1)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, ZstdError) as error:
        raise unreadable(path, error) from error


def _row(sample: Any, about: Any) -> Fields:
    sample = as_dict(sample)
    attachments = as_dict(sample.get("attachments") or at(sample, "transcript", "content"))
    given, messages, reply = _attached(
        [
            sample.get("input"),
            sample.get("messages"),
            at(sample, "output", "choices", 0, "message"),
        ],
        attachments,
    )
    request, own = _apart(as_list(messages), given)
    # A solver may set the output without adding it to the messages.
    if reply and not any(at(one, "role") == "assistant" for one in own):
        own.append(reply)
    has_reply = any(at(one, "role") == "assistant" for one in own)
    return {
        "item": sample.get("id"),
        "trial": sample.get("epoch", 1),
        "system": at(about, "model"),
        "dataset": at(about, "task"),
        "source": given if isinstance(given, str) else None,
        "request": request or None,
        "messages": own if has_reply else None,
        "reference": sample.get("target") or None,
        "scores": dict(_scores(sample)),
        "record": {"id": sample.get("id"), "metadata": sample.get("metadata")},
    }


def _apart(messages: list[Any], given: Any) -> tuple[list[Any], list[Any]]:
    """What the model was given, which may hold examples of replies, and what followed."""
    if not messages:
        return [said("user", given)] if isinstance(given, str) else as_list(given), []
    examples = sum(at(one, "role") == "assistant" for one in as_list(given))
    for index, message in enumerate(messages):
        if at(message, "role") == "assistant":
            source = at(message, "source")
            if source == "generate" or (source != "input" and examples <= 0):
                return messages[:index], messages[index:]
            examples -= 1
    return messages, []


def _attached(value: Any, attachments: dict[str, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _attached(inner, attachments) for key, inner in value.items()}
    if isinstance(value, list):
        return [_attached(inner, attachments) for inner in value]
    match = isinstance(value, str) and _ATTACHMENT.fullmatch(value)
    return attachments.get(match[1], value) if match else value


def _scores(sample: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for scorer, score in as_dict(sample.get("scores") or {"score": sample.get("score")}).items():
        value = at(score, "value")
        if isinstance(value, dict):
            yield from ((f"{scorer}.{name}", _number(one)) for name, one in value.items())
        else:
            yield scorer, _number(value)


def _number(value: Any) -> Any:
    """As Inspect counts a grade, but that an unknown one is no score, where it counts 0."""
    return _GRADES.get(value, value) if isinstance(value, str) else value


READER = Reader("Inspect", _recognises, _rows, tags_in="metadata")
