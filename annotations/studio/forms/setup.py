"""The set-up page's answers, which become a campaign file's keys."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotations.campaigns.selectors import campaigns_of
from annotations.studio.forms.data import DataForm
from annotations.studio.forms.declared import (
    DeclaredForm,
    Names,
    field_for,
    words_of,
)
from annotations.studio.forms.file_names import language_of
from annotations.studio.forms.questions import QuestionFormSet, questions_of
from annotations.studio.uploads import Upload
from evalhub.core.declarations import Place, declared
from evalhub.errors import InputError
from evalhub.formats.yaml_file import parse_yaml
from evalhub.protocols import DEFAULT_PRESET, presets
from evalhub.protocols.catalogue import DOCUMENT_PRESETS
from evalhub.protocols.questions import Rank

_LANGUAGE = {"list": "languages", "autocapitalize": "off"}
_CODE = {"class": "code", "dir": "ltr", "spellcheck": "false"}


class SettingsForm(DeclaredForm):
    """What the set-up page and the Settings page both have."""

    places: tuple[str, ...] = (Place.MORE,)

    name = field_for("name", widget=forms.TextInput({"dir": "auto"}))
    source_language = field_for("source_language", widget=forms.TextInput(_LANGUAGE))
    language = field_for("language", widget=forms.TextInput(_LANGUAGE))
    raters_per_item = field_for("raters_per_item")
    instructions = field_for("instructions")
    markdown = field_for("markdown")
    metrics = field_for("metrics")
    more = forms.CharField(
        label=_("Other keys of a campaign file"),
        required=False,
        widget=forms.Textarea({"rows": 3, **_CODE}),
        help_text=_("In YAML, such as outputs_per_screen: 3. They take precedence."),
    )

    def clean_more(self) -> dict[str, Any]:
        try:
            keys = parse_yaml(self.cleaned_data["more"], "YAML").value or {}
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        if not isinstance(keys, dict):
            raise forms.ValidationError(gettext("Write one key a line, with a colon after it."))
        return keys


class SetupForm(SettingsForm):
    places = (Place.MORE, Place.STOPPING)

    protocol = forms.ChoiceField(
        initial=DEFAULT_PRESET, choices=lambda: [(one.name, one.name) for one in presets()]
    )
    both_bad = forms.BooleanField(label=_("Offer “both are bad”"), required=False)
    strength = forms.BooleanField(label=_("Ask how much better"), required=False)
    screen = forms.TypedChoiceField(
        label=_("A screen shows"),
        required=False,
        coerce=int,
        choices=[
            ("", _("One segment")),
            (1, _("A whole document, of one system")),
            (2, _("A whole document, with two systems side by side")),
            (3, _("A whole document, with three systems side by side")),
            (4, _("A whole document, with four systems side by side")),
        ],
    )
    sample = forms.IntegerField(label=_("Size of a random sample"), min_value=1, required=False)
    sample_unit = forms.ChoiceField(
        label=_("Counted in"), choices=[("item", _("Items")), ("document", _("Documents"))]
    )
    sample_by = forms.CharField(label=_("Balanced by this tag"), required=False)
    pairs_per_item = forms.RegexField(
        r"(?i)^([1-9][0-9]{0,8}|all)$",
        required=False,
        strip=True,
        error_messages={"invalid": _("Give a whole number from 1 up, or all.")},
        **words_of("pairs_per_item"),
    )
    pairs = Names(
        label=_("Language pairs"),
        required=False,
        help_text=_("If your table holds several, such as en-de, en-zh. Each gets a campaign."),
    )
    reuse = forms.ChoiceField(required=False, **words_of("reuse"))
    controls = field_for("controls")
    pretokenized = field_for("pretokenized")
    goal = field_for("goal")
    control_variate = field_for("control_variate")

    def __init__(self, upload: Upload, user: User, data: Any = None) -> None:
        # Answers about earlier files say nothing about these.
        self.texts = DataForm(upload, None if data and "other_files" in data else data)
        self.questions = QuestionFormSet(data, prefix="question")
        has_reference = "references" in self.texts.sent or self.texts.found("reference")
        today = date_format(timezone.now(), "MONTH_DAY_FORMAT")
        initial = {
            "name": gettext("Study of %(date)s") % {"date": today},
            "language": language_of(self.texts.outputs),
            "source_language": language_of([self.texts.sent.get("source", "")]),
            "metrics": "bleu, chrf, ter" if has_reference else "",
            **upload.notes.get("suggested", {}),
        }
        super().__init__(data, initial=initial)
        earlier = campaigns_of(user).values_list("slug", "title")
        self.fields["reuse"].choices = [("", "—"), *earlier]  # type: ignore[attr-defined]

    def is_valid(self) -> bool:
        return all([super().is_valid(), self.texts.is_valid(), self.questions.is_valid()])

    def pair_presets(self) -> list[str]:
        """Those that `both_bad` and `strength` are for."""
        return [
            preset.name
            for preset in presets()
            if any(isinstance(one, Rank) and one.style == "pair" for one in preset.questions)
        ]

    def document_presets(self) -> list[str]:
        """Those that `screen` is for."""
        return list(DOCUMENT_PRESETS)

    def settings(self) -> dict[str, Any]:
        """The campaign file, as far as the answers are valid."""
        keys = dict(self.cleaned_data)
        more = keys.pop("more", {})
        sample = {"by": keys.pop("sample_by", "") or None, "unit": keys.pop("sample_unit", None)}
        keys |= {
            "sample": keys.get("sample") and {"n": keys["sample"], **sample},
            "questions": questions_of(self.questions),
            "data": self.texts.section() if self.texts.is_valid() else None,
        }
        compares = not keys["questions"] or any(one["type"] == "rank" for one in keys["questions"])
        if not (compares and keys.get("protocol") in self.pair_presets()):
            keys |= {"both_bad": False, "strength": False}
        columns = keys.pop("screen", None)
        if columns and keys.get("protocol") in self.document_presets():
            keys |= {"screen": "document", "outputs_per_screen": columns}
        if isinstance(more.get("data"), dict):
            more = more | {"data": (keys["data"] or {}) | more["data"]}
        return {key: value for key, value in keys.items() if _is_chosen(key, value)} | more


def _is_chosen(key: str, value: Any) -> bool:
    """Nought or an empty box is a choice too, where the default or the import would differ."""
    return bool(value or key == "markdown" or (value == 0 and declared(key).default))


class CampaignTextForm(forms.Form):
    """An uploaded campaign file, so that a mistake in it needs no second upload."""

    text = forms.CharField(
        label=_("Campaign file"), strip=False, widget=forms.Textarea({"rows": 18, **_CODE})
    )
