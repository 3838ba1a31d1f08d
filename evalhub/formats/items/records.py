"""Items exactly as a campaign stores them, one a line, which is how a release carries them."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from evalhub.core.i18n import _
from evalhub.core.items import ItemRecord, Media
from evalhub.errors import InputError
from evalhub.formats.items.media import MediaFiles
from evalhub.formats.json_rows import check_nesting, storable
from evalhub.formats.text import TextFile
from evalhub.protocols.problems import explain

_RECORD = TypeAdapter(ItemRecord)


def media_of(record: ItemRecord) -> list[Media]:
    return [*record.media, *(one for output in record.outputs for one in output.media)]


def write_records(records: Iterable[ItemRecord]) -> Iterator[bytes]:
    for record in records:
        line = json.dumps(asdict(record), ensure_ascii=False)
        for code in (0x85, 0x2028, 0x2029):
            line = line.replace(chr(code), f"\\u{code:04x}")
        yield line.encode(errors="replace") + b"\n"


def read_records(path: Path, confined: bool) -> Iterator[ItemRecord]:
    """Media are named from the file's own folder."""
    keys = set()
    with ExitStack() as stack:
        files = MediaFiles(path.parent, path.parent, confined, stack)
        for number, line in enumerate(TextFile(path).lines(), 1):
            if not line.strip():
                continue
            record = _record(line, path, number)
            systems = [output.system for output in record.outputs]
            if record.key in keys or len(set(systems)) < len(systems) or not systems:
                message = _("Give each item once, with one output for each of its systems.")
                raise InputError(message, file=path, line=number)
            keys.add(record.key)
            for media in media_of(record):
                media.update(files.get(media["kind"], media["location"], str(path), number))
            yield record


def _record(line: str, path: Path, number: int) -> ItemRecord:
    try:
        given = json.loads(line)
        check_nesting(given, str(path), number)
        return _RECORD.validate_python(storable(given))
    except (ValidationError, json.JSONDecodeError, RecursionError) as error:
        problem = explain(error) if isinstance(error, ValidationError) else ""
        message = _("This is not an item as a release holds it. Take the file from the release.")
        raise InputError(f"{message} {problem}".strip(), file=path, line=number) from None
