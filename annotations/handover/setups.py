"""A campaign's own settings and wording, as others may see them."""

from copy import copy
from statistics import median

from django.db.models import F

from annotations.campaigns.models import Campaign
from annotations.collection.models import Judgment
from annotations.handover.conduct import raters_of
from annotations.handover.services import handover_of
from annotations.quality.config import quality_of
from annotations.quality.models import Entry
from evalhub.core.kinds import Kind
from evalhub.release.background import AnswerCount, background_totals
from evalhub.release.disclosure import Disclosure, TextKind
from evalhub.release.parts import Setup
from evalhub.release.repeating import anonymous_protocol, anonymous_settings


def anonymous_campaign(campaign: Campaign, disclosure: Disclosure) -> Campaign:
    """A copy for templates, which must never be saved."""
    shown = copy(campaign)
    shown.slug, shown.title = "study", disclosure.written(campaign.title, TextKind.WORDING)
    protocol = anonymous_protocol(campaign.protocol, disclosure)
    shown.protocol_settings = protocol.model_dump(mode="json")
    shown.forget_parsed()
    return shown


def setup_of(campaign: Campaign, disclosure: Disclosure, with_examples: bool = True) -> Setup:
    """Its `answers` are as they were typed."""
    counted = Judgment.objects.filter(
        task__annotator__campaign=campaign,
        task__annotator__excluded=False,
        task__kind=Kind.REAL,
        revision=F("task__revision"),
    )
    tasks = list(counted.values_list("seconds", flat=True))
    totals = list(raters_of(campaign).filter(excluded=False).values_list("seconds", flat=True))
    return Setup(
        anonymous_protocol(campaign.protocol, disclosure),
        anonymous_settings(campaign.spec, disclosure, with_examples),
        campaign.instructions_version,
        _background(campaign, disclosure),
        median(tasks) if tasks else None,
        median(totals) / 60 if totals else None,
        handover_of(campaign).answers,
    )


def _background(campaign: Campaign, disclosure: Disclosure) -> list[AnswerCount]:
    def shown(text: str) -> str:
        return disclosure.written(text, TextKind.WORDING)

    prompts = {one.name: shown(one.prompt) for one in quality_of(campaign).background}
    entries = Entry.objects.filter(annotator__in=raters_of(campaign).filter(excluded=False))
    answers = [own or {} for own in entries.order_by("pk").values_list("background", flat=True)]
    return [
        {**total, "answer": shown(total["answer"])} for total in background_totals(prompts, answers)
    ]
