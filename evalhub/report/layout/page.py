"""A whole report in reading order: the answer, the chart, the table, the method."""

from collections.abc import Iterator

from evalhub.core.i18n import _
from evalhub.report.blocks import Block, Facts, Paragraph, Section
from evalhub.report.layout import adaptive, cards, given, metrics, protocols, standings, systems
from evalhub.report.layout.agreement import agreement_section, gold_section
from evalhub.report.layout.answer import answers
from evalhub.report.layout.assisted import assisted_blocks
from evalhub.report.layout.combined import combined_tables
from evalhub.report.layout.diagnosis import diagnosis_section
from evalhub.report.layout.head_to_head import head_to_head
from evalhub.report.layout.methods import methods_paragraph
from evalhub.report.layout.raters import raters_section
from evalhub.report.layout.reproduction import reproduction_blocks
from evalhub.report.layout.style import style_blocks
from evalhub.report.layout.words import label_of
from evalhub.report.phrases import prose, translated
from evalhub.report.results import Results


def page(report: Results, *, with_warnings: bool = True) -> list[Block]:
    """The command prints warnings and notes to standard error, and so leaves them out here."""
    if report.groups:
        return _groups(report, with_warnings)
    blocks: list[Block] = [Paragraph(text, "answer") for text in answers(report)]
    goal = report.sections.get("adaptive")
    if goal and goal["verdict"]["state"] == "too_early":
        # Until then the intervals are wide however clear the gap, and the answer cannot say why.
        unit = report.criteria[goal["criterion"]]["unit"]
        blocks.append(
            Paragraph(adaptive.verdict_sentence(goal["verdict"], goal["goal"], unit), "warning")
        )
    if with_warnings:
        blocks += [Paragraph(translated(warning), "warning") for warning in report.warnings]
    if not report.design["n"]:
        unjudged = [one for one in report.criteria.values() if "new_systems" in one]
        blocks += [Section(label_of(one), list(assisted_blocks(one))) for one in unjudged]
        return [*blocks, *standings.sections(report)]
    blocks += [*standings.final_section(report), *reproduction_blocks(report)]
    for name, result in report.criteria.items():
        blocks.append(Section(label_of(result), list(_criterion(report, name))))
    blocks.append(Section(_("Comments"), given.written(report), is_detail=True))
    blocks += [raters_section(report), *cards.card_blocks(report), *standings.sections(report)]
    if "chats" in report.sections:
        blocks += protocols.chat_blocks(report.sections["chats"])
    blocks += [*_metrics(report), *metrics.study_blocks(report)]
    citation = report.design["citation"]
    if citation and report.design["adapted"]:
        citation = _("Adapted from %(citation)s") % {"citation": citation}
    notes = [translated(note) for note in report.design["notes"]] if with_warnings else []
    method = [
        Paragraph(methods_paragraph(report), "quote"),
        *(Paragraph(text, "note") for text in (citation, report.signature, prose(notes)) if text),
    ]
    return [*blocks, Section(_("Method"), method)]


def _criterion(report: Results, name: str) -> Iterator[Block]:
    result = report.criteria[name]
    yield from given.asked_note(result)
    if not result["n"]:
        yield Paragraph(_("There are no counted judgments yet."), "note")
        return
    if result["systems"]:
        yield systems.ranking_chart(result)
        yield systems.ranking_table(result)
        if _is_first_with_its_method(report, name):
            yield Paragraph(systems.method_note(result), "note")
        yield head_to_head(result)
        yield from systems.other_pair_scores(result)
    elif result["level"] == "nominal":
        yield systems.label_table(result)
    elif texts := given.written(report, name):
        yield from texts
    else:
        yield Paragraph(translated(result["reason"]), "note")
    yield from given.distribution_section(result)
    yield from assisted_blocks(result)
    yield from style_blocks(result)
    yield from protocols.criterion_blocks(result)
    yield from adaptive.criterion_blocks(report, name)
    yield from systems.both_ways(result)
    if result["agreement"]:
        yield agreement_section(result)
    yield gold_section(result)
    if "diagnosis" in result:
        yield diagnosis_section(result)


def _metrics(report: Results) -> list[Block]:
    """After agreement and raters, which say how far people can be the yardstick."""
    found = {name: metrics.criterion_blocks(report, name) for name in report.criteria}
    if len(found) == 1:
        return next(iter(found.values()))
    title = _("Metrics against %(criterion)s")
    return [
        Section(title % {"criterion": label_of(report.criteria[name])}, blocks)
        for name, blocks in found.items()
    ]


def _is_first_with_its_method(report: Results, name: str) -> bool:
    methods = {key: r["method"]["description"] for key, r in report.criteria.items() if r["method"]}
    return name == next(key for key, method in methods.items() if method == methods[name])


def _groups(report: Results, with_warnings: bool) -> list[Block]:
    groups = report.groups.items()
    return [
        Paragraph(_("Each group is analysed on its own."), "answer"),
        Facts([(name, prose(answers(group))) for name, group in groups]),
        *combined_tables(report.groups),
        *(
            Section(name, page(group, with_warnings=with_warnings), folded=True, group=name)
            for name, group in groups
        ),
    ]
