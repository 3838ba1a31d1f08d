"""From uploaded files to a campaign file's `data`."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotations.studio.forms.columns import ColumnsForm
from annotations.studio.forms.file_names import stem, system_names
from annotations.studio.uploads import Upload
from evalhub.formats import limits


class DataForm(forms.Form):
    """The systems' names, and for tables their columns."""

    missing = forms.ChoiceField(
        label=gettext_lazy("If a system lacks an item"),
        required=False,
        choices=[
            ("", gettext_lazy("Stop and list the ids")),
            ("drop_item", gettext_lazy("Leave the item out for all systems")),
            ("keep", gettext_lazy("Keep the item for the others")),
        ],
    )

    def __init__(
        self, upload: Upload, data: Any = None, known: Mapping[str, str] | None = None
    ) -> None:
        """`known` gives a campaign's systems by their files' names, or by those names' stems."""
        super().__init__(data)
        notes = upload.notes
        self.sent: dict[str, Any] = notes.get("files", {})
        self.outputs: list[str] = self.sent.get("outputs", [])
        self.columns = ColumnsForm(notes["table"], data) if notes.get("table") else None
        self.only_table = len(self.outputs) == 1 and self.columns is not None
        if self.only_table and "system" in notes["table"]["roles"]:
            return
        known, suggested = known or {}, system_names(self.outputs)
        for number, name in enumerate(self.outputs):
            self.fields[f"system_{number}"] = forms.CharField(
                label=name,
                initial=known.get(name) or known.get(stem(name)) or suggested[number],
                max_length=limits.NAME_CHARACTERS,
                widget=forms.TextInput({"dir": "auto", "list": "systems"}),
            )

    def system_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name != "missing"]

    def clean(self) -> None:
        names = [self.cleaned_data.get(field.name) for field in self.system_fields()]
        if self.columns and not self.columns.is_valid():
            raise forms.ValidationError(_("Choose columns that the table has."))
        if not self.errors and len(set(names)) < len(names):
            raise forms.ValidationError(_("Give each system a name of its own."))

    def section(self) -> dict[str, Any]:
        data = {key: names for key, names in self.sent.items() if key != "outputs"}
        data["tags"] = {stem(name): name for name in self.sent.get("tags", [])}
        data["missing"] = self.cleaned_data["missing"] or None
        data["columns"] = self.columns.chosen() if self.columns else {}
        names = [self.cleaned_data[field.name] for field in self.system_fields()]
        if self.only_table and (not names or "system" in data["columns"]):
            return data | {"table": self.outputs[0]}
        return data | {"systems": dict(zip(names, self.outputs, strict=True))}
