"""Choosing metrics, setting up the model judge, and uploading scores."""

from typing import Any, Self

from django import forms
from django.contrib.auth.models import User
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotations.collection.setup.keys import NULL
from annotations.jobs.models import Job
from annotations.keys.services import KEY_PREFIX
from annotations.studio.file_checks import check_texts, problem_of
from annotations.studio.forms.editing import EditForm
from annotations.studio.forms.kept_files import Files, KeepingInput, KeptFilesForm
from annotations.studio.uploads import Upload
from evalhub.metrics import metric_names
from evalhub.metrics.registry import metric_class
from evalhub.outbound.client import is_web_address


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


class MetricsForm(EditForm):
    chosen = forms.MultipleChoiceField(
        label=gettext_lazy("Metrics"), required=False, widget=forms.CheckboxSelectMultiple
    )
    with_options = forms.CharField(
        label=gettext_lazy("Metrics with options"),
        required=False,
        max_length=2000,
        help_text=gettext_lazy("Separated by commas, as in: rouge2:stem=yes, bleurt:model=NAME"),
    )

    def __init__(self, data: Any, current: list[str]) -> None:
        names = metric_names()
        others = ", ".join(name for name in current if name not in names)
        chosen = [name for name in current if name in names]
        super().__init__(data, initial={"chosen": chosen, "with_options": others})
        label = '<span><code>{}</code> <span class="help">{}</span></span>'
        self.fields["chosen"].choices = [  # type: ignore[attr-defined]
            (name, format_html(label, name, _(metric_class(name).description))) for name in names
        ]

    def changes(self) -> dict[str, Any]:
        names = [*self.cleaned_data["chosen"], *_names(self.cleaned_data["with_options"])]
        return {"metrics": names} if self.edited else {}


class JudgeForm(EditForm):
    section = "judge"

    def changes(self) -> dict[str, Any]:
        fields = self.edited if self.initial else self.cleaned_data.keys() - {"shown"}
        return {self.key_of(field): self.value_of(field) for field in sorted(fields)}

    def value_of(self, field: str) -> Any:
        value = super().value_of(field)
        return NULL if field == "temperature" and value is None else value

    def clean_url(self) -> str:
        if not is_web_address(self.cleaned_data["url"]):
            raise forms.ValidationError(
                _("An endpoint must be an http:// or https:// address without a user or password.")
            )
        return self.cleaned_data["url"]

    def clean_key_env(self) -> str:
        name = self.cleaned_data["key_env"]
        if name and not name.startswith(KEY_PREFIX):
            raise forms.ValidationError(_("Give the variable's name here, never the key itself."))
        return name


class ScoresForm(KeptFilesForm):
    file = forms.FileField(
        widget=KeepingInput,
        required=False,
        allow_empty_file=True,
        label=gettext_lazy("Table of scores"),
        help_text=gettext_lazy("The columns item and system, and a column for each metric."),
    )
    lower_is_better = forms.CharField(
        label=gettext_lazy("Metrics for which lower is better"),
        required=False,
        help_text=gettext_lazy("Separated by commas. If empty, their names decide."),
    )

    def clean_lower_is_better(self) -> list[str]:
        return _names(self.cleaned_data["lower_is_better"])

    @classmethod
    def after(cls, job: Job | None, user: User) -> Self:
        """As it was sent, if its job refused it."""
        if not (job and job.state == Job.State.FAILED and job.owner_id == user.pk):
            return cls()
        form = cls(initial={"lower_is_better": ", ".join(job.arguments["lower_is_better"] or [])})
        form.show_files(Upload(**job.arguments["upload"]))
        return form

    def check(self, upload: Upload, files: Files) -> dict[str, str]:
        if not (files["file"] or self.errors):
            self.add_error("file", _("Choose at least one file."))
        problems = {name: problem_of(upload.files / name, check_texts) for name in files["file"]}
        return {name: problem for name, problem in problems.items() if problem}

    def store(self, upload: Upload, files: Files) -> None:
        [self.file_name] = files["file"]
