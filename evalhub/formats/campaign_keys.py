"""An error's settings, as the keys of a campaign file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import yaml

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.protocols.problems import SettingError

__all__ = ["as_keys", "in_campaign_terms"]

_UNKNOWN = "NAME"


def as_keys(error: InputError) -> dict[str, Any]:
    """What to add to a campaign file. What only the researcher knows is written NAME."""
    keys: dict[str, Any] = {}
    for setting in error.settings:
        value = _UNKNOWN if setting.value is None else setting.value
        match setting.name:
            case "column":
                _add(keys, ("data", "columns", setting.key), value)
            case "own_column":
                _add(keys, ("data", "mappings", error.file, "columns", setting.key), value)
            case "sheet":
                _add(keys, ("data", "sheets"), value)
            case "rows":
                _add(keys, ("data", "rows"), value)
            case "missing":
                _add(keys, ("data", "missing"), value)
            case "pair":
                keys.setdefault("pairs", []).append(value)
            case "id_offset":
                keys["scores"] = [{"file": error.file, "id_offset": int(value)}]
            case _:
                _add(keys, tuple(filter(None, (setting.name, setting.key))), value)
    return keys


def _add(keys: dict[Any, Any], path: tuple[Any, ...], value: str) -> None:
    for step in path[:-1]:
        keys = keys.setdefault(step, {})
    held = keys.get(path[-1])
    keys[path[-1]] = (
        value if held is None else [*([held] if isinstance(held, str) else held), value]
    )


@contextmanager
def in_campaign_terms() -> Iterator[None]:
    """Follow an error's cause with the keys that mend it."""
    try:
        yield
    except InputError as error:
        if not error.settings:
            raise
        if isinstance(error, SettingError):
            raise InputError(str(error)) from error
        keys = yaml.safe_dump(as_keys(error), allow_unicode=True, sort_keys=False, width=1000)
        keys = keys.replace("missing: drop_item", "missing: drop_item  # or: keep")
        lines = [str(error), _("Say so in the campaign file:"), keys.rstrip()]
        raise InputError("\n".join(lines)) from error
