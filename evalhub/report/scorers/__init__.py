"""A protocol's own figures. A question names one of `SCORERS` as its `scorer`."""

from evalhub.i18n import _
from evalhub.progress import Progress
from evalhub.report.blocks import Block
from evalhub.report.evidence import Evidence
from evalhub.report.extensions import Extension
from evalhub.report.model import Json, Report
from evalhub.report.scorers import chats, editing, huse, reading, spans, votes
from evalhub.report.scorers.scorer import Scorer

__all__ = ["EXTENSION", "SCORERS"]

SCORERS = {
    "best_worst": votes.BEST_WORST,
    "hter": editing.HTER,
    "huse": huse.HUSE,
    "lite_pyramid": votes.LITE_PYRAMID,
    "majority": votes.MAJORITY,
    "reading_time": reading.READING_TIME,
    "spans": spans.SPANS,
    "ssa": votes.SSA,
    "turing": votes.TURING,
}


def _extend(report: Report, evidence: Evidence, progress: Progress) -> None:
    for criterion in evidence.design.criteria:
        result, scorer = report.criteria[criterion.name], SCORERS.get(criterion.scorer)
        if scorer is None or not result["systems"]:
            continue
        if scorer.figures:
            if (figures := scorer.figures(evidence, criterion)) is None:
                continue
            result["figures"] = figures
        result["scorer"] = criterion.scorer
        if scorer.raw_label:
            result["raw_label"] = scorer.raw_label
        if scorer.raw:
            plain = scorer.raw(evidence.counted(criterion))
            for system in result["systems"]:
                system["raw"] = plain.get(system["name"])
    if bots := chats.chat_figures(evidence):
        report.sections["chats"] = bots


def _scorer_of(result: Json) -> Scorer:
    return SCORERS.get(result.get("scorer", ""), Scorer())


def _criterion_blocks(report: Report, name: str) -> list[Block]:
    result = report.criteria[name]
    show = _scorer_of(result).blocks
    return list(show(result)) if show else []


def _study_blocks(report: Report) -> list[Block]:
    return chats.chat_blocks(report.sections["chats"]) if "chats" in report.sections else []


def _method_sentences(report: Report) -> list[str]:
    sentences = (_scorer_of(result).method for result in report.criteria.values())
    return [_(sentence) for sentence in dict.fromkeys(sentences) if sentence]


EXTENSION = Extension(_extend, _criterion_blocks, _study_blocks, _method_sentences)
