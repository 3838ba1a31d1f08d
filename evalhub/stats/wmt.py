"""The recipes of WMT's shared tasks, for reproducing their rankings."""

from dataclasses import replace
from itertools import combinations, permutations
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray
from scipy import special

from evalhub.core.i18n import _
from evalhub.core.phrases import phrase
from evalhub.core.progress import Progress, no_progress
from evalhub.stats.codes import Codes, Column, Floats, check_lengths, encode, numbers
from evalhub.stats.pairs import Pairs
from evalhub.stats.ranking import (
    SIGNIFICANCE,
    Comparison,
    Ranking,
    SystemScore,
    best_first,
    cluster_numbers,
    rank_ranges,
)

_FIRST_SIGMA = 0.5
_DRAW_PROBABILITY = 0.25


def wmt_direct_assessment(
    values: Column, systems: Column, items: Column, raters: Column, *, counted: Column | None = None
) -> Ranking:
    """Rank by the mean over items of raters' z-scores, with uncorrected one-sided rank-sum tests.

    Every row enters its rater's mean and standard deviation. Only the `counted` rows, which for
    WMT are the system and repeat rows, enter a system's score.
    """
    method = "wmt_direct_assessment"
    check_lengths(values, systems, items, raters, counted)
    rows = _frame(values, systems, items)
    by_rater = rows["raw"].groupby(encode(raters).codes)
    varied = by_rater.transform("max") > by_rater.transform("min")
    rows["score"] = (rows["raw"] - by_rater.transform("mean")) / by_rater.transform("std")
    dropped = int((by_rater.max() == by_rater.min()).sum())
    note = phrase("Raters left out because their scores never vary: %(raters)s.", raters=dropped)
    warnings = (note,) if dropped else ()
    rows = rows[varied if counted is None else varied & np.asarray(counted, dtype=bool)]
    if rows.empty:
        return Ranking(method, warnings=warnings)

    # Rounding keeps ties between items the same in whatever order their scores were added up.
    means = rows.groupby(["system", "item"])[["score", "raw"]].mean().round(12)
    by_system = means.groupby("system")
    samples = [sample.to_numpy() for _name, sample in by_system["score"]]
    p = np.ones((len(samples), len(samples)))
    for a, b in permutations(range(len(samples)), 2):
        p[a, b] = scipy.stats.mannwhitneyu(samples[a], samples[b], alternative="greater").pvalue
    table = by_system.mean().assign(
        n=rows.groupby("system").size(), error=by_system["score"].sem(), df=by_system.size() - 1
    )
    ranking = _from_tests(method, table, p, one_sided=True)
    # Here a cluster ends after any system that beats all those below it.
    order = best_first(table["score"].to_numpy())
    beats = p[np.ix_(order, order)] < SIGNIFICANCE
    cuts = np.cumsum([1, *(beats[k, k + 1 :].all() for k in range(len(order) - 1))])
    ranked = (replace(s, cluster=int(cut)) for s, cut in zip(ranking.systems, cuts, strict=True))
    return replace(ranking, systems=tuple(ranked), warnings=warnings)


def wmt_error_spans(
    values: Column, systems: Column, items: Column, *, domains: Column | None = None
) -> Ranking:
    """Rank as WMT24 ranks error-span scores: by the mean over domains of raw scores.

    Each domain gets a two-sided signed-rank test on the items of both systems. Stouffer's method
    combines them, with no correction for the number of pairs.
    """
    method = "wmt_error_spans"
    check_lengths(values, systems, items, domains)
    rows = _frame(values, systems, items)
    if rows.empty:
        return Ranking(method)
    rows["domain"] = 0 if domains is None else encode(domains).codes
    means = rows.groupby(["system", "domain", "item"])["raw"].mean()
    by_domain = means.groupby(["system", "domain"]).agg(["mean", "sem", "size"])
    by_system = by_domain.assign(variance=by_domain["sem"] ** 2).groupby("system")
    table = pd.DataFrame(
        {
            "score": by_system["mean"].mean(),
            "raw": means.groupby("system").mean(),
            "n": rows.groupby("system").size(),
            "error": by_system["variance"].sum(skipna=False) ** 0.5 / by_system.size(),
            "df": by_system["size"].sum() - by_system.size(),
        }
    )
    grids = [grid.to_numpy() for _domain, grid in means.unstack("system").groupby("domain")]
    p = np.ones((len(table), len(table)))
    for a, b in combinations(range(len(table)), 2):
        p[a, b] = p[b, a] = _signed_rank([grid[:, a] - grid[:, b] for grid in grids])
    return _from_tests(method, table, p, one_sided=False)


def trueskill(
    firsts: Column,
    seconds: Column,
    outcomes: Column,
    *,
    runs: int = 1000,
    max_matches: int | None = None,
    seed: int = 1,
    progress: Progress = no_progress,
) -> Ranking:
    """TrueSkill as WMT ran it: the mean skill over `runs`, each on resampled comparisons.

    A run plays one match more than there are comparisons, or `max_matches`. Intervals and rank
    ranges hold the middle 95% of runs, and a cluster ends where rank ranges do not overlap.
    """
    pairs = Pairs.read(firsts, seconds, outcomes)
    counts = pairs.played().sum(axis=1)
    if not counts.any():
        return Ranking("trueskill")
    matches = min(len(outcomes) + 1, max_matches or len(outcomes) + 1)
    skills = _play(pairs, runs, matches, np.random.default_rng(seed), progress)
    scores, order = skills.mean(axis=0), best_first(skills.mean(axis=0))
    low, high = _middle(skills)
    leads = skills[:, :, None] - skills[:, None, :]
    top, bottom = _middle(1 + (leads < 0).sum(axis=2))
    beats = bottom[order, None] < top[order]
    systems = tuple(
        SystemScore(
            name=pairs.names[i],
            score=float(scores[i]),
            low=float(low[i]),
            high=float(high[i]),
            n=int(counts[i]),
            cluster=cluster,
            rank_range=(int(top[i]), int(bottom[i])),
        )
        for i, cluster in zip(order, cluster_numbers(beats), strict=True)
    )
    lowest, highest = _middle(leads)
    comparisons = tuple(
        Comparison(
            pairs.names[a],
            pairs.names[b],
            float(scores[a] - scores[b]),
            low=float(lowest[a, b]),
            high=float(highest[a, b]),
            significant=bool(bottom[a] < top[b]),
            reason=_("WMT's TrueSkill compares rank ranges, and has no p-values."),
        )
        for a, b in combinations(order, 2)
    )
    return Ranking("trueskill", systems, comparisons)


def _frame(values: Column, systems: Column, items: Column) -> pd.DataFrame:
    system = encode(systems)
    return pd.DataFrame(
        {"raw": numbers(values), "system": system.names[system.codes], "item": encode(items).codes}
    )


def _signed_rank(differences_by_domain: list[Floats]) -> float:
    shared = (gaps[np.isfinite(gaps)] for gaps in differences_by_domain)
    p = [scipy.stats.wilcoxon(gaps).pvalue for gaps in shared if gaps.any()]
    if not p:
        return 1.0
    return float(scipy.stats.combine_pvalues(np.clip(p, 1e-300, 1 - 1e-16), "stouffer").pvalue)


def _from_tests(method: str, table: pd.DataFrame, p: Floats, *, one_sided: bool) -> Ranking:
    """Rank the table's systems; a one-sided `p[a, b]` tests that `a` is above `b`."""
    order = best_first(table["score"].to_numpy())
    table, p = table.iloc[order], p[np.ix_(order, order)]
    beats = p < SIGNIFICANCE if one_sided else np.triu(p < SIGNIFICANCE)
    margins = (special.stdtrit(table["df"], 0.975) * table["error"]).to_numpy()
    systems = tuple(
        SystemScore(
            name=row.Index,
            score=float(row.score),
            low=None if np.isnan(margin) else float(row.score - margin),
            high=None if np.isnan(margin) else float(row.score + margin),
            n=int(row.n),
            cluster=cluster,
            rank_range=ranks,
            raw=float(row.raw),
            reason=_("Too few items vary to give an interval.") if np.isnan(margin) else "",
        )
        for row, margin, cluster, ranks in zip(
            table.itertuples(), margins, cluster_numbers(beats), rank_ranges(beats), strict=True
        )
    )
    comparisons = tuple(
        Comparison(
            a=systems[a].name,
            b=systems[b].name,
            difference=systems[a].score - systems[b].score,
            p=float(p[a, b]),
            p_adjusted=float(p[a, b]),
            significant=bool(beats[a, b]),
            reason=_("WMT's rank test gives no interval for a difference."),
        )
        for a, b in combinations(range(len(systems)), 2)
    )
    return Ranking(method, systems, comparisons)


def _middle(runs: NDArray[Any]) -> tuple[Floats, Floats]:
    ordered, cut = np.sort(runs, axis=0), int(0.025 * len(runs))
    return ordered[cut], ordered[-1 - cut]


def _play(
    pairs: Pairs, runs: int, matches: int, rng: np.random.Generator, progress: Progress
) -> Floats:
    """Each run's final skills. The runs play side by side, one match each at a time."""
    size, run = len(pairs.names), np.arange(runs)
    tallies = np.triu([pairs.table(outcome) for outcome in (1, 0.5, 0)], k=1)
    total = tallies.sum()
    drawn = rng.multinomial(int(total), tallies.ravel() / total, runs).reshape(runs, 3, size, size)
    wins, ties, losses = np.moveaxis(drawn + drawn[:, ::-1].swapaxes(2, 3), 1, 0)
    played = wins + ties + losses
    met = played > 0
    noise = 2 * (_FIRST_SIGMA * matches / 40) ** 2
    margin = special.ndtri((_DRAW_PROBABILITY + 1) / 2) * np.sqrt(noise)
    skills = np.zeros((runs, size))
    # A system that a resample left without comparisons must never be the one chosen to play.
    variances = np.where(met.any(axis=2), _FIRST_SIGMA**2, 0.0)
    for match in range(matches):
        if match % 500 == 0:
            progress(_("Playing TrueSkill matches"), match, matches)
        a = variances.argmax(axis=1)
        closeness = np.exp(-np.abs(skills - skills[run, a, None])) * met[run, a]
        b = _draw(closeness, rng)
        judgment = rng.random(runs) * played[run, a, b] - wins[run, a, b]
        tied = (judgment >= 0) & (judgment < ties[run, a, b])
        winner, loser = np.where(judgment < 0, (a, b), (b, a))
        own = variances[run, winner], variances[run, loser]
        scale = np.sqrt(noise + own[0] + own[1])
        lead = skills[run, winner] - skills[run, loser]
        shift, shrink = _truncation(lead / scale, margin / scale, tied)
        for system, variance, sign in zip((winner, loser), own, (1, -1), strict=True):
            skills[run, system] += sign * variance / scale * shift
            variances[run, system] = variance * (1 - variance / scale**2 * shrink)
    return skills


def _draw(weights: Floats, rng: np.random.Generator) -> Codes:
    running = weights.cumsum(axis=1)
    return (running > rng.random((len(weights), 1)) * running[:, -1:]).argmax(axis=1)


def _truncation(lead: Floats, margin: Floats, tied: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """TrueSkill's v and w: the mean and lost variance of a normal cut to fit the outcome."""
    lower = np.where(tied, -margin, margin) - lead
    upper = np.where(tied, margin - lead, 20.0)
    mass = np.sqrt(2 * np.pi) * (special.ndtr(-lower) - special.ndtr(-upper))
    at_lower, at_upper = np.exp(-(lower**2) / 2) / mass, np.exp(-(upper**2) / 2) / mass
    shift = at_lower - at_upper
    return shift, shift**2 + upper * at_upper - lower * at_lower
