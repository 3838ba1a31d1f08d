"""Arrays in, numbers out. `docs/reference/statistics.md` describes the methods.

Functions take parallel columns with one entry a judgment: lists, NumPy arrays or pandas Series.
A module is imported when one of its names is first used, since SciPy takes long to load.
"""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "adjusted": ["adjusted_means"],
    "agreement": [
        "Estimate",
        "agreement_band",
        "disagreement",
        "fleiss_kappa",
        "krippendorff_alpha",
    ],
    "alternative_annotator": ["alternative_annotator_test"],
    "control_variates": ["ControlVariate", "control_variate"],
    "correlation": ["Correlation", "correlate", "williams_test"],
    "gold": ["Gold", "dawid_skene", "gold_labels", "mace", "majority_vote"],
    "metric_accuracy": ["human_ceiling", "pairwise_accuracy", "soft_pairwise_accuracy"],
    "mixed": ["rank_scores"],
    "pairs": ["HeadToHead", "expand_rankings", "expected_wins", "head_to_head", "ranking_kappa"],
    "ranking": [
        "Comparison",
        "Ranking",
        "RaterChange",
        "Stability",
        "SystemScore",
        "TheseRaters",
        "holm",
    ],
    "rater_pairs": [
        "cohen_kappa",
        "rater_correlations",
        "rater_pair_correlations",
        "rater_pair_kappas",
    ],
    "rater_tests": ["ControlTest", "paired_control_test", "rank_sum_control_test"],
    "reproducibility": ["cv_star"],
    "sequential": ["always_valid", "always_valid_margin", "always_valid_p"],
    "strengths": ["bradley_terry"],
    "wmt": ["trueskill", "wmt_direct_assessment", "wmt_error_spans"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
