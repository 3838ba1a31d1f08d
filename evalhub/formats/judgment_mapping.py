"""How a file becomes observations, as a value that can be printed, edited and given back."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, field_validator

from evalhub.core.criteria import Level
from evalhub.core.i18n import _
from evalhub.errors import InputError, Setting
from evalhub.formats.cells import as_number, as_text
from evalhub.formats.mapping import Columns, Names, TableMapping, Text, columns_by_role
from evalhub.formats.names import bare_name, plain_name

__all__ = ["JUDGMENT_ROLES", "ROLES", "CriterionMapping", "JudgmentMapping"]

ANSWER_ROLES = ("value", "winner", "loser")
SIDES = ("model_a", "model_b")
ROLES = (
    *("item", "system", "rater", "criterion", *ANSWER_ROLES, *SIDES),
    *("kind", "seconds", "excluded", "task", "output", "position", "part", "time", "document"),
    *("domain", "pair", "source_language", "language", "expected", "text", "source", "logprob"),
    *("length", "spans", "comment", "document_screen", "count", "tag", "metric"),
)
DIRECTIONS = ("lower", "higher")
JUDGMENT_ROLES = (*ROLES, *DIRECTIONS)
"""What `ROLE=NAME` may say. `lower` and `higher` name a criterion or a metric."""

CONSTANT = "always:"
"""Before a name, it stands for that text in every row."""
NO_TOOL = "none"

Each = Literal["criterion", "rater", "system", "item"]


class CriterionMapping(BaseModel):
    model_config = ConfigDict(defer_build=True, frozen=True, extra="forbid")

    level: Level | None = None
    better: Literal["higher", "lower"] | None = None


class JudgmentMapping(TableMapping):
    """A column's name may also be a path or a pattern: see `reshape`."""

    tool: Text = ""
    """The tool that wrote the file, which is also found without being named."""
    each: Each = "criterion"
    """What the header of each column of answers names."""
    split: dict[str, Text] = {}
    """For a column, the pattern of its cells, such as `{model_a}_{model_b}`."""
    answers: dict[str, Text] = {}
    """What an answer is read as: a number, a label, a side of a comparison, or empty for a gap."""
    weights: dict[str, Annotated[float, Field(ge=0)]] = {}
    """Of each severity of error."""
    criteria: dict[str, CriterionMapping] = {}
    protocol: Text = ""
    by: Names = ()
    skip_mistyped: bool = False
    id_offset: int | None = None
    """Added to the ids in files of scores."""

    @field_validator("columns")
    @classmethod
    def _known_roles(cls, columns: dict[str, Names]) -> dict[str, Names]:
        return columns_by_role(columns, ROLES)

    def __getitem__(self, role: str) -> tuple[str, ...]:
        return self.columns.get(role, ())

    @property
    def answer_columns(self) -> list[str]:
        return [name for role in ANSWER_ROLES for name in self[role]]

    def about(self, *names: str) -> CriterionMapping:
        """What is said of a criterion or a metric, under any of its names."""
        said = [
            one for name in names for key, one in self.criteria.items() if is_same_name(key, name)
        ]
        level = next((one.level for one in said if one.level), None)
        return CriterionMapping(
            level=level, better=next((o.better for o in said if o.better), None)
        )

    def with_columns(self, columns: Columns) -> Self:
        """The short way: `ROLE=NAME`, which replaces what the mapping says of that role."""
        named = columns_by_role(columns, JUDGMENT_ROLES)
        mapping = self
        for better in DIRECTIONS:
            for name in named.pop(better, ()):
                mapping = mapping._with_criterion(name, better=better)
        if not (named.keys() & {*ANSWER_ROLES}):
            for role in ("rater", "system"):
                if len(named.get(role, ())) > 1 and not self.answer_columns:
                    named |= {"value": named[role], role: ()}
                    mapping = mapping.changed(each=role)
                    break
        return mapping.changed(columns=self.columns | named)

    def _with_criterion(self, name: str, **said: str) -> Self:
        known = self.criteria.get(name, CriterionMapping())
        return self.changed(criteria=self.criteria | {name: known.model_copy(update=said)})

    def with_settings(self, settings: Iterable[Setting]) -> Self:
        """The inverse of `settings`. One whose value only the user knows changes nothing."""
        given = [one for one in settings if one.value is not None]
        mapping = self
        for setting in given:
            if setting.name != "column":
                mapping = mapping._with_setting(setting.name, setting.key, setting.value or "")
        return mapping.with_columns([f"{s.key}={s.value}" for s in given if s.name == "column"])

    def _with_setting(self, name: str, key: str, value: str) -> Self:
        match name:
            case "answer":
                return self.changed(answers=self.answers | {key: value})
            case "split":
                return self.changed(split=self.split | {key: value})
            case "weight":
                if (weight := as_number(value)) is None or weight < 0:
                    raise InputError(_("A weight is a number from 0 up."))
                return self.changed(weights=self.weights | {key: weight})
            case "level":
                if value not in get_args(Level):
                    message = _("A level is one of these: %(levels)s.")
                    raise InputError(message % {"levels": ", ".join(get_args(Level))})
                return self._with_criterion(key, level=value)
            case "sheet":
                return self.changed(sheets=tuple(dict.fromkeys((*self.sheets, value))))
            case "by":
                return self.changed(by=tuple(dict.fromkeys((*self.by, value))))
        typed = {"skip_mistyped": bool, "id_offset": int}.get(name, str)
        return self.changed(**{name: typed(value)})

    def settings(self) -> Iterator[Setting]:
        """The same, one setting at a time."""
        for name in ("rows", "protocol"):
            if getattr(self, name):
                yield Setting(name, value=getattr(self, name))
        if self.tool == NO_TOOL:
            yield Setting("tool", value=NO_TOOL)
        yield from (Setting("sheet", value=title) for title in self.sheets)
        for role, names in self.columns.items():
            yield from (Setting("column", role, name) for name in names or [""])
        if self.each != "criterion":
            yield Setting("each", value=self.each)
        for name, said in (
            ("split", self.split),
            ("answer", self.answers),
            ("weight", self.weights),
        ):
            yield from (Setting(name, key, as_text(value)) for key, value in said.items())
        for name, criterion in self.criteria.items():
            if criterion.better:
                yield Setting("column", criterion.better, name)
            if criterion.level:
                yield Setting("level", name, criterion.level)
        yield from (Setting("by", value=name) for name in self.by)
        if self.skip_mistyped:
            yield Setting("skip_mistyped", value="yes")
        if self.id_offset is not None:
            yield Setting("id_offset", value=str(self.id_offset))


def is_same_name(said: str, name: str) -> bool:
    return plain_name(said.removeprefix("metric:")) in map(plain_name, (name, bare_name(name)))
