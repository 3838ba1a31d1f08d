"""Which columns of a table hold the outputs, their prompts and all else that an item has."""

from pydantic import field_validator

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats.mapping import TableMapping

__all__ = ["ITEM_ROLES", "MEDIA_ROLES", "OutputMapping", "check_roles"]

MEDIA_ROLES = ("image", "audio", "video")
CHECKED_ROLES = ("rubric", "passages", "claims")
"""What outputs are checked against. Only a study that uses one takes it by its name."""
ITEM_ROLES = (
    *("item", "system", "output", "source", "reference", "context", "document", "messages"),
    *(*MEDIA_ROLES, "logprob", "pair"),
    *("facts", "questions", "content_units", "spans", "goal", "opening"),
    *("trial", *CHECKED_ROLES),
)
"""The parts that a table's columns can play."""
SEVERAL_COLUMNS = ("item", "system", "output", "source", "reference")
"""Several columns make one id, name or prompt; or they are a system or a reference each."""


def check_roles(roles: list[str]) -> None:
    if unknown := [role for role in roles if role not in ITEM_ROLES]:
        message = _("%(role)s is not a role of a column. The roles are: %(roles)s.")
        raise InputError(message % {"role": unknown[0], "roles": ", ".join(ITEM_ROLES)})


class OutputMapping(TableMapping):
    """A column's name may go on as a path into its cells, such as `choices.0.text`."""

    @field_validator("columns")
    @classmethod
    def _known_roles(cls, columns: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        check_roles(list(columns))
        return columns

    def over(self, base: "OutputMapping") -> "OutputMapping":
        """What this sets, and the rest from another."""
        return OutputMapping(
            rows=self.rows or base.rows,
            sheets=self.sheets or base.sheets,
            columns=base.columns | self.columns,
        )
