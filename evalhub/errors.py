"""The error that users can mend themselves."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike

from evalhub.core.i18n import _


@dataclass(frozen=True)
class Setting:
    """A setting that mends an error. Each front end names it in its own terms.

    `Setting("column", "item", "prompt")` is `--column item=prompt` to the command, `columns: {item:
    prompt}` to a campaign file and the menu for the item to a page.
    """

    name: str
    key: str = ""
    value: str | None = None
    """The likely value, or None where only the user knows."""


class InputError(ValueError):
    """Bad input: its cause, its place, and the settings that mend it.

    The message names no flag, key or field, and no front end edits it.
    """

    def __init__(
        self,
        message: str,
        *,
        file: str | PathLike[str] | None = None,
        line: int | None = None,
        settings: Iterable[Setting] = (),
    ) -> None:
        super().__init__(message)
        self.message = message
        self.file = None if file is None else str(file)
        self.line = line
        self.settings = tuple(settings)

    def __str__(self) -> str:
        place = [self.file, None if self.line is None else _("line %(line)s") % {"line": self.line}]
        prefix = ", ".join(filter(None, place))
        return f"{prefix}: {self.message}" if prefix else self.message
