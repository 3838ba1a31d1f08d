"""Analysing judgments that were collected elsewhere."""

from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.studio.file_checks import problem_of
from annotations.studio.forms.files import SeveralFiles
from annotations.studio.forms.judgment_mapping import MappingForm
from annotations.studio.forms.kept_files import Files, KeptFilesForm
from annotations.studio.uploads import Upload

METHODS = [("default", _("Default")), ("wmt", _("WMT's recipe"))]
GOLD_METHODS = [
    ("auto", _("Choose for me")),
    ("mace", "MACE"),
    ("dawid_skene", "Dawid-Skene"),
    ("majority", _("Majority")),
    ("mean", _("Mean")),
]


class JudgmentFilesForm(KeptFilesForm):
    judgments = SeveralFiles(
        label=_("Files of judgments"),
        required=False,
        allow_empty_file=True,
        help_text=_(
            "A spreadsheet, a form's responses, or the export of an annotation tool. If its layout "
            "is not certain, you are asked."
        ),
    )
    scores = SeveralFiles(
        label=_("Scores of a model judge or a metric"),
        required=False,
        allow_empty_file=True,
        help_text=_(
            "Optional. A table with the columns item and system, and one for each judge. Where it "
            "also covers items that people did not judge, it can narrow the ranking."
        ),
    )

    def check(self, upload: Upload, files: Files) -> dict[str, str]:
        if not (files["judgments"] or self.errors):
            self.add_error("judgments", _("Choose at least one file."))
        names = [*files["judgments"], *files["scores"]]
        problems = {name: problem_of(upload.files / name, lambda _path: None) for name in names}
        return {name: problem for name, problem in problems.items() if problem}

    def store(self, upload: Upload, files: Files) -> None:
        """Only now is it an analysis, and listed as one."""
        upload.note(purpose="analysis", names=files["judgments"], scores=files["scores"])


class AnalysisForm(forms.Form):
    method = forms.ChoiceField(label=_("Method"), choices=METHODS)
    gold = forms.ChoiceField(label=_("Gold answers"), choices=GOLD_METHODS)
    control_variate = forms.ChoiceField(
        label=_("Combine people with"),
        required=False,
        help_text=_("The judged items must be a random sample of those that it scored."),
    )

    def __init__(self, upload: Upload, data: Any = None, files: Any = None) -> None:
        super().__init__(data, initial=upload.notes.get("chosen"))
        preview = upload.notes.get("preview")
        self.columns = MappingForm(preview, data, files) if preview else None
        # One that was chosen stays on offer while a mistake in the columns hides every metric.
        names = [*(preview or {}).get("metrics", ()), self.initial.get("control_variate")]
        if choices := [(name, name) for name in dict.fromkeys(names) if name]:
            field = cast(forms.ChoiceField, self.fields["control_variate"])
            field.choices = [("", _("Nothing: people alone")), *choices]
        else:
            del self.fields["control_variate"]

    def is_valid(self) -> bool:
        return super().is_valid() and (self.columns is None or self.columns.is_valid())

    def options(self) -> dict[str, Any]:
        return self.cleaned_data | (self.columns.options() if self.columns else {})
