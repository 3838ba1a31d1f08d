"""The public text sets, as segments."""

import csv
import gzip
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from evalhub.formats.text import read_lines
from evalhub.metrics import Segment, get_metric, score


def json_lines(path: Path) -> list[Any]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def tab_separated(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(read_lines(path), delimiter="\t"))


def line_aligned(folder: Path, first: int | None = None) -> list[Segment]:
    """`wmt23-*` and `asset`: system by system, each in the order of its lines."""
    references = list(zip(*map(read_lines, sorted(folder.glob("ref*.txt"))), strict=True))
    sources = read_lines(next(folder.glob("source*.txt")))
    return [
        Segment(text, references[i], sources[i], item=str(i + 1), system=path.name.split(".")[0])
        for path in sorted(folder.glob("systems/*.txt"))
        for i, text in enumerate(read_lines(path)[:first])
    ]


def realsumm(data: Path) -> list[Segment]:
    folder = data / "texts/realsumm"
    references = {row["doc"]: row["reference"] for row in json_lines(folder / "documents.jsonl")}
    return [
        Segment(
            row["summary"], (references[row["doc"]],), item=str(row["doc"]), system=row["system"]
        )
        for row in json_lines(folder / "summaries.jsonl.gz")
    ]


def thumb(data: Path, suffix: str = "_ptb") -> list[Segment]:
    folder = data / "texts/thumb-coco"
    references = {
        row["id"]: tuple(row[f"references{suffix}"])
        for row in json_lines(folder / "references.jsonl")
    }
    return [
        Segment(row[f"output{suffix}"], references[row["id"]], item=row["id"], system=row["system"])
        for row in json_lines(folder / "outputs.jsonl")
    ]


def topical_chat(data: Path) -> list[Segment]:
    """The 300 replies that are not the reference itself, with their mean overall rating."""
    return [
        Segment(
            row["response"],
            (row["reference"],),
            source=row["context"][-1],
            context="\n".join(row["context"]),
            knowledge=row["fact"],
            item=str(row["item"]),
            system=row["system"],
            rating=row["human"]["overall"],
        )
        for row in json_lines(data / "texts/usr-topicalchat/responses.jsonl")
        if row["system"] != "Original Ground Truth"
    ]


def with_blend_inputs(
    segments: list[Segment], names: tuple[str, ...] = ("bleu", "chrf", "knowledge_f1", "length")
) -> list[Segment]:
    columns = [score(get_metric(name), segments).segments for name in names]
    return [
        replace(row, other_scores=tuple(scores))
        for row, *scores in zip(segments, *columns, strict=True)
    ]
