"""The Settings page's forms, whose changes are previewed before they are made."""

from functools import cached_property
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.collection.setup.additions import check_line_count
from annotations.collection.setup.keys import entry_by_entry
from annotations.collection.setup.wanted import with_settings
from annotations.studio.changes import Change, check_keys
from annotations.studio.file_checks import problem_of
from annotations.studio.forms.declared import (
    LARGEST_COUNT,
    words_of,
)
from annotations.studio.forms.editing import EditForm
from annotations.studio.forms.files import SystemFilesForm
from annotations.studio.forms.kept_files import Files
from annotations.studio.forms.setup import SettingsForm
from annotations.studio.forms.wording import WordingFields
from annotations.studio.uploads import Upload
from evalhub.errors import InputError
from evalhub.formats.aligned import AlignedFiles
from evalhub.formats.items.files import holds_table
from evalhub.protocols.wording import protocol_wording


class ChangeSettingsForm(SettingsForm, EditForm):
    human_items = forms.IntegerField(
        min_value=1, max_value=LARGEST_COUNT, required=False, **words_of("human_items")
    )

    def __init__(self, campaign: Campaign, user: User, data: Any = None) -> None:
        spec = campaign.spec
        shown = {
            "instructions": protocol_wording(campaign.protocol, "instructions").strip(),
            "markdown": campaign.protocol.markdown,
            "human_items": spec.human_items and spec.human_items.n,
        }
        super().__init__(data, initial=vars(spec) | shown)
        self.campaign, self.user = campaign, user
        self.fields["more"].help_text = _(
            "In YAML, such as pretokenized: true. They take precedence."
        )
        self.wording = WordingFields(campaign)
        self.fields |= self.wording.fields

    @cached_property
    def edited(self) -> list[str]:
        # A page from before a question had such a field says nothing about it.
        return [n for n in super().edited if n in self.data or n not in self.wording.fields]

    def questions(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [(title, [self[name] for name in names]) for title, names in self.wording.groups]

    def is_reworded(self) -> bool:
        return self.is_bound and bool(self.wording.fields.keys() & self.edited)

    def changes(self) -> dict[str, Any]:
        edited = [name for name in self.edited if name != "more"]
        return self._keys(edited) | self.cleaned_data["more"]

    def _keys(self, fields: list[str]) -> dict[str, Any]:
        worded = {name: self.cleaned_data[name] for name in fields if name in self.wording.fields}
        keys = {name: self.value_of(name) for name in fields if name not in worded}
        if keys.get("human_items") and (sample := self.campaign.spec.human_items):
            keys["human_items"] = {"n": keys["human_items"], "by": sample.by}
        if "markdown" in keys:
            # Only an override switches off what the protocol itself switches on.
            bare = self.campaign.spec.model_copy(update={"markdown": False})
            is_forced = bare.build_protocol().markdown and not keys["markdown"]
            keys["overrides.markdown"] = False if is_forced else None
        return keys | self.wording.changes(worded)

    def change(self) -> Change:
        return Change(settings=self.changes())

    def clean(self) -> None:
        """Checked here, so that a mistake is shown beside its field and not after the preview."""
        if self.errors:
            return
        changes, more = self.changes(), self.cleaned_data["more"]
        if self._fault(changes) is None:
            return
        # One field at a time, since only some errors say which setting they are about.
        for field in self.edited:
            if fault := self._fault(more if field == "more" else self._keys([field])):
                self.add_error(field, str(fault) if field == "more" else fault.message)
        if not self.errors and (fault := self._fault(changes)):
            self.refuse(fault)

    def _fault(self, changes: dict[str, Any]) -> InputError | None:
        try:
            check_keys(changes)
            with_settings(self.campaign, entry_by_entry(changes), self.user)
        except InputError as fault:
            return fault
        return None


class NewSystemsForm(SystemFilesForm):
    def __init__(self, campaign: Campaign, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.campaign = campaign

    def check(self, upload: Upload, files: Files) -> dict[str, str]:
        problems = super().check(upload, files)
        paths = [upload.files / name for name in [*files["outputs"], *files["source"]]]
        lines = [path for path in paths if not holds_table(path)]
        if problems or not lines:
            return problems
        # Together, since an empty last line is an output only where another file has text.
        count = AlignedFiles(lines).length
        problem = problem_of(lines[0], lambda _path: check_line_count(self.campaign, count))
        return {path.name: problem for path in lines if problem and path.name in files["outputs"]}
