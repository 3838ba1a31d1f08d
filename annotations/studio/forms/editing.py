"""Forms that edit a campaign's settings, and save only what the researcher edited."""

import json
from contextlib import suppress
from functools import cached_property
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.serializers.json import DjangoJSONEncoder
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.collection.setup.effects import Effect
from annotations.collection.setup.update import change_settings
from annotations.studio.forms.declared import (
    DeclaredForm,
)
from evalhub.core.declarations import AfterLaunch, Declaration
from evalhub.errors import InputError


class EditForm(DeclaredForm):
    """Give it the stored values as `initial`, also with `data`, and render `shown`.

    The page sends back what it showed, so a tab that was left open changes only the fields that
    were edited in it, and asks before it replaces what someone else has saved since.
    """

    shown = forms.CharField(widget=forms.HiddenInput, required=False)

    def offered(self) -> list[Declaration]:
        return [one for one in super().offered() if one.after_launch is not AfterLaunch.FIXED]

    def key_of(self, field: str) -> str:
        return f"{self.section}.{field}" if self.section else field

    def value_of(self, field: str) -> Any:
        """The setting's new value. None removes it."""
        value = self.cleaned_data[field]
        return None if value in ("", []) else value

    def changes(self) -> dict[str, Any]:
        return {self.key_of(field): self.value_of(field) for field in self.edited}

    def save(self, campaign: Campaign, user: User) -> Effect | None:
        """None if it is refused, and then the form says why."""
        if self.is_valid():
            try:
                return change_settings(campaign, self.changes(), user)
            except InputError as error:
                self.refuse(error)
        return None

    def refuse(self, error: InputError) -> None:
        """Show a service's error beside the field that mends it."""
        keys = [".".join(filter(None, [one.name, one.key])) for one in error.settings]
        mending = (
            field
            for key in keys
            for field in self._settings
            if f"{key}.".startswith(f"{self.key_of(field)}.")
        )
        only_edit = self.edited[0] if len(self.edited) == 1 else None
        self.add_error(next(mending, only_edit), error.message)

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        if field_name == "shown":
            return json.dumps(self._stored())
        return super().get_initial_for_field(field, field_name)

    @cached_property
    def edited(self) -> list[str]:
        return [name for name in self._settings if self._differs(name, self._shown[name])]

    def _post_clean(self) -> None:
        stored, shown = self._stored(), dict(self._shown)
        for name in self.edited:
            if stored[name] != shown[name] and self._differs(name, stored[name]):
                self.add_error(name, _saved_meanwhile(stored[name]))
                shown[name] = stored[name]
        if shown != self._shown:
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data[self.add_prefix("shown")] = json.dumps(shown)

    @property
    def _settings(self) -> list[str]:
        return [name for name in self.fields if name != "shown"]

    def _stored(self) -> dict[str, Any]:
        stored = {name: self[name].initial for name in self._settings}
        return json.loads(json.dumps(stored, cls=DjangoJSONEncoder))

    @cached_property
    def _shown(self) -> dict[str, Any]:
        with suppress(ValueError, TypeError, RecursionError):
            shown = self._stored() | json.loads(self["shown"].data)
            for name in self._settings:
                self._differs(name, shown[name])  # Fails for a value that no page has shown.
            return shown
        return self._stored()

    def _differs(self, name: str, value: Any) -> bool:
        field = self.fields[name]
        if isinstance(field, forms.IntegerField):
            # As text, 1.50 would differ from 1.5.
            with suppress(forms.ValidationError):
                value = field.to_python(value)
        return field.has_changed(value, self[name].data)


def _saved_meanwhile(value: Any) -> str:
    if isinstance(value, bool | list) or not value or len(str(value)) > 200:
        return _("Someone changed this after you opened the page. Send it again to replace theirs.")
    message = _("This became “%(value)s” after you opened the page. Send it again to replace that.")
    return message % {"value": value}
