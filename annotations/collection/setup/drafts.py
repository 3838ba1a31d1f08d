"""An item as it is to be stored: identical outputs merged, and everything named by digest."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from annotations.campaigns.media import media_name
from annotations.collection.digests import digest_of
from evalhub.core.conversations import conversation_of
from evalhub.core.items import ItemRecord, Media, OutputRecord, Turn
from evalhub.protocols import Protocol
from evalhub.protocols.sentences import sentences

_UNREAD = ("role", "spans")


@dataclass
class OutputDraft:
    text: str
    context: list[Turn] = field(default_factory=list)
    media: list[Media] = field(default_factory=list)
    material: dict[str, Any] = field(default_factory=dict)
    systems: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass
class ItemDraft:
    key: str
    digest: str
    fields: dict[str, Any]
    """The other columns of `Item`."""
    outputs: dict[str, OutputDraft]
    first_stage: dict[str, OutputDraft]
    files: dict[str, Path]
    """The media, by the name that they are stored under."""
    asks_claims: bool = False

    def characters(self, digests: Iterable[str]) -> int:
        """How much there is to read on a screen with these outputs."""
        count = len(self.fields["source"]) + _length(self.fields["material"])
        for output in map(self.outputs.__getitem__, digests):
            count += _length(output.material)
            if not conversation_of(output.material):
                count += len(output.text)
        return count

    def statements(self, digests: Iterable[str]) -> int:
        """How many checks and claims are asked about there."""
        count = 0
        for output in map(self.outputs.__getitem__, digests):
            count += len(self.fields["material"].get("rubric", ()))
            if self.asks_claims:
                count += len(output.material.get("claims") or sentences(output.text))
        return count


def _length(material: object) -> int:
    if isinstance(material, dict):
        return sum(_length(value) for key, value in material.items() if key not in _UNREAD)
    if isinstance(material, list):
        return sum(map(_length, material))
    return len(material) if isinstance(material, str) else 0


def draft_of(record: ItemRecord, protocol: Protocol) -> ItemDraft:
    protocol.check_item(record)
    files: dict[str, Path] = {}
    context, media = record.context, _named(record.media, files)
    comparing = protocol.outputs_per_screen > 1
    if comparing and record.outputs:
        context = [*context, *_shared_context(record.outputs)]
    outputs: dict[str, OutputDraft] = {}
    for output in record.outputs:
        draft = OutputDraft(
            output.text,
            [] if comparing else output.context,
            _named(output.media, files),
            output.material,
        )
        # Blank outputs are filled in later, each in its own way.
        owner = output.system if protocol.blank else ""
        digest = digest_of(draft.text, draft.context, draft.media, draft.material, owner)
        produced: dict[str, Any] = {"tags": output.tags, "logprob": output.logprob}
        if output.scores:
            produced["scores"] = output.scores
        outputs.setdefault(digest, draft).systems[output.system] = produced
    first_stage = {
        digest_of(number, text): OutputDraft(text)
        for number, text in enumerate(protocol.first_stage(record))
    }
    fields = {
        "source": record.source,
        "references": record.references,
        "context": context,
        "document": record.document,
        "media": media,
        "tags": record.tags,
        "material": record.material,
    }
    # A reference that is not shown may be corrected without spoiling any judgment.
    stands_in = not (record.source or context or media)
    reference = record.references[:1] if "reference" in protocol.show or stands_in else []
    digest = digest_of(record.source, reference, context, media, record.material, [*first_stage])
    asks_claims = "claims" in protocol.material_used
    return ItemDraft(record.key, digest, fields, outputs, first_stage, files, asks_claims)


def _named(media: list[Media], files: dict[str, Path]) -> list[Media]:
    if not media:
        return []
    names = [media_name(Path(one["location"])) for one in media]
    files |= {name: Path(one["location"]) for name, one in zip(names, media, strict=True)}
    return [{**one, "location": name} for name, one in zip(names, media, strict=True)]


def _shared_context(outputs: list[OutputRecord]) -> list[Turn]:
    """What can be shown around compared outputs without showing one system's other texts."""
    first = outputs[0].context
    if all(output.context == first for output in outputs):
        return first
    return [{**turn, "text": ""} for turn in first if turn["source"]]
