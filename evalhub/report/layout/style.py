"""What the report says of the ranking with length and formatting held equal."""

from collections.abc import Iterator

from evalhub.core.i18n import _
from evalhub.report.blocks import Block, Cell, Facts, Paragraph, Section, Table
from evalhub.report.layout.words import isolated, ranked_names, score_digits
from evalhub.report.numbers import estimate, interval, number
from evalhub.report.schema.criterion import CriterionResult


def style_answer(result: CriterionResult) -> str:
    """Empty unless another system comes first."""
    controlled = result.get("style_controlled")
    if not (controlled and controlled["changes_winner"]):
        return ""
    first, plain = controlled["systems"][0]["name"], ranked_names(result)[0]
    pair = next(p for p in controlled["comparisons"] if (p["a"], p["b"]) == (first, plain))
    if pair["significant"]:
        message = _(
            "With length and formatting held equal the winner changes: %(first)s is significantly "
            "ahead of %(plain)s."
        )
    else:
        message = _(
            "With length and formatting held equal %(first)s comes first instead of %(plain)s, "
            "though not significantly."
        )
    return message % {"first": isolated(first), "plain": isolated(plain)}


def style_blocks(result: CriterionResult) -> Iterator[Block]:
    if not (controlled := result.get("style_controlled")):
        return
    plain, digits = ranked_names(result), score_digits(controlled["systems"])
    rows: list[list[str | Cell]] = [
        [
            system["name"],
            str(place),
            str(plain.index(system["name"]) + 1),
            number(system["score"], digits),
            interval(system["low"], system["high"], digits),
        ]
        for place, system in enumerate(controlled["systems"], 1)
    ]
    columns = [
        _("System"),
        _("Place"),
        _("Plain place"),
        _("Bradley-Terry strength"),
        _("95% interval"),
    ]
    note = _(
        "The model also fits each pair's difference in words, headers, list items and bold spans. "
        "Length can go with real quality, so read this beside the plain ranking, not in its place."
    )
    labels = {
        "length": _("Length"),
        "headers": _("Headers"),
        "lists": _("List items"),
        "bold": _("Bold text"),
    }
    title = _("With length and formatting held equal")
    blocks: list[Block] = [
        Table(_("Places with and without style control"), columns, rows, note),
        Paragraph(_("What one standard deviation more of each adds to the log-odds of winning:")),
        Facts([(labels[name], estimate(one)) for name, one in controlled["features"].items()]),
    ]
    yield Section(title, blocks, folded=not controlled["changes_winner"])
