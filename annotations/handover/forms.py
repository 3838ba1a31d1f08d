"""The forms of the Release tab."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotations.studio.forms.declared import Lines
from evalhub.release.datasheet.questions import LONGEST_ANSWER
from evalhub.release.disclosure import Decision, FreeText, TextKind, decision_on
from evalhub.release.parts import Texts

if TYPE_CHECKING:
    from evalhub.release.datasheet.sheet import Chapter, Line

LICENCE = r"^[a-z0-9][a-z0-9.-]{0,59}$"
_KINDS = {
    TextKind.COMMENT: _("Comment"),
    TextKind.FLAG: _("Reported problem"),
    TextKind.CHAT: _("Message in a chat"),
    TextKind.REASON: _("Reason for an exclusion"),
    TextKind.EDIT: _("Edit or statement"),
    TextKind.WORDING: _("Your own wording"),
}


class ReleaseForm(forms.Form):
    texts = forms.ChoiceField(
        label=_("Texts that you may pass on"),
        choices=[
            (Texts.ALL.value, _("All of them")),
            (Texts.OUTPUTS.value, _("The outputs, but no sources or references")),
            (Texts.NONE.value, _("None")),
        ],
    )
    licence = forms.RegexField(
        LICENCE,
        strip=True,
        label=_("Licence"),
        required=False,
        help_text=_("Optional. As Hugging Face names it, such as cc-by-4.0."),
        error_messages={"invalid": _("Use a short name in lower case, such as cc-by-4.0.")},
    )


class LinkForm(forms.Form):
    note = forms.CharField(label=_("Who it is for"), max_length=200, required=False)


def _box(text: str) -> forms.Textarea:
    rows = sum(len(line) // 110 + 1 for line in text.splitlines())
    return forms.Textarea({"rows": min(max(rows, 1), 8), "dir": "auto"})


class DatasheetForm(forms.Form):
    """It sends back what it showed, so a tab left open saves only what was edited in it."""

    def __init__(self, sheet: Sequence["Chapter"], data: Any = None) -> None:
        super().__init__(data)
        self.sheet = sheet
        self.lines: dict[str, Line] = {}
        self._names: dict[str, str] = {}
        for line in (line for chapter in sheet for line in chapter.lines if not line.ask.same_as):
            name = self._names[line.key] = "q" + line.key.encode().hex()
            self.lines[name], self.fields[name] = line, self._field(line)

    @staticmethod
    def _field(line: "Line") -> forms.Field:
        ask, text = line.ask, line.given or line.known
        common: dict[str, Any] = {"required": False, "show_hidden_initial": True, "initial": text}
        common["label"] = f"{ask.number} {gettext(ask.text)}"
        if not ask.choices:
            return Lines(max_length=LONGEST_ANSWER, widget=_box(text), **common)
        choices = {"": gettext("Unanswered."), **{one: gettext(one) for one in ask.choices}}
        if text in choices.values():
            common["initial"] = next(value for value, label in choices.items() if label == text)
        else:
            choices.setdefault(text, text)
        return forms.ChoiceField(choices=list(choices.items()), **common)

    def chapters(self) -> Iterator[tuple[str, list[forms.BoundField], list[forms.BoundField]]]:
        """Each title, with the fields that only the researcher can fill in, and the others."""
        for chapter in self.sheet:
            lines = [line for line in chapter.lines if not line.ask.same_as]
            asked = [self[self._names[line.key]] for line in lines if not line.known]
            yield chapter.title, asked, [self[self._names[one.key]] for one in lines if one.known]

    def answers(self) -> dict[str, str]:
        return {self.lines[name].key: self.cleaned_data[name] for name in self.changed_data}


class ReviewForm(forms.Form):
    def __init__(
        self, texts: Sequence[FreeText], decisions: Mapping[str, Decision], data: Any = None
    ) -> None:
        super().__init__(data)
        self.texts = texts
        for text in texts:
            decision = decisions.get(text.id, not text.kind.waits_for_review)
            shown = decision if isinstance(decision, str) else text.proposed
            self.fields[f"text-{text.id}"] = Lines(
                label=_KINDS[text.kind], initial=shown, required=False, widget=_box(shown)
            )
            self.fields[f"release-{text.id}"] = forms.BooleanField(
                label=_("Release this text"), initial=bool(decision), required=False
            )

    def rows(self) -> Iterator[tuple[FreeText, forms.BoundField, forms.BoundField]]:
        return ((one, self[f"text-{one.id}"], self[f"release-{one.id}"]) for one in self.texts)

    def decisions(self, release_all: bool) -> dict[str, Decision]:
        given = self.cleaned_data
        return {
            one.id: decision_on(
                one, release_all or given[f"release-{one.id}"], given[f"text-{one.id}"]
            )
            for one in self.texts
        }
