"""Documents in reading order, and samples that keep them whole."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from evalhub.core.i18n import _
from evalhub.core.items import ItemRecord, Turn
from evalhub.errors import InputError, Setting
from evalhub.formats.campaign_file import Sample
from evalhub.formats.items.spool import Spool
from evalhub.formats.names import plain_name

_PLACE_TAGS = ("position", "order", "segment", "segmentindex", "segindex", "sentence", "turn")
_ENDS_IN_NUMBER = re.compile(r"(|.*[^0-9])([0-9]{1,18})", re.DOTALL)


@dataclass(slots=True)
class Block:
    """A document, or an item that is in none."""

    name: str
    stratum: str
    tickets: list[int] = field(default_factory=list)


def gather(items: Iterable[ItemRecord], spool: Spool, by: str | None) -> list[Block]:
    blocks: dict[tuple[bool, str], Block] = {}
    tags: dict[str, None] = {}
    for item in items:
        name = item.document or item.key
        if (key := (bool(item.document), name)) not in blocks:
            blocks[key] = Block(name, _stratum(item, by) if by else "")
            tags |= dict.fromkeys(item.tags)
        blocks[key].tickets.append(spool.put(item))
    if by and not any(block.stratum for block in blocks.values()):
        message = _("No item has the tag %(tag)s to balance a sample by. The tags are: %(tags)s.")
        values = {"tag": by, "tags": ", ".join(tags) or "–"}
        raise InputError(message % values, settings=[Setting("sample", "by")])
    return list(blocks.values())


def _stratum(item: ItemRecord, by: str) -> str:
    known = item.tags | {"document": item.document}
    if len(item.outputs) == 1:
        known["system"] = item.outputs[0].system
    return next((value for name, value in known.items() if plain_name(name) == plain_name(by)), "")


def draw(blocks: list[Block], sample: Sample, warn: Callable[[str], None]) -> list[Block]:
    """Draw from each stratum in proportion to its size.

    Blocks are ordered by a digest of the seed and their name, so the same ones are drawn whatever
    the order of the files, and when a system is added.
    """

    def size(block: Block) -> int:
        return len(block.tickets) if sample.unit == "item" else 1

    def lot(block: Block) -> bytes:
        return hashlib.sha256(f"{sample.seed}:{block.name!a}".encode()).digest()

    strata = defaultdict(list)
    for block in sorted(blocks, key=lot):
        strata[block.stratum].append(block)
    sizes = {name: sum(map(size, members)) for name, members in sorted(strata.items())}
    if sample.n > sum(sizes.values()):
        message = _("The sample asks for %(n)s, but there are only %(total)s. All are used.")
        warn(message % {"n": sample.n, "total": sum(sizes.values())})
        return blocks
    drawn = set()
    for name, wanted in _shares(sample.n, sizes).items():
        for block in strata[name]:
            if wanted > 0:
                drawn.add(id(block))
                wanted -= size(block)
    kept = [block for block in blocks if id(block) in drawn]
    if (total := sum(map(size, kept))) != sample.n:
        message = _("Documents are drawn whole, so the sample has %(total)s items and not %(n)s.")
        warn(message % {"n": sample.n, "total": total})
    return kept


def _shares(total: int, sizes: dict[str, int]) -> dict[str, int]:
    """Whole shares that add up, by the largest remainder."""
    whole = sum(sizes.values())
    shares = {name: total * size // whole for name, size in sizes.items()}
    by_remainder = sorted(sizes, key=lambda name: -(total * sizes[name] % whole))
    for name in by_remainder[: total - sum(shares.values())]:
        shares[name] += 1
    return shares


def in_reading_order(segments: list[ItemRecord]) -> list[ItemRecord]:
    """By a column that numbers the segments, or by ids that count up; else as in the file."""
    tagged = [{plain_name(tag): value for tag, value in item.tags.items()} for item in segments]
    numberings = [[tags.get(name, "") for tags in tagged] for name in _PLACE_TAGS]
    for labels in (*numberings, [item.key for item in segments]):
        matches = [match for label in labels if (match := _ENDS_IN_NUMBER.fullmatch(label))]
        if len(matches) == len(segments) and len({match[1] for match in matches}) == 1:
            order = sorted(range(len(segments)), key=lambda index: int(matches[index][2]))
            return [segments[index] for index in order]
    return segments


def with_neighbours(segments: list[ItemRecord], reach: int) -> Iterator[ItemRecord]:
    """Give each output its own system's segments before and after it."""
    texts = [{output.system: output.text for output in item.outputs} for item in segments]
    for index, item in enumerate(segments):
        around = range(max(0, index - reach), min(len(segments), index + reach + 1))
        for output in item.outputs:
            output.context = [
                Turn(
                    role="before" if other < index else "after",
                    text=texts[other][output.system],
                    source=segments[other].source,
                )
                for other in around
                if other != index and output.system in texts[other]
            ]
        yield item
