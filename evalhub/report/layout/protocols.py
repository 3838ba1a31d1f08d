"""A protocol's own figures, as a reader sees them."""

from collections.abc import Callable
from typing import cast

from evalhub.core.i18n import _, gettext_noop
from evalhub.report.blocks import Block, Paragraph, Section, Table
from evalhub.report.layout.checks import check_blocks, step_blocks, verdict_blocks
from evalhub.report.layout.huse import huse_blocks
from evalhub.report.layout.retention import retention_blocks
from evalhub.report.layout.spans import span_blocks
from evalhub.report.layout.words import ranked_names
from evalhub.report.numbers import MISSING, count, estimate, interval, number, percent
from evalhub.report.results import Results
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.protocols import Chats, Editing, Reading

_METHODS = {
    "best_worst": gettext_noop(
        "The best-worst score is the times a system was chosen as best, less the times it was"
        " chosen as worst, over the times it was shown."
    ),
    "checks": gettext_noop(
        "A rubric score is the sum of the weights of the checks that an output met, over the sum"
        " of the positive weights. It is not clipped at 0."
    ),
    "hter": gettext_noop(
        "HTER is the translation edit rate between an output and its post-edit, with shifts,"
        " ignoring case and capped at 1."
    ),
    "huse": gettext_noop(
        "HUSE is twice the leave-one-out error of a 16-nearest-neighbour vote between human and"
        " model texts, on mean typicality and log-probability for each token."
    ),
    "lite_pyramid": gettext_noop(
        "LitePyramid is the share of a summary's content units that more than half of its raters"
        " found present, averaged over summaries."
    ),
    "reading_time": gettext_noop(
        "Adjusted reading times come from the same model of the logarithm of time, after taking"
        " out its regression on the logarithm of length."
    ),
    "retention": gettext_noop(
        "Retention is one less the ratio of the words missed with a summary to those missed"
        " without one."
    ),
    "ssa": gettext_noop(
        "SSA by majority is the mean of the rates of replies that most raters found sensible and"
        " specific; an even vote counts half."
    ),
}


def criterion_blocks(result: CriterionResult) -> list[Block]:
    shown_by: dict[str, Callable[[CriterionResult], list[Block]]] = {
        "checks": check_blocks,
        "hter": _effort_table,
        "huse": huse_blocks,
        "reading_time": _reading_table,
        "retention": retention_blocks,
        "spans": span_blocks,
        "steps": step_blocks,
        "turing": _fooled_table,
        "verdicts": verdict_blocks,
    }
    show = shown_by.get(result.get("scorer", ""))
    return show(result) if show else []


def method_sentences(report: Results) -> list[str]:
    scorers = dict.fromkeys(result.get("scorer", "") for result in report.criteria.values())
    return [_(_METHODS[scorer]) for scorer in scorers if scorer in _METHODS]


def _effort_table(result: CriterionResult) -> list[Block]:
    systems = cast(Editing, result["figures"])["systems"]
    rows = [
        [
            name,
            number(one["corpus_hter"], 3),
            percent(one["untouched"]),
            number(one["median_seconds"], 1),
            number(one["seconds_per_token"], 2),
            count(one["n"]),
        ]
        for name in ranked_names(result)
        if (one := systems.get(name))
    ]
    columns = [
        _("System"),
        _("All edits over all tokens"),
        _("Needed no edit"),
        _("Median seconds"),
        _("Seconds a token"),
        "n",
    ]
    note = _("Tokens are those of the edited text: words, or characters in Chinese and Japanese.")
    return [Table(_("Editing effort"), columns, rows, note)]


def _reading_table(result: CriterionResult) -> list[Block]:
    figures = cast(Reading, result["figures"])
    rows = [
        [
            one["name"],
            number(one["seconds"]),
            interval(one["low"], one["high"]),
            number(one["median"]),
            count(one["n"]),
        ]
        for one in figures["systems"]
    ]
    caption = _("Seconds that a typical reader takes for %(length)s characters")
    columns = [_("System"), _("Adjusted seconds"), _("95% interval"), _("Median as timed"), "n"]
    note = _("Time grew as length to the power %(slope)s; the intervals take that as known.")
    blocks: list[Block] = [
        Table(
            caption % {"length": count(figures["characters"])},
            columns,
            rows,
            note % {"slope": number(figures["slope"])},
        )
    ]
    if [one["name"] for one in figures["systems"]] != ranked_names(result):
        warning = _(
            "This order differs from that by seconds per 100 characters, which favours long texts"
            " and is moved by a few slow readings. Claim no difference that both do not show."
        )
        blocks.append(Paragraph(warning, "warning"))
    return blocks


def _fooled_table(result: CriterionResult) -> list[Block]:
    rows = [
        [
            system["name"],
            percent(system["raw"] if system["score"] is None else system["score"], 1),
            MISSING
            if system["low"] is None
            else f"[{percent(system['low'], 1)}, {percent(system['high'], 1)}]",
            count(system["n"]),
        ]
        for system in result["systems"]
    ]
    note = _(
        "For a machine this is the share of raters fooled. Read it against the share for human"
        " texts, not against 50%: raters also take people for machines."
    )
    columns = [_("System"), _("Taken for human"), _("95% interval"), "n"]
    return [Table(_("How often each system passed for a person"), columns, rows, note)]


def chat_blocks(bots: list[Chats]) -> list[Block]:
    rows = [
        [
            bot["name"],
            estimate(bot["turns"], 1),
            estimate(bot.get("repetition_rate")),
            estimate(bot.get("question_rate")),
            count(bot["n"]),
        ]
        for bot in bots
    ]
    columns = [_("System"), _("Turns"), _("Repetition rate"), _("Question rate"), _("Chats")]
    note = _(
        "Turns are both speakers'. Repetition is the share of the bot's word pairs that it had"
        " used in an earlier turn; a question is a turn with a question mark."
    )
    caption = _("Means for a chat, adjusted for raters, with 95% intervals")
    return [Section(_("Counted in the chats"), [Table(caption, columns, rows, note)])]
