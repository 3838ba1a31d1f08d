"""Two rounds, or two versions of the instructions, side by side."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from annotations.collection.setup.text_changes import text_changes, texts_of
from annotations.jobs.models import Job
from annotations.rounds import comparing
from annotations.rounds.forms import RoundsForm
from annotations.studio.selectors import listed_campaigns
from annotations.studio.views.base import CampaignPage


class RoundsPage(CampaignPage):
    template_name = "rounds/page.html"
    tab = "report"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        own = list(comparing.rounds_within(self.campaign))
        listed = listed_campaigns(self.user).exclude(pk=self.campaign.pk).order_by("-pk")
        judged = (campaign for campaign in listed if vars(campaign)["answers"])
        others = list(comparing.rounds_elsewhere(self.campaign, judged))
        if not own or len(own) + len(others) < 2:
            return self.show()
        form = RoundsForm(own, others, request.GET.dict())
        if not form.is_valid():
            return self.show(form=form)
        before, after = form.chosen()
        here = f"{request.path}?{urlencode(form.cleaned_data)}"
        again = "again" in request.GET
        job, is_current = comparing.request_comparison(before.round, after.round, again=again)
        if again:
            return redirect(here)
        wordings = [texts_of(one.wording) for one in (before, after) if one.wording]
        return self.show(
            form=form,
            job=job,
            here=here,
            stale=job.finished and not is_current,
            comparison=job.state == Job.State.DONE and self._html(job.result),
            wording=text_changes(*wordings) if len(wordings) == 2 else None,
        )

    def _html(self, comparison: Any) -> SafeString:
        # Imported here to keep pandas and scipy out of processes that only serve tasks.
        from evalhub.report.layout.rounds import rounds_page
        from evalhub.report.render.html import as_fragment

        outputs = reverse("studio:outputs", args=[self.campaign.slug])
        return mark_safe(as_fragment(rounds_page(comparison), comparison["language"], outputs))
