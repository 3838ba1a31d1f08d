"""Two rounds side by side: agreement, time, and the outputs that moved."""

from collections.abc import Iterator, Sequence

from evalhub.core.i18n import _
from evalhub.report.blocks import Block, Paragraph, Section, SideBySide, Table
from evalhub.report.layout.links import link
from evalhub.report.layout.words import isolated, worded_label
from evalhub.report.numbers import MISSING, count, digits_for, interval, number, percent
from evalhub.report.phrases import prose
from evalhub.report.schema.agreement import Votes
from evalhub.report.schema.rounds import (
    AgreementChange,
    CriterionChange,
    MovedOutput,
    Range,
    RoundComparison,
    Work,
)

_MOST_LISTED = 5


def rounds_page(found: RoundComparison) -> list[Block]:
    if not all(work["tasks"] for work in found["work"]):
        return [Paragraph(_("One of the two has no counted judgments yet."), "answer")]
    sentences = [*map(_agreement_sentence, found["criteria"]), _time_sentence(found["work"])]
    return [
        *(Paragraph(text, "answer") for text in sentences if text),
        Section(_("Work and time"), [_work_table(found["work"])]),
        *(Section(worded_label(one), list(_criterion(one))) for one in found["criteria"]),
    ]


def _estimate(figure: Range, digits: int = 2, *, signed: bool = False) -> str:
    value = number(figure["value"], digits, signed=signed)
    bounds = interval(figure["low"], figure["high"], digits)
    return value if bounds == MISSING else f"{value} {bounds}"


def _has_intervals(found: AgreementChange) -> bool:
    return all(alpha["low"] is not None for alpha in found["alphas"])


def _agreement_sentence(change: CriterionChange) -> str:
    """On the same outputs where that can be measured: other outputs may be easier."""
    shared = change["shared_agreement"]
    found = shared if shared and _has_intervals(shared) else change["agreement"]
    gap, (before, after) = found["difference"], found["alphas"]
    if gap["value"] is None:
        message = _(
            "%(criterion)s: agreement cannot be compared, since one of the two has no varied "
            "answers on outputs that several raters judged."
        )
    elif gap["low"] is None and _has_intervals(found):
        message = _(
            "%(criterion)s: agreement went from α = %(before)s to %(after)s, which could be down "
            "to one rater. To tell, have the same people judge both rounds, or three or more each."
        )
    elif gap["low"] is not None and gap["low"] > 0:
        message = _("%(criterion)s: agreement rose, from α = %(before)s to %(after)s.")
    elif gap["high"] is not None and gap["high"] < 0:
        message = _("%(criterion)s: agreement fell, from α = %(before)s to %(after)s.")
    elif found["same_raters"] or gap["low"] is None:
        message = _(
            "%(criterion)s: agreement went from α = %(before)s to %(after)s, which could be chance."
        )
    else:
        message = _(
            "%(criterion)s: agreement went from α = %(before)s to %(after)s, which could be chance "
            "or the change of raters."
        )
    values = {"before": number(before["value"]), "after": number(after["value"])}
    return message % (values | {"criterion": isolated(worded_label(change))})


def _time_sentence(work: Sequence[Work]) -> str:
    before, after = (one["seconds"]["value"] for one in work)
    if before is None or after is None:
        return ""
    seconds = {"before": number(before, 1), "after": number(after, 1)}
    return _("The median task took %(before)s s before, and %(after)s s after.") % seconds


def _work_table(work: Sequence[Work]) -> Table:
    rows = [
        [_("Tasks"), *(count(one["tasks"]) for one in work)],
        [_("Raters"), *(count(one["raters"]) for one in work)],
        [_("Items"), *(count(one["items"]) for one in work)],
        [_("Seconds a task"), *(_estimate(one["seconds"], 1) for one in work)],
    ]
    note = _(
        "The time is the median, with the middle half in brackets. People get faster with "
        "practice, whatever the instructions say."
    )
    return Table(_("Counted work"), ["", _("Before"), _("After")], rows, note)


def _agreement_table(change: CriterionChange) -> Table:
    def cells(found: AgreementChange) -> list[str]:
        return [*map(_estimate, found["alphas"]), _estimate(found["difference"], signed=True)]

    columns = [["", _("Before"), _("After"), _("Difference")]]
    columns.append([_("All outputs"), *cells(change["agreement"])])
    if shared := change["shared_agreement"]:
        columns.append([_("Judged in both"), *cells(shared)])
    notes = [_("With 95% intervals.")]
    if change["agreement"]["same_raters"]:
        notes.append(_("The same people judged both, and the difference holds for them."))
    else:
        notes.append(_("The raters differ, and the difference's interval allows for that."))
    if not change["shared"]:
        notes.append(_("The outputs differ, and agreement also depends on how far apart they are."))
    titles, *rows = zip(*columns, strict=True)
    return Table(_("Agreement, as Krippendorff's α"), titles, rows, prose(notes))


def _criterion(change: CriterionChange) -> Iterator[Block]:
    yield _agreement_table(change)
    if not change["shared"]:
        yield Paragraph(
            _(
                "No output was judged in both. To see what moves, have the same items judged "
                "again: raise the raters for each output, or clone the campaign."
            )
        )
        return
    counts = {"shared": count(change["shared"]), "moved": count(change["n_moved"])}
    sentences = [_("Outputs judged in both: %(shared)s. Moved: %(moved)s.") % counts]
    if shift := change["shift"]:
        digits = min(3, digits_for([shift["value"], shift["low"], shift["high"]]))
        message = _(
            "The mean answer changed by %(shift)s. That includes any difference in how harsh the "
            "two groups of raters are."
        )
        sentences.append(message % {"shift": _estimate(shift, digits, signed=True)})
    yield Paragraph(prose(sentences))
    if change["moved"]:
        notes = [_("With few raters for each output, an extreme gap may be one rater's slip.")]
        if change["level"] == "rank":
            notes.append(_("The figure is the share of rivals that the output beat."))
        examples = [_moved(one, change) for one in change["moved"]]
        yield Section(_("What moved most"), [Paragraph(prose(notes), "note"), *examples])


def _moved(moved: MovedOutput, change: CriterionChange) -> SideBySide:
    def answer(value: float | str) -> str:
        if change["level"] == "binary":
            return _("yes") if value else _("no")
        return value if isinstance(value, str) else f"{value:.4g}"

    def votes(given: Sequence[Votes]) -> str:
        if sum(one["n"] for one in given) <= _MOST_LISTED:
            return _(", ").join(answer(one["value"]) for one in given for _vote in range(one["n"]))
        return _(", ").join(
            answer(v["value"]) + (f" ×{v['n']}" if v["n"] > 1 else "") for v in given
        )

    before, after = map(votes, moved["answers"])
    if change["level"] == "rank" and moved["means"]:
        before, after = map(percent, moved["means"])
    values = {"item": isolated(moved["item"]), "before": isolated(before), "after": isolated(after)}
    return SideBySide(
        _("Item %(item)s. Before: %(before)s. After: %(after)s.") % values,
        moved["source"],
        [(moved["system"] or _("Output"), moved["text"])],
        link(item=moved["item"], system=moved["system"]),
    )
