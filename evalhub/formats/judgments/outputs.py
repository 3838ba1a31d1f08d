"""A study's table of outputs, and the metrics that score them."""

from collections.abc import Mapping, Sequence

import pandas as pd

from evalhub.formats.judgments.sheet import numbers
from evalhub.formats.names import plain_name
from evalhub.formats.scores import metric_is_lower_better
from evalhub.i18n import gettext_noop
from evalhub.phrases import phrase
from evalhub.study import METRIC_PREFIX, MetricScores

_TEXTS = ("text", "source")
_NUMBERS = ("length", "logprob")


def output_columns(rows: pd.DataFrame) -> list[str]:
    """The columns that describe an output, and not one judgment of it."""
    return [name for name in rows if name in _TEXTS + _NUMBERS or name.startswith(METRIC_PREFIX)]


def output_table(observations: pd.DataFrame, tags: Sequence[str]) -> pd.DataFrame:
    real = observations[observations["kind"] == "real"]
    # An excluded row may be about a text that has since been replaced.
    firsts = (
        pd.concat([real[~real["excluded"]], real[real["excluded"]]])
        if real["excluded"].any()
        else real
    )
    described = output_columns(observations)
    columns = list(dict.fromkeys(["item", "system", "output", *described, *tags]))
    outputs = firsts.loc[~firsts.duplicated(["item", "system"]), columns].reset_index(drop=True)
    for name in described:
        if name not in _TEXTS:
            outputs[name] = numbers(outputs[name])
    return outputs


def add_scores(
    outputs: pd.DataFrame, scores: pd.DataFrame, higher: Mapping[str, bool], warnings: list[str]
) -> tuple[MetricScores, ...]:
    """Join uploaded scores to the outputs, and describe every metric that they now have."""
    corpus: dict[str, dict[str, float]] = {}
    keys = pd.MultiIndex.from_frame(outputs[["item", "system"]])
    for metric, own in scores.groupby("metric", sort=False):
        own = own.drop_duplicates(["item", "system"])
        whole = own[(own["item"] == "") & own["system"].isin(outputs["system"])]
        segments = own.set_index(["item", "system"])["value"].reindex(keys)
        if segments.notna().any():
            outputs[METRIC_PREFIX + metric] = segments.to_numpy()
        if len(whole):
            corpus[metric] = dict(zip(whole["system"], whole["value"], strict=True))
        elif segments.isna().all():
            message = gettext_noop(
                "No score of %(metric)s names a judged item and system, so it is left out."
            )
            warnings.append(phrase(message, metric=metric))
    columns = [n.removeprefix(METRIC_PREFIX) for n in outputs if n.startswith(METRIC_PREFIX)]
    return tuple(
        MetricScores(
            name,
            higher.get(plain_name(name), not metric_is_lower_better(name)),
            systems=corpus.get(name, {}),
        )
        for name in dict.fromkeys([*columns, *corpus])
    )
