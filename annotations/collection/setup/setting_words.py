"""A changed setting in the words of the pages on which it is set."""

from typing import Any

from django.utils.translation import gettext as _

from evalhub.core.declarations import declared


def setting_label(key: str) -> str:
    """A setting that no page has is known by its key in the campaign file."""
    found = declared(key.removeprefix("overrides."))
    return _(found.label_alone or found.label) if found.label else found.key


def setting_value(value: Any) -> str:
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    if isinstance(value, dict):
        value = [one for one in value.values() if one is not None]
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return _("none") if value in (None, "") else str(value)
