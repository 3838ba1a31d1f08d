"""The forms behind a campaign's quality checks."""

import re
from string import ascii_uppercase
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import campaigns_of
from annotations.quality.config import LIST_OF_KIND, MOST_EXAMPLES, quality_of
from annotations.quality.examples import labels_of, markable_criteria
from annotations.quality.known_spans import span_question, spans_from_lines
from annotations.quality.pairs import FIRST, SECOND, TIE, pair_in_words, pair_questions
from annotations.studio.forms.declared import (
    field_for,
    label_of,
    text_area,
    words_of,
)
from annotations.studio.forms.editing import EditForm
from evalhub.core.criteria import Criterion
from evalhub.errors import InputError
from evalhub.protocols.known_spans import TOLERANCE
from evalhub.protocols.wording import criterion_label, protocol_wording

KINDS = {kind: label_of(f"quality.{name}") for kind, name in LIST_OF_KIND.items()}


class ChecksForm(EditForm):
    section = "quality"

    controls = field_for("controls")
    max_tasks = field_for("max_tasks")
    keep_out = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple, required=False, **words_of("quality.keep_out")
    )

    def __init__(self, campaign: Campaign, user: User, data: Any = None) -> None:
        quality = quality_of(campaign)
        super().__init__(data, initial=dict(campaign.spec) | dict(quality))
        others = dict(campaigns_of(user).exclude(pk=campaign.pk).values_list("slug", "title"))
        choices = {slug: slug for slug in quality.keep_out} | others
        self.fields["keep_out"].choices = choices  # type: ignore[attr-defined]

    def key_of(self, field: str) -> str:
        return field if field in ("controls", "max_tasks") else super().key_of(field)


class BackgroundQuestionForm(forms.Form):
    prompt = forms.CharField(label=_("Question"), max_length=1000)
    options = text_area(
        _("Options"), help_text=_("One a line. Without any, people type an answer.")
    )
    accept = text_area(
        _("Accepted options"), 2, help_text=_("If you list any, other answers screen people out.")
    )
    required = forms.BooleanField(label=_("An answer is required"), required=False)

    def clean_options(self) -> list[str]:
        return _lines(self.cleaned_data["options"])

    def clean_accept(self) -> list[str]:
        accepted = _lines(self.cleaned_data["accept"])
        if not set(accepted) <= set(self.cleaned_data.get("options", [])):
            message = gettext("Every accepted answer must be one of the options, spelt the same.")
            raise forms.ValidationError(message)
        return accepted

    def added_to(self, campaign: Campaign, entries: list[Any]) -> list[Any]:
        question = {key: value for key, value in self.cleaned_data.items() if value}
        asked = quality_of(campaign).background
        if any(one.prompt == question["prompt"] for one in asked):
            raise InputError(gettext("The campaign asks this question already."))
        name = "_".join(re.findall(r"\w+", question["prompt"].lower()))[:40] or "question"
        while any(one.name == name for one in asked):
            name += "_"
        return [*entries, {"name": name, **question}]


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def answer_field(campaign: Campaign, criterion: Criterion, *, ranges: bool) -> forms.Field:
    options: dict[str, Any] = {
        "label": criterion_label(criterion),
        "required": False,
    }
    if criterion.level == "nominal":
        labels = ["", *labels_of(campaign.protocol, criterion)]
        return forms.ChoiceField(choices={label: label for label in labels}, **options)
    if criterion.level == "binary":
        return forms.ChoiceField(choices={"": "", "1": _("Yes"), "0": _("No")}, **options)
    if not ranges:
        number = forms.FloatField if criterion.level == "interval" else forms.IntegerField
        limits: dict[str, Any] = {"min_value": criterion.minimum, "max_value": criterion.maximum}
        return number(**limits, **options)
    if criterion.level == "rank":
        return forms.CharField(help_text=_("1 is best."), max_length=40, **options)
    high = criterion.maximum or 5
    span = f"{high - (high - (criterion.minimum or 0)) / 4:g}..{high:g}"
    hint = gettext("A number, or a range such as %(range)s.") % {"range": span}
    return forms.CharField(help_text=hint, max_length=40, **options)


def _pair_field(criterion: Criterion, *, ties: bool) -> forms.Field:
    offered = (FIRST, TIE, SECOND) if ties else (FIRST, SECOND)
    return forms.TypedChoiceField(
        label=criterion_label(criterion),
        choices={"": ""} | {f"{a},{b}": pair_in_words((a, b)) for a, b in offered},
        coerce=lambda ranks: [int(rank) for rank in ranks.split(",")],
        required=False,
    )


def _errors_field(letter: str) -> forms.Field:
    hint = _(
        "One a line: the words as they stand in the text, then if you like | and the severity, "
        "then | and the category. Leave out the words for an omission. Write - for no errors."
    )
    return text_area(gettext("Errors that must be marked") + letter, help_text=hint)


class ExampleForm(forms.Form):
    def __init__(self, campaign: Campaign, kind: str, data: Any = None) -> None:
        super().__init__(data)
        protocol = campaign.protocol
        self.pairs = pair_questions(protocol)
        criteria = markable_criteria(protocol)
        self.criteria = {name: one for name, one in criteria.items() if name not in self.pairs}
        self.numbers = range(1, protocol.outputs_per_screen + 1)
        if "source" in protocol.show:
            self.fields["source"] = text_area(protocol_wording(protocol, "source_label"))
        is_shown, item = "reference" in protocol.show, campaign.items.first()
        if is_shown or (item and item.references):
            self.fields["reference"] = text_area(_("Reference"), 2, required=is_shown)
        for number in self.numbers:
            letter = f" {ascii_uppercase[number - 1]}" if len(self.numbers) > 1 else ""
            label = protocol_wording(protocol, "output_label") + letter
            needed = number <= protocol.min_outputs_per_screen
            self.fields[f"output{number}"] = text_area(label, required=needed)
            for place, criterion in enumerate(self.criteria.values()):
                if span_question(protocol, criterion.name):
                    self.fields[f"answer{number}_{place}"] = _errors_field(letter)
                    continue
                field = answer_field(campaign, criterion, ranges=True)
                self._ask(f"answer{number}_{place}", field)
        self.marked = [name for name in self.criteria if span_question(protocol, name)]
        if self.marked:
            self.fields["tolerance"] = forms.IntegerField(
                label=_("Tolerance"),
                help_text=_("By how many characters either end of a mark may be off."),
                min_value=0,
                initial=TOLERANCE,
                required=False,
            )
        for place, (name, question) in enumerate(self.pairs.items()):
            self._ask(f"answer_pair{place}", _pair_field(criteria[name], ties=question.ties))
        if kind == "tutorial":
            self.fields["explanation"] = text_area(_("Explanation, shown after the answer"))

    def _ask(self, name: str, field: forms.Field) -> None:
        field.label = gettext("Right answer: %(question)s") % {"question": field.label}
        self.fields[name] = field

    def added_to(self, campaign: Campaign, entries: list[Any]) -> list[Any]:
        return [*entries, self._entry()]

    def _entry(self) -> dict[str, Any]:
        given = self.cleaned_data
        numbers = [number for number in self.numbers if given[f"output{number}"]]
        answers = {
            name: [given[f"answer{number}_{place}"] for number in numbers]
            for place, name in enumerate(self.criteria)
        }
        tolerance = TOLERANCE if given.get("tolerance") is None else given["tolerance"]
        for name in self.marked:
            answers[name] = [
                lines and {"spans": spans_from_lines(lines), "tolerance": tolerance}
                for lines in answers[name]
            ]
        answers |= {name: given[f"answer_pair{place}"] for place, name in enumerate(self.pairs)}
        return {
            **{
                name: given[name]
                for name in ("source", "reference", "explanation")
                if given.get(name)
            },
            "outputs": [given[f"output{number}"] for number in numbers],
            "answer": {
                name: own if own[1:] else own[0] for name, own in answers.items() if any(own)
            },
        }

    def clean(self) -> None:
        if not any(value for name, value in self.cleaned_data.items() if name.startswith("answer")):
            raise forms.ValidationError(_("Give the right answer to at least one question."))


class PromotionForm(forms.Form):
    pilot = forms.ModelChoiceField(
        Campaign.objects.none(), label=_("Pilot campaign"), to_field_name="slug"
    )
    kind = forms.ChoiceField(
        label=_("Add to"),
        choices={kind: KINDS[kind] for kind in ("gold", "qualification", "tutorial")},
    )
    count = forms.IntegerField(
        label=_("How many"), min_value=1, max_value=MOST_EXAMPLES, initial=10
    )

    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(data)
        self.fields["pilot"].queryset = campaigns_of(user)  # type: ignore[attr-defined]
