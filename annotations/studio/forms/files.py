"""The forms that take files."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotations.studio import campaign_files
from annotations.studio.forms.columns import table_sample
from annotations.studio.uploads import Upload
from evalhub.formats import limits
from evalhub.formats.table import is_table
from evalhub.formats.text import TextFile


class _SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFiles(forms.FileField):
    widget = _SeveralFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [file for one in data or [None] if (file := clean_one(one, initial))]


class TextFilesForm(forms.Form):
    """The fields are named after the keys of a campaign file's `data`."""

    outputs = SeveralFiles(
        label=gettext_lazy("System outputs"),
        widget=_SeveralFilesInput({"data-more": gettext_lazy("More outputs, from another folder")}),
        required=False,
        help_text=gettext_lazy(
            "A text file or a table for each system, or one table with all of them. "
            "Text files have one output a line; tables are CSV, TSV, JSON Lines or xlsx."
        ),
    )
    source = forms.FileField(
        label=gettext_lazy("Source"),
        required=False,
        help_text=gettext_lazy("What the systems were given, unless your tables hold it."),
    )
    references = SeveralFiles(
        label=gettext_lazy("References"),
        required=False,
        help_text=gettext_lazy("Optional. Metrics such as BLEU need one."),
    )
    media_zip = forms.FileField(
        label=gettext_lazy("Images, audio or video"),
        required=False,
        widget=forms.FileInput({"accept": ".zip"}),
        help_text=gettext_lazy("A zip of the files that your table names."),
    )
    documents = forms.FileField(
        label=gettext_lazy("Document ids"),
        required=False,
        help_text=gettext_lazy("One a line. Each document is then judged in order, in context."),
    )
    tags = SeveralFiles(
        label=gettext_lazy("Tags"),
        required=False,
        help_text=gettext_lazy("One value a line, such as the domain. The file names the tag."),
    )
    context = forms.FileField(
        label=gettext_lazy("Context"),
        required=False,
        help_text=gettext_lazy("Text to show with each item."),
    )
    items = forms.FileField(
        label=gettext_lazy("Table of items"),
        required=False,
        help_text=gettext_lazy("One row an item, with what all systems share."),
    )
    content_units = forms.FileField(
        label=gettext_lazy("Content units"),
        required=False,
        help_text=gettext_lazy("For the pyramid method: a table with one unit a row."),
    )

    def first_fields(self) -> list[forms.BoundField]:
        return list(self)[:3]

    def other_fields(self) -> list[forms.BoundField]:
        return list(self)[3:]

    def clean(self) -> None:
        if not any(self.cleaned_data.values()) and not self.errors:
            self.add_error("outputs", _("Choose at least one file."))

    def store(self, upload: Upload) -> None:
        files: dict[str, Any] = {
            key.removesuffix("_zip"): list(map(upload.add, given))
            if isinstance(given, list)
            else upload.add(given)
            for key, given in self.cleaned_data.items()
            if given
        }
        table = next(filter(is_table, files.get("outputs", [])), None)
        upload.note(files=files, table=table and table_sample(upload, table, "items"))


class SystemFilesForm(TextFilesForm):
    """For items that a campaign has, and so with their sources and references."""

    references = None  # type: ignore[assignment]

    def first_fields(self) -> list[forms.BoundField]:
        return list(self)[:1]

    def other_fields(self) -> list[forms.BoundField]:
        return list(self)[1:]


class CampaignFileForm(forms.Form):
    campaign = forms.FileField(
        label=gettext_lazy("Campaign file"),
        widget=forms.FileInput({"accept": ".yaml,.yml,.json,.zip"}),
        help_text=gettext_lazy("A YAML file, or a zip of it and its data."),
    )
    data_files = SeveralFiles(label=gettext_lazy("The files that it names"), required=False)

    def store(self, upload: Upload) -> None:
        given = self.cleaned_data
        name = campaign_files.receive(upload, given["campaign"], given["data_files"])
        lines = TextFile(upload.files / name, limits.CAMPAIGN_FILE_BYTES).ended_lines()
        upload.note(campaign=name, text="".join(lines))
