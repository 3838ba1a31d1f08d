"""A campaign's judgments, gold, flags, statements and preferences as files."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace

from annotations.analysis.judges.answers import EXPORT_COLUMNS, exported_answers
from annotations.analysis.observations import Row, observation_rows
from annotations.analysis.scoring.reporting import metric_directions, rows_with_scores
from annotations.analysis.side_tables import (
    FLAG_COLUMNS,
    STATEMENT_COLUMNS,
    flag_rows,
    statement_rows,
)
from annotations.analysis.studies import design_of, study_of
from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import stored_records
from annotations.collection.giving_way import giving_way
from annotations.database import batches
from evalhub.core.progress import Progress, no_progress
from evalhub.core.study import OBSERVATION_COLUMNS
from evalhub.formats.export import write_judgments, write_table
from evalhub.release.preferences import PREFERENCE_COLUMNS, preference_rows
from evalhub.report.gold import gold_table


def export_judgments(
    campaign: Campaign,
    format: str = "csv",
    *,
    everything: bool = False,
    panel_ids: bool = False,
    mark: bool = True,
    progress: Progress = no_progress,
) -> Iterator[bytes]:
    """`everything` adds superseded and surplus answers; `mark` is the one that Excel needs."""
    design = design_of(campaign)
    if directions := metric_directions(campaign):
        design = replace(design, options={**design.options, "metric_directions": directions})
    rows: Iterable[Row] = observation_rows(campaign, everything=everything, progress=progress)
    rows = rows_with_scores(campaign, rows)
    if panel_ids:
        ids = dict(campaign.annotators.values_list("name", "external_id"))
        rows = (row | {"panel_id": ids[row["rater"]]} for row in rows)
    columns, rows = _with_columns(rows, first=[*OBSERVATION_COLUMNS, *design.tags])
    in_documents = campaign.items.filter(withdrawn=False).exclude(document="").order_by("pk")
    segments = in_documents.values_list("document", "key")
    return write_judgments(rows, columns, design, format, mark=mark, segments=segments)


def export_table(
    campaign: Campaign,
    what: str,
    format: str = "csv",
    *,
    criterion: str = "",
    mark: bool = True,
    progress: Progress = no_progress,
) -> Iterator[bytes]:
    """`gold`, `flags`, `statements`, the `judge`'s answers, or `preferences` by a `criterion`."""
    if what == "preferences":
        rows = preference_rows(study_of(campaign, progress), stored_records(campaign), criterion)
        return write_table(rows, PREFERENCE_COLUMNS, format, mark=mark)
    if what == "judge":
        return write_table(exported_answers(campaign), EXPORT_COLUMNS, format, mark=mark)
    if what == "flags":
        return write_table(flag_rows(campaign), FLAG_COLUMNS, format, mark=mark)
    if what == "statements":
        return write_table(statement_rows(campaign), STATEMENT_COLUMNS, format, mark=mark)
    return export_gold(campaign, format, mark=mark, progress=progress)


def export_gold(
    campaign: Campaign, format: str = "csv", *, mark: bool = True, progress: Progress = no_progress
) -> Iterator[bytes]:
    gold = gold_table(study_of(campaign, progress))
    rows = (dict(zip(gold.columns, row, strict=True)) for row in gold.itertuples(index=False))
    return write_table(rows, list(gold.columns), format, mark=mark)


def _with_columns(rows: Iterable[Row], first: list[str]) -> tuple[list[str], Iterator[Row]]:
    """The header needs every row's columns, so the rows wait in a file rather than in memory."""
    columns = dict.fromkeys(first)
    spool = tempfile.TemporaryFile()  # noqa: SIM115 (closed by the generator below)
    count = 0
    for batch in batches(rows, 1000):
        columns |= dict.fromkeys(name for row in batch for name in row)
        pickle.dump(batch, spool)
        count += 1

    def spooled() -> Iterator[Row]:
        with spool:
            spool.seek(0)
            for _ in giving_way(range(count)):
                yield from pickle.load(spool)

    return list(columns), spooled()
