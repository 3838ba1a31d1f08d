"""Names and small phrases that several parts of the layout share."""

import unicodedata
from collections.abc import Sequence

from evalhub.core.criteria import Criterion, JudgmentUnit
from evalhub.core.i18n import _, gettext_noop, ngettext
from evalhub.protocols.wording import criterion_label
from evalhub.report.numbers import count, digits_for
from evalhub.report.phrases import Phrase, translated
from evalhub.report.schema.agreement import Coefficient, GoldSummary
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.figures import CriterionName, Sizes
from evalhub.report.schema.ranking import Method, System
from evalhub.report.schema.study import DesignSummary

STATISTICS = {
    "pairwise_kappa": gettext_noop("Pairwise κ"),
    "alpha": gettext_noop("Krippendorff's α"),
    "alpha_nominal": gettext_noop("Krippendorff's α"),
    "alpha_interval": gettext_noop("Krippendorff's α"),
    "fleiss_kappa": gettext_noop("Fleiss' κ"),
    "cohen_kappa": gettext_noop("Cohen's κ"),
    "weighted_kappa": gettext_noop("Cohen's κ with quadratic weights"),
    "intra_kappa": gettext_noop("κ within raters"),
    "intra_alpha": gettext_noop("α within raters"),
    "correlation": gettext_noop("Pearson's r"),
}
_LEVELS = {
    "nominal": gettext_noop("nominal"),
    "ordinal": gettext_noop("ordinal"),
    "interval": gettext_noop("interval"),
}
_GOLD_METHODS = {
    "mace": gettext_noop("MACE"),
    "dawid_skene": gettext_noop("the Dawid-Skene model"),
    "majority": gettext_noop("majority vote"),
    "mean": gettext_noop("rater-adjusted means"),
    "mean_rank": gettext_noop("mean ranks"),
    "typical_edit": gettext_noop("the most typical edit"),
    "derived": gettext_noop("the gold of the criteria that it is made of"),
    "written": gettext_noop("the texts as written"),
}


def statistic_name(key: str, figure: Coefficient) -> str:
    name = _(STATISTICS[key])
    if "level" not in figure:
        return name
    return _("%(statistic)s (%(level)s)") % {
        "statistic": name,
        "level": _(_LEVELS[figure["level"]]),
    }


def main_coefficient(result: CriterionResult) -> str:
    """The key of the one coefficient to quote: the right one for the level of the answers."""
    return "pairwise_kappa" if "pairwise_kappa" in result["agreement"] else "alpha"


def main_agreement(result: CriterionResult) -> tuple[str, Coefficient]:
    key = main_coefficient(result)
    return statistic_name(key, result["agreement"][key]), result["agreement"][key]


def gold_method_name(gold: GoldSummary) -> str:
    return _(_GOLD_METHODS[gold["method"]])


def worded_label(result: CriterionName) -> str:
    """In the reader's language, unless the label is the researcher's own."""
    return criterion_label(Criterion(result["name"], result["level"], label=result["label"]))


def exclusion_reason(reason: str) -> str:
    """A rule's reason is translated; a researcher's is not."""
    return translated(reason) if isinstance(reason, Phrase) else reason


def label_of(result: CriterionResult) -> str:
    label = worded_label(result)
    return label[:1].upper() + label[1:]


def comparatives(result: CriterionResult) -> dict[str, str]:
    """The words that compare systems. They pass no verdict unless the direction is known."""
    if result["direction_known"]:
        words = _("better than"), _("worse than"), _("best")
    elif result["higher_is_better"]:
        words = _("higher than"), _("lower than"), _("highest")
    else:
        words = _("lower than"), _("higher than"), _("lowest")
    return dict(zip(("better_than", "worse_than", "best"), words, strict=True))


def isolated(name: str) -> str:
    """Keep a right-to-left name from reordering the words and figures around it."""
    right_to_left = any(unicodedata.bidirectional(char) in ("R", "AL") for char in name)
    return f"\u2068{name}\u2069" if right_to_left else name


def series(names: Sequence[str], most: int = 6) -> str:
    """`A, B and C`."""
    shown = [isolated(name) for name in names]
    if len(shown) > most:
        shown[most - 1 :] = [_("%(count)s others") % {"count": count(len(shown) - most + 1)}]
    if len(shown) < 2:
        return "".join(shown)
    return _("%(most)s and %(last)s") % {"most": _(", ").join(shown[:-1]), "last": shown[-1]}


def score_digits(systems: Sequence[System]) -> int:
    return digits_for(system["score"] for system in systems)


def ranked_names(result: CriterionResult) -> list[str]:
    return [system["name"] for system in result["systems"]]


def method_of(result: CriterionResult) -> Method:
    """Of a criterion that ranks systems."""
    assert result["method"]
    return result["method"]


def scopes_differ(result: CriterionResult) -> bool:
    """Whether some pair's test for these raters gives another answer than that for others."""
    return any(
        pair["these_raters"]["p"] is not None
        and pair["these_raters"]["significant"] != pair["significant"]
        for pair in result["comparisons"]
    )


def sole_scope(result: CriterionResult) -> str:
    """Whom the tests hold for, where the data allow no test for other raters."""
    if not any(pair["these_raters"]["p"] is not None for pair in result["comparisons"]):
        return ""
    if not result["raters_named"]:
        return _("The raters are not named, so the tests do not allow for their differences.")
    if result["n_raters"] == 1:
        return _("There was one rater, so the tests hold for that person only.")
    return ""


def counted(n: int, unit: JudgmentUnit) -> str:
    """`1,200 judgments`, `108 comparisons` or `1 ranking`."""
    return {
        "judgment": ngettext("%(n)s judgment", "%(n)s judgments", n),
        "comparison": ngettext("%(n)s comparison", "%(n)s comparisons", n),
        "ranking": ngettext("%(n)s ranking", "%(n)s rankings", n),
    }[unit] % {"n": count(n)}


def unit_plural(unit: JudgmentUnit) -> str:
    plurals = {"judgment": _("judgments"), "comparison": _("comparisons"), "ranking": _("rankings")}
    return plurals[unit]


def unit_title(unit: JudgmentUnit) -> str:
    return unit_plural(unit).capitalize()


def amounts(sizes: Sizes | DesignSummary) -> dict[str, str]:
    """`1,200 judgments`, `3 raters` and `1 item`, for use in a sentence."""
    raters, items = sizes["n_raters"], sizes["n_items"]
    people = ngettext("%(n)s rater", "%(n)s raters", raters) % {"n": count(raters)}
    return {
        "judgments": counted(sizes["n"], sizes["unit"]),
        "raters": people if sizes["raters_named"] else _("unnamed raters"),
        "items": ngettext("%(n)s item", "%(n)s items", items) % {"n": count(items)},
    }
