"""The forms for a campaign's study on Prolific."""

from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.studio.forms.declared import text_area


class KeyForm(forms.Form):
    key = forms.CharField(
        label=_("API key"),
        help_text=_("It is never shown again. Saving an empty field removes it."),
        widget=forms.PasswordInput({"autocomplete": "off"}),
        max_length=500,
        required=False,
    )


class StudyForm(forms.Form):
    study_id = forms.SlugField(label=_("Study id"), max_length=200, required=False)


class DraftForm(forms.Form):
    description = text_area(_("Description for participants"), required=True, max_length=20_000)
    places = forms.IntegerField(label=_("Participants"), min_value=1, max_value=100_000)
    minutes = forms.IntegerField(label=_("Minutes for each"), min_value=1, max_value=1440)
