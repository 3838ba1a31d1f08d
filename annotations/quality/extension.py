"""Where quality control takes part in collection."""

from collections.abc import Mapping
from random import Random
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.campaigns.sections import parse_section
from annotations.campaigns.selectors import campaigns_of
from annotations.collection.extensions import Extension, Refused
from annotations.collection.models import Annotator
from annotations.collection.tasks import LoadedTask, PlannedTask
from annotations.quality import entry
from annotations.quality.adjudication import decisions_for_the_gold
from annotations.quality.config import LIST_OF_KIND, Quality, quality_of
from annotations.quality.examples import check_example
from annotations.quality.mixing import mix_of, with_controls
from annotations.quality.stopping import FAILED_ATTENTION, stop_if_checks_missed
from evalhub.core.kinds import Kind
from evalhub.errors import InputError
from evalhub.formats.campaign_file import CampaignFile
from evalhub.planning.controls import fewest_tasks_for, share_of
from evalhub.protocols import Protocol
from evalhub.protocols.problems import SettingError

_TOKEN_COOKIES = ("annotator", "earlier")


def earlier_rounds(campaign: Campaign) -> QuerySet[Campaign]:
    """Those of `keep_out` that share a member: nobody may probe a stranger's study."""
    colleagues = campaign.memberships.values("user")
    named = Campaign.objects.filter(slug__in=quality_of(campaign).keep_out)
    return named.filter(memberships__user__in=colleagues).distinct()


class QualityControl(Extension):
    def check(self, spec: CampaignFile, protocol: Protocol) -> None:
        quality = parse_section("quality", Quality, spec.quality)
        for kind, name in LIST_OF_KIND.items():
            if quality.examples(kind) and "gold" not in protocol.controls():
                message = _("These questions have no right answers. Remove the list.")
                raise SettingError(message, f"quality.{name}")
            for number, example in enumerate(quality.examples(kind), 1):
                try:
                    check_example(example, protocol)
                except InputError as error:
                    raise SettingError(error.message, f"quality.{name}.{number}") from None
        practice = len(quality.tutorial) + quality.tries * len(quality.qualification)
        if spec.max_tasks and spec.max_tasks <= practice:
            message = _("The tutorial and the test may take %(count)s tasks. Allow more than that.")
            raise SettingError(message % {"count": practice}, "max_tasks")
        _check_stopping_rule(quality, spec.max_tasks, practice)

    def check_user(
        self, before: CampaignFile | None, spec: CampaignFile, user: User | None
    ) -> None:
        """A stranger's campaign gets the same answer as one that does not exist."""
        added = set(parse_section("quality", Quality, spec.quality).keep_out)
        added -= set(parse_section("quality", Quality, before and before.quality).keep_out)
        visible = campaigns_of(user) if user else Campaign.objects.all()
        if unknown := added - set(visible.filter(slug__in=added).values_list("slug", flat=True)):
            message = _("You have no campaign %(slug)s. Use the name in its address.")
            raise SettingError(message % {"slug": min(unknown)}, "quality.keep_out")

    def applies(self, campaign: Campaign) -> bool:
        return bool(campaign.spec.quality) or campaign.spec.controls != "none"

    def admit(self, campaign: Campaign, external_id: str, cookies: Mapping[str, str]) -> None:
        if not (slugs := quality_of(campaign).keep_out):
            return
        held = [cookies.get(f"{name}-{slug}", "") for slug in slugs for name in _TOKEN_COOKIES]
        same_person = Q(token__in=".".join(held).split("."))
        if external_id:
            same_person |= Q(external_id=external_id)
        earlier = earlier_rounds(campaign)
        if Annotator.objects.filter(same_person, campaign__in=earlier, done__gt=0).exists():
            raise Refused(
                _("You took part in an earlier round of this study, so you cannot join this one.")
            )

    def required_page(self, annotator: Annotator) -> str:
        page = entry.next_page(annotator)
        return page and reverse(f"quality:{page}", args=[annotator.campaign.slug])

    def entry_tasks(self, annotator: Annotator) -> list[PlannedTask]:
        stop_if_checks_missed(annotator)
        return entry.practice_tasks(annotator)

    def control_share(self, campaign: Campaign) -> float:
        return share_of(mix_of(campaign))

    def mix(self, annotator: Annotator, tasks: list[PlannedTask], rng: Random) -> list[PlannedTask]:
        return with_controls(annotator, tasks, rng)

    def feedback(
        self, annotator: Annotator, task: LoadedTask, answers: dict[str, Any]
    ) -> dict[str, Any] | None:
        if task.kind == Kind.TUTORIAL:
            return entry.tutorial_feedback(annotator, task, answers)
        return entry.qualification_feedback(annotator)

    def ending(self, annotator: Annotator, state: str) -> dict[str, str]:
        messages = {
            entry.NO_CONSENT: _("You chose not to take part. Thank you for your time."),
            entry.SCREENED_OUT: _("This study is not a match for you. Thank you for your time."),
            FAILED_ATTENTION: _("The study ends here, because you missed its attention checks."),
        }
        return {"message": messages[annotator.stopped]} if annotator.stopped in messages else {}

    def report_options(self, campaign: Campaign) -> dict[str, Any]:
        adjudicated = list(decisions_for_the_gold(campaign))
        return {"adjudicated": adjudicated} if adjudicated else {}


def _check_stopping_rule(quality: Quality, cap: int | None, practice: int) -> None:
    misses, checks = quality.stop_after_missed_checks or 0, len(quality.attention_checks)
    if misses > checks:
        message = _(
            "Nobody can miss %(misses)s attention checks, since the campaign has %(count)s. "
            "Add checks, or stop after fewer."
        )
        values = {"misses": misses, "count": checks}
        raise SettingError(message % values, "quality.stop_after_missed_checks")
    if misses and cap and cap < (fewest := practice + fewest_tasks_for(misses)):
        message = _(
            "To meet %(misses)s attention checks, each person needs %(count)s tasks. "
            "Allow that many, or stop after fewer."
        )
        raise SettingError(message % {"misses": misses, "count": fewest}, "max_tasks")
