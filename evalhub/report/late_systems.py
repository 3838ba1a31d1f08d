"""Keeping the judged outputs of a system that joined late a fair sample of all its outputs.

Where it wrote the same text as an older system, it was judged before anyone saw it. On those items
alone it would look just like that system, however bad the rest of it is.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from evalhub.core.study import Study

_KEYS = ["item", "system"]
_NEARLY_ALL = 0.8
# Work under way, or a sample of the pairs, leaves some outputs of any system unjudged.
_BY_CHANCE = 0.01


def with_fair_samples(study: Study) -> Study:
    """A late system's shared texts count only in step with the texts that are its own."""
    rows, outputs = study.observations, study.outputs
    # An adaptive study passes systems over on purpose.
    if study.design.goal or not outputs.duplicated(["item", "output"]).any():
        return study
    sample = outputs.loc[outputs["item"].isin(rows["item"].unique()), [*_KEYS, "output"]]
    sample = sample.assign(judged=_keys(sample).isin(_keys(rows.drop_duplicates(_KEYS))))
    if sample["judged"].all() or not (early := list(_judged_early(sample))):
        return study
    return replace(study, observations=rows[~_keys(rows).isin(_keys(pd.concat(early)))])


def _judged_early(sample: pd.DataFrame) -> Iterator[pd.DataFrame]:
    texts = sample.groupby(["item", "output"], sort=False).ngroup()
    by_system = sample.assign(text=texts).groupby("system")
    is_old, old_rates = np.zeros(len(sample), dtype=bool), list[float]()
    for system, rate in by_system["judged"].mean().sort_values(ascending=False).items():
        its = by_system.get_group(system)
        is_shared = is_old[its["text"]]
        own, shared = its.loc[~is_shared, "judged"], its[is_shared & its["judged"]]
        usual = np.mean(old_rates or [rate])
        is_behind = len(own) and own.mean() < _NEARLY_ALL * usual
        if is_behind and special.bdtr(own.sum(), len(own), usual) < _BY_CHANCE:
            shuffled = shared.iloc[np.argsort(pd.util.hash_array(shared["item"].to_numpy(object)))]
            yield shuffled[round(own.mean() / usual * len(shared)) :]
        else:
            is_old[its["text"]] = True
            old_rates.append(rate)


def _keys(rows: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(rows[_KEYS])
