"""The page on which a model judge is watched, checked against people and tuned."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from annotations.analysis.judges.library import kept_judges
from annotations.analysis.judges.spending import spending_of
from annotations.analysis.reports import request_report, stored_report
from annotations.analysis.scoring import services
from annotations.analysis.scoring.selectors import metric_statuses
from annotations.collection.setup.update import change_settings
from annotations.jobs.models import Job
from annotations.jobs.services import latest_job
from annotations.judges import trials
from annotations.judges.forms import PeopleForm, TrialForm
from annotations.judges.people import ask_people, people_wanted
from annotations.studio.views.base import CampaignPage
from evalhub.errors import InputError
from evalhub.outbound.judge_settings import JudgeEntry, judge_entries
from evalhub.report.schema.assisted import JudgeAgreement


@dataclass(frozen=True)
class Check:
    """One judge against people, on one criterion."""

    metric: str
    criterion: str
    level: str
    agreement: JudgeAgreement

    @property
    def judge(self) -> str:
        return self.metric.partition(":")[0]

    @property
    def labels(self) -> list[str]:
        labels = self.agreement["confusion"]["labels"]
        if self.level == "rank":
            return [_("B is better"), _("Tie"), _("A is better")]
        return [_("No"), _("Yes")] if self.level == "binary" and len(labels) == 2 else labels

    def rows(self) -> Iterator[tuple[str, list[tuple[int, int]]]]:
        """Of the confusion matrix. Each count comes with its shade, from 0 to 3."""
        counts = self.agreement["confusion"]["counts"]
        most = max(map(max, counts)) or 1
        for label, row in zip(self.labels, counts, strict=True):
            yield label, [(count, -(-3 * count // most)) for count in row]

    def disagreements(self) -> Iterator[dict[str, Any]]:
        for case in self.agreement["disagreements"]:
            yield {**case, "people": self._said(case["people"]), "judge": self._said(case["judge"])}

    def _said(self, value: float | str) -> str:
        if isinstance(value, str):
            return value
        if self.level == "rank":
            return self.labels[1 + (value > 0.5) - (value < 0.5)]
        return self.labels[value >= 0.5] if self.level == "binary" else f"{value:.3g}"


class JudgePage(CampaignPage):
    template_name = "judges/page.html"
    tab = "judge"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        campaign = self.campaign
        stored, is_current = stored_report(campaign)
        working = services.request_scores(campaign)
        if not (working or is_current):
            working = not request_report(campaign.pk).finished
        checks = [
            Check(metric, result["label"], result["level"], agreement)
            for result in (stored.data["criteria"].values() if stored else ())
            for metric, agreement in result.get("judge_agreement", {}).items()
        ]
        chosen = [one for one in checks if one.metric == self.request.GET.get("judge")]
        check = next(iter(chosen + checks), None)
        entry = next(
            (s for s in judge_entries(campaign.spec) if check and s.metric == check.judge), None
        )
        trial = trials.last_trial(campaign)
        trial = trial if trial and entry and trial.arguments["judge"] == entry.metric else None
        wanted, asking = people_wanted(campaign), latest_job(f"people:{campaign.pk}")
        by_name = {one.name: one for one in metric_statuses(campaign)}
        return super().get_context_data(
            runs=[(one, by_name[one.entry.metric]) for one in spending_of(campaign)],
            working=working,
            checks=checks,
            check=check,
            entry=entry,
            trial=trial,
            trial_form=self._trial_form(entry, trial),
            wanted=wanted,
            people_form=PeopleForm(initial={"items": wanted and wanted.items}),
            asking=asking if wanted else None,
            kept_judges=kept_judges(self.user),
            **kwargs,
        )

    def _trial_form(self, entry: JudgeEntry | None, trial: Job | None) -> TrialForm:
        """As it was last tried, so that the next trial can go on from there."""
        stored = entry.settings if entry else {}
        return TrialForm(initial=trial.arguments["form"] if trial else stored)

    def post(self, request: HttpRequest, slug: str) -> HttpResponse:
        given = request.POST
        if "try" in given:
            return self._try(given["try"])
        if "people" in given:
            return self._ask_people()
        if "adopt" in given:
            trials.adopt_trial(self.campaign, self.user, given["adopt"])
            return self.back(_("The judge is changed, and now answers every screen."))
        if "retry" in given:
            services.retry_scores(self.campaign)
        elif "remove" in given:
            key = trials.entry_named(self.campaign, given["remove"]).key
            change_settings(self.campaign, {key: None}, self.user)
        elif name := given.get("kept"):
            is_first = not judge_entries(self.campaign.spec)
            change_settings(self.campaign, {"judge": name} if is_first else _added(name), self.user)
        return self.back()

    def _try(self, judge: str) -> HttpResponse:
        form = TrialForm(self.request.POST)
        if form.is_valid():
            try:
                trials.start_trial(self.campaign, self.user, judge, **form.cleaned_data)
                return redirect(f"{self.request.get_full_path()}#trial")
            except InputError as error:
                form.add_error(None, str(error))
        return self.show(trial_form=form)

    def _ask_people(self) -> HttpResponse:
        form = PeopleForm(self.request.POST)
        if not form.is_valid():
            return self.show(people_form=form)
        ask_people(self.campaign, self.user, form.cleaned_data["items"])
        return self.back(_("The items go to people. Their links are under Annotators."))


def _added(kept: str) -> dict[str, Any]:
    name, _at, version = kept.partition("@")
    return {f"judges.{name}": {"version": version}}
