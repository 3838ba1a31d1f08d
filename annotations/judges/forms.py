"""Changing a judge for a trial, and sending items to people."""

from django import forms

from annotations.studio.forms.declared import (
    LARGEST_COUNT,
    field_for,
    label_of,
)


class _Ticked(forms.Field):
    """The values of checkboxes that the page draws itself."""

    widget = forms.MultipleHiddenInput


class TrialForm(forms.Form):
    instructions = field_for(
        "judge.instructions", widget=forms.Textarea({"rows": 4, "dir": "auto"})
    )
    add_examples = _Ticked(required=False)
    drop_examples = _Ticked(required=False)

    def clean_add_examples(self) -> list[str]:
        return [task for task in self.cleaned_data["add_examples"] if task.isprintable()]

    def clean_drop_examples(self) -> list[int]:
        places = self.cleaned_data["drop_examples"]
        return [int(place) for place in places if place.isdecimal() and len(place) < 4]


class PeopleForm(forms.Form):
    items = forms.IntegerField(label=label_of("human_items"), min_value=1, max_value=LARGEST_COUNT)
