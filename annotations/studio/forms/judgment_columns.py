"""Saying what the columns of a table of judgments hold, be it long or wide."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.studio.forms.columns import ColumnsForm

_LABELS = {
    "kind": _("Kind of task"),
    "seconds": _("Seconds taken"),
    "excluded": _("Excluded"),
    "task": _("Task id"),
    "output": _("Output id"),
    "position": _("Position on the screen"),
    "part": _("Part of an output"),
    "time": _("Date and time"),
    "domain": _("Domain"),
    "expected": _("Known answer"),
    "text": _("Output text"),
    "logprob": _("Log probability"),
    "length": _("Length"),
    "tag": _("Tag"),
    "metric": _("Automatic score"),
    "model_a": _("First system of a pair"),
    "model_b": _("Second system of a pair"),
    "winner": _("Winner of a pair"),
    "lower": _("Lower is better in"),
    "higher": _("Higher is better in"),
}
_EACH = {"value": _("a criterion"), "rater": _("a rater"), "system": _("a system")}


class JudgmentColumnsForm(ColumnsForm):
    def __init__(self, table: dict[str, Any], data: Any = None) -> None:
        super().__init__(table, data)
        for role in _LABELS.keys() & self.fields.keys():
            self.fields[role].label = _LABELS[role]
        wide = (role for role in _EACH if table["layout"].endswith(f"column for each {role}"))
        self.fields["each"] = forms.ChoiceField(
            label=_("Each score column is"),
            choices=_EACH,
            initial=next(wide, "value"),
            required=False,
        )
        self.order_fields(["item", "system", "rater", "value", "each"])

    def _matters(self, field: forms.BoundField) -> bool:
        return field.name == "each" or super()._matters(field)

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("each") in ("rater", "system") and len(given.get("value", ())) < 2:
            self.add_error("value", _("Tick two columns or more: one for each rater or system."))

    def chosen(self) -> dict[str, Any]:
        chosen = super().chosen()
        each = chosen.pop("each", "value")
        if chosen.pop("value", None) or each != self.fields["each"].initial:
            chosen[each] = self.cleaned_data["value"]
        return chosen
