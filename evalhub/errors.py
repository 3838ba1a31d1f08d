"""The error that users can mend themselves."""

from os import PathLike

from evalhub.i18n import _


class InputError(ValueError):
    """Bad input. The message says what is wrong and how to fix it."""

    def __init__(
        self, message: str, *, file: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        self.message = message
        self.file = None if file is None else str(file)
        self.line = line
        place = [self.file, None if line is None else _("line %(line)s") % {"line": line}]
        prefix = ", ".join(filter(None, place))
        super().__init__(f"{prefix}: {message}" if prefix else message)
