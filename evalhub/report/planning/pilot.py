"""Past judgments as the assumptions of a plan, or the pool of a replay."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from evalhub import stats
from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _
from evalhub.core.study import Study
from evalhub.errors import InputError
from evalhub.planning.allocation import WARM_UP, Judgments
from evalhub.planning.assumptions import SECONDS_OTHERWISE, Assumptions, find_criterion
from evalhub.planning.pools import PairPool, Pool, ScorePool
from evalhub.planning.sizing import FEW_RATERS
from evalhub.report import ranking
from evalhub.report.observations import Observations, codes, joint_codes
from evalhub.report.pairs import screens, system_pairs
from evalhub.stats.power import Variances

# Where a pilot cannot show raters' tastes: their variance over that of one judgment in WMT22.
_USUAL_TASTE = 0.06
_SMALL_PILOT = 100


def _judged(study: Study, criterion: str | None) -> tuple[Criterion, pd.DataFrame]:
    chosen = find_criterion(study.design.criteria, criterion)
    return chosen, Observations(study).counted(chosen)


def assumptions_from(study: Study, criterion: str | None = None) -> Assumptions:
    chosen, rows = _judged(study, criterion)
    compared = chosen.level == "rank"
    if compared:
        fitted = _pair_variances(rows)
    else:
        fitted = dict(ranking.rank(rows, chosen, replace(study.design, method="default")).variances)
    if not fitted:
        raise InputError(
            _("The pilot is too small or too uniform to measure its noise. Collect more of it.")
        )
    if "screen_system" in fitted:
        # With more raters this part would shrink, so the plan errs on the safe side.
        fitted["document_system"] = fitted.get("document_system", 0) + fitted["screen_system"]
    variances, warnings = _completed(fitted, rows, compared)
    raters = rows["rater_code"].nunique()
    if len(rows) < _SMALL_PILOT or raters < FEW_RATERS:
        warnings.append(_("The pilot has few judgments or few raters, so this plan is rough."))
    shown = int(rows.groupby(screens(rows))["output_code"].nunique().max()) if compared else 1
    timed = rows.loc[rows["seconds"] > 0, "seconds"]
    documents = (
        rows["document"].nunique() if "document_system" in fitted and "document" in rows else 0
    )
    if not compared and (rows["part"] != "").any():
        parts = rows["unit_code"].nunique() / rows["output_code"].nunique()
        variances = _over_parts(variances, parts, has_documents=documents > 1)
    return Assumptions(
        chosen,
        variances,
        # People pause, so the longest times say little about the work.
        seconds=timed.clip(upper=timed.quantile(0.95)).mean()
        if len(timed)
        else SECONDS_OTHERWISE * shown,
        source=_("Variances come from a pilot of %(items)s items and %(raters)s raters.")
        % {"items": f"{rows['item_code'].nunique():,}", "raters": raters},
        outputs_per_screen=shown,
        items_per_document=rows["item_code"].nunique() / documents if documents else 1.0,
        warnings=tuple(warnings),
    )


def _pair_variances(rows: pd.DataFrame) -> dict[str, float]:
    """Fit each pair's outcomes like one system's scores. Two systems share in each effect."""
    pairs = system_pairs(rows)
    swap = pairs["first"] > pairs["second"]
    names = np.sort(pairs[["first", "second"]].to_numpy(), axis=1)
    fitted = stats.rank_scores(
        pairs["outcome"].where(~swap, 1 - pairs["outcome"]),
        joint_codes(pd.DataFrame(names, columns=["a", "b"]), "a", "b"),
        pairs["item_code"],
        pairs["rater_code"],
    ).variances
    merged = {"output": ("item", "output"), "rater_system": ("rater", "rater_system")}
    return {name: fitted[name] for name in fitted.keys() & {"residual"}} | {
        name: sum(fitted.get(term, 0.0) for term in terms) / 2
        for name, terms in merged.items()
        if fitted.keys() & terms
    }


def _over_parts(variances: Variances, parts: float, has_documents: bool) -> Variances:
    """The model was fitted to turns or content units, but a plan counts whole outputs."""
    # Without documents, the model's documents are the items.
    own = 0.0 if has_documents else variances.document_system
    return Variances(
        own + variances.output / parts,
        variances.rater_system,
        variances.residual / parts,
        variances.document_system - own,
    )


def _completed(
    fitted: dict[str, float], rows: pd.DataFrame, compared: bool
) -> tuple[Variances, list[str]]:
    """Fill in the terms that the pilot's design cannot separate."""
    warnings, residual = [], fitted["residual"]
    output = fitted.get("output")
    if output is None and "item" in fitted and rows.groupby("item")["system"].nunique().max() == 1:
        output = fitted["item"]
        warnings.append(
            _("With one system, the pilot cannot show what sharing items saves.")
            if rows["system"].nunique() == 1
            else _("The pilot's systems share no items, so it cannot show what sharing them saves.")
        )
    elif output is None:
        residual /= 2
        # A comparison's outcome holds the effects of two outputs.
        output = residual / 2 if compared else residual
        warnings.append(
            _(
                "No output of the pilot was judged twice, so half of its noise is put down to the "
                "raters. The plan is surest with one rater for each item."
            )
        )
    taste = fitted.get("rater_system")
    if taste is None:
        taste = _USUAL_TASTE * (output + residual)
        warnings.append(
            _("The pilot cannot show how raters' tastes differ; a usual value is used.")
        )
    return Variances(output, taste, residual, fitted.get("document_system", 0.0)), warnings


def pool_from(
    study: Study, criterion: str | None = None, without: Collection[str] = ()
) -> tuple[Pool, list[str]]:
    """The pool, and the names of its systems in the order of their codes."""
    chosen, rows = _judged(study, criterion)
    present = sorted(set(rows["system"].unique()) - {""})
    if unknown := set(without) - set(present):
        raise InputError(
            _("There is no system %(name)s. The systems are: %(names)s.")
            % {"name": min(unknown), "names": ", ".join(present)}
        )
    names = pd.Index([name for name in present if name not in without])
    rows = rows[rows["system"].isin(names)]
    if len(names) < 2:
        raise InputError(_("A replay needs judgments of at least two systems."))
    pool: Pool
    if chosen.level == "rank":
        pairs = system_pairs(rows)
        first, second = names.get_indexer(pairs["first"]), names.get_indexer(pairs["second"])
        pool = PairPool(first, second, pairs["outcome"].to_numpy(), len(names))
        systems = np.append(first, second)
    else:
        values = rows["value"].to_numpy() * (1 if chosen.higher_is_better else -1)
        systems, items = names.get_indexer(rows["system"]), joint_codes(rows, "item_code", "part")
        pool = ScorePool(Judgments(values, systems, items, codes(rows["rater_code"]), len(names)))
    counts = np.bincount(systems, minlength=len(names))
    if counts.min() < 2 * WARM_UP:
        if chosen.level == "rank":
            message = _("A replay needs each system in %(n)s pairs, but %(name)s is in %(count)s.")
        else:
            message = _(
                "A replay needs %(n)s judgments of each system, but %(name)s has %(count)s."
            )
        raise InputError(
            message % {"n": 2 * WARM_UP, "name": names[counts.argmin()], "count": counts.min()}
        )
    return pool, list(names)
