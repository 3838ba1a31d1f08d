"""Plans and verdicts, for the pages and the API alike. SciPy is imported on first use."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotations.analysis.models import Steering
from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import campaigns_of
from annotations.jobs.models import Job
from annotations.planning.pilots import pilot_job
from evalhub.core.criteria import judgment_unit
from evalhub.errors import InputError
from evalhub.protocols import load_protocol

if TYPE_CHECKING:
    from evalhub.planning.sizing import Plan


def make_plan(asked: dict[str, Any], user: User) -> "Plan | Job":
    """The plan, or the job that is still measuring its pilot."""
    from evalhub.planning.assumptions import Assumptions, defaults, find_criterion
    from evalhub.planning.sizing import PlanRequest, plan

    names = [field.name for field in fields(PlanRequest)]
    wishes = PlanRequest(**{name: asked[name] for name in names if asked.get(name) is not None})
    if not asked.get("pilot"):
        protocol = load_protocol(asked["protocol"])
        return plan(defaults(protocol, wishes.systems, asked.get("criterion")), wishes)
    pilot = campaigns_of(user).filter(slug=asked["pilot"]).first()
    if pilot is None:
        raise InputError(_("Choose one of your own campaigns as the pilot."))
    criterion = find_criterion(pilot.protocol.criteria(), asked.get("criterion"))
    job = pilot_job(pilot, criterion.name, user)
    if job.state == Job.State.FAILED:
        raise InputError(job.error)
    return plan(Assumptions.from_dict(job.result), wishes) if job.finished else job


def goal_status(campaign: Campaign) -> dict[str, Any]:
    """Where an adaptive campaign stands, as of the allocator's last look."""
    from evalhub.planning.stopping import FEWEST_JUDGMENTS, FEWEST_RATERS, Verdict
    from evalhub.report.layout.adaptive import verdict_sentence
    from evalhub.report.phrases import prose

    spec = campaign.spec
    state = Steering.objects.filter(campaign=campaign).defer("unasked").first() or Steering()
    verdict: Any = state.verdict or vars(Verdict("too_early"))
    unit = judgment_unit(campaign.protocol.criteria()[0], campaign.protocol.outputs_per_screen)
    sentences = [verdict_sentence(verdict, spec.goal or "", unit)]
    if verdict["state"] == "too_early":
        heard = campaign.annotators.filter(done__gte=FEWEST_JUDGMENTS, excluded=False).count()
        if 0 < heard < FEWEST_RATERS:
            message = _("Raters with that many so far: %(count)s. Send the link to more people.")
            sentences.append(message % {"count": heard})
    if state.end == Steering.End.BUDGET:
        sentences.append(_("The whole budget has been handed out. Raise it to go further."))
    elif state.end == Steering.End.ITEMS:
        sentences.append(
            _("Every item has been handed out. Add items or raters for each output to go further.")
        )
    return verdict | {
        "goal": spec.goal,
        "sentence": prose(sentences),
        "serving": state.serving,
        "budget": spec.budget,
        "negligible": spec.negligible,
        "end": state.end or None,
        "looked_at": state.computed_at if state.verdict else None,
    }
