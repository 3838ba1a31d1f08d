"""The forms for a campaign's panel and pay."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.campaigns.models import Campaign
from annotations.crowd.config import MOST_MONEY, panel_of, pay_of
from annotations.crowd.outcomes import LABELS
from annotations.crowd.panels import OUTCOMES
from annotations.crowd.pay import Payment
from annotations.crowd.providers import providers
from annotations.studio.forms.declared import (
    field_for,
    label_of,
)
from annotations.studio.forms.editing import EditForm
from evalhub.errors import InputError

_BY_OUTCOME = ("codes", "redirects")


class PanelForm(EditForm):
    section = "panel"

    provider = forms.ChoiceField(
        label=label_of("panel.provider"),
        choices=lambda: (
            {"": _("No panel")} | {name: one.label for name, one in providers().items()}
        ),
        required=False,
    )

    def __init__(self, campaign: Campaign, data: Any = None) -> None:
        panel = panel_of(campaign)
        initial = panel.model_dump() if panel else {}
        super().__init__(data, initial=initial)
        for outcome in OUTCOMES:
            for name in _BY_OUTCOME:
                self.fields[f"{name}_{outcome}"] = forms.CharField(
                    label=_("Code") if name == "codes" else _("Return address"),
                    initial=initial.get(name, {}).get(outcome),
                    required=False,
                )

    def outcomes(self) -> list[tuple[Any, forms.BoundField, forms.BoundField]]:
        return [(LABELS[one], self[f"codes_{one}"], self[f"redirects_{one}"]) for one in OUTCOMES]

    def panels_with_an_exit(self) -> list[str]:
        return [str(one.label) for one in providers().values() if one.exit_url]

    def key_of(self, field: str) -> str:
        return "panel." + (field.replace("_", ".", 1) if field.startswith(_BY_OUTCOME) else field)

    def changes(self) -> dict[str, Any]:
        if "provider" in self.edited and not self.cleaned_data["provider"]:
            return {"panel": None}
        return super().changes()

    def clean(self) -> None:
        """The campaign file's own checks name its keys, which this form does not show."""
        given = self.cleaned_data
        if not given.get("provider"):
            if self.edited and "provider" not in self.edited:
                self.add_error("provider", _("Choose the panel that these settings are for."))
            return
        if not (given.get("id_parameter") or providers()[given["provider"]].id_parameter):
            self.add_error("id_parameter", _("Another panel needs this. Its help pages name it."))
        for name in _BY_OUTCOME:
            filled = [outcome for outcome in OUTCOMES if given.get(f"{name}_{outcome}")]
            if filled and "completed" not in filled:
                message = _("Fill this in too: the other outcomes fall back on it.")
                self.add_error(f"{name}_completed", message)


class PayForm(EditForm):
    section = "pay"

    currency = field_for("pay.currency", max_length=3)

    def __init__(self, campaign: Campaign, data: Any = None) -> None:
        unpaid = [one.name for one in self.offered() if one.default == 0]
        stored = dict(pay_of(campaign))
        super().__init__(data, initial=stored | {name: stored[name] or None for name in unpaid})

    def clean_currency(self) -> str:
        return self.cleaned_data["currency"].upper()


class PaymentForm(forms.Form):
    rater = forms.ChoiceField(label=_("Rater"))
    amount = forms.DecimalField(
        label=_("Amount"), min_value=Decimal("0.01"), max_value=MOST_MONEY, decimal_places=2
    )

    def __init__(self, names: Iterable[str], data: Any = None) -> None:
        super().__init__(data)
        self.fields["rater"].choices = {"": ""} | {name: name for name in names}  # type: ignore[attr-defined]


class MarksForm(forms.Form):
    """What the payment sheet showed, in two fields however many people it lists."""

    earned = forms.JSONField(widget=forms.HiddenInput, required=False)
    completed = forms.JSONField(widget=forms.HiddenInput, required=False)

    @classmethod
    def showing(cls, sheet: list[Payment]) -> "MarksForm":
        earned = {one.annotator.name: str(one.earned) for one in sheet if one.can_be_marked}
        completed = [one.annotator.name for one in sheet if one.is_due_the_reward]
        return cls(initial={"earned": earned, "completed": completed})

    def totals(self) -> dict[str, Decimal]:
        """What each of those whom the pressed button marks had earned."""
        shown = self.cleaned_data if self.is_valid() else {}
        earned, names = shown.get("earned"), shown.get("completed")
        if self.data["mark"] == "ticked":
            names = forms.CheckboxSelectMultiple().value_from_datadict(
                self.data, self.files, "ticked"
            )
        if not (isinstance(earned, dict) and isinstance(names, list)):
            return {}
        chosen = [name for name in earned if name in names]
        return listed_totals(chosen, [str(earned[name]) for name in chosen])


def listed_totals(names: list[str], totals: list[str]) -> dict[str, Decimal]:
    """What a page listed in its hidden fields."""
    amount = forms.DecimalField(min_value=0, max_digits=11, decimal_places=2)
    try:
        return {
            forms.CharField(strip=False).clean(name): amount.clean(total)
            for name, total in zip(names, totals, strict=True)
        }
    except (ValueError, forms.ValidationError):
        raise InputError(str(_("The list has changed. Open it again."))) from None
