"""From the rows about one item to its record."""

from typing import Any

from evalhub.core.i18n import _
from evalhub.core.items import ItemRecord, Media, OutputRecord
from evalhub.formats.items.media import MediaFiles
from evalhub.formats.items.rows import Row
from evalhub.formats.output_mapping import MEDIA_ROLES

_ITEM_MATERIAL = ("facts", "questions", "content_units", "goal", "opening", "rubric")
_SHARED = ("source", "document", "facts", "questions", "goal", "opening", "rubric")


def assemble(
    key: str, about: list[Row], outputs: list[Row], media: MediaFiles | None
) -> ItemRecord:
    """`about` are rows on the item alone; each of `outputs` holds one system's output.

    Without `media`, the files that the rows name are not looked for.
    """
    rows = [*about, *outputs]
    shared = {role: agreed(key, role, rows) for role in _SHARED}
    item = ItemRecord(key, [_output(row) for row in outputs], document=shared["document"] or "")
    if isinstance(shared["source"], list):
        item.context = shared["source"]
    else:
        item.source = shared["source"] or ""
    item.context = agreed(key, "context", rows) or item.context
    shared["content_units"] = _gathered(key, "content_units", about, outputs)
    item.references = _gathered(key, "reference", about, outputs)
    item.material = {role: shared[role] for role in _ITEM_MATERIAL if shared[role]}
    if shared["content_units"]:
        item.material["reference_count"] = len(item.references)
    _share_tags(item, about, outputs)
    if any(row.fields.keys() & {"passages", "columns"} for row in rows):
        _share_material(item, about, outputs)
    for kind in MEDIA_ROLES:
        if media and any(kind in row.fields for row in rows):
            _share_media(item, kind, about, outputs, media)
    for row, output in zip(outputs, item.outputs, strict=True):
        _check_spans(row, item.source, output)
    return item


def _output(row: Row) -> OutputRecord:
    fields = row.fields
    output = OutputRecord(fields["system"], fields.get("output", ""), logprob=fields.get("logprob"))
    output.material = {role: fields[role] for role in ("spans", "claims") if role in fields}
    output.scores = fields.get("scores", {})
    return output


def agreed(key: str, role: str, rows: list[Row]) -> Any:
    """The value that every row gives, of those that give one."""
    first = None
    for row in rows:
        if role not in row.fields:
            continue
        first = first or row
        if _trimmed(row.fields[role]) != _trimmed(first.fields[role]):
            message = _(
                "The id %(id)s has a different %(role)s here than in %(file)s, line %(line)s. "
                "An id must mean the same item everywhere: mend the id or the %(role)s."
            )
            values = {"id": key, "role": role, "file": first.file, "line": first.line}
            raise row.error(message % values)
    return first.fields[role] if first else None


def _trimmed(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value


def _gathered(key: str, role: str, about: list[Row], outputs: list[Row]) -> list[Any]:
    """Each row on the item adds to the list, while the rows of outputs only repeat it."""
    values = [value for row in about for value in row.fields.get(role, ())]
    return values + [value for value in agreed(key, role, outputs) or () if value not in values]


def _share_tags(item: ItemRecord, about: list[Row], outputs: list[Row]) -> None:
    """A tag belongs to the item unless its outputs differ in it."""
    own = [row.fields.get("tags", {}) for row in outputs]
    for name in dict.fromkeys(name for tags in own for name in tags):
        values = {tags[name] for tags in own if tags.get(name)}
        if len(values) == 1:
            item.tags[name] = values.pop()
            continue
        for output, tags in zip(item.outputs, own, strict=True):
            if tags.get(name):
                output.tags[name] = tags[name]
    for row in about:
        item.tags |= {name: value for name, value in row.fields.get("tags", {}).items() if value}


def _share_material(item: ItemRecord, about: list[Row], outputs: list[Row]) -> None:
    """Passages and shown columns belong to the item, unless its outputs differ in them."""

    def owners(values: list[Any]) -> list[tuple[ItemRecord | OutputRecord, Any]]:
        given = [value for value in values if value is not None]
        if given and all(value == given[0] for value in given):
            return [(item, given[0])]
        return list(zip(item.outputs, values, strict=True))

    shared = [(item, row.fields.get("passages")) for row in about]
    for owner, passages in [*shared, *owners([row.fields.get("passages") for row in outputs])]:
        if passages:
            owner.material["passages"] = passages
    own = [row.fields.get("columns", {}) for row in outputs]
    texts: list[tuple[ItemRecord | OutputRecord, str, str | None]] = [
        (item, name, text) for row in about for name, text in row.fields.get("columns", {}).items()
    ]
    for name in dict.fromkeys(name for columns in own for name in columns):
        texts += [(owner, name, text) for owner, text in owners([one.get(name) for one in own])]
    for owner, name, text in texts:
        if text and text.strip():
            owner.material.setdefault("columns", {})[name] = text


def _share_media(
    item: ItemRecord, kind: str, about: list[Row], outputs: list[Row], media: MediaFiles
) -> None:
    """A file belongs to the item, unless it differs by system or is all that a system gave."""

    def files(row: Row) -> list[Media]:
        return [media.get(kind, name, row.file, row.line) for name in row.fields.get(kind, ())]

    item.media += [file for row in about for file in files(row)]
    own = [files(row) for row in outputs]
    given = [found for found in own if found]
    is_the_output = all("output" not in row.fields for row in outputs)
    if given and not is_the_output and all(found == given[0] for found in given):
        item.media += [file for file in given[0] if file not in item.media]
        return
    for output, found in zip(item.outputs, own, strict=True):
        output.media += found


def _check_spans(row: Row, source: str, output: OutputRecord) -> None:
    for span in output.material.get("spans", ()):
        length = len(source if span["side"] == "source" else output.text)
        if (span["end"] or 0) > length:
            message = _(
                "A span ends at %(end)s, but its text has %(length)s characters. "
                "Count Unicode code points from 0, with the end left out."
            )
            raise row.error(message % {"end": span["end"], "length": length})
