"""Systems ranked by a metric, in words, a chart and tables."""

from collections.abc import Iterator, Sequence

from evalhub.core.i18n import _, ngettext
from evalhub.core.leaderboard import AgainstField, Leaderboard, RankedSystem
from evalhub.metrics.variants import name_by_signature
from evalhub.report.blocks import Block, Cell, Interval, IntervalChart, Paragraph, Section, Table
from evalhub.report.layout.words import isolated, series
from evalhub.report.numbers import MISSING, count, digits_for, interval, number, p_value
from evalhub.report.phrases import prose

FEW_UNITS = 10
MOST_PAIRS = 300


def digits_of(board: Leaderboard) -> int:
    return digits_for(one["score"] for one in board["systems"]) + 1


def metric_of(board: Leaderboard) -> str:
    return name_by_signature(board["metric"], board["signature"])


def heading(board: Leaderboard) -> str:
    return metric_of(board) + ("" if board["higher_is_better"] else " ↓")


def ranks(system: RankedSystem) -> str:
    best, worst = system["rank_range"]
    return str(best) if best == worst else f"{best}–{worst}"


def answer(board: Leaderboard) -> str:
    """It claims only what a test supports."""
    first, *others = board["systems"]
    values = {
        "metric": metric_of(board),
        "system": isolated(first["name"]),
        "score": number(first["score"], digits_of(board)),
    }
    if not others:
        return _("By %(metric)s, %(system)s scores %(score)s.") % values
    level = [
        pair["b"]
        for pair in board["comparisons"]
        if pair["a"] == first["name"] and not pair["significant"]
    ]
    if not level:
        message = _("By %(metric)s, %(system)s is first with %(score)s, clearly ahead of the rest.")
        return message % values
    message = _(
        "By %(metric)s, %(system)s scores best (%(score)s), but not clearly above %(rest)s."
    )
    return message % (values | {"rest": series(level)})


def cautions(board: Leaderboard) -> Iterator[str]:
    if not board["is_complete"]:
        yield _(
            "Not every system was scored on every item, so a difference may come from the items."
        )
    if board["n_units"] >= FEW_UNITS or not board["comparisons"]:
        return
    if board["unit"] == "task":
        yield _(
            "The trials come from only %(count)s tasks. The tests ask whether a difference"
            " would hold on other tasks, so more of those would help most."
        ) % {"count": board["n_units"]}
    elif board["unit"] == "document":
        yield _(
            "The items come from only %(count)s documents. The tests ask whether a difference"
            " would hold on other documents, so more of those would help most."
        ) % {"count": board["n_units"]}


def method(board: Leaderboard) -> str:
    units = {"count": count(board["n_units"])}
    left_out = {
        "item": ngettext("%(count)s item", "%(count)s items", board["n_units"]),
        "document": ngettext("%(count)s document", "%(count)s documents", board["n_units"]),
        "task": ngettext("%(count)s task", "%(count)s tasks", board["n_units"]),
    }[board["unit"]]
    return _(
        "Intervals and tests come from a paired jackknife over %(units)s, with Holm's correction"
        " at 5%%. The tests tell every system in a cluster from every system in a later one."
    ) % {"units": left_out % units}


def landmarks(board: Leaderboard) -> Iterator[str]:
    sentences = {
        "chance": _("Chance is %(value)s."),
        "king": _("KING, against all systems at once, is %(value)s."),
    }
    for name, value in board["landmarks"].items():
        sentence = sentences.get(name) or f"{name.replace('%', '%%')}: %(value)s."
        yield sentence % {"value": number(value, digits_of(board))}


def chart(board: Leaderboard) -> IntervalChart:
    rows = [
        Interval(one["name"], one["score"], one["low"], one["high"], one["cluster"])
        for one in board["systems"]
    ]
    return IntervalChart(heading(board), rows)


def cluster_starts(systems: Sequence[RankedSystem]) -> list[int]:
    return [n for n in range(1, len(systems)) if systems[n]["cluster"] != systems[n - 1]["cluster"]]


def table(board: Leaderboard, others: Sequence[Leaderboard] = ()) -> Table:
    """`others` add a column of scores each."""
    digits = digits_of(board)
    beside = [
        {one["name"]: number(one["score"], digits_of(other)) for one in other["systems"]}
        for other in others
    ]
    rows: list[list[str | Cell]] = [
        [
            one["name"],
            Cell(number(one["score"], digits), strong=one["rank_range"] == [1, 1]),
            interval(one["low"], one["high"], digits),
            ranks(one),
            count(one["cluster"]),
            *(scores.get(one["name"], MISSING) for scores in beside),
            count(one["n"]),
        ]
        for one in board["systems"]
    ]
    columns = [_("System"), heading(board), _("95% interval"), _("Rank"), _("Cluster")]
    return Table(
        _("Ranked by %(metric)s") % {"metric": metric_of(board)},
        [*columns, *map(heading, others), "n"],
        rows,
        prose([method(board), *landmarks(board)]),
        cluster_starts(board["systems"]),
    )


def pairs_table(board: Leaderboard) -> Table:
    digits = digits_of(board)
    rows: list[list[str | Cell]] = [
        [
            f"{isolated(pair['a'])} − {isolated(pair['b'])}",
            Cell(number(pair["difference"], digits, signed=True), strong=pair["significant"]),
            interval(pair["low"], pair["high"], digits),
            p_value(pair["p"]),
            p_value(pair["p_adjusted"]),
        ]
        for pair in board["comparisons"][:MOST_PAIRS]
    ]
    columns = [_("Pair"), _("Difference"), _("95% interval"), "p", _("p, corrected")]
    return Table(_("Differences in %(metric)s") % {"metric": heading(board)}, columns, rows)


def side(system: AgainstField, board: Leaderboard) -> int:
    """1 where the system is clearly better than the mean of the others, and -1 where worse."""
    low, high = system["gap_low"], system["gap_high"]
    above = 0 if low is None or high is None else (low > 0) - (high < 0)
    return above if board["higher_is_better"] else -above


def tag_tables(board: Leaderboard) -> Iterator[Table]:
    names, digits = [one["name"] for one in board["systems"]], digits_of(board)

    def cell(system: AgainstField | None) -> Cell:
        if system is None:
            return Cell(MISSING)
        sign = side(system, board)
        mark = {1: " +", 0: "", -1: " −"}[sign if board["higher_is_better"] else -sign]
        return Cell(number(system["score"], digits) + mark, shade=sign / 2)

    for tag in dict.fromkeys(one["tag"] for one in board["by_tag"]):
        rows: list[list[str | Cell]] = []
        for part in (one for one in board["by_tag"] if one["tag"] == tag):
            found = {one["name"]: one for one in part["systems"]}
            size = max((one["n"] for one in part["systems"]), default=0)
            rows.append([part["value"], count(size), *(cell(found.get(name)) for name in names)])
        note = _("+ and − mark a score clearly above or below the mean of the other systems.")
        caption = _("%(metric)s by %(tag)s") % {"metric": heading(board), "tag": tag}
        yield Table(caption, [tag, "n", *names], rows, note if len(names) > 1 else "")


def blocks(board: Leaderboard, others: Sequence[Leaderboard] = ()) -> Iterator[Block]:
    yield from (Paragraph(text, "warning") for text in cautions(board))
    yield chart(board)
    yield table(board, others)
    if board["comparisons"]:
        yield Section(_("Head to head"), [pairs_table(board)], folded=True)
    if board["by_tag"]:
        yield Section(_("By tag"), list(tag_tables(board)), folded=True)
