"""A researcher's own questions."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy


class QuestionForm(forms.Form):
    name = forms.RegexField(
        r"^\w[\w .-]*$",
        label=gettext_lazy("Name in the report"),
        max_length=60,
        strip=True,
        error_messages={"invalid": gettext_lazy("Use only letters, digits and spaces.")},
    )
    type = forms.ChoiceField(
        label=gettext_lazy("Answer"),
        choices=[
            ("scale", gettext_lazy("Scale")),
            ("slider", gettext_lazy("Slider from 0 to 100")),
            ("yes_no", gettext_lazy("Yes or no")),
            ("choice", gettext_lazy("One of several labels")),
            ("text", gettext_lazy("Free text")),
            ("rank", gettext_lazy("Comparison of the outputs")),
        ],
    )
    prompt = forms.CharField(label=gettext_lazy("Question"), max_length=500)
    labels = forms.CharField(
        label=gettext_lazy("Labels"),
        required=False,
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
        help_text=gettext_lazy(
            "One a line, for a scale from worst to best. Two name the ends of five points."
        ),
    )

    def has_changed(self) -> bool:
        # A row that was only added still sends its menu's first choice.
        return any(name != "type" for name in self.changed_data)

    def clean(self) -> None:
        given = self.cleaned_data
        given["labels"] = [line.strip() for line in given.get("labels", "").split("\n")]
        given["labels"] = list(filter(None, given["labels"]))
        if given["labels"] and given.get("type") not in ("scale", "choice", "yes_no"):
            self.add_error("labels", _("This kind of answer has no labels."))


QuestionFormSet = forms.formset_factory(QuestionForm, extra=0, max_num=40, absolute_max=40)


def questions_of(formset: forms.BaseFormSet) -> list[dict[str, Any]]:
    """The finished questions, as a campaign file lists them."""
    return [
        {key: value for key, value in form.cleaned_data.items() if value}
        for form in formset
        if form.is_valid() and form.cleaned_data
    ]
