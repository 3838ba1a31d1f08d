"""Which raters to trust. A verdict changes no score: excluding is the researcher's decision."""

from collections.abc import Sequence

from evalhub.i18n import _
from evalhub.progress import Progress
from evalhub.report.evidence import Evidence
from evalhub.report.extensions import Extension
from evalhub.report.model import Report
from evalhub.report.phrases import phrase
from evalhub.report.raters.cards import card_blocks
from evalhub.report.raters.verdicts import judge_raters


def _extend(report: Report, evidence: Evidence, progress: Progress) -> None:
    progress(_("Checking raters"), 0, 1)
    verdicts = judge_raters(evidence)
    for rater in report.raters:
        if verdict := verdicts.get(rater["name"]):
            rater.update(passed=verdict.passed, card=verdict.card)
    counted = [r for r in report.raters if r["passed"] is False and not r["excluded"]]
    if counted:
        report.warnings.append(
            phrase(
                "Raters who failed the quality checks but are still counted: %(n)s. Read their "
                "cards, and consider excluding them.",
                n=len(counted),
            )
        )


def _method_sentences(report: Report) -> Sequence[str]:
    cards = [rater["card"] for rater in report.raters if "card" in rater]
    checks = {
        "control_test": _("degraded outputs"),
        "repeats": _("repeated outputs"),
        "known_answers": _("items with known answers"),
        "attention_checks": _("attention checks"),
    }
    used = [name for key, name in checks.items() if any(card[key].get("n") for card in cards)]
    if not used:
        return []
    return [
        _(
            "Raters were checked by their agreement with others and by control items "
            "(%(controls)s); on the pooled evidence, %(failed)s of %(raters)s were found careless."
        )
        % {
            "controls": _(", ").join(used),
            "failed": sum(rater["passed"] is False for rater in report.raters),
            "raters": len(cards),
        }
    ]


EXTENSION = Extension(_extend, study_blocks=card_blocks, method_sentences=_method_sentences)
