"""What the caller has said about a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evalhub.errors import InputError
from evalhub.formats.names import bare_name, plain_name
from evalhub.i18n import _
from evalhub.study import METRIC_PREFIX, OBSERVATION_COLUMNS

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
    file_labels: dict[str, str] = field(default_factory=dict)
    """What each of several files is called where it stands for a rater, a system or a group."""

    def direction(self, *names: str) -> bool | None:
        """Whether higher is better, if the caller has said so under one of these names."""
        for name in names:
            for role in ("higher", "lower"):
                if any(is_same_name(said, name) for said in self.columns.get(role, ())):
                    return role == "higher"
        return None

    def file_label(self, file: str) -> str:
        return self.file_labels.get(file) or file_stem(file)


def file_stem(file: str) -> str:
    return Path(Path(file).name.removesuffix(".gz")).stem


def is_same_name(said: str, name: str) -> bool:
    return plain_name(said.removeprefix(METRIC_PREFIX)) in map(plain_name, (name, bare_name(name)))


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
