"""Planning a study's size, and following an adaptive campaign."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.jobs.models import Job
from annotations.planning.forms import GoalForm, PlanForm
from annotations.planning.services import make_plan
from annotations.studio.views.base import CampaignPage, ResearcherPage
from evalhub.errors import InputError


class Planner(ResearcherPage):
    template_name = "planning/plan.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        from evalhub.report.planning.layout import plan_blocks
        from evalhub.report.render.html import as_fragment

        form = PlanForm(self.user, request.GET)
        if not form.is_valid():
            return self.show(form=form)
        try:
            found = make_plan(form.cleaned_data, self.user)
        except InputError as error:
            form.add_error(None, str(error))
            return self.show(form=form)
        if isinstance(found, Job):
            return self.show(form=form, job=found)
        return self.show(form=form, plan=mark_safe(as_fragment(plan_blocks(found), "")))


class Goal(CampaignPage):
    template_name = "planning/goal.html"
    tab = "goal"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(form=GoalForm(initial=self.campaign.settings), **kwargs)

    def post(self, request: HttpRequest, slug: str) -> HttpResponse:
        form = GoalForm(request.POST, initial=self.campaign.settings)
        if not (effect := form.save(self.campaign, self.user)):
            return self.show(form=form)
        for warning in effect.warnings:
            messages.warning(request, warning)
        is_open = self.campaign.state == Campaign.State.OPEN
        return self.back(
            _("Saved. The allocation follows in a moment.") if is_open else _("Saved.")
        )
