"""The forms that take files."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotations.studio import campaign_files
from annotations.studio.file_checks import check_media, check_texts, problem_of, unequal_lengths
from annotations.studio.forms.file_names import stem, system_names
from annotations.studio.forms.kept_files import (
    Files,
    KeepingInput,
    KeptFilesForm,
    SeveralFilesInput,
)
from annotations.studio.forms.output_columns import table_groups
from annotations.studio.forms.suggestions import known_uploads, suggested_settings
from annotations.studio.uploads import Upload
from evalhub.errors import InputError
from evalhub.formats import limits
from evalhub.formats.campaign_keys import in_campaign_terms
from evalhub.formats.items.files import StudyFiles
from evalhub.formats.items.known_files import reader_of
from evalhub.formats.items.mapped_table import DataFile, RequiredRoles
from evalhub.formats.items.reader import Candidate
from evalhub.formats.output_mapping import OutputMapping
from evalhub.formats.text import TextFile

_ROLES = {
    "source": "source",
    "references": "reference",
    "context": "context",
    "documents": "document",
    "items": "",
    "outputs": "output",
}
_ALIGNED = ("source", "references", "outputs", "documents", "tags", "context")


class SeveralFiles(forms.FileField):
    widget = SeveralFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [file for one in data or [None] if (file := clean_one(one, initial))]


class _OneFile(forms.FileField):
    widget = KeepingInput

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, allow_empty_file=True, **options)


class _Files(SeveralFiles, _OneFile):
    pass


class TextFilesForm(KeptFilesForm):
    """The fields are named after the keys of a campaign file's `data`."""

    outputs = _Files(
        label=gettext_lazy("System outputs"),
        widget=SeveralFilesInput({"data-more": gettext_lazy("More outputs, from another folder")}),
        help_text=gettext_lazy(
            "A text file, a table or a log for each system, or one table with all of them. "
            "Text files have one output a line; tables are CSV, TSV, JSON Lines or a workbook. "
            "Logs of tools such as Inspect are read as they are."
        ),
    )
    source = _OneFile(
        label=gettext_lazy("Source"),
        help_text=gettext_lazy("What the systems were given, unless your tables hold it."),
    )
    references = _Files(
        label=gettext_lazy("References"),
        help_text=gettext_lazy("Optional. Metrics such as BLEU need one."),
    )
    media_zip = _OneFile(
        label=gettext_lazy("Images, audio or video"),
        widget=KeepingInput({"accept": ".zip"}),
        help_text=gettext_lazy("A zip of the files that your table names."),
    )
    documents = _OneFile(
        label=gettext_lazy("Document ids"),
        help_text=gettext_lazy("One a line. Each document is then judged in order, in context."),
    )
    tags = _Files(
        label=gettext_lazy("Tags"),
        help_text=gettext_lazy("One value a line, such as the domain. The file names the tag."),
    )
    context = _OneFile(
        label=gettext_lazy("Context"),
        help_text=gettext_lazy("Text to show with each item."),
    )
    items = _OneFile(
        label=gettext_lazy("Table of items"),
        help_text=gettext_lazy("One row an item, with what all systems share."),
    )
    content_units = _OneFile(
        label=gettext_lazy("Content units"),
        help_text=gettext_lazy("For the pyramid method: a table with one unit a row."),
    )

    first_count = 3

    def first_fields(self) -> list[forms.BoundField]:
        return self.visible_fields()[: self.first_count]

    def other_fields(self) -> list[forms.BoundField]:
        return self.visible_fields()[self.first_count :]

    def uses_other_fields(self) -> bool:
        return any(one.errors or one.field.widget.kept for one in self.other_fields())

    def check(self, upload: Upload, files: Files) -> dict[str, str]:
        if not (any(files.values()) or self.errors):
            self.add_error("outputs", _("Choose at least one file."))
        problems = {
            name: problem
            for field, names in files.items()
            for name in names
            if (
                problem := problem_of(
                    upload.files / name, check_media if field == "media_zip" else check_texts
                )
            )
        }
        lines = (
            name for field in _ALIGNED for name in files.get(field, ()) if name not in problems
        )
        return problems | unequal_lengths([upload.files / name for name in lines])

    def store(self, upload: Upload, files: Files) -> None:
        files = _with_questions_as_source(upload, files)
        study = StudyFiles(_data_files(upload, files), OutputMapping(), RequiredRoles())
        upload.note(
            files={
                field.removesuffix("_zip"): names
                if isinstance(self.fields[field], _Files)
                else names[0]
                for field, names in files.items()
                if names
            },
            tables=table_groups([one for one in study.tables if not one.known]),
            known=known_uploads(study),
            suggested=suggested_settings(study),
            openings=_openings(study),
        )


def _with_questions_as_source(upload: Upload, files: Files) -> Files:
    """People choose all of a benchmark's files at once."""
    readers = {name: reader_of(Candidate(upload.files / name)) for name in files["outputs"]}
    asked = [name for name, reader in readers.items() if reader and not reader.holds_outputs]
    if files["source"] or len(asked) != 1 or len(readers) == 1:
        return files
    return files | {"source": asked, "outputs": [name for name in readers if name not in asked]}


def _data_files(upload: Upload, files: Files) -> list[DataFile]:
    outputs = files["outputs"]
    systems = dict(zip(outputs, system_names(outputs), strict=True))
    roles = {name: role for field, role in _ROLES.items() for name in files.get(field, ())}
    roles |= {name: f"tag:{stem(name)}" for name in files["tags"]}
    return [
        DataFile(
            name,
            upload.files / name,
            role,
            systems.get(name, ""),
            may_name_systems=len(outputs) == 1,
        )
        for name, role in roles.items()
    ]


def _openings(study: StudyFiles) -> dict[str, dict[str, str]]:
    """What tells files of one name apart: the first output, and any system that the table names."""
    found = {
        file.name: {"output": next(TextFile(file.path).lines(), "")[:80]}
        for file in study.lines
        if file.role == "output"
    }
    for table in study.outputs:
        found[table.file.name] = {
            role: table.sample[table.columns[role][0]].texts[0][:80]
            for role in ("output", "system")
            if role in table.columns and table.sample.rows
        }
    return found


class SystemFilesForm(TextFilesForm):
    """For items that a campaign has, and so with their sources and references."""

    references = None  # type: ignore[assignment]
    first_count = 1


class CampaignFileForm(KeptFilesForm):
    campaign = _OneFile(
        label=gettext_lazy("Campaign file"),
        widget=KeepingInput({"accept": ".yaml,.yml,.json,.zip"}),
        help_text=gettext_lazy("A YAML file, or a zip of it and its data."),
    )
    data_files = _Files(label=gettext_lazy("The files that it names"))

    def check(self, upload: Upload, files: Files) -> dict[str, str]:
        if not (files["campaign"] or self.errors):
            self.add_error("campaign", _("Choose a campaign file."))
        problems = {
            name: problem_of(upload.files / name, lambda _path: None)
            for name in files["data_files"]
        }
        for name in files["campaign"]:
            problems[name] = problem_of(
                upload.files / name, lambda path: self._open(upload, path.name)
            )
        return {name: problem for name, problem in problems.items() if problem}

    def _open(self, upload: Upload, name: str) -> None:
        name = campaign_files.unpacked(upload, name)
        lines = TextFile(upload.files / name, limits.CAMPAIGN_FILE_BYTES).ended_lines()
        upload.note(campaign=name, text="".join(lines))

    def store(self, upload: Upload, files: Files) -> None:
        """A mistake in the campaign file itself is shown on the next page, where it is edited."""
        campaign_files.check_names([file.name for file in self.cleaned_data["data_files"]])
        try:
            with in_campaign_terms(), upload.reading():
                specs, folder = campaign_files.read(upload, upload.notes["campaign"])
        except InputError as error:
            upload.note(mistake=str(error))
            return
        if absent := campaign_files.absent_files(specs, folder):
            message = _("The campaign file also names these files. Add them: %(names)s.")
            raise InputError(message % {"names": ", ".join(absent)})
