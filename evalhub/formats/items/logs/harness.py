"""lm-evaluation-harness's samples: a line for each document and each filter of its answers."""

import re
from collections.abc import Iterator
from typing import Any

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats.cells import as_text
from evalhub.formats.items.logs.chat_templates import untemplated
from evalhub.formats.items.logs.values import as_list, as_score, at, said
from evalhub.formats.items.reader import Candidate, Fields, Reader
from evalhub.formats.material import is_dialogue, structured

FILE_NAME = re.compile(r"samples_(?P<task>.+)_\d{4}-\d\d-\d\dT[\d.-]+\.jsonl(\.gz)?")
"""The harness puts it in a folder that is named after the model."""
_KEYS = ("doc_id", "doc", "target", "arguments", "resps", "filtered_resps")


def holds_likelihoods(file: Candidate) -> bool:
    return file.has_keys(*_KEYS) and not _generates(file.first)


def _generates(record: dict[str, Any]) -> bool:
    """A request for a likelihood has a continuation where one for text has its settings."""
    settings = at(record, "arguments", "gen_args_0", "arg_1") or at(record, "arguments", 0, 1)
    is_rolling = "word_perplexity" in record
    return isinstance(at(record, "resps", 0, 0), str | None) and not (
        isinstance(settings, str) or is_rolling
    )


def _rows(file: Candidate) -> list[Fields]:
    if holds_likelihoods(file) and file.role == "output":
        message = _(
            "These samples hold likelihoods of given answers, and no text that the model wrote. "
            "Run a task whose output type is generate_until."
        )
        raise InputError(message, file=file.path)
    named = FILE_NAME.fullmatch(file.path.name)
    has_filters = len({as_text(record.get("filter")) for _line, record in file.records()}) > 1
    rows: dict[str, Fields] = {}
    for line, record in file.records():
        scores = dict(_scores(record, has_filters))
        for trial, text in enumerate(as_list(at(record, "resps", 0)) or [None], 1):
            key = as_text([record.get("doc_id"), trial, text])
            row = rows.setdefault(key, _row(record, text) | {"line": line, "trial": trial})
            row["dataset"] = named and named["task"]
            # The scores of repeats are those of a vote among them, or of the first.
            if len(as_list(at(record, "resps", 0))) == 1:
                row["scores"] = row.get("scores", {}) | scores
    return list(rows.values())


def _row(record: dict[str, Any], text: Any) -> Fields:
    prompt = at(record, "arguments", "gen_args_0", "arg_0") or at(record, "arguments", 0, 0)
    return {
        "item": record.get("doc_id"),
        "request": _request(prompt),
        "messages": [said("assistant", text)] if isinstance(text, str) else None,
        "reference": record.get("target"),
        "record": record,
    }


def _request(prompt: Any) -> list[Any]:
    """For a model behind a chat API, the prompt is a list of one text: its messages as JSON."""
    text = as_text(at(prompt, 0) if isinstance(at(prompt, 0), str) else prompt)
    messages = structured(text)
    return messages if is_dialogue(messages) and "role" in messages[0] else untemplated(text)


def _scores(record: dict[str, Any], has_filters: bool) -> Iterator[tuple[str, Any]]:
    """Older versions do not list the metrics."""
    numbers = (key for key, value in record.items() if as_score(value) is not None)
    unlisted = [key for key in numbers if key not in _KEYS and not key.endswith("_hash")]
    for name in as_list(record.get("metrics")) or unlisted:
        label = f"{name},{record.get('filter')}" if has_filters else as_text(name)
        yield label, record.get(as_text(name))


READER = Reader("lm-evaluation-harness", lambda file: file.has_keys(*_KEYS), _rows, tags_in="doc")
