"""A study's size and goal."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotations.campaigns.selectors import campaigns_of
from annotations.studio.forms.declared import (
    label_of,
    words_of,
)
from annotations.studio.forms.editing import EditForm
from evalhub.core.declarations import Place
from evalhub.protocols import DEFAULT_PRESET, presets


class GoalForm(EditForm):
    places = (Place.STOPPING,)


class PlanForm(forms.Form):
    protocol = forms.ChoiceField(label=_("Protocol"), initial=DEFAULT_PRESET)
    pilot = forms.ChoiceField(
        label=_("Pilot campaign"),
        required=False,
        help_text=_("Its protocol and judgments take the place of the defaults."),
    )
    systems = forms.IntegerField(label=_("Systems"), initial=2)
    raters_per_item = forms.IntegerField(label=label_of("raters_per_item"), initial=3)
    difference = forms.FloatField(
        label=_("The difference to find"),
        required=False,
        help_text=words_of("negligible")["help_text"],
    )
    budget = forms.IntegerField(label=_("Or a budget in judgments"), required=False)
    money = forms.FloatField(label=_("Or a budget in money"), required=False)
    power = forms.FloatField(
        label=_("Power"), initial=0.8, required=False, help_text=_("The chance of showing it.")
    )
    raters = forms.IntegerField(
        label=_("Raters in all"),
        required=False,
        help_text=_("If you know how many people you have. Otherwise the plan chooses."),
    )
    hourly_rate = forms.FloatField(label=_("Pay for an hour"), initial=15, required=False)
    seconds = forms.FloatField(label=_("Seconds for a judgment"), required=False)
    control_share = forms.FloatField(label=_("Share of control tasks"), required=False)
    judge_correlation = forms.FloatField(
        label=_("A model judge's correlation with people"),
        required=False,
        help_text=_("If a judge answers every item, the plan is for people's part."),
    )
    judge_items = forms.IntegerField(label=_("Items that the judge gets"), required=False)
    criterion = forms.CharField(label=_("Criterion, if not the first"), required=False)

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data or None)
        ranked = [one for one in presets() if one.criteria()[0].level not in ("nominal", "text")]
        choices = {
            "protocol": [(one.name, gettext(one.title)) for one in ranked],
            "pilot": [("", "—"), *campaigns_of(user).values_list("slug", "title")],
        }
        for name, own in choices.items():
            self.fields[name].choices = own  # type: ignore[attr-defined]
