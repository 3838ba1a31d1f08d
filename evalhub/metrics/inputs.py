"""From a campaign's items to what metrics read."""

from collections.abc import Sequence

from evalhub.core.items import ItemRecord, OutputRecord
from evalhub.metrics.contract import Segment
from evalhub.metrics.text import guess_unspaced_language, words

_KNOWLEDGE_COLUMNS = ("knowledge", "fact")
_ENGLISH = frozenset({"the", "and", "that", "with", "you", "this", "from", "have", "are", "it"})


def segment_of(item: ItemRecord, output: OutputRecord) -> Segment:
    turns = [
        " ".join(turn["text"].split())
        for turn in output.context or item.context
        if turn["role"] not in ("before", "after")
    ]
    return Segment(
        output=output.text,
        references=tuple(item.references),
        source=item.source,
        context="\n".join(turns) or item.source,
        knowledge=_knowledge(item, output),
        item=item.key,
        system=output.system,
        document=item.document,
        tags=item.tags | output.tags if output.tags else item.tags,
    )


def _knowledge(item: ItemRecord, output: OutputRecord) -> str:
    tags = {name.lower(): text for name, text in (item.tags | output.tags).items()}
    facts = item.material.get("facts") or []
    rows = facts.items() if isinstance(facts, dict) else facts
    table = " ".join(row if isinstance(row, str) else " ".join(map(str, row)) for row in rows)
    return next((tags[name] for name in _KNOWLEDGE_COLUMNS if tags.get(name)), table)


def guessed_language(segments: Sequence[Segment]) -> str:
    """The language to tokenise by where none is stated. References decide it, if there are any."""
    texts = [(*row.references, row.output)[0] for row in segments[:: len(segments) // 500 + 1]]
    found = words(" ".join(texts))
    is_english = 20 * sum(word in _ENGLISH for word in found) > len(found)
    return guess_unspaced_language(texts) or ("en" if is_english else "")
