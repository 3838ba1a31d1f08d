"""What the set-up page starts from, given what the uploaded files hold."""

from collections.abc import Iterable
from typing import Any, TypedDict

from evalhub.formats.items.files import StudyFiles
from evalhub.formats.items.known_files import LOG_READERS
from evalhub.formats.items.log_systems import model_of, task_of
from evalhub.formats.items.mapped_table import MappedTable
from evalhub.formats.items.markdown_use import uses_markdown
from evalhub.formats.items.messages import read_messages
from evalhub.formats.names import plain_name
from evalhub.formats.text import TextFile
from evalhub.protocols.catalogue import SUITED_PRESETS

_PROMPTS = ("prompt", "instruction", "question")


class KnownUpload(TypedDict):
    """A known tool's file, whose columns are not asked about. It is kept in the upload's notes."""

    file: str
    tool: str
    model: str
    task: str
    names_systems: bool


def known_uploads(study: StudyFiles) -> list[KnownUpload]:
    return [
        KnownUpload(
            file=table.file.name,
            tool=table.known.reader.name,
            model=model_of(table),
            task=task_of(table),
            names_systems=table in study.outputs and table.names_systems,
        )
        for table in study.tables
        if table.known
    ]


def suggested_settings(study: StudyFiles) -> dict[str, Any]:
    """The default protocol speaks of translations, which chat models' answers are not."""
    replies = [_replies(table) for table in study.outputs]
    texts: list[Iterable[str]] = [[text for text, _calls in own] for own in replies]
    texts += [TextFile(file.path).lines() for file in study.lines if file.role == "output"]
    kind = _kind(study, has_calls=any(calls for own in replies for _text, calls in own))
    settings: dict[str, Any] = {"protocol": SUITED_PRESETS[kind]} if kind else {}
    return settings | {"markdown": bool(kind) or any(map(uses_markdown, texts))}


def _replies(table: MappedTable) -> list[tuple[str, bool]]:
    """The first outputs, and whether each calls a tool."""
    sample, columns = table.sample, table.columns
    found = [(text, False) for name in columns.get("output", ()) for text in sample[name].texts]
    for cell in (cell for name in columns.get("messages", ()) for cell in sample[name].cells):
        try:
            messages = read_messages(cell)
        except ValueError:
            # The import names the line.
            continue
        found += [(one["text"], "calls" in one) for one in messages if one["role"] == "assistant"]
    return found


def _kind(study: StudyFiles, has_calls: bool) -> str:
    roles = {role: names[0] for one in study.tables[::-1] for role, names in one.columns.items()}
    if has_calls:
        return "traces"
    if "rubric" in roles:
        return "rubrics"
    if roles.keys() & {"claims", "passages"}:
        return "claims"
    logs = [one for one in study.outputs if one.known and one.known.reader in LOG_READERS]
    if logs:
        models = {model_of(one) or one.file.name for one in logs}
        is_one_run = len({task_of(one) for one in logs}) == len(logs) and len(models) == 1
        return "answers" if is_one_run and not logs[0].names_systems else "prompts"
    if "messages" in roles:
        return "dialogues"
    return "prompts" if plain_name(roles.get("source", "")) in _PROMPTS else ""
