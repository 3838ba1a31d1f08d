"""A campaign as a `Study`, the input of every report."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import pandas as pd

from annotations.analysis.designs import design_of
from annotations.analysis.observations import Row, observation_rows, output_columns
from annotations.analysis.scoring.reporting import with_scores
from annotations.analysis.stored_rows import current_outputs
from annotations.campaigns.models import Campaign
from annotations.collection.throttle import throttled
from annotations.database import batches
from evalhub.core.progress import Progress, no_progress
from evalhub.core.study import Study, observation_frame


def study_of(campaign: Campaign, progress: Progress = no_progress) -> Study:
    rows = (row for row in observation_rows(campaign, progress=progress) if "withdrawn" not in row)
    observations = observation_frame(_frame(rows, without=["source", "text", "logprob"]))
    study = Study(observations, design_of(campaign))
    # A shared task has no outputs until its runs are sent to people.
    if not (outputs := _frame(_output_rows(campaign))).empty:
        study = replace(study, outputs=outputs)
    return with_scores(campaign, study)


def _output_rows(campaign: Campaign) -> Iterator[Row]:
    for page in throttled(current_outputs(campaign)):
        for item, output in page:
            for system in output.systems:
                yield output_columns(item, output, system)


def _frame(rows: Iterable[Row], without: Iterable[str] = ()) -> pd.DataFrame:
    # In parts, since a million dictionaries take far more memory than their table.
    parts = [
        pd.DataFrame(batch).drop(columns=without, errors="ignore")
        for batch in batches(rows, 20_000)
    ]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
