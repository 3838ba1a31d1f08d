"""A task's results as the blocks of a report. Importing it loads pandas and scipy."""

from collections.abc import Iterator
from typing import Any, cast

from django.utils.translation import gettext as _

from annotations.submissions.visible import Results
from evalhub.core.leaderboard import AgainstField, Leaderboard
from evalhub.report.blocks import Block, Cell, Paragraph, Section, Table
from evalhub.report.layout import leaderboard
from evalhub.report.layout.standings import part_sentence
from evalhub.report.numbers import MISSING, count, digits_for, interval, number
from evalhub.report.phrases import translated
from evalhub.report.render.html import as_fragment
from evalhub.report.schema.leaderboard import Part


def results_html(results: Results, language: str) -> str:
    blocks = list(_blocks(results))
    return as_fragment(blocks, language, has_contents=False) if blocks else ""


def _blocks(results: Results) -> Iterator[Block]:
    if results.people:
        yield Section(_("Final table"), [_final_table(results.people, results.leaderboards)])
    if not results.leaderboards:
        return
    first, *others = results.leaderboards
    part = Paragraph(part_sentence(cast(Part, results.part)), "note")
    if first["systems"][0]["rank_range"]:
        title = _("Final leaderboard") if results.is_final else _("Leaderboard")
        answer = Paragraph(leaderboard.answer(first), "answer")
        yield Section(title, [answer, part, *leaderboard.blocks(first, others)])
    else:
        yield Section(_("Your primary run"), [part, _own_scores(results.leaderboards)])
    if results.diagnosis:
        yield Section(_("Diagnosis"), list(_diagnosis(results.diagnosis, first)))


def _own_scores(boards: list[Leaderboard]) -> Table:
    rows: list[list[str | Cell]] = [
        [leaderboard.heading(board), *_estimate(board["systems"][0], leaderboard.digits_of(board))]
        for board in boards
    ]
    caption = _("The organisers keep the leaderboard hidden.")
    return Table(caption, [_("Metric"), _("Score"), _("95% interval")], rows)


def _estimate(system: Any, digits: int) -> list[str]:
    return [number(system["score"], digits), interval(system["low"], system["high"], digits)]


def _diagnosis(parts: list[dict[str, Any]], board: Leaderboard) -> Iterator[Block]:
    digits = leaderboard.digits_of(board)
    has_field = any(part["field"] is not None for part in parts)
    verdicts = {1: _("Ahead"), 0: _("No clear gap"), -1: _("Behind")}
    for tag in dict.fromkeys(part["tag"] for part in parts):
        rows: list[list[str | Cell]] = []
        for part in (one for one in parts if one["tag"] == tag):
            rows.append([part["value"], count(part["n"]), *_estimate(part, digits)])
            if has_field:
                side = leaderboard.side(cast(AgainstField, part), board)
                rows[-1] += [number(part["field"], digits), Cell(verdicts[side], shade=side / 2)]
        columns = [tag, "n", _("Your score"), _("95% interval")]
        caption = _("%(metric)s by %(tag)s") % {"metric": leaderboard.heading(board), "tag": tag}
        if has_field:
            note = _("The field is the mean of the other systems.")
            yield Table(caption, [*columns, _("The field"), _("You are")], rows, note)
        else:
            yield Table(caption, columns, rows)


def _final_table(people: dict[str, Any], boards: list[Leaderboard]) -> Table:
    digits = digits_for(one["score"] for one in people["systems"])
    columns = [_("System"), _("Rank by people"), translated(people["criterion"]), _("95% interval")]
    rows: list[list[str | Cell]] = [
        [one["name"], _ranks(one), *_estimate(one, digits)] for one in people["systems"]
    ]
    for board in boards[:1]:
        columns += [_("Rank by metric"), leaderboard.heading(board)]
        scored = {one["name"]: one for one in board["systems"]}
        for row, judged in zip(rows, people["systems"], strict=True):
            one = scored.get(judged["name"])
            score = number(one["score"], leaderboard.digits_of(board)) if one else MISSING
            row += [_ranks(one), score]
    return Table(_("People and the metric") if boards else _("Ranked by people"), columns, rows)


def _ranks(system: Any) -> str:
    return leaderboard.ranks(system) if system and system["rank_range"] else MISSING
