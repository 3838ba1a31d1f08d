"""JUDGE-BENCH: instances with each person's score, and a description of each metric."""

from dataclasses import replace
from itertools import islice, zip_longest
from typing import Any

from evalhub.core.phrases import phrase
from evalhub.formats.cells import as_number, as_text
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.levels import of_level
from evalhub.formats.judgments.parsed import Decoded, Findings
from evalhub.formats.judgments.tools.decoding import (
    Row,
    as_object,
    as_objects,
    objects_of,
    sheet_of,
)
from evalhub.formats.table import Table


def read(table: Table, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    if not table.has_keys or not {"annotations", "instances"} <= set(table.columns):
        return None
    [(line, document)] = islice(objects_of(table), 1)
    instances = as_objects(document["instances"])
    metrics = {as_text(one.get("metric")): one for one in as_objects(document["annotations"])}
    if not instances or not all(metrics) or "annotations" not in instances[0]:
        return None
    ids = [as_text(instance.get("id")) for instance in instances]
    if len(set(ids)) < len(ids):
        ids = [str(number) for number in range(1, len(ids) + 1)]
    rows = [
        (
            line,
            {
                "id": key,
                "instance": instance.get("instance"),
                **dict(zip(metrics, votes, strict=True)),
            },
        )
        for key, instance in zip(ids, instances, strict=True)
        for votes in zip_longest(*(_votes(instance, name) for name in metrics))
    ]
    sheet = sheet_of(table.file, rows)
    names = tuple(name for name in metrics if name in sheet and len(sheet.answers(name)))
    for name in names:
        best, worst = (as_number(as_text(metrics[name].get(end))) for end in ("best", "worst"))
        numbers = [as_number(cell) for cell in sheet.answers(name).index]
        if metrics[name].get("category") == "categorical":
            found.criteria[name] = of_level(name, "nominal")
        elif best is not None and worst is not None and None not in numbers:
            is_short = abs(best - worst) <= 10 and all(
                n is not None and n.is_integer() for n in numbers
            )
            criterion = of_level(name, "ordinal" if is_short else "interval")
            found.criteria[name] = replace(
                criterion, higher_is_better=best > worst, direction_known=True
            )
    found.layout = phrase("a data set of JUDGE-BENCH")
    return Decoded(sheet, {"item": ("id",), "text": ("instance",), "value": names}, is_whole=True)


def _votes(instance: Row, metric: str) -> list[Any]:
    scores = as_object(as_object(instance.get("annotations")).get(metric))
    votes = scores.get("individual_human_scores")
    if isinstance(votes, list) and votes:
        return votes
    return [scores.get("mean_human", scores.get("majority_human"))]
