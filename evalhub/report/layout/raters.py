"""The raters at a glance."""

from evalhub.core.i18n import _
from evalhub.report.blocks import Block, Cell, Paragraph, Section, Table
from evalhub.report.layout.links import link
from evalhub.report.layout.words import exclusion_reason, unit_title
from evalhub.report.numbers import count, number
from evalhub.report.phrases import prose
from evalhub.report.results import Results
from evalhub.report.schema.raters import Rater

OPEN_ROWS = 12
MOST_ROWS = 500


def raters_section(report: Results) -> Section:
    """A few raters are listed. Of many, the doubtful ones come first."""
    raters, work = report.raters, unit_title(report.design["unit"])
    if len(raters) <= OPEN_ROWS:
        return Section(
            _("Raters"), [_table(_("All raters"), work, raters), _meaning(raters)] if raters else []
        )
    doubtful_first = sorted(raters, key=_standing)
    caption = _("%(shown)s of %(all)s raters: the failed and excluded, then the least competent")
    counts = {"shown": OPEN_ROWS // 2, "all": count(len(raters))}
    blocks: list[Block] = []
    if any(rater["competence"] is not None or _is_flagged(rater) for rater in raters):
        blocks.append(_table(caption % counts, work, doubtful_first[: OPEN_ROWS // 2]))
    note = _("The JSON report lists the rest.") if len(raters) > MOST_ROWS else ""
    everyone = _table(_("In the same order"), work, doubtful_first[:MOST_ROWS], note)
    blocks += [_meaning(raters), Section(_("All raters"), [everyone], folded=True)]
    return Section(_("Raters"), blocks)


def _is_flagged(rater: Rater) -> bool:
    return rater["excluded"] or rater["passed"] is False


def _standing(rater: Rater) -> tuple[bool, bool, float]:
    return not _is_flagged(rater), rater["competence"] is None, rater["competence"] or 0


def _table(caption: str, work: str, raters: list[Rater], note: str = "") -> Table:
    rows: list[list[str | Cell]] = [
        [
            Cell(rater["name"], link=link(rater=rater["name"])),
            count(rater["n"]),
            number(rater["competence"]),
            _status(rater),
        ]
        for rater in raters
    ]
    return Table(caption, [_("Rater"), work, _("Competence"), _("Verdict")], rows, note)


def _status(rater: Rater) -> str:
    if rater["excluded"] and rater["reason"]:
        return _("excluded: %(reason)s") % {"reason": exclusion_reason(rater["reason"])}
    if rater["excluded"]:
        return _("excluded")
    return {True: _("passed"), False: _("failed"), None: _("open")}[rater["passed"]]


def _meaning(raters: list[Rater]) -> Paragraph:
    if all(rater["competence"] is None for rater in raters):
        text = _(
            "Competence cannot be computed: it needs varied answers on outputs"
            " that several raters judged."
        )
    elif raters[0]["competence_method"] == "mace":
        text = _(
            "Competence is MACE's estimate of how often a rater knows the answer and does not"
            " guess, from 0 to 1."
        )
    else:
        text = _(
            "Competence is the correlation of a rater's scores with the other raters' mean, from"
            " −1 to 1. Being harsh or lenient does not lower it."
        )
    return Paragraph(
        prose([text, _("A verdict stays open until the evidence points one way.")]), "note"
    )
