"""`evalhub score`: automatic metrics on files, without a database."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evalhub.commands.console import print_json, progress_lines, warn
from evalhub.commands.flags import worded
from evalhub.commands.score_files import read_segments
from evalhub.commands.score_tables import figures_of, tables_of, tags_named
from evalhub.core.i18n import _
from evalhub.core.leaderboard import Leaderboard
from evalhub.errors import InputError
from evalhub.metrics import Metric, Scores, Segment, get_metric, metric_names, score
from evalhub.metrics.inputs import guessed_language
from evalhub.metrics.ranking import leaderboard
from evalhub.metrics.registry import metric_class
from evalhub.metrics.text import is_unspaced
from evalhub.metrics.variants import shown_name
from evalhub.report.layout.leaderboard import cautions
from evalhub.report.numbers import digits_for, number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "outputs",
        nargs="*",
        metavar="OUTPUT",
        type=Path,
        help="a file for each system, with an output a line or a row; a table may hold several",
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
        help="references, one a line or in a table; may repeat",
    )
    add("--source", metavar="FILE", type=Path, help="sources or dialogue contexts")
    add("--knowledge", metavar="FILE", type=Path, help="knowledge to draw on")
    add("--documents", metavar="FILE", type=Path, help="each line's document, resampled whole")
    add(
        "--tag",
        action="append",
        default=[],
        metavar="NAME=FILE",
        help="each line's value of a tag, such as its domain; may repeat",
    )
    add("--by", action="append", default=[], metavar="TAG", help="score by a tag too; may repeat")
    add(
        "--resample",
        choices=("document", "item"),
        default="document",
        help="what intervals leave out in turn (default: documents, where they are known)",
    )
    add(
        "--missing",
        choices=("drop_item", "keep"),
        help="where a system lacks an item: leave it out for all, or score what is there",
    )
    add(
        "--column",
        action="append",
        metavar="ROLE=NAME",
        help="a table's column for output, source, reference, item, system…; may repeat",
    )
    add("--mapping", metavar="FILE", type=Path, help="a YAML file with rows, sheets and columns")
    add("--rows", default="", metavar="PATH", help="where one JSON document keeps its records")
    add("--sheet", action="append", default=[], metavar="NAME", help="a sheet to read; may repeat")
    add("--pair", default="", help="the language pair to score, of a table that holds several")
    add("--language", default="", metavar="L", help="the outputs' language; picks the tokeniser")
    add("--pretokenized", action="store_true", help="split on white space only")
    add(
        "--line-break",
        metavar="MARK",
        help="text that stands for a line break (default: <q>, <n> or <t>…</t>, if found)",
    )
    add("--model", help="a hub id or folder, for every metric that takes a model")
    add("--segments", metavar="FILE", type=Path, help="write each output's scores to this CSV file")
    add("--list", action="store_true", help="list the metrics")
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    if args.list:
        _list_metrics(args.json)
        return
    names = [name.strip() for names in args.metric or ["bleu,chrf"] for name in names.split(",")]
    segments, tables = read_segments(args, names)
    tags = tags_named(args.by, segments)
    language = _language(args, segments)
    metrics = [_metric(name, language, args) for name in dict.fromkeys(names) if name]
    results: dict[str, Scores] = {}
    failures: dict[str, str] = {}
    for metric in metrics:
        try:
            results[metric.name] = score(metric, segments, progress_lines())
        except InputError as error:
            failures[metric.name] = worded(error).replace("\n", " ")
    if not results:
        reasons = (f"{name}: {reason}" for name, reason in failures.items())
        raise InputError("\n".join(reasons) or _("Name a metric with --metric."))
    for name, reason in failures.items():
        warn(f"{name}: {reason}")
    for name, scores in results.items():
        for message in scores.warnings:
            warn(f"{name}: {message}")
    boards = {
        m.name: leaderboard(m, segments, results[m.name], by=tags, unit=args.resample)
        for m in metrics
        if m.name in results
    }
    for message in dict.fromkeys(text for board in boards.values() for text in cautions(board)):
        warn(message)
    if args.segments:
        _write_segments(args.segments, segments, results)
    systems = {
        system: {
            m.name: _figure(system, results.get(m.name), boards.get(m.name), failures.get(m.name))
            for m in metrics
        }
        for system in dict.fromkeys(segment.system for segment in segments)
    }
    if args.json:
        mappings = {table.file.name: table.mapping.to_dict() for table in tables}
        tests = {name: board["comparisons"] for name, board in boards.items()}
        printed = {"systems": systems, "comparisons": tests}
        print_json(printed | ({"mappings": mappings} if tables else {}))
    else:
        _print_scores(systems, [metric for metric in metrics if metric.name in results], results)
        print(f"\n{tables_of(list(boards.values()))}", end="")
        if tables:
            print("", *(table.sentence() for table in tables), sep="\n")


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


def _figure(
    system: str, scores: Scores | None, board: Leaderboard | None, failure: str | None
) -> dict[str, Any]:
    if scores is None or board is None:
        return {"score": None, "signature": None, "reason": failure}
    figure = {"score": scores.systems.get(system), "signature": scores.signature}
    if figure["score"] is None:
        return figure | {"reason": " ".join(scores.warnings)}
    return figure | figures_of(system, board)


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
        heading = shown_name(metric.name) + ("" if metric.higher_is_better else " ↓")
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
