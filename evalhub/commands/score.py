"""`evalhub score`: automatic metrics on files, without a database."""

import argparse
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from evalhub.commands.console import print_json, progress_lines, warn
from evalhub.errors import InputError
from evalhub.formats.aligned import AlignedFiles
from evalhub.formats.table import is_table
from evalhub.i18n import _
from evalhub.metrics import Metric, Scores, Segment, get_metric, metric_names, score
from evalhub.metrics.inputs import guessed_language, segment_of
from evalhub.metrics.registry import metric_class
from evalhub.metrics.text import is_unspaced
from evalhub.report.numbers import digits_for, number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "outputs",
        nargs="*",
        metavar="OUTPUT",
        type=Path,
        help="a file for each system, an output a line; or one table, a row for each output",
    )
    add(
        "--metric",
        action="append",
        metavar="A,B",
        help="metrics, each with any options as NAME:OPTION=VALUE (default: bleu,chrf)",
    )
    add(
        "--reference",
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        type=Path,
        help="line-aligned references; may repeat",
    )
    add("--source", metavar="FILE", type=Path, help="line-aligned sources or dialogue contexts")
    add("--knowledge", metavar="FILE", type=Path, help="line-aligned knowledge to draw on")
    add("--language", default="", metavar="L", help="the outputs' language; picks the tokeniser")
    add("--pretokenized", action="store_true", help="split on white space only")
    add("--line-break", metavar="MARK", help="text that stands for a line break, such as '<n>'")
    add("--model", help="a hub id or folder, for every metric that takes a model")
    add("--segments", metavar="FILE", type=Path, help="write each output's scores to this CSV file")
    add("--list", action="store_true", help="list the metrics")
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    if args.list:
        _list_metrics(args.json)
        return
    names = [name.strip() for names in args.metric or ["bleu,chrf"] for name in names.split(",")]
    segments = _read(args)
    language = _language(args, segments)
    metrics = [_metric(name, language, args) for name in dict.fromkeys(names) if name]
    results: dict[str, Scores] = {}
    failures: dict[str, str] = {}
    for metric in metrics:
        try:
            results[metric.name] = score(metric, segments, progress_lines())
        except InputError as error:
            failures[metric.name] = str(error)
    if not results:
        reasons = (f"{name}: {reason}" for name, reason in failures.items())
        raise InputError("\n".join(reasons) or _("Name a metric with --metric."))
    for name, reason in failures.items():
        warn(f"{name}: {reason}")
    for name, scores in results.items():
        for message in scores.warnings:
            warn(f"{name}: {message}")
    if args.segments:
        _write_segments(args.segments, segments, results)
    systems = {
        system: {
            m.name: _figure(system, results.get(m.name), failures.get(m.name)) for m in metrics
        }
        for system in dict.fromkeys(segment.system for segment in segments)
    }
    if args.json:
        print_json({"systems": systems})
    else:
        _print_scores(systems, [metric for metric in metrics if metric.name in results], results)


def _metric(name: str, language: str, args: argparse.Namespace) -> Metric:
    takes_model = args.model and "model" in metric_class(name).defaults
    options = {"model": args.model} if takes_model else {}
    return get_metric(name, language=language, pretokenized=args.pretokenized, **options)


def _language(args: argparse.Namespace, segments: Sequence[Segment]) -> str:
    guessed = "" if args.pretokenized else guessed_language(segments)
    if is_unspaced(guessed) and not is_unspaced(args.language):
        message = (
            _("The texts look like `%(code)s`. Scores will be wrong without that language.")
            if args.language
            else _(
                "The texts look like `%(code)s`, and are tokenised so. Set --language to choose."
            )
        )
        warn(message % {"code": guessed})
    return args.language or guessed


def _read(args: argparse.Namespace) -> list[Segment]:
    if not args.outputs:
        raise InputError(
            _("Name the outputs first, as in: evalhub score a.txt b.txt --reference ref.txt")
        )
    alone = len(args.outputs) == 1 and not (args.reference or args.source or args.knowledge)
    if alone and is_table(args.outputs[0]):
        return list(_read_table(args.outputs[0]))
    segments = list(_read_lines(args))
    if not segments:
        raise InputError(
            _("The file is empty. Check that it is the right one."), file=args.outputs[0]
        )
    return segments


def _read_table(path: Path) -> Iterator[Segment]:
    from evalhub.formats.campaign_file import parse_campaign
    from evalhub.formats.items import read_items

    data = {"table": path.name, "missing": "keep"}
    [spec] = parse_campaign({"name": "score", "protocol": "rating", "data": data})
    for item in read_items(spec, path.parent, warn=warn):
        yield from (segment_of(item, output) for output in item.outputs)


def _read_lines(args: argparse.Namespace) -> Iterator[Segment]:
    outputs = _system_names(args.outputs)
    paths = [*args.reference, *filter(None, [args.source, args.knowledge]), *outputs]
    for line, texts in enumerate(AlignedFiles(paths, warn), 1):
        if args.line_break:
            texts = tuple(text.replace(args.line_break, "\n") for text in texts)
        text_in = dict(zip(paths, texts, strict=True))
        for path, system in outputs.items():
            yield Segment(
                text_in[path],
                texts[: len(args.reference)],
                source=text_in.get(args.source, ""),
                context=text_in.get(args.source, ""),
                knowledge=text_in.get(args.knowledge, ""),
                item=str(line),
                system=system,
            )


def _system_names(paths: Sequence[Path]) -> dict[Path, str]:
    """Stems; where two files share one, as much of the paths as tells them apart."""
    names = {path: path.stem for path in paths}
    if len(set(names.values())) == len(names):
        return names
    common = os.path.commonpath([path.absolute() for path in paths])
    return {path: path.absolute().relative_to(common).as_posix() for path in paths}


def _figure(system: str, scores: Scores | None, failure: str | None) -> dict[str, Any]:
    if scores is None:
        return {"score": None, "signature": None, "reason": failure}
    figure = {"score": scores.systems.get(system), "signature": scores.signature}
    return figure | ({"reason": " ".join(scores.warnings)} if figure["score"] is None else {})


def _write_segments(path: Path, segments: Sequence[Segment], results: dict[str, Scores]) -> None:
    from evalhub.formats.export import write_table

    rows = (
        {"item": row.item, "system": row.system}
        | {name: scores.segments[index] for name, scores in results.items()}
        for index, row in enumerate(segments)
    )
    path.write_bytes(b"".join(write_table(rows, ["item", "system", *results], "csv")))


def _print_scores(systems: dict, metrics: Sequence[Metric], results: dict[str, Scores]) -> None:
    columns = [["system", *systems]]
    for metric in metrics:
        values = [figures[metric.name]["score"] for figures in systems.values()]
        heading = metric.name + ("" if metric.higher_is_better else " ↓")
        columns.append([heading, *(number(value, digits_for(values) + 1) for value in values)])
    _print_columns(columns, right_from=1)
    print()
    _print_columns([list(results), [scores.signature for scores in results.values()]])


def _list_metrics(as_json: bool) -> None:
    kinds = {name: metric_class(name) for name in metric_names()}
    if as_json:
        fields = ("description", "higher_is_better", "needs", "extra")
        print_json(
            [
                {
                    "name": name,
                    **{key: getattr(kind, key) for key in fields},
                    "options": kind.defaults,
                }
                for name, kind in kinds.items()
            ]
        )
        return
    rows = [("metric", "better", "needs", "measures")]
    for name, kind in kinds.items():
        needs = [*kind.needs, *([f"[{kind.extra}]"] if kind.extra else [])]
        direction = "higher" if kind.higher_is_better else "lower"
        rows.append((name, direction, " ".join(needs), kind.description))
    _print_columns(list(zip(*rows, strict=True)))


def _print_columns(columns: Sequence[Sequence[str]], right_from: int | None = None) -> None:
    padded = [
        [
            (cell.rjust if right_from and index >= right_from else cell.ljust)(
                max(map(len, column))
            )
            for cell in column
        ]
        for index, column in enumerate(columns)
    ]
    for row in zip(*padded, strict=True):
        print("  ".join(row).rstrip())
