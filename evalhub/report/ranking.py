"""Systems, best first, with the tests between them."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from evalhub import stats
from evalhub.core.criteria import Criterion
from evalhub.core.design import COHORT
from evalhub.core.i18n import gettext_noop
from evalhub.core.kinds import Kind
from evalhub.core.progress import Progress, no_progress
from evalhub.core.study import RATERS_ARE_VOTES, Design
from evalhub.report.observations import Observations, bounds_of, joint_codes
from evalhub.report.pairs import item_pairs, system_pairs
from evalhub.report.phrases import phrase
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.figures import Sizes
from evalhub.report.schema.ranking import Method, Pair, Place, System, Test
from evalhub.stats.ranking import Comparison, Ranking, places_of

# As a second opinion beside Bradley-Terry, TrueSkill need not play WMT's thousand full runs.
_BRIEF_TRUESKILL: dict[str, Any] = {"runs": 100, "max_matches": 2000}
_RANDOM_EFFECTS = {
    "rater": gettext_noop("rater"),
    "item": gettext_noop("item"),
    "output": gettext_noop("output"),
    "rater_system": gettext_noop("rater × system"),
    "document": gettext_noop("document"),
    "document_system": gettext_noop("document × system"),
    "screen": gettext_noop("screen"),
    "screen_system": gettext_noop("screen × system"),
}
_EFFECTS_OF_TRIALS = {
    "item": gettext_noop("trial"),
    "document": gettext_noop("task"),
    "document_system": gettext_noop("task × system"),
}


def recipe(criterion: Criterion, design: Design) -> str:
    """The name of the method that ranks systems on this criterion."""
    if criterion.level == "rank":
        return "wmt_trueskill" if design.method == "wmt" else "bradley_terry"
    is_a_rating = criterion.level in ("interval", "ordinal") and criterion.higher_is_better
    if design.method == "wmt" and is_a_rating:
        return "wmt_error_spans" if design.protocol == "esa" else "wmt_direct_assessment"
    return "mixed_model"


def rank(
    rows: pd.DataFrame,
    criterion: Criterion,
    design: Design,
    *,
    stability: bool = False,
    progress: Progress = no_progress,
) -> Ranking:
    """Rank systems on some rows of `Observations.all_rows`. Only WMT's z-scores read controls."""
    name = recipe(criterion, design)
    if design.options.get(RATERS_ARE_VOTES):
        rows = rows.assign(rater_code=0)
    if name == "wmt_direct_assessment":
        rows = rows[~rows["kind"].isin([Kind.TUTORIAL, Kind.QUALIFICATION])]
        counted = rows["kind"].isin([Kind.REAL, Kind.REPEAT])
        columns = rows["value"], rows["system"], _segments(rows), rows["rater_code"]
        return stats.wmt_direct_assessment(*columns, counted=counted)
    rows = rows[rows["kind"] == Kind.REAL]
    if name == "wmt_error_spans":
        domains = _known(rows, "domain")
        return stats.wmt_error_spans(
            rows["value"], rows["system"], _segments(rows), domains=domains
        )
    if name == "mixed_model":
        return _mixed_model(rows, criterion, stability, progress)
    pairs = system_pairs(rows)
    if name == "wmt_trueskill":
        return stats.trueskill(*_outcomes(pairs), seed=design.seed, progress=progress)
    return stats.bradley_terry(
        *_outcomes(pairs),
        items=clusters_of(pairs),
        raters=pairs["rater_code"],
        stability=stability,
        progress=progress,
    )


def clusters_of(pairs: pd.DataFrame) -> pd.Series:
    documents = _documents(pairs)
    return pairs["item_code"] if documents is None else documents


def _mixed_model(
    rows: pd.DataFrame, criterion: Criterion, stability: bool, progress: Progress
) -> Ranking:
    documents = _documents(rows)
    if documents is None and (rows["part"] != "").any():
        documents = rows["item"]
    return stats.rank_scores(
        rows["value"],
        rows["system"],
        _segments(rows),
        rows["rater_code"],
        outputs=rows["unit_code"],
        documents=documents,
        rounds=_known(rows, "round"),
        screens=_screens(rows),
        cohorts=_known(rows, COHORT),
        higher_is_better=criterion.higher_is_better,
        bounds=bounds_of(criterion),
        stability=stability,
        progress=progress,
    )


def _documents(rows: pd.DataFrame) -> pd.Series | None:
    """An item outside any document is a document of its own."""
    documents = _known(rows, "document")
    return None if documents is None else documents.where(documents != "", "\x1f" + rows["item"])


def are_trials(rows: pd.DataFrame) -> bool:
    """Whether the items are repeated runs of tasks, which then stand in the column of documents."""
    if "trial" not in rows or "document" not in rows:
        return False
    items = rows[["item", "document"]].drop_duplicates().astype(str)
    return all(item.startswith(f"{task}/") for item, task in items.itertuples(index=False))


def _screens(rows: pd.DataFrame) -> np.ndarray | None:
    """A judgment that was made on no document's screen had a screen of its own."""
    if (screens := _known(rows, "document_screen")) is None:
        return None
    shown = rows.assign(document_screen=screens, task_code=rows["task_code"].where(screens == ""))
    return joint_codes(shown, "document_screen", "task_code")


def _segments(rows: pd.DataFrame) -> np.ndarray:
    return joint_codes(rows, "item_code", "part")


def _known(rows: pd.DataFrame, column: str) -> pd.Series | None:
    """An optional column, if it tells any rows apart."""
    if column not in rows:
        return None
    values = rows[column].astype("str").fillna("")
    return values if values.nunique() > 1 else None


def _outcomes(pairs: pd.DataFrame) -> tuple[pd.Series, pd.Series, pd.Series]:
    return pairs["first"], pairs["second"], pairs["outcome"]


def plain_means(rows: pd.DataFrame) -> pd.Series:
    """Each system's mean over items, so that an item with more judgments weighs no more."""
    by_item = rows.groupby(["system", "item_code", "part"], sort=False)["value"].mean()
    return by_item.groupby(level="system").mean()


def raw_rises(criterion: Criterion) -> bool:
    """Whether a higher plain mean is better. A mean rank is not, though its strength is."""
    return criterion.level != "rank" and criterion.higher_is_better


def system_rows(ranking: Ranking, rows: pd.DataFrame) -> list[System]:
    """The report's `systems`, with the plain mean over items as `raw`."""
    real = rows[rows["kind"] == Kind.REAL]
    plain, compared = plain_means(real), ranking.method in ("bradley_terry", "trueskill")
    # WMT's recipes have counts of their own. The others' are of pairs, or of parts.
    recount = compared or (ranking.method == "mixed_model" and (real["part"] != "").any())
    judgments, systems = _judgments(real, compared) if recount else {}, []
    for one, place in zip(ranking.systems, _places_for_these_raters(ranking), strict=True):
        system: System = {
            "name": one.name,
            "score": one.score,
            "low": one.low,
            "high": one.high,
            "n": judgments[one.name] if recount else one.n,
            "cluster": one.cluster,
            "rank_range": one.rank_range,
            "raw": plain.get(one.name) if one.raw is None else one.raw,
            "standard_error": one.standard_error,
            "df": one.df,
            "reason": one.reason or None,
            "these_raters": place,
        }
        if compared:
            system["n_pairs"] = one.n
        systems.append(system)
    return systems


def _judgments(real: pd.DataFrame, compared: bool) -> dict[str, int]:
    whole = real if compared else real.drop_duplicates(["system_code", "task_code", "output_code"])
    return whole["system"].value_counts().to_dict()


def replace_ranking(
    result: CriterionResult,
    ranking: Ranking,
    rows: pd.DataFrame,
    observations: Observations,
    criterion: Criterion,
) -> None:
    """Put a better estimate in the place of the plain one. The raw figures stay."""
    before = {system["name"]: system for system in result["systems"]}
    result["systems"] = [
        {**before[row["name"]], **row, "raw": before[row["name"]]["raw"]}
        for row in system_rows(ranking, rows)
    ]
    for system in result["systems"]:
        if ranking.method == "bradley_terry":
            system["bradley_terry"] = system["score"]
    result["comparisons"] = comparison_rows(ranking, observations, criterion)


def _places_for_these_raters(ranking: Ranking) -> Sequence[Place | None]:
    tests = [pair.for_these_raters() for pair in ranking.comparisons]
    if all(test.p is None for test in tests):
        return [None] * len(ranking.systems)
    places = places_of([system.name for system in ranking.systems], tests)
    return [Place(cluster=cluster, rank_range=ranks) for cluster, ranks in places]


def comparison_rows(
    ranking: Ranking, observations: Observations, criterion: Criterion
) -> list[Pair]:
    """The report's `comparisons`, with how often `a` wins, ties and loses."""
    if criterion.level == "rank":
        pairs = system_pairs(observations.counted(criterion))
    else:
        pairs = item_pairs(observations, criterion)
    records = {}
    for met in stats.head_to_head(*_outcomes(pairs)):
        records[met.a, met.b] = met.wins, met.ties, met.losses
        records[met.b, met.a] = met.losses, met.ties, met.wins
    return [_pair(one, *records.get((one.a, one.b), (0, 0, 0))) for one in ranking.comparisons]


def _pair(pair: Comparison, wins: int, ties: int, losses: int) -> Pair:
    return {
        "a": pair.a,
        "b": pair.b,
        "difference": pair.difference,
        **test_of(pair),
        "standard_error": pair.standard_error,
        "df": pair.df,
        "effect_size": pair.effect_size,
        "reason": pair.reason or None,
        "these_raters": test_of(pair.for_these_raters()),
        "wins": wins,
        "ties": ties,
        "losses": losses,
    }


def test_of(pair: Comparison) -> Test:
    return {
        "low": pair.low,
        "high": pair.high,
        "p": pair.p,
        "p_adjusted": pair.p_adjusted,
        "significant": pair.significant,
    }


def add_other_pair_scores(
    systems: list[System], observations: Observations, criterion: Criterion
) -> None:
    """Give each system of a ranking its Bradley-Terry, expected-wins and TrueSkill figure."""
    pairs = _outcomes(system_pairs(observations.counted(criterion)))
    main = {system["name"]: system["score"] for system in systems}
    if observations.design.method == "wmt":
        strength, skill = {s.name: s.score for s in stats.bradley_terry(*pairs).systems}, main
    else:
        brief = stats.trueskill(*pairs, seed=observations.design.seed, **_BRIEF_TRUESKILL)
        strength, skill = main, {s.name: s.score for s in brief.systems}
    wins = stats.expected_wins(*pairs)
    for system in systems:
        name = system["name"]
        system |= {
            "bradley_terry": strength.get(name),
            "expected_wins": wins.get(name),
            "trueskill": skill.get(name),
        }


def sampled(sizes: Sizes) -> str:
    """What the errors allow for. It takes two named raters to see how raters differ."""
    if sizes["raters_named"] and sizes["n_raters"] > 1:
        return phrase("the sampling of both raters and items")
    return phrase("the sampling of items")


def method_of(
    ranking: Ranking, criterion: Criterion, design: Design, sizes: Sizes, *, of_trials: bool
) -> Method:
    name = recipe(criterion, design)
    axis, description = {
        "mixed_model": (phrase("Adjusted mean"), _model_in_words(ranking, of_trials)),
        "bradley_terry": (
            phrase("Bradley-Terry strength"),
            phrase(
                "Scores are Bradley-Terry log-strengths, centred on 0 and fitted to every pair of"
                " systems on a screen, ties included. The 95%% intervals and score tests allow for"
                " %(sampling)s. Two-sided p-values are adjusted by Holm's method over all pairs of"
                " systems, at the 0.05 level.",
                sampling=sampled(sizes),
            ),
        ),
        "wmt_direct_assessment": (
            phrase("Mean z-score"),
            phrase(
                "Following WMT, scores were standardised for each rater, then averaged by segment"
                " and by system. Systems were compared by one-sided rank-sum tests on segment"
                " means at the 0.05 level, with no correction for the number of tests."
            ),
        ),
        "wmt_error_spans": (
            phrase("Mean score"),
            phrase(
                "Following WMT24, raw scores were averaged within each domain and then over"
                " domains. Systems were compared by a two-sided signed-rank test in each domain,"
                " combined by Stouffer's method, at the 0.05 level, with no correction for the"
                " number of tests."
            ),
        ),
        "wmt_trueskill": (
            phrase("TrueSkill"),
            phrase(
                "Following WMT, rankings were expanded into pairs and scored by TrueSkill,"
                " averaged over 1,000 resampled runs. Rank ranges hold 95% of the runs."
            ),
        ),
    }[name]
    return {"name": name, "axis": axis, "description": description, "variances": ranking.variances}


def _model_in_words(ranking: Ranking, of_trials: bool) -> str:
    names = _RANDOM_EFFECTS | _EFFECTS_OF_TRIALS if of_trials else _RANDOM_EFFECTS
    effects = [phrase(name) for term, name in names.items() if term in ranking.variances]
    if effects:
        listed = reduce(lambda a, b: phrase("%(a)s, %(b)s", a=a, b=b), effects)
        model = phrase(
            "Scores are the system means of a linear mixed model of the raw judgments, fitted by"
            " REML with random effects for %(effects)s.",
            effects=listed,
        )
    else:
        model = phrase("Scores are means, as the design separates no rater or item effects.")
    return phrase(
        "%(model)s Differences have t intervals with Satterthwaite's degrees of freedom, lowered"
        " where raters are few. Two-sided p-values are adjusted by Holm's method over all pairs of"
        " systems, at the 0.05 level.",
        model=model,
    )
