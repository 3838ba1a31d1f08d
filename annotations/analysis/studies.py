"""A campaign as a `Study`, the input of every report."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import pandas as pd
from django.utils.translation import gettext as _

from annotations.analysis.fair_samples import fair_sample_of
from annotations.analysis.observations import Row, observation_rows, output_columns, tag_column
from annotations.analysis.scoring.reporting import with_scores
from annotations.campaigns.models import Campaign, Output
from annotations.collection.exclusion_reasons import as_phrase
from annotations.collection.extensions import EXTENSIONS
from annotations.collection.giving_way import giving_way
from annotations.collection.models import Exclusion, Judgment
from annotations.database import batches, pages
from evalhub.core.progress import Progress, no_progress
from evalhub.core.study import OVERLOOKED, Design, Study, observation_frame
from evalhub.protocols import Protocol, is_adapted
from evalhub.protocols.wording import label_wording
from evalhub.report.schema.answers import Asked


def study_of(campaign: Campaign, progress: Progress = no_progress) -> Study:
    rows = (row for row in observation_rows(campaign, progress=progress) if "withdrawn" not in row)
    observations = observation_frame(_frame(rows, without=["source", "text", "logprob"]))
    study = Study(observations, design_of(campaign))
    # A shared task has no outputs until its runs are sent to people.
    if not (outputs := _frame(_output_rows(campaign))).empty:
        study = replace(study, outputs=outputs)
    return with_scores(campaign, study)


def design_of(campaign: Campaign) -> Design:
    spec, protocol = campaign.spec, campaign.protocol
    exclusions = Exclusion.objects.filter(annotator__campaign=campaign, lifted_at=None)
    reasons = exclusions.order_by("pk").values_list("annotator__name", "reason")
    options: Row = {"asked": asked} if (asked := dict(_asked(protocol))) else {}
    if wording := label_wording(protocol):
        options["label_wording"] = wording
    if overlooked := fair_sample_of(campaign).overlooked:
        options[OVERLOOKED] = overlooked
    for extension in EXTENSIONS:
        options |= extension.report_options(campaign)
    return Design(
        protocol=protocol.name,
        criteria=protocol.criteria(),
        title=campaign.title,
        citation=protocol.citation,
        adapted=is_adapted(protocol),
        language=spec.language,
        source_language=spec.source_language,
        raters_per_item=spec.raters_per_item,
        seed=spec.seed,
        tags=tuple(map(tag_column, campaign.tags)),
        exclusions={name: as_phrase(reason) for name, reason in reasons},
        goal=spec.goal or "",
        options=options,
        notes=tuple(campaign.warnings),
        warnings=tuple(_change_warnings(campaign)),
        simulated=campaign.simulated,
    )


def _asked(protocol: Protocol) -> Iterator[tuple[str, Asked]]:
    """The criteria that not every judgment has. A derived one needs all its parts."""
    titles = {question.name: question.title for question in protocol.questions}
    found: dict[str, Asked] = {
        criterion.name: {
            "show_if": {titles[name]: list(own) for name, own in question.show_if.items()},
            "optional": not question.required,
        }
        for question in protocol.questions
        for criterion in question.criteria()
    }
    for derived in protocol.criteria():
        if parts := [found[name] for name in derived.derived_from if name in found]:
            found[derived.name] = {
                "show_if": {name: own for one in parts for name, own in one["show_if"].items()},
                "optional": any(one["optional"] for one in parts),
            }
    return ((name, one) for name, one in found.items() if one["show_if"] or one["optional"])


def _change_warnings(campaign: Campaign) -> Iterator[str]:
    if campaign.unfinished_change and campaign.unfinished_change["texts"]:
        yield _(
            "A change of the texts is under way or was interrupted, so a system may have old and "
            "new outputs side by side. Do not rely on this report until the change is finished."
        )
    if campaign.instructions_version > 1:
        judgments = Judgment.objects.filter(task__annotator__campaign=campaign)
        if judgments.values("instructions_version").distinct().count() > 1:
            yield _(
                "The instructions changed during the study, so earlier and later judgments may "
                "not be alike. The export's `instructions` column tells them apart."
            )


def _output_rows(campaign: Campaign) -> Iterator[Row]:
    for items in giving_way(pages(campaign.items.filter(withdrawn=False))):
        by_id = {item.pk: item for item in items}
        for output in Output.objects.filter(item__in=by_id).order_by("pk"):
            for system in output.systems:
                yield output_columns(by_id[output.item_id], output, system)


def _frame(rows: Iterable[Row], without: Iterable[str] = ()) -> pd.DataFrame:
    # In parts, since a million dictionaries take far more memory than their table.
    parts = [
        pd.DataFrame(batch).drop(columns=without, errors="ignore")
        for batch in batches(rows, 20_000)
    ]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
