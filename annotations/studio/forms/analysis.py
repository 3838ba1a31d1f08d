"""Analysing judgments that were collected elsewhere."""

from contextlib import suppress
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.studio.forms.columns import table_sample
from annotations.studio.forms.files import SeveralFiles
from annotations.studio.forms.judgment_columns import JudgmentColumnsForm
from annotations.studio.uploads import Upload
from evalhub.errors import InputError
from evalhub.protocols import presets

METHODS = [("default", _("Default")), ("wmt", _("WMT's recipe"))]
GOLD_METHODS = [
    ("auto", _("Choose for me")),
    ("mace", "MACE"),
    ("dawid_skene", "Dawid-Skene"),
    ("majority", _("Majority")),
    ("mean", _("Mean")),
]


class JudgmentFilesForm(forms.Form):
    judgments = SeveralFiles(
        label=_("Files of judgments"),
        help_text=_(
            "A spreadsheet of ratings, or an export of Appraise, Mechanical Turk, Pearmut, WMT "
            "or EvalHub. The layout is found from the file."
        ),
    )

    def store(self, upload: Upload) -> None:
        names = list(map(upload.add, self.cleaned_data["judgments"]))
        upload.note(names=names)
        # Some layouts are no table. If the file is simply broken, the analysis will say so.
        with suppress(InputError):
            upload.note(table=table_sample(upload, names[0], "judgments"))


class AnalysisForm(forms.Form):
    protocol = forms.ChoiceField(
        label=_("Protocol"),
        required=False,
        choices=lambda: [("", _("As the file shows")), *((p.name, _(p.title)) for p in presets())],
    )
    by = forms.CharField(
        label=_("Rank apart by this column"),
        required=False,
        widget=forms.TextInput({"list": "columns"}),
    )
    method = forms.ChoiceField(label=_("Method"), choices=METHODS)
    gold = forms.ChoiceField(label=_("Gold answers"), choices=GOLD_METHODS)

    def __init__(self, upload: Upload, data: Any = None) -> None:
        super().__init__(data)
        table = upload.notes.get("table")
        self.columns = JudgmentColumnsForm(table, data) if table else None

    def asks_for_columns(self) -> bool:
        return bool(self.columns and self.columns.table["problem"]) and not self.is_bound

    def is_valid(self) -> bool:
        return super().is_valid() and (self.columns is None or self.columns.is_valid())

    def options(self) -> dict[str, Any]:
        options = self.cleaned_data | {"columns": self.columns and self.columns.chosen()}
        return {name: value for name, value in options.items() if value}
