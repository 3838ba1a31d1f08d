"""The forms of the Assignments tab."""

import tempfile
from pathlib import Path
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotations.collection.assignments.board import Board
from annotations.collection.assignments.matrix import columns_of
from annotations.collection.assignments.table import (
    COLUMNS,
    AssignmentRow,
    assignment_rows,
    read_assignments,
)
from annotations.studio.forms.campaign import LinksForm
from evalhub.errors import InputError
from evalhub.formats.export import write_table
from evalhub.formats.table import read_table
from evalhub.formats.text import suffix_of


class ShareForm(LinksForm):
    count = None  # type: ignore[assignment]

    def __init__(self, board: Board, data: Any = None) -> None:
        names = [one.name for one in columns_of(board) if board.is_active(one.pk)]
        super().__init__(data, initial={"names": "\n".join(names)})
        self.fields["names"].required = True


class MoveForm(forms.Form):
    """The matrix holds the boxes of `work`: `PERSON:BLOCK`, where either may be left out."""

    work = forms.Field(
        widget=forms.MultipleHiddenInput,
        error_messages={"required": _("Tick the work to move, in the table.")},
    )
    to = forms.MultipleChoiceField(
        label=_("Give the ticked work to"),
        help_text=_("Several people share it evenly. Add someone new on the Annotators tab."),
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, board: Board, data: Any = None) -> None:
        super().__init__(data)
        names = [one.name for one in columns_of(board) if board.is_active(one.pk)]
        self.fields["to"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]

    def clean_work(self) -> set[tuple[int | None, int | None]]:
        try:
            ticked = (box.split(":") for box in self.cleaned_data["work"])
            return {(int(a) if a else None, int(b) if b else None) for a, b in ticked}
        except ValueError:
            raise forms.ValidationError(self.fields["work"].error_messages["required"]) from None


class TableForm(forms.Form):
    version = forms.CharField(widget=forms.HiddenInput)
    table = forms.CharField(
        label=_("Table"),
        widget=forms.Textarea({"rows": 10, "class": "code", "wrap": "off", "spellcheck": "false"}),
        help_text=_(
            "Edit it here, or paste it from a spreadsheet. With no system, a row means all of "
            "them. A system brings along those that stand beside it."
        ),
        strip=False,
    )
    file = forms.FileField(label=_("Or a file in its place"), required=False)

    def __init__(self, board: Board, data: Any = None, files: Any = None) -> None:
        table = b"".join(write_table(assignment_rows(board), COLUMNS, mark=False)).decode()
        super().__init__(data, files, initial={"version": board.version, "table": table})

    def rows(self) -> list[AssignmentRow]:
        """Raises `InputError`, with the line."""
        upload = self.cleaned_data["file"]
        name = upload.name if upload else gettext("Table")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"table{suffix_of(name) if upload else '.txt'}")
            path.write_bytes(upload.read() if upload else self.cleaned_data["table"].encode())
            try:
                return read_assignments(read_table(path), name)
            except InputError as error:
                raise InputError(error.message, file=name, line=error.line) from None
