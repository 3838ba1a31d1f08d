"""Whether the ranking holds, and where it comes from."""

from collections.abc import Callable, Iterator
from typing import cast

from evalhub.core.i18n import _, ngettext
from evalhub.report.blocks import Block, Cell, Facts, Link, Paragraph, Section, SideBySide, Table
from evalhub.report.layout.links import exact, link
from evalhub.report.layout.systems import rank_text, raw_title
from evalhub.report.layout.words import comparatives, isolated, method_of, series
from evalhub.report.numbers import MISSING, count, digits_for, number, percent
from evalhub.report.phrases import prose, translated
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.figures import Figure
from evalhub.report.schema.ranking import (
    DropOneRater,
    Loss,
    PlainMean,
    ScoredText,
    System,
    TagGroup,
    TagSplit,
)


def diagnosis_section(result: CriterionResult) -> Section:
    found = result["diagnosis"]
    stability, length, position = (
        found["drop_one_rater"],
        found["length_bias"],
        found["position_bias"],
    )
    checks: list[tuple[str, Figure, Callable[[], str]]] = [
        (_("Without any one rater"), stability, lambda: _stability(stability)),
        (_("Length"), length, lambda: _length(length)),
        (_("Position"), position, lambda: _position(position)),
    ]
    made = [(name, words()) for name, check, words in checks if check["value"] is not None]
    reasons = [translated(why) for _name, check, _words in checks if (why := check.get("reason"))]
    blocks: list[Block] = [Facts(made)] if made else []
    if not result["direction_known"] and (length["value"], position["value"]) != (None, None):
        reasons.insert(0, _("A win is the higher score."))
    blocks += [Paragraph(prose(reasons), "note")] if reasons else []
    own = {"length": _("length"), "document": _("document"), "round": _("round")}
    for tag, split in found["by_tag"].items():
        name = _("task") if split.get("are_tasks") else own.get(tag, tag)
        title = _("Ranking by %(tag)s") % {"tag": name}
        blocks.append(Section(title, [_by_tag(result, tag, split)], folded=True))
    # Without a direction, nobody knows which side of a gap is the loss.
    if result["direction_known"]:
        blocks.append(
            Section(_("Where each system loses most"), list(_losses(result)), folded=True)
        )
    return Section(_("Does the ranking hold?"), blocks)


def _stability(found: DropOneRater) -> str:
    raters = [change["rater"] for change in found["changes"]]
    if not raters:
        return _("The clusters stay the same whichever of the %(count)s raters is left out.") % {
            "count": count(found["n"])
        }
    verdict = ngettext(
        "The clusters change without %(raters)s.",
        "The clusters change without any one of %(raters)s.",
        len(raters),
    ) % {"raters": series(raters)}
    if found["same_top_cluster"]:
        return prose([verdict, _("The top cluster always stays the same.")])
    return verdict


def _share(found: Figure) -> dict[str, str]:
    ends = {"low": percent(found["low"]), "high": percent(found["high"])}
    return ends | {"value": percent(found["value"]), "n": count(found["n"])}


def _could_be_even(found: Figure) -> bool:
    return (found["low"] or 0) <= 0.5 <= (found["high"] or 0)


def _length(found: Figure) -> str:
    fact = _(
        "The longer output wins %(value)s of %(n)s untied pairs (%(low)s to %(high)s)."
    ) % _share(found)
    if _could_be_even(found):
        return prose([fact, _("That is no sign of a pull either way.")])
    return prose([fact, _("Either length sways the raters, or it goes with quality here.")])


def _position(found: Figure) -> str:
    fact = _(
        "The output shown earlier wins %(value)s of %(n)s untied pairs (%(low)s to %(high)s)."
    ) % _share(found)
    if _could_be_even(found):
        return prose([fact, _("That is no sign of a pull either way.")])
    return prose([fact, _("This biases the ranking unless the order was shuffled.")])


def _tag_link(tag: str, group: TagGroup, system: str = "") -> Link:
    value = "..".join(map(exact, group["bounds"])) if "bounds" in group else group["value"]
    if tag in ("document", "round") or (tag == "length" and "bounds" in group):
        return link(system=system, **{tag: value})
    return link(system=system, tag=f"{tag}:{value}")


def _by_tag(result: CriterionResult, tag: str, split: TagSplit) -> Table:
    groups = split["groups"]

    def figure(system: System | PlainMean) -> float | None:
        return cast(System, system)["score"] if split["tested"] else system["raw"]

    digits = digits_for(figure(system) for group in groups for system in group["systems"])

    def cell(group: TagGroup, name: str) -> Cell:
        system = next((system for system in group["systems"] if system["name"] == name), None)
        if system is None:
            return Cell(MISSING)
        place = f" ({rank_text(cast(System, system))})" if split["tested"] else ""
        leads = figure(system) is not None and figure(system) == figure(group["systems"][0])
        text = number(figure(system), digits) + place
        return Cell(text, strong=leads, link=_tag_link(tag, group, name))

    def whole(group: TagGroup, text: str) -> Cell:
        return Cell(text, link=_tag_link(tag, group))

    names = [system["name"] for system in result["systems"]]
    if not split["tested"]:
        rows: list[list[str | Cell]] = [
            [whole(g, g["value"]), count(g["n_items"]), *(cell(g, name) for name in names)]
            for g in groups
        ]
        notes = [
            _("These are plain means, with no test. The %(best)s of each row is in bold.")
            % comparatives(result)
        ]
        if split["n_values"] > len(groups):
            shown = {"shown": len(groups), "all": count(split["n_values"])}
            notes.append(_("The largest %(shown)s of %(all)s groups are shown.") % shown)
        return Table(raw_title(result), ["", _("Items"), *names], rows, prose(notes))
    rows = [[name, *(cell(group, name) for group in groups)] for name in names]
    rows.append([_("Items"), *(whole(group, count(group["n_items"])) for group in groups)])
    note = _(
        "Each column is ranked on its own, with the range of ranks in brackets. The tests do not"
        " allow for the number of columns, so treat a difference here as a lead to follow up."
    )
    columns = [_("System"), *(group["value"] for group in groups)]
    return Table(translated(method_of(result)["axis"]), columns, rows, note, [len(names)])


def _loss_link(loss: Loss) -> Link:
    return link(item=loss["item"], system=[loss["system"], loss["best"]["system"]])


def _losses(result: CriterionResult) -> Iterator[Block]:
    order = [system["name"] for system in result["systems"]]
    losses = sorted(result["diagnosis"]["losses"], key=lambda loss: order.index(loss["system"]))
    if not losses:
        return
    digits = digits_for(side["score"] for loss in losses for side in (loss, loss["best"]))

    def scored(side: ScoredText) -> str:
        score = (
            percent(side["score"]) if result["level"] == "rank" else number(side["score"], digits)
        )
        return f"{isolated(side['system'])}: {score}"

    notes = [_("The items on which each system is furthest behind the best of its rivals.")]
    if result["level"] == "rank":
        notes.append(_("The figure is the share of rivals that the output beat."))
    notes.append(_("With few raters for each output, an extreme gap may be one rater's slip."))
    yield Paragraph(prose(notes), "note")
    if not any(loss["text"] or loss["best"]["text"] for loss in losses):
        rows: list[list[str | Cell]] = [
            [scored(loss), Cell(loss["item"], link=_loss_link(loss)), scored(loss["best"])]
            for loss in losses
        ]
        yield Table(_("Largest losses"), [_("System"), _("Item"), _("Best rival")], rows)
        return
    for name in order:
        examples = [
            SideBySide(
                _("Item %(item)s") % {"item": loss["item"]},
                loss["source"],
                [(scored(side), side["text"]) for side in (loss, loss["best"])],
                _loss_link(loss),
            )
            for loss in losses
            if loss["system"] == name
        ]
        yield Section(name, examples, folded=True)
