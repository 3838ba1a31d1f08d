"""Everything of a campaign that goes into its release."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Min
from django.utils.translation import gettext as _

from annotations.analysis.observations import Row
from annotations.analysis.scoring.services import finish_scores
from annotations.analysis.side_tables import flag_rows, statement_rows
from annotations.analysis.studies import study_of
from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import stored_records
from annotations.campaigns.wordings import wordings_of
from annotations.collection.models import Unit
from annotations.collection.views import work_page
from annotations.handover.identities import disclosure_of
from annotations.handover.setups import anonymous_campaign, setup_of
from annotations.quality.models import Entry
from annotations.studio.previews import stored_task, task_of
from evalhub.core.items import ItemRecord
from evalhub.core.progress import Progress, no_progress
from evalhub.core.study import Study
from evalhub.release.anonymous import (
    anonymous_item,
    anonymous_study,
    masked,
    masked_item,
    texts_by_item,
)
from evalhub.release.datasheet.questions import CONTACT
from evalhub.release.disclosure import Disclosure, FreeText, TextKind, every_text
from evalhub.release.folder import Contents
from evalhub.release.parts import Part, Texts
from evalhub.release.repeating import anonymous_protocol
from evalhub.release.standalone import standalone


@dataclass(frozen=True)
class ReleaseMaterial:
    contents: Contents
    free_texts: list[FreeText]
    unreviewed: int


def gather(
    campaigns: Sequence[Campaign],
    texts: Texts = Texts.ALL,
    licence: str = "",
    progress: Progress = no_progress,
) -> ReleaseMaterial:
    parts, free_texts, unreviewed = {}, dict[str, FreeText](), set()
    for campaign in campaigns:
        finish_scores(campaign.pk, progress)
        campaign.refresh_from_db()
        study = study_of(campaign, progress)
        # After the study, so that whoever joined while it was read has a pseudonym.
        disclosure = disclosure_of(campaign)
        is_alone = len(campaigns) == 1
        title = campaign.title if is_alone else campaign.spec.series
        title = disclosure.written(title, TextKind.WORDING)
        parts["" if is_alone else campaign.spec.pair] = _part(campaign, study, disclosure, texts)
        free_texts |= disclosure.seen
        unreviewed |= {text.id for text in disclosure.unreviewed()}
    contents = Contents(title, parts, texts, licence)
    by_need = sorted(
        free_texts.values(), key=lambda one: (not one.kind.waits_for_review, not one.is_altered)
    )
    return ReleaseMaterial(contents, by_need, len(unreviewed))


def _part(campaign: Campaign, study: Study, disclosure: Disclosure, texts: Texts) -> Part:
    about, has_texts = texts_by_item(study), texts == Texts.ALL
    items = [anonymous_item(item, disclosure) for item in stored_records(campaign)]
    setup = setup_of(campaign, disclosure, with_examples=has_texts)
    answers = {
        key: _("Withheld from the release.") if key in CONTACT else disclosure.without_names(text)
        for key, text in setup.answers.items()
    }
    tables = {"flags": _rows(flag_rows(campaign), disclosure, about, texts)}
    if campaign.protocol.stages == 2 and has_texts:
        tables["statements"] = _rows(statement_rows(campaign), disclosure, about, texts)
    screens = _screens(anonymous_campaign(campaign, disclosure), items, disclosure, texts)
    return Part(
        anonymous_study(study, disclosure, texts),
        replace(setup, answers=answers),
        items if has_texts else [],
        {n: anonymous_protocol(one, disclosure) for n, one in wordings_of(campaign).items()},
        [disclosure.written(text, TextKind.WORDING) for text in _consents(campaign)],
        screens,
        tables,
    )


def _rows(
    rows: Iterable[Row], disclosure: Disclosure, about: Mapping[str, str], texts: Texts
) -> list[Row]:
    def shown(row: Row, name: str) -> Any:
        if name == "rater":
            # Someone may have joined and flagged a task since the study was read.
            return disclosure.identities.pseudonyms.get(row[name], "")
        if name in ("comment", "statement"):
            kind = TextKind.FLAG if name == "comment" else TextKind.EDIT
            return disclosure.written(row[name], kind, about.get(row["item"], ""))
        return disclosure.data(row[name]) if name in ("source", "text") else row[name]

    return [{name: shown(row, name) for name in row if name not in texts.left_out} for row in rows]


def _consents(campaign: Campaign) -> list[str]:
    agreed = Entry.objects.filter(annotator__campaign=campaign).exclude(consent="")
    firsts = agreed.values_list("consent").annotate(first=Min("consented_at")).order_by("first")
    return [text for text, _first in firsts]


def _screens(
    campaign: Campaign, items: Iterable[ItemRecord], disclosure: Disclosure, texts: Texts
) -> dict[str, str]:
    protocol, has_texts = campaign.protocol, texts == Texts.ALL
    has_units = Unit.objects.filter(item__campaign=campaign, withdrawn=False).exists()
    if has_units and has_texts and protocol.stages == 1:
        task = every_text(stored_task(campaign, 1), disclosure.data)
    elif has_units and protocol.shows_documents:
        # No item alone makes such a screen. A single letter is the key of a column.
        task = every_text(
            stored_task(campaign, 1),
            lambda text: masked(text) if len(text) > 1 else text,
            but=("questions", "id", "role"),
        )
    else:
        shown = items if has_texts else (masked_item(one, texts) for one in items)
        return dict(_screens_of_items(campaign, shown))
    return {"screen.html": screen_page(campaign, task)}


def _screens_of_items(campaign: Campaign, items: Iterable[ItemRecord]) -> Iterator[tuple[str, str]]:
    """Of the first item that fills one. A pyramid also has a screen for writing its statements."""
    protocol = campaign.protocol
    for item in items:
        if protocol.first_stage(item) or not (task := task_of(protocol, item)):
            continue
        yield "screen.html", screen_page(campaign, task)
        unprepared = replace(item, material={})
        if protocol.first_stage(unprepared) and (task := task_of(protocol, unprepared)):
            yield "screen-statements.html", screen_page(campaign, task)
        return


def screen_page(campaign: Campaign, task: dict[str, Any]) -> str:
    return standalone(work_page(None, campaign, preview=task, now=0).content.decode())
