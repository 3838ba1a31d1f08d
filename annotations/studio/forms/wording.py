"""The fields in which a running campaign's questions are reworded."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.collection.setup.text_changes import HEADINGS, answer_labels
from annotations.studio.forms.declared import (
    Lines,
    label_of,
)
from evalhub.protocols.questions import Choice, Question, Scale, Slider, YesNo
from evalhub.protocols.wording import protocol_wording


class AnswerLabels(Lines):
    """As many lines as there are now, so that each word stays with its answer."""

    def __init__(self, labels: list[str]) -> None:
        self.count = len(labels)
        super().__init__(
            label=_("Labels"),
            initial="\n".join(labels),
            strip=False,
            max_length=20_000,
            required=False,
            widget=forms.Textarea({"rows": min(self.count, 7), "dir": "auto"}),
            help_text=_("One a line, in this order. Earlier answers keep their place in it."),
        )

    def clean(self, value: Any) -> list[str] | None:
        if value is None:
            return None
        labels = [line.strip() for line in (super().clean(value) or "").split("\n")]
        while len(labels) > self.count and not labels[-1]:
            labels.pop()
        if len(labels) != self.count:
            raise forms.ValidationError(
                _("Keep one line for each of the %(count)s labels.") % {"count": self.count}
            )
        return labels


def _line(label: str, initial: str) -> forms.CharField:
    widget = forms.Textarea({"rows": 2, "dir": "auto"})
    return Lines(label=label, initial=initial, required=False, max_length=5000, widget=widget)


def _name(number: int, part: str) -> str:
    return f"question_{number}_{part}"


class WordingFields:
    def __init__(self, campaign: Campaign) -> None:
        self.campaign, protocol = campaign, campaign.protocol
        self.fields: dict[str, forms.Field] = {
            name: forms.CharField(
                label=label_of(name),
                initial=protocol_wording(protocol, name),
                required=False,
                widget=forms.TextInput({"dir": "auto"}),
            )
            for name in HEADINGS
        }
        self.groups: list[tuple[str, list[str]]] = []
        """Each question's title, with the names of its fields."""
        for number, question in enumerate(protocol.questions):
            own = {
                "prompt": _line(_("Question"), question.worded("prompt", question.prompt)),
                "hint": _line(_("Hint below it"), question.worded("hint", question.hint)),
            }
            if labels := answer_labels(question):
                own["labels"] = AnswerLabels(labels)
            named = {_name(number, part): field for part, field in own.items()}
            self.fields |= named
            title = question.worded("label", question.label) or question.title
            self.groups.append((title, list(named)))

    def changes(self, edited: Mapping[str, Any]) -> dict[str, Any]:
        """The campaign file's keys for the edited fields. Whatever else it says stays."""
        spec, questions = self.campaign.spec, self.campaign.protocol.questions
        changes = {name: edited[name] or None for name in HEADINGS if name in edited}
        given = spec.questions or [question.name for question in questions]
        entries = [dict(one) if isinstance(one, Mapping) else {"name": one} for one in given]
        renamed: dict[str, dict[str, str]] = {}
        for number, (question, entry) in enumerate(zip(questions, entries, strict=True)):
            own = {p: edited[n] for p in ("prompt", "hint") if (n := _name(number, p)) in edited}
            if labels := edited.get(_name(number, "labels")):
                own |= _relabelled(question, labels)
                renamed[question.name] = _new_labels(question, labels)
            if renamed.keys() & question.show_if:
                own["show_if"] = {
                    name: [renamed.get(name, {}).get(one.casefold(), one) for one in answers]
                    for name, answers in question.show_if.items()
                }
            if isinstance(question, Choice) and "labels" in own and "labels" in spec.overrides:
                # That shorthand sets every choice, after whatever the questions say.
                changes["labels"] = own.pop("labels")
            if own:
                entry |= own
                changes["questions"] = entries
        return changes


def _new_labels(question: Question, labels: list[str]) -> dict[str, str]:
    """By the old ones in lower case, where `show_if` can name an answer only by its label."""
    old: Sequence[str] = ()
    lasting: Sequence[str] = ()
    if isinstance(question, Choice):
        old, lasting = [one.label for one in question.labels], question.values
    elif isinstance(question, Scale | YesNo):
        old, lasting = question.labels, ("yes", "no") if isinstance(question, YesNo) else ()
    kept = {one.casefold() for one in lasting}
    pairs = zip(map(str.casefold, old), labels, strict=False)
    return {before: after for before, after in pairs if not (before in kept or before.isdigit())}


def _relabelled(question: Question, labels: list[str]) -> dict[str, Any]:
    if isinstance(question, Choice):
        options = zip(question.labels, labels, strict=True)
        return {"labels": [one.model_dump() | {"label": label} for one, label in options]}
    if isinstance(question, Slider):
        return {"anchors": dict(zip(map(str, sorted(question.anchors)), labels, strict=True))}
    points = {"points": question.points} if isinstance(question, Scale) else {}
    return {"labels": labels, **points}
