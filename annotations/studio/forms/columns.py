"""Saying what the columns of an uploaded table hold."""

from itertools import islice
from typing import Any, Literal

from django import forms
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from annotations.studio.uploads import Upload
from evalhub.formats.campaign_file import ITEM_ROLES
from evalhub.formats.cells import as_text
from evalhub.formats.items.rows import item_columns
from evalhub.formats.table import read_table

_LABELS = {
    "item": _("Item id"),
    "system": _("System"),
    "output": _("Output"),
    "source": _("Source"),
    "reference": _("Reference"),
    "context": _("Context"),
    "document": _("Document"),
    "messages": _("Logged dialogue"),
    "image": _("Image"),
    "audio": _("Audio"),
    "video": _("Video"),
    "pair": _("Language pair"),
    "rater": _("Rater"),
    "value": _("Score or label"),
    "criterion": _("Criterion"),
}
_USUAL = {
    "items": ("item", "system", "output", "source"),
    "judgments": ("item", "system", "rater", "value"),
}
_MOST_COLUMNS_SHOWN = 40


def table_sample(upload: Upload, name: str, kind: Literal["items", "judgments"]) -> dict[str, Any]:
    """A table's first rows and the roles found for its columns, as JSON."""
    preview = read_table(upload.files / name)
    return {
        "name": name,
        "kind": kind,
        "columns": list(preview.columns),
        "shown": list(preview.columns[:_MOST_COLUMNS_SHOWN]),
        "rows": [
            [Truncator(as_text(cell)).chars(90) for cell in row[:_MOST_COLUMNS_SHOWN]]
            for _line, row in islice(preview.rows(), 4)
        ],
        "roles": item_columns(preview, {}) if kind == "items" else {},
        "choices": list(ITEM_ROLES if kind == "items" else _USUAL[kind]),
        "problem": "",
    }


class ColumnsForm(forms.Form):
    """A menu of the table's columns for each role, set to what was found."""

    prefix = "column"

    def __init__(self, table: dict[str, Any], data: Any = None) -> None:
        super().__init__(data)
        self.table = table
        columns = [(name, name) for name in table["columns"]]
        for role in table["choices"]:
            found = table["roles"].get(role)
            self.fields[role] = forms.ChoiceField(
                label=_LABELS.get(role, role),
                # The readers find such a column by its name, so it can be replaced but not unset.
                choices=columns if found else [("", "—"), *columns],
                initial=found,
                required=False,
            )

    def _matters(self, field: forms.BoundField) -> bool:
        return field.name in _USUAL[self.table["kind"]] or bool(field.value())

    def first_fields(self) -> list[forms.BoundField]:
        return [field for field in self if self._matters(field)]

    def other_fields(self) -> list[forms.BoundField]:
        return [field for field in self if not self._matters(field)]

    def chosen(self) -> dict[str, str]:
        """Only what differs from what was found, since other tables may use other names."""
        found = self.table["roles"]
        given = self.cleaned_data.items()
        return {role: name for role, name in given if name and name != found.get(role)}
