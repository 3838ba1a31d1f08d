"""Which items tell systems apart best, from what is known before anyone judges."""

import pandas as pd

from evalhub.core.study import METRIC_PREFIX


def informativeness(outputs: pd.DataFrame) -> pd.Series:
    """A figure for each item of `Study.outputs`; the higher, the more its outputs differ.

    It is the spread of the systems' metric scores, each metric in its own standard deviations.
    Without metrics it is the number of distinct outputs.
    """
    metrics = outputs.filter(regex=f"^{METRIC_PREFIX}").astype(float)
    metrics = metrics.loc[:, metrics.std() > 0]
    if metrics.columns.empty:
        return outputs.groupby("item", sort=False)["output"].nunique().astype(float)
    spreads = (metrics / metrics.std()).groupby(outputs["item"], sort=False).std()
    return spreads.mean(axis=1).fillna(0.0)
