"""A task's test set: what teams get of it, and which part is private."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from django.utils.translation import gettext as _

from annotations.campaigns.media import media_path
from annotations.campaigns.models import Campaign
from annotations.database import pages
from annotations.submissions.config import rules_of
from evalhub.core.items import ItemRecord
from evalhub.formats.export import write_table
from evalhub.formats.text import suffix_of
from evalhub.metrics.scoring import digest
from evalhub.protocols.problems import SettingError

FORMATS = {
    "jsonl": "application/jsonl",
    "txt": "text/plain; charset=utf-8",
    "zip": "application/zip",
}
GIVEN_MATERIAL = ("facts", "goal", "opening", "passages")
_LONGEST_LABEL = 60
NEIGHBOURS = ("before", "after")


class Inputs:
    """All that a team may know of the items. Files are checked against this alone."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        tags = rules_of(campaign).input_tags
        items = campaign.items.filter(withdrawn=False).defer("references")
        rows = [
            {
                "item": item.key,
                "source": item.source,
                "context": [
                    {"role": turn["role"], "content": turn["text"]}
                    for turn in item.context
                    if turn["role"] not in NEIGHBOURS
                ],
                "document": item.document,
                "media": [one["location"] for one in item.media],
                **{name: item.material.get(name) for name in GIVEN_MATERIAL},
                "tags": {name: item.tags[name] for name in tags if name in item.tags},
            }
            for page in pages(items)
            for item in page
        ]
        keys = {row["item"] for row in rows}
        first = 0 if "0" in keys else 1
        self.is_numbered = keys == set(map(str, range(first, first + len(rows))))
        """Whether the ids count the items, so that a line's number can stand for one."""
        if self.is_numbered:
            rows.sort(key=lambda row: int(row["item"]))
        self.rows: list[dict[str, Any]] = [
            {name: value for name, value in row.items() if value} for row in rows
        ]

    @cached_property
    def sources(self) -> dict[str, str]:
        return {row["item"]: row.get("source", "") for row in self.rows}

    @cached_property
    def digest(self) -> str:
        return digest(sorted(self.sources.items()))

    @property
    def are_parsed(self) -> bool:
        data = self.campaign.spec.data
        return any(suffix_of(name) == ".conllu" for name in [*data.references, data.items or ""])

    @property
    def formats(self) -> list[str]:
        if any("media" in row for row in self.rows):
            return ["zip"]
        are_lines = self.is_numbered and all(
            row.keys() <= {"item", "source", "document", "tags"}
            and len(row.get("source", "").splitlines()) == 1
            for row in self.rows
        )
        return ["jsonl", "txt"] if are_lines else ["jsonl"]

    def file(self, format: str) -> bytes:
        if format == "txt":
            return "".join(f"{source}\n" for source in self.sources.values()).encode()
        columns = list(dict.fromkeys(name for row in self.rows for name in row))
        table = b"".join(write_table(self.rows, columns, "jsonl"))
        if format == "jsonl":
            return table
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr("inputs.jsonl", table)
            for name in dict.fromkeys(name for row in self.rows for name in row.get("media", ())):
                archive.write(media_path(name), name)
        return packed.getvalue()


def inputs_of(campaign: Campaign) -> Inputs:
    """Kept for a while, since a page that waits for its scores asks every few seconds."""
    return _inputs(campaign, campaign.texts_version, tuple(rules_of(campaign).input_tags))


@lru_cache(maxsize=2)
def _inputs(campaign: Campaign, texts_version: str, tags: tuple[str, ...]) -> Inputs:
    return Inputs(campaign)


def telling_tags(items: Sequence[ItemRecord]) -> set[str]:
    """The tags whose values would give answers away: they are texts, or settle the reference."""
    answers: dict[str, dict[str, set]] = defaultdict(lambda: defaultdict(set))
    for item in items:
        for tag, value in item.tags.items():
            answers[tag][value].add(tuple(item.references))
    return {
        tag
        for tag, by_value in answers.items()
        if max(map(len, by_value)) > _LONGEST_LABEL
        or all(len(own) == 1 and any(own) for own in by_value.values())
    }


def private_keys(
    items: Sequence[ItemRecord], private: float | dict[str, str], secret: str
) -> set[str]:
    """A share is drawn in whole documents, by a secret, so that no team can work it out."""
    if not private:
        return set()
    if isinstance(private, dict):
        keys = {item.key for item in items if private.items() <= item.tags.items()}
    else:
        has_documents = len({item.document for item in items}) > 1
        keys = set()
        for block in _blocks(items, secret, has_documents)[:-1]:
            if len(keys) < private * len(items):
                keys.update(block)
    if not 0 < len(keys) < len(items):
        message = _("This leaves the public or the private part of the test set empty.")
        raise SettingError(message, "submissions.private")
    return keys


def _blocks(items: Sequence[ItemRecord], secret: str, by_document: bool) -> list[list[str]]:
    blocks: dict[str, list[str]] = {}
    for item in items:
        name = ["document", item.document] if by_document and item.document else item.key
        blocks.setdefault(digest([secret, name]), []).append(item.key)
    return [blocks[lot] for lot in sorted(blocks)]
