"""Where leaderboards stand in a report, and a shared task's final table."""

from collections.abc import Iterator

from evalhub.core.i18n import _
from evalhub.metrics.variants import shown_name
from evalhub.report.blocks import Block, Cell, Paragraph, Section, Table
from evalhub.report.layout import leaderboard
from evalhub.report.layout.systems import rank_text
from evalhub.report.layout.words import label_of, score_digits, series
from evalhub.report.numbers import MISSING, estimate, interval, number
from evalhub.report.results import Results
from evalhub.report.schema.leaderboard import MetricAgainstPeople, Part


def part_sentence(part: Part) -> str:
    return {
        "all": _("Scores are on the whole test set."),
        "public": _("Scores are on the public part of the test set."),
        "private": _("Scores are on the private part of the test set."),
    }[part]


def without_people(report: Results) -> list[str]:
    """The answer of a report that has no judgments, if it has metrics."""
    boards = report.sections.get("leaderboards")
    if not boards:
        return []
    return [leaderboard.answer(boards[0]), _("No person has judged these outputs.")]


def sections(report: Results) -> Iterator[Block]:
    """Once people have judged, the metrics' own rankings are folded away."""
    boards, task = report.sections.get("leaderboards"), report.sections.get("shared_task")
    if not boards:
        return
    first, *others = boards
    blocks: list[Block] = [Paragraph(part_sentence(task["part"]), "note")] if task else []
    blocks += leaderboard.blocks(first, others)
    blocks += [
        Section(leaderboard.heading(one), list(leaderboard.blocks(one)), folded=True)
        for one in others
    ]
    blocks += [
        Paragraph(f"{leaderboard.metric_of(one)}: {one['signature']}", "note")
        for one in boards
        if one["signature"]
    ]
    yield Section(_("Leaderboard"), blocks, folded=bool(report.design["n"]))


def paper_tables(report: Results) -> dict[str, Table]:
    """By the label that a paper refers to them with."""
    boards = report.sections.get("leaderboards")
    if boards and not report.design["n"]:
        return {"leaderboard": leaderboard.table(boards[0], boards[1:])}
    return dict(zip(("final", "foretold"), final_tables(report), strict=False))


def method_sentences(report: Results) -> Iterator[str]:
    """Beside people's ranking, the metrics' own matters only in a shared task."""
    boards, task = report.sections.get("leaderboards"), report.sections.get("shared_task")
    if not boards or (report.design["n"] and not task):
        return
    metrics = [
        leaderboard.metric_of(one) + (f" ({one['signature']})" if one["signature"] else "")
        for one in boards
    ]
    yield _("Systems were ranked by %(metrics)s.") % {"metrics": series(metrics, most=20)}
    if task:
        yield part_sentence(task["part"])
    yield leaderboard.method(boards[0])


def final_section(report: Results) -> Iterator[Block]:
    if tables := final_tables(report):
        foretold = report.sections["shared_task"]["foretold"][0]
        said = [Paragraph(_foretold_sentence(foretold))] if foretold["pairs"] else []
        yield Section(_("Final table"), [tables[0], *said, *tables[1:]])


def final_tables(report: Results) -> list[Table]:
    task = report.sections.get("shared_task")
    if not (task and task["criterion"]):
        return []
    people, board = report.criteria[task["criterion"]], report.sections["leaderboards"][0]
    judged = {one["name"]: one for one in people["systems"]}
    scored = {one["name"]: one for one in board["systems"]}
    digits, metric_digits = score_digits(people["systems"]), leaderboard.digits_of(board)
    rows: list[list[str | Cell]] = []
    for name in judged | scored:
        row: list[str | Cell] = [name, *[MISSING] * 6]
        if human := judged.get(name):
            bounds = interval(human["low"], human["high"], digits)
            row[1:4] = rank_text(human), number(human["score"], digits), bounds
        if auto := scored.get(name):
            bounds = interval(auto["low"], auto["high"], metric_digits)
            row[4:] = leaderboard.ranks(auto), number(auto["score"], metric_digits), bounds
        rows.append(row)
    columns = [
        _("System"),
        *(_("Rank by people"), label_of(people), _("95% interval")),
        *(_("Rank by metric"), leaderboard.heading(board), _("95% interval")),
    ]
    rules = [len(judged)] if len(rows) > len(judged) else []
    note = _("For the metric: %(part)s") % {"part": part_sentence(task["part"])}
    final = Table(_("People and the metric"), columns, rows, note, rules)
    return [final, _foretold_table(task["foretold"])] if len(judged) > 1 else [final]


def _foretold_sentence(foretold: MetricAgainstPeople) -> str:
    return _("%(metric)s ordered %(alike)s of %(pairs)s pairs of systems as people did.") % {
        "metric": shown_name(foretold["metric"]),
        "alike": foretold["pairs_alike"],
        "pairs": foretold["pairs"],
    }


def _foretold_table(metrics: list[MetricAgainstPeople]) -> Table:
    rows: list[list[str | Cell]] = [
        [
            shown_name(one["metric"]),
            f"{one['pairs_alike']}/{one['pairs']}",
            f"{one['clear_pairs_alike']}/{one['clear_pairs']}",
            estimate(one["pearson"]),
            estimate(one["kendall"]),
        ]
        for one in metrics
    ]
    columns = [_("Metric"), _("Pairs ordered alike"), _("Of those that people told apart")]
    note = _(
        "Only the systems that people judged count here. Among close rivals, a metric fares worse."
    )
    caption = _("How well each metric foretold people")
    return Table(caption, [*columns, "Pearson", "Kendall"], rows, note)
