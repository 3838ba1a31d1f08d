"""A campaign's judgments, gold, flags, statements and preferences as files.

Judgments need neither pandas nor SciPy, so what does is imported where it is used.
"""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, chain

from django.utils.translation import gettext as _

from annotations.analysis.designs import design_of
from annotations.analysis.observations import Row, observation_rows
from annotations.analysis.scoring.columns import metric_directions, rows_with_scores
from annotations.analysis.side_tables import (
    FLAG_COLUMNS,
    STATEMENT_COLUMNS,
    flag_rows,
    statement_rows,
)
from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import stored_records
from annotations.collection.throttle import throttled
from annotations.database import batches
from evalhub.core.design import OBSERVATION_COLUMNS
from evalhub.core.progress import Progress, no_progress
from evalhub.formats.export import write_judgments, write_table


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
    columns, rows = _with_columns(rows, [*OBSERVATION_COLUMNS, *design.tags], progress)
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
        from annotations.analysis.studies import study_of
        from evalhub.release.preferences import PREFERENCE_COLUMNS, preference_rows

        rows = preference_rows(study_of(campaign, progress), stored_records(campaign), criterion)
        return write_table(rows, PREFERENCE_COLUMNS, format, mark=mark)
    if what == "judge":
        from annotations.analysis.scoring.judge_export import EXPORT_COLUMNS, exported_answers

        return write_table(exported_answers(campaign), EXPORT_COLUMNS, format, mark=mark)
    if what == "flags":
        return write_table(flag_rows(campaign), FLAG_COLUMNS, format, mark=mark)
    if what == "statements":
        return write_table(statement_rows(campaign), STATEMENT_COLUMNS, format, mark=mark)
    return export_gold(campaign, format, mark=mark, progress=progress)


def export_gold(
    campaign: Campaign, format: str = "csv", *, mark: bool = True, progress: Progress = no_progress
) -> Iterator[bytes]:
    from annotations.analysis.studies import study_of
    from evalhub.report.gold import gold_table

    gold = gold_table(study_of(campaign, progress))
    rows = (dict(zip(gold.columns, row, strict=True)) for row in gold.itertuples(index=False))
    return write_table(rows, list(gold.columns), format, mark=mark)


def _with_columns(
    rows: Iterable[Row], first: list[str], progress: Progress
) -> tuple[list[str], Iterator[Row]]:
    """The header needs every row's columns, so the rows wait in a file rather than in memory."""
    columns = dict.fromkeys(first)
    spool = tempfile.TemporaryFile()  # noqa: SIM115 (closed by the generator below)
    sizes = []
    for batch in batches(rows, 1000):
        columns |= dict.fromkeys(chain.from_iterable(batch))
        pickle.dump(batch, spool)
        sizes.append(len(batch))

    def spooled() -> Iterator[Row]:
        with spool:
            spool.seek(0)
            total = sum(sizes)
            for written in throttled(accumulate(sizes)):
                yield from pickle.load(spool)
                progress(_("Writing rows"), written, total)

    return list(columns), spooled()
