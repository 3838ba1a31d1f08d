"""The model judges' answers and reasons, as a table."""

from collections.abc import Iterator
from typing import Any

from annotations.analysis.judges.answers import answers_in
from annotations.analysis.models import ScoreColumn
from annotations.analysis.scoring.selectors import metric_statuses
from annotations.campaigns.models import Campaign, Output

EXPORT_COLUMNS = [
    *("metric", "signature", "item", "system", "output", "criterion", "part", "task", "position"),
    *("value", "reason"),
]


def exported_answers(campaign: Campaign) -> Iterator[dict[str, Any]]:
    """An output that several systems share has a row for each."""
    produced = Output.objects.filter(item__campaign=campaign).values_list("pk", "systems")
    systems = {str(pk): list(names) for pk, names in produced}
    for status in metric_statuses(campaign):
        if not (status.kind == ScoreColumn.Kind.JUDGE and status.column):
            continue
        for criterion, rows in answers_in(status.column).items():
            shared = {"metric": status.name, "signature": status.column.signature}
            for row in rows:
                for system in systems.get(row["output"], [""]):
                    whole = {**row, **shared, "criterion": criterion, "system": system}
                    yield {name: whole.get(name) for name in EXPORT_COLUMNS}
