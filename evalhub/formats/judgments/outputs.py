"""A study's table of outputs, and the metrics that score them."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from evalhub.core.i18n import gettext_noop
from evalhub.core.kinds import Kind
from evalhub.core.phrases import phrase
from evalhub.core.study import METRIC_PREFIX, Design, MetricScores
from evalhub.formats.cells import as_number, is_no_value
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.sheet import per_value
from evalhub.formats.scores import metric_is_lower_better

_TEXTS = ("text", "source")
_NUMBERS = ("length", "logprob")


def output_columns(rows: pd.DataFrame) -> list[str]:
    """The columns that describe an output, and not one judgment of it."""
    return [name for name in rows if name in _TEXTS + _NUMBERS or name.startswith(METRIC_PREFIX)]


def output_table(observations: pd.DataFrame, tags: Sequence[str]) -> pd.DataFrame:
    real = observations[observations["kind"] == Kind.REAL]
    # An excluded row may be about a text that has since been replaced.
    firsts = (
        pd.concat([real[~real["excluded"]], real[real["excluded"]]])
        if real["excluded"].any()
        else real
    )
    described = output_columns(observations)
    columns = list(dict.fromkeys(["item", "system", "output", *described, *tags]))
    keys = firsts.groupby(["item", "system"], sort=False).ngroup()
    outputs = firsts.loc[~keys.duplicated(), columns].reset_index(drop=True)
    for name in (name for name in described if name not in _TEXTS):
        outputs[name] = _scores(outputs[name])
        if outputs[name].hasnans:
            # A spreadsheet may give an output's score in only one of its rows.
            by_output = _scores(firsts[name]).groupby(keys.to_numpy(), sort=False)
            outputs[name] = by_output.first().to_numpy()
    return outputs


def _scores(cells: pd.Series) -> pd.Series:
    return per_value(cells, lambda text: as_number(text.removesuffix("%"))).astype(float)


def unread_scores(rows: pd.DataFrame) -> Iterator[str]:
    """A warning for each metric's column that holds something other than numbers and gaps."""
    for name in (name for name in rows if name.startswith(METRIC_PREFIX)):
        odd = _scores(rows[name]).isna() & ~per_value(rows[name], is_no_value, bool)
        if odd.any():
            row = rows[odd].iloc[0]
            message = gettext_noop(
                "%(file)s, line %(line)s: “%(value)s” in %(metric)s is not a number, and counts "
                "as a gap. Cells like it: %(n)s."
            )
            place = {"file": Path(row["_file"]).name, "line": int(row["_line"])}
            metric = name.removeprefix(METRIC_PREFIX)
            yield phrase(message, value=row[name][:40], metric=metric, n=int(odd.sum()), **place)


def add_scores(
    outputs: pd.DataFrame, scores: pd.DataFrame, warnings: list[str]
) -> dict[str, dict[str, float]]:
    """Join uploaded scores to the outputs, and give those of whole systems."""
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
            continue
        warnings += _unmatched(metric, own.drop(whole.index), keys)
    return corpus


def _unmatched(metric: str, scores: pd.DataFrame, judged: pd.MultiIndex) -> list[str]:
    """Ids that are off by one, or a system spelt otherwise, show only in what is left over."""
    named = pd.MultiIndex.from_frame(scores[["item", "system"]])
    left = named[~named.isin(judged)]
    if left.empty:
        return []
    message = gettext_noop(
        "Scores of %(metric)s that name no judged item and system: %(n)s, such as %(example)s. "
        "Check that both files use the same ids."
    )
    return [phrase(message, metric=metric, n=len(left), example=", ".join(filter(None, left[0])))]


def described_metrics(
    outputs: pd.DataFrame,
    corpus: Mapping[str, dict[str, float]],
    mapping: JudgmentMapping,
    design: Design,
) -> tuple[MetricScores, ...]:
    """Every metric that the outputs have. Our export may say what its campaign knew of each."""
    columns = [n.removeprefix(METRIC_PREFIX) for n in outputs if n.startswith(METRIC_PREFIX)]
    exported = design.options.get("metric_directions", {})
    metrics = []
    for name in dict.fromkeys([*columns, *corpus]):
        systems = corpus.get(name, {})
        if better := mapping.about(name).better:
            higher = better == "higher"
        else:
            values = pd.Series(outputs.get(METRIC_PREFIX + name, systems), dtype=float)
            # WMT's tools store TER and MetricX negated.
            is_negated = bool(values.max() <= 0 and values.min() < 0)
            higher = bool(exported.get(name, is_negated or not metric_is_lower_better(name)))
        suffix = name.rpartition(":")[2] if ":" in name else ""
        criterion = suffix if suffix in [one.name for one in design.criteria] else ""
        metrics.append(MetricScores(name, higher, systems=systems, criterion=criterion))
    return tuple(metrics)
