"""Form fields that follow from the declarations of settings."""

from decimal import Decimal
from functools import cached_property
from typing import Any, Literal

from django import forms
from django.utils.functional import lazy

from evalhub.core.declarations import Declaration, declared, placed_in
from evalhub.core.i18n import _

LARGEST_COUNT = 10**9
_LONGEST_LINE = 500
_worded = lazy(_, str)


class Lines(forms.CharField):
    def to_python(self, value: Any) -> str | None:
        # Browsers send CRLF, which would make untouched text look edited.
        return super().to_python(value and value.replace("\r\n", "\n"))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (self.to_python(initial) or "") != (self.to_python(data) or "")


def text_area(label: Any, rows: int = 3, **options: Any) -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "dir": "auto"})
    return Lines(label=label, widget=widget, **{"required": False, **options})


class Names(forms.CharField):
    """A list, typed with commas or spaces."""

    def as_typed(self, stored: Any) -> Any:
        return ", ".join(stored) if isinstance(stored, list) else stored

    def clean(self, value: Any) -> list[str]:
        return super().clean(value).replace(",", " ").split()


class Amount(forms.DecimalField):
    def as_typed(self, stored: Any) -> Any:
        """Money: 9 or 4.50, and never rounded."""
        if stored is None:
            return None
        whole, _point, fraction = f"{Decimal(str(stored)).normalize():f}".partition(".")
        return f"{whole}.{fraction:0<2}" if fraction else whole

    def clean(self, value: Any) -> float | None:
        amount = super().clean(value)
        return None if amount is None else float(amount)


class Percent(forms.DecimalField):
    def as_typed(self, stored: Any) -> Any:
        return None if stored is None else f"{float(stored) * 100:.12g}"

    def clean(self, value: Any) -> float | None:
        percent = super().clean(value)
        return None if percent is None else float(percent / 100)


class Switch(forms.BooleanField):
    """A tick for the second of two values."""

    def __init__(self, values: tuple[str, ...], **options: Any) -> None:
        super().__init__(**options)
        self.off, self.on = values

    def as_typed(self, stored: Any) -> bool:
        return stored in (self.on, True)

    def clean(self, value: Any) -> str:
        return self.on if super().clean(value) else self.off


def label_of(key: str) -> Any:
    return _worded(declared(key).label)


def words_of(key: str) -> dict[str, Any]:
    """For a field that a form makes itself."""
    return {"label": label_of(key), "help_text": _worded(declared(key).help)}


def field_for(key: str, **own: Any) -> forms.Field:
    """`own` are the field's options that differ in one form."""
    setting = declared(key)
    kind, options = _number(setting) if setting.is_number else _other(setting)
    usual = {"initial": setting.default, "required": False}
    return kind(**words_of(key) | usual | options | own)


def _other(setting: Declaration) -> tuple[type[forms.Field], dict[str, Any]]:
    if setting.choices:
        choices = {value: _worded(label) for value, label in setting.choices.items()}
        return forms.ChoiceField, {"choices": choices, "required": "" not in choices}
    if setting.kind is bool:
        return forms.BooleanField, {}
    if setting.kind is Literal and len(setting.values) == 2:
        return Switch, {"values": setting.values}
    if setting.kind is list:
        return Names, {}
    if setting.kind is not str:
        raise TypeError(f"No field fits {setting.key}: give it choices, or a field of its own.")
    if setting.lines:
        widget = forms.Textarea({"rows": setting.lines, "dir": "auto"})
        return Lines, {"widget": widget, "empty_value": None if setting.nullable else ""}
    longest = setting.limits.get("max_length", _LONGEST_LINE)
    return forms.CharField, {
        "max_length": longest,
        "required": setting.required or bool(setting.default),
    }


def _number(setting: Declaration) -> tuple[type[forms.Field], dict[str, Any]]:
    """It may be left empty if that means none, or nought."""
    scale = 100 if setting.percent else 1
    limits = {name: limit * scale for name, limit in setting.limits.items()}
    # What lies just within an open limit of a fraction is left to the campaign file's check.
    step = 1 if setting.percent or setting.kind is int else 0
    options = {
        "min_value": limits["gt"] + step if "gt" in limits else limits.get("ge"),
        "max_value": limits["lt"] - step if "lt" in limits else limits.get("le"),
        "required": not setting.nullable and setting.default != 0,
    }
    if setting.percent:
        return Percent, options | {"label": lazy(_in_percent, str)(setting.label)}
    if setting.kind is int:
        most = min(options["max_value"] or LARGEST_COUNT, LARGEST_COUNT)
        return forms.IntegerField, options | {"max_value": most}
    return (Amount if setting.kind is Decimal else forms.FloatField), options


def _in_percent(label: str) -> str:
    return _("%(label)s (%%)") % {"label": _(label)}


class DeclaredForm(forms.Form):
    """Has a field for each setting of its `section` and `places`, unless it defines its own."""

    section = ""
    """The part of the campaign file whose keys the fields are named after."""
    places: tuple[str, ...] = ()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        own = self.fields
        self.fields = {one.name: own.get(one.name) or field_for(one.key) for one in self.offered()}
        self.fields |= own

    def offered(self) -> list[Declaration]:
        """In the order of their declarations, but with long texts last."""
        found = [one for place in (self.section, *self.places) for one in placed_in(place)]
        return sorted(found, key=lambda one: bool(one.lines))

    @cached_property
    def placed(self) -> dict[str, list[forms.BoundField]]:
        """For a template's loop, as in `form.placed.more`."""
        fields: dict[str, list[forms.BoundField]] = {}
        for one in self.offered():
            fields.setdefault(one.place, []).append(self[one.name])
        return fields

    def places_with_errors(self) -> set[str]:
        return {one.place for one in self.offered() if one.name in self.errors}

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        stored = super().get_initial_for_field(field, field_name)
        if isinstance(field, Amount | Names | Percent | Switch):
            return field.as_typed(stored)
        return stored
