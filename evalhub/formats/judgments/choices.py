"""What the caller has said about a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from evalhub.errors import InputError
from evalhub.i18n import _
from evalhub.study import OBSERVATION_COLUMNS

JUDGMENT_ROLES = (
    *OBSERVATION_COLUMNS,
    *("document", "domain", "pair", "expected", "text", "source", "logprob", "length"),
    *("tag", "metric", "model_a", "model_b", "winner", "lower", "higher"),
)
"""`lower` and `higher` name a criterion or a metric, and say which way is better."""

Columns = Mapping[str, str | Sequence[str]] | Sequence[str] | None


@dataclass
class Choices:
    protocol: str | None = None
    columns: dict[str, list[str]] = field(default_factory=dict)
    """The columns named for each role. None at all says that the file lacks this role."""
    by: list[str] = field(default_factory=list)
    several_files: bool = False


def as_list(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def columns_by_role(columns: Columns) -> dict[str, list[str]]:
    if isinstance(columns, Mapping):
        flags = [f"{role}={name}" for role, names in columns.items() for name in as_list(names)]
    else:
        flags = as_list(columns)
    named: dict[str, list[str]] = {}
    for flag in flags:
        role, equals, name = (part.strip() for part in flag.partition("="))
        if not equals or role.lower() not in JUDGMENT_ROLES:
            message = _("--column %(flag)s: Write ROLE=NAME, with one of these roles: %(roles)s.")
            raise InputError(message % {"flag": flag, "roles": ", ".join(JUDGMENT_ROLES)})
        names = named.setdefault(role.lower(), [])
        if name and name not in names:
            names.append(name)
    return named
