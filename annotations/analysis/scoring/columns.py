"""A campaign's stored scores as columns, for its export and its study."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from annotations.analysis.models import ScoreColumn
from annotations.analysis.observations import Row
from annotations.analysis.scoring.selectors import metric_statuses
from annotations.analysis.scoring.texts import ByOutput
from annotations.campaigns.models import Campaign
from evalhub.core.design import METRIC_PREFIX
from evalhub.core.kinds import Kind


def rows_with_scores(campaign: Campaign, rows: Iterable[Row]) -> Iterator[Row]:
    """The judge stays out: a file of people's judgments could not say that it is a model."""
    columns = [one.column for one in metric_statuses(campaign) if one.column]
    by_column = scores_by_column(campaign, columns)
    for row in rows:
        # A degraded copy has its original's id, but not its text.
        if by_column and row["kind"] in (Kind.REAL, Kind.REPEAT):
            row = row | {
                name: value
                for name, values in by_column.items()
                if (value := score_at(values, row["system"], row["output"])) is not None
            }
        yield row


def metric_directions(campaign: Campaign) -> dict[str, bool]:
    """Whether higher is better, which a reader could not tell from an uploaded metric's name."""
    return dict(campaign.score_columns.order_by("pk").values_list("name", "higher_is_better"))


def score_at(values: ByOutput, system: str, output: str) -> Any:
    return values.get(system, {}).get(output)


def scores_by_column(campaign: Campaign, columns: Sequence[ScoreColumn]) -> dict[str, ByOutput]:
    found = {
        METRIC_PREFIX + one.name: one.data["scores"] for one in columns if "scores" in one.data
    }
    statistics = next((one.data["statistics"] for one in columns if "statistics" in one.data), None)
    if statistics and _lacks_logprobs(campaign):
        # All from the one model: log-probabilities from two would tell the sides apart.
        for place, name in enumerate(("logprob", "length")):
            found[name] = {
                system: {output: pair[place] for output, pair in own.items()}
                for system, own in statistics.items()
            }
    return found


def _lacks_logprobs(campaign: Campaign) -> bool:
    """Whether the campaign is scored by HUSE, and some output came without its log-probability."""
    if not campaign.protocol.uses_logprob:
        return False
    produced = campaign.items.filter(withdrawn=False).values_list("outputs__systems", flat=True)
    return any(one.get("logprob") is None for systems in produced for one in systems.values())
