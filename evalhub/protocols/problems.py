"""What is wrong with a researcher's settings, in one line."""

from pydantic import ValidationError

from evalhub.i18n import _


def explain(error: ValidationError) -> str:
    first = error.errors()[0]
    place = ".".join(str(step + 1 if isinstance(step, int) else step) for step in first["loc"])
    if first["type"] == "extra_forbidden":
        message = _("There is no such setting. Check its spelling, or remove it.")
    else:
        message = first["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message
