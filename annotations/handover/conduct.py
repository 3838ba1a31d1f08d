"""How raters were recruited, prepared and paid, for the methods paragraph and the datasheet."""

from typing import TYPE_CHECKING, Any

from django.db.models import Exists, OuterRef, QuerySet

from annotations.campaigns.models import Campaign
from annotations.collection.extensions import Extension
from annotations.collection.models import Annotator, Task
from annotations.crowd.config import panel_of, pay_of
from annotations.crowd.outcomes import real_answers
from annotations.crowd.pay import costs, payments
from annotations.quality.config import quality_of
from evalhub.core.kinds import Kind

if TYPE_CHECKING:
    from evalhub.report.schema.handover import Conduct


class ConductExtension(Extension):
    def applies(self, campaign: Campaign) -> bool:
        return False

    def report_options(self, campaign: Campaign) -> dict[str, Any]:
        original = campaign.spec.original
        options = {"conduct": conduct_of(campaign), "original": original and original.model_dump()}
        return {name: value for name, value in options.items() if value}


def raters_of(campaign: Campaign) -> QuerySet[Annotator]:
    """Those who judged, in this campaign or in one whose judgments it reuses."""
    return campaign.annotators.filter(Exists(real_answers(OuterRef("pk"))))


def conduct_of(campaign: Campaign) -> "Conduct":
    """Only what held for the raters: a tutorial that was added after them is not claimed."""
    conduct: Conduct = {}
    raters, quality = raters_of(campaign), quality_of(campaign)
    if not (total := raters.count()):
        return conduct
    if (panel := panel_of(campaign)) and raters.exclude(external_id="", erasure=None).exists():
        conduct["panel"] = panel.provider
    if consented := raters.filter(entry__consented_at__isnull=False).count():
        conduct.update({"raters": total, "consented": consented})

    def all_did(kind: Kind) -> bool:
        tasks = Task.objects.filter(annotator=OuterRef("pk"), kind=kind)
        return not raters.exclude(Exists(tasks)).exists()

    if quality.tutorial and all_did(Kind.TUTORIAL):
        conduct["practice_tasks"] = len(quality.tutorial)
    if quality.qualification and all_did(Kind.QUALIFICATION):
        conduct.update({"test_tasks": len(quality.qualification), "pass_mark": quality.pass_mark})
    pay = pay_of(campaign)
    for name in ("reward", "per_task", "per_hour"):
        if amount := getattr(pay, name):
            conduct["currency"], conduct[name] = pay.currency, float(amount)
    if "currency" in conduct and (rate := costs(campaign, payments(campaign)).median_per_hour):
        conduct["median_per_hour"] = float(rate)
    return conduct
