"""An error's settings, as the flags of a command."""

import shlex
from collections.abc import Iterable

from evalhub.core.i18n import _
from evalhub.errors import InputError, Setting

_SWITCHES = ("skip_mistyped",)


def as_flags(settings: Iterable[Setting]) -> str:
    """`--column item=prompt`, quoted for a shell. What only the user knows is written NAME."""
    return " ".join(map(_flag, settings))


def _flag(setting: Setting) -> str:
    flag = "--" + setting.name.replace("_", "-")
    if setting.name in _SWITCHES:
        return flag
    value = "NAME" if setting.value is None else setting.value
    argument = f"{setting.key}={value}" if setting.key else value
    # After a space, argparse would take `-1=` for a flag of its own.
    return flag + ("=" if argument.startswith("-") else " ") + shlex.quote(argument)


def worded(error: InputError) -> str:
    if not error.settings:
        return str(error)
    return f"{error}\n" + _("Say so with: %(flags)s") % {"flags": as_flags(error.settings)}
