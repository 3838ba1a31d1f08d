"""Agreement, the rater heat map, the most disputed items and the gold."""

from collections.abc import Iterator, Sequence

from evalhub.core.i18n import _
from evalhub.report.blocks import Block, Cell, Link, Paragraph, Section, SideBySide, Table
from evalhub.report.layout.links import link
from evalhub.report.layout.words import (
    STATISTICS,
    gold_method_name,
    label_of,
    main_agreement,
    main_coefficient,
    statistic_name,
)
from evalhub.report.numbers import MISSING, count, interval, number
from evalhub.report.phrases import prose, translated
from evalhub.report.schema.agreement import Dispute, Judged, RaterPairs
from evalhub.report.schema.criterion import CriterionResult

SLIGHT = 0.2


def _coefficients(
    result: CriterionResult, keys: Sequence[str], caption: str, note: str = ""
) -> Table:
    rows = [
        [
            statistic_name(key, figure),
            number(figure["value"], 3),
            interval(figure["low"], figure["high"], 3),
            translated(figure["band"] or ""),
            count(figure["n"]),
        ]
        for key in keys
        if (figure := result["agreement"][key])["value"] is not None
    ]
    columns = [_("Coefficient"), _("Value"), _("95% interval"), _("Band"), "n"]
    return Table(caption, columns, rows, note)


def agreement_table(result: CriterionResult) -> Table:
    """The one coefficient to quote."""
    caption = _("%(criterion)s: agreement on raw answers") % {"criterion": label_of(result)}
    notes = [_("These are measured on pairs of outputs.")] if result["level"] == "rank" else []
    highest = main_agreement(result)[1]["high"]
    if highest is not None and highest < SLIGHT:
        notes.append(
            _(
                "Agreement is low, so single judgments and gold values are unreliable. The"
                " intervals of system scores already allow for this noise."
            )
            if result["systems"]
            else _("Agreement is low, so single judgments are unreliable.")
        )
    return _coefficients(result, [main_coefficient(result)], caption, prose(notes))


def _with_reasons(table: Table, result: CriterionResult, keys: Sequence[str]) -> list[Block]:
    blocks: list[Block] = [table] if table.rows else []
    missing: dict[str, dict[str, None]] = {}
    for key in keys:
        if reason := result["agreement"][key]["reason"]:
            missing.setdefault(translated(reason), {})[_(STATISTICS[key])] = None
    for reason, names in missing.items():
        values = {"names": _(", ").join(names), "reason": reason}
        blocks.append(Paragraph(_("%(names)s: %(reason)s") % values, "note"))
    return blocks


def agreement_section(result: CriterionResult) -> Section:
    main = main_coefficient(result)
    rest = [key for key in STATISTICS if key in result["agreement"] and key != main]
    others = _coefficients(result, rest, _("For comparison with other studies"))
    blocks = [
        *_with_reasons(agreement_table(result), result, [main]),
        Section(_("Other coefficients"), _with_reasons(others, result, rest), folded=True),
        Section(_("Rater by rater"), list(_heat_map(result["rater_pairs"])), folded=True),
        Section(_("Most disputed"), list(_disputed(result)), folded=True),
    ]
    return Section(_("Agreement"), blocks)


def _heat_map(found: RaterPairs) -> Iterator[Table]:
    cells = {}
    for pair in found["pairs"]:
        if pair["value"] is not None:
            cell = Cell(number(pair["value"]), pair["value"])
            cells[pair["a"], pair["b"]] = cells[pair["b"], pair["a"]] = cell
    if not cells:
        return
    names = found["raters"]
    rows: list[list[str | Cell]] = [
        [
            f"{place}. {row}",
            *(cells.get((row, other), "" if row == other else MISSING) for other in names),
        ]
        for place, row in enumerate(names, 1)
    ]
    notes = [
        _("Columns are numbered like the rows. A dash marks two raters with too little in common.")
    ]
    if found["n_raters"] > len(names):
        shown = {"shown": len(names), "all": count(found["n_raters"])}
        notes.append(
            _("Of %(all)s raters, these %(shown)s share the most work with others.") % shown
        )
    caption = _("%(statistic)s between each two raters") % {
        "statistic": _(STATISTICS[found["statistic"]])
    }
    columns = [_("Rater"), *(str(place) for place in range(1, len(names) + 1))]
    yield Table(caption, columns, rows, prose(notes))


def _disputed(result: CriterionResult) -> Iterator[Block]:
    entries = result["disputed"]
    if not any(entry["text"] for entry in entries):
        rows: list[list[str | Cell]] = [
            [Cell(_place(entry), link=_link(entry)), _answers(entry)] for entry in entries
        ]
        if rows:
            yield Table(_("Where raters differ most"), [_("Item"), _("Answers")], rows)
        return
    for entry in entries:
        sides: list[Judged] = [entry, entry["versus"]] if "versus" in entry else [entry]
        texts = [(", ".join(side["systems"]) or _("Output"), side["text"]) for side in sides]
        values = {"item": _item(entry), "answers": _answers(entry)}
        heading = _("Item %(item)s. Answers: %(answers)s") % values
        yield SideBySide(heading, entry["source"], texts, _link(entry))


def _link(entry: Dispute) -> Link:
    rivals = entry["versus"]["systems"] if "versus" in entry else []
    return link(item=entry["item"], system=[*entry["systems"], *rivals])


def _item(entry: Dispute) -> str:
    return f"{entry['item']} / {entry['part']}" if entry["part"] else entry["item"]


def _place(entry: Dispute) -> str:
    systems = ", ".join(entry["systems"])
    return f"{_item(entry)} ({systems})" if systems and "versus" not in entry else _item(entry)


def _answers(entry: Dispute) -> str:
    def shown(value: float | str) -> str:
        if "versus" in entry:
            winner: Judged = entry if value == 1 else entry["versus"]
            return _("tie") if value == 0.5 else "+".join(winner["systems"])
        return value if isinstance(value, str) else f"{value:.4g}"

    return _(", ").join(
        shown(vote["value"]) + (f" ×{vote['n']}" if vote["n"] > 1 else "")
        for vote in entry["answers"]
    )


def gold_section(result: CriterionResult) -> Section:
    gold = result["gold"]
    values = {"count": count(gold["n"]), "method": gold_method_name(gold)}
    sentences = [
        _("Gold values: %(count)s, from %(method)s.") % values,
        translated(gold["reason"] or ""),
    ]
    if gold["mean_confidence"] is not None:
        sentences.append(
            _("Their mean confidence is %(mean)s.") % {"mean": number(gold["mean_confidence"])}
        )
    if gold["adjudicated"]:
        sentences.append(
            _("Set by an adjudicator: %(count)s.") % {"count": count(gold["adjudicated"])}
        )
    return Section(_("Gold"), [Paragraph(prose(sentences))], folded=bool(result["systems"]))
