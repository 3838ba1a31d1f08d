"""The Quality tab: verdicts on raters, and the checks before and during their work."""

from typing import Any

import yaml
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.collection.annotators import exclude
from annotations.collection.devices import sharing_a_device
from annotations.collection.extensions import erase_identity
from annotations.collection.models import Annotator
from annotations.jobs.services import latest_job
from annotations.quality.config import LIST_OF_KIND, Example, change_list, quality_of
from annotations.quality.entry import entry_of
from annotations.quality.examples import answer_in_words
from annotations.quality.forms import (
    KINDS,
    BackgroundQuestionForm,
    ChecksForm,
    ExampleForm,
    PromotionForm,
)
from annotations.quality.promotion import promotion_key, start_promotion
from annotations.quality.verdicts import RaterQuality, exclude_failing, rater_qualities, readmit
from annotations.studio.access import Role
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


class ChecksPage(CampaignPage):
    tab = "quality"

    def back(self, message: str = "") -> HttpResponse:
        super().back(message)
        return redirect("studio:checks", self.campaign.slug)


class Checks(ChecksPage):
    template_name = "quality/checks.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        campaign, quality = self.campaign, quality_of(self.campaign)
        section = {"quality": quality.model_dump(mode="json", exclude_defaults=True)}
        return super().get_context_data(
            form=ChecksForm(campaign, self.user),
            promotion=PromotionForm(self.user),
            job=latest_job(promotion_key(campaign)),
            background=quality.background,
            takes_examples="gold" in campaign.protocol.controls(),
            takes_controls="repeat" in campaign.protocol.controls(),
            lists=[(kind, title, self._examples(kind)) for kind, title in KINDS.items()],
            as_yaml=yaml.safe_dump(section, allow_unicode=True, sort_keys=False),
            **kwargs,
        )

    def _examples(self, kind: str) -> list[tuple[Example, list[str]]]:
        examples = quality_of(self.campaign).examples(kind)
        return [(one, answer_in_words(one, self.campaign.protocol)) for one in examples]

    def post(self, request: HttpRequest, slug: str) -> HttpResponse:
        if "remove" in request.POST:
            return self._remove(*request.POST["remove"].partition(":")[::2])
        if "pilot" in request.POST:
            promotion = PromotionForm(self.user, request.POST)
            if not promotion.is_valid():
                return self.show(promotion=promotion)
            start_promotion(self.campaign, user=self.user, **promotion.cleaned_data)
            return self.back()
        form = ChecksForm(self.campaign, self.user, request.POST)
        if not form.save(self.campaign, self.user):
            return self.show(form=form)
        return self.back(_("Saved."))

    def _remove(self, kind: str, number: str) -> HttpResponse:
        def without(now: Campaign, entries: list[Any]) -> list[Any]:
            # By its number alone, a second click would remove the next one.
            if self.request.POST.get("version") != now.version or not number.isdecimal():
                raise InputError(_("The settings have changed meanwhile. Please try again."))
            return entries[: int(number)] + entries[int(number) + 1 :]

        change_list(self.campaign, self.user, LIST_OF_KIND.get(kind, "background"), without)
        return self.back(_("Removed."))


class NewCheck(ChecksPage):
    """Adds an example of one kind, or a background question."""

    template_name = "quality/new_check.html"
    read_role = Role.EDITOR

    def form(self, kind: str, data: Any = None) -> BackgroundQuestionForm | ExampleForm:
        if kind == "background":
            return BackgroundQuestionForm(data)
        if kind not in KINDS:
            raise Http404
        return ExampleForm(self.campaign, kind, data)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        kind = kwargs["kind"]
        title = KINDS.get(kind, _("Background questions"))
        return super().get_context_data(form=self.form(kind), title=title, **kwargs)

    def post(self, request: HttpRequest, slug: str, kind: str) -> HttpResponse:
        form, name = self.form(kind, request.POST), LIST_OF_KIND.get(kind, kind)
        if form.is_valid():
            try:
                change_list(self.campaign, self.user, name, form.added_to)
                return self.back(_("Added."))
            except InputError as error:
                form.add_error(None, error.message)
        return self.show(form=form)
