"""What the report and the dashboard say about an adaptive study."""

from collections.abc import Iterator, Sequence

from evalhub.core.criteria import JudgmentUnit
from evalhub.core.i18n import _
from evalhub.planning.allocation import WARM_UP
from evalhub.planning.stopping import FEWEST_JUDGMENTS, FEWEST_RATERS
from evalhub.report.blocks import Block, Paragraph, Section
from evalhub.report.layout.words import counted, series, unit_plural
from evalhub.report.numbers import count
from evalhub.report.phrases import prose
from evalhub.report.results import Results
from evalhub.report.schema.study import Adaptive, Verdict


def verdict_sentence(verdict: Verdict, goal: str, unit: JudgmentUnit) -> str:
    """A verdict in the reader's language."""
    values = {
        "leader": verdict["leader"],
        "close": _pairs(verdict["close_pairs"]),
        "rivals": series([b for _a, b in verdict["close_pairs"]]),
    }
    match verdict["state"], goal:
        case "too_early", _goal:
            return _(
                "Too early to say. A verdict needs %(each)s of every system, and %(raters)s "
                "raters with at least %(judgments)s each."
            ) % {
                "each": counted(WARM_UP, unit),
                "raters": FEWEST_RATERS,
                "judgments": counted(FEWEST_JUDGMENTS, unit),
            }
        case "settled", "best":
            return _("Settled: %(leader)s is better than every other system.") % values
        case "settled", _goal:
            return _("Settled: every system has its place, and %(leader)s is first.") % values
        case "too_close", "best":
            return _("Too close to matter: %(leader)s and %(rivals)s share the lead.") % values
        case "too_close", _goal:
            return _("Too close to matter: %(close)s. Every other order is settled.") % values
    return _still_open(verdict, unit)


def _still_open(verdict: Verdict, unit: JudgmentUnit) -> str:
    sentences = [_("Still open: %(pairs)s.") % {"pairs": _pairs(verdict["open_pairs"])}]
    if more := verdict["more_judgments"]:
        # Two digits are already more than such a forecast knows.
        about = count(max(round(more, 2 - len(str(more))), 10))
        forecast = _("If the gaps hold, it needs about %(n)s more %(judgments)s.")
        sentences.append(forecast % {"n": about, "judgments": unit_plural(unit)})
    else:
        sentences.append(
            _(
                "Some gaps are so small that no end is in sight. A larger negligible difference "
                "would let the study call them too close to matter."
            )
        )
    if verdict["needs_raters"]:
        sentences.append(_("They must come from new raters, since today's differ in taste."))
    return prose(sentences)


def _pairs(pairs: Sequence[Sequence[str]]) -> str:
    return series([f"{a} / {b}" for a, b in pairs])


def criterion_blocks(report: Results, name: str) -> list[Block]:
    blocks: list[Block] = []
    adaptive = report.sections.get("adaptive")
    if adaptive and adaptive["criterion"] == name:
        caution = _(
            "Systems were judged on different numbers of items, so compare their scores, not "
            "their raw means. A study that stops at a clear lead tends to overstate its size; the "
            "interval allows for that. Tests in the other sections do not: read those as hints."
        )
        sentence = verdict_sentence(
            adaptive["verdict"], adaptive["goal"], report.criteria[name]["unit"]
        )
        blocks.append(
            Section(_("Adaptive design"), [Paragraph(sentence), Paragraph(caution, "note")])
        )
    return blocks


def method_sentences(report: Results) -> list[str]:
    adaptive = report.sections.get("adaptive")
    sentences = list(_design(adaptive, report)) if adaptive else []
    variates = [r["control_variate"] for r in report.criteria.values() if "control_variate" in r]
    if variates:
        sentences.append(
            _(
                "%(metric)s, computed on all %(outputs)s outputs, served as a control variate: "
                "it corrects each system's score for which of its outputs happened to be judged."
            )
            % {"metric": variates[0]["metric"], "outputs": count(variates[0]["outputs"])}
        )
    return sentences


def _design(adaptive: Adaptive, report: Results) -> Iterator[str]:
    if adaptive["goal"] == "best":
        yield _("Judgments were allocated adaptively, to find the best system.")
    else:
        yield _("Judgments were allocated adaptively, to order all systems.")
    yield _("Each batch of items went to the systems whose place was most in doubt.")
    if adaptive["informative_items"]:
        yield _("Items on which the systems differ most came first, which biases absolute scores.")
    if adaptive["budget"]:
        budget = counted(adaptive["budget"], report.criteria[adaptive["criterion"]]["unit"])
        yield _("The budget was %(judgments)s.") % {"judgments": budget}
    if size := adaptive["negligible"]:
        if report.criteria[adaptive["criterion"]]["level"] == "rank":
            yield _("Win rates within %(size)g of a half counted as negligible.") % {"size": size}
        else:
            yield _("Differences under %(size)g counted as negligible.") % {"size": size}
    if adaptive["verdict"]["state"] in ("settled", "too_close"):
        yield _("The stopping rule was met.")
    else:
        yield _("The stopping rule had not been met at the time of this analysis.")
