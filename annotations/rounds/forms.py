"""Choosing the two rounds."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotations.rounds import comparing
from annotations.rounds.comparing import NamedRound


class RoundsForm(forms.Form):
    before = forms.ChoiceField(label=gettext_lazy("Before"))
    after = forms.ChoiceField(label=gettext_lazy("After"))

    def __init__(self, own: list[NamedRound], others: list[NamedRound], given: Any) -> None:
        """Unless told, it takes the latest two versions, or else the latest earlier round."""
        self.rounds = {one.round.key: one for one in [*own, *others]}
        versions = [one for one in own if one.round.version]
        before, after = versions[-2:] or [[*own[:-1][::-1], *others, own[0]][0], own[-1]]
        super().__init__({"before": before.round.key, "after": after.round.key} | given)
        for name, offered in (("before", [*own, *others]), ("after", own)):
            choices = [(one.round.key, one.title) for one in offered]
            self.fields[name].choices = choices  # type: ignore[attr-defined]

    def chosen(self) -> list[NamedRound]:
        return [self.rounds[self.cleaned_data[name]] for name in ("before", "after")]

    def clean(self) -> None:
        if not self.errors and comparing.overlap(*(one.round for one in self.chosen())):
            self.add_error("before", _("These two hold the same judgments. Choose another."))
