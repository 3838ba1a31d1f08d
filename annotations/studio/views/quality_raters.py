"""Verdicts on a campaign's raters, and what a researcher does about them."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from annotations.collection.annotators import exclude
from annotations.collection.devices import sharing_a_device
from annotations.collection.models import Annotator
from annotations.crowd.privacy import erase_identity
from annotations.quality.config import quality_of
from annotations.quality.entry import entry_of
from annotations.quality.verdicts import RaterQuality, exclude_failing, rater_qualities, readmit
from annotations.studio.views.base import CampaignPage
from evalhub.errors import InputError
from evalhub.report.phrases import translated


class Raters(CampaignPage):
    template_name = "quality/raters.html"
    tab = "quality"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        raters, job = rater_qualities(self.campaign)
        verdicts = [one.passed for one in raters]
        return super().get_context_data(
            raters=raters,
            job=job,
            sharing=sharing_a_device(self.campaign),
            counts={str(verdict): verdicts.count(verdict) for verdict in (True, None, False)},
            excluded=sum(one.annotator.excluded for one in raters),
            failing=[one.annotator for one in raters if one.fails_but_counts],
            **kwargs,
        )

    def post(self, request: HttpRequest, slug: str) -> HttpResponse:
        shown = [int(pk) for pk in request.POST.getlist("rater") if pk.isdecimal()]
        count = exclude_failing(self.campaign, shown, self.user)
        return self.back(
            _("Raters excluded: %(count)s. Their tasks go to others.") % {"count": count}
        )


class Rater(CampaignPage):
    template_name = "quality/rater.html"
    tab = "quality"

    def annotator(self) -> Annotator:
        return get_object_or_404(self.campaign.annotators, pk=self.kwargs["rater_id"])

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        # Imported here to keep pandas out of processes that only serve tasks.
        from evalhub.report.layout.cards import card_facts

        annotator = self.annotator()
        raters, job = rater_qualities(self.campaign)
        rater = next(
            (one for one in raters if one.annotator == annotator), RaterQuality(annotator, None)
        )
        entry, questions = entry_of(annotator), quality_of(self.campaign).background
        answers = entry.background or {}
        return super().get_context_data(
            rater=rater,
            job=job,
            evidence=[translated(line) for line in rater.card["evidence"]] if rater.card else [],
            facts=card_facts(rater.figures) if rater.figures and rater.card else [],
            entry=entry,
            same_device=sharing_a_device(self.campaign).get(annotator.pk),
            background=[
                (one.prompt, answers[one.name]) for one in questions if answers.get(one.name)
            ],
            exclusions=annotator.exclusions.order_by("pk"),
            **kwargs,
        )

    def post(self, request: HttpRequest, slug: str, rater_id: int) -> HttpResponse:
        annotator = self.annotator()
        name = {"name": annotator.name}
        match request.POST.get("action"):
            case "exclude":
                exclude(
                    annotator, request.POST.get("reason", "")[:1000].replace("\0", ""), self.user
                )
                return self.back(_("%(name)s is excluded. Their tasks go to others.") % name)
            case "reinstate":
                readmit(annotator, self.user)
                return self.back(
                    _("%(name)s counts again, where others have not stepped in.") % name
                )
            case "erase":
                name["name"] = erase_identity(annotator, self.user)
                return self.back(
                    _("The identity is erased. The judgments are now by %(name)s.") % name
                )
        raise InputError(_("Choose what to do with this rater."))
