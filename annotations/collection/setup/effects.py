"""What creating or updating a campaign does, in figures and in words."""

from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from annotations.collection.setup.setting_words import setting_label, setting_value


@dataclass
class Size:
    items: int
    outputs: int
    """Distinct texts: those that several systems share count once."""
    systems: list[str]
    screens: int
    tasks: int
    hours: float
    warnings: list[str]

    def sentence(self) -> str:
        return _(
            "%(items)s items and %(systems)s systems make %(screens)s screens and %(tasks)s "
            "tasks: about %(hours).1f hours of work in all."
        ) % {**vars(self), "systems": len(self.systems)}


@dataclass
class Effect:
    settings_changed: list[str] = field(default_factory=list)
    setting_values: dict[str, list[Any]] = field(default_factory=dict)
    """Before and after, for those of the changed settings that are short."""
    systems_added: list[str] = field(default_factory=list)
    systems_replaced: list[str] = field(default_factory=list)
    systems_withdrawn: list[str] = field(default_factory=list)
    items_added: int = 0
    items_replaced: int = 0
    items_withdrawn: int = 0
    outputs_added: int = 0
    outputs_replaced: int = 0
    outputs_withdrawn: int = 0
    screens_added: int = 0
    screens_withdrawn: int = 0
    judgments_excluded: int = 0
    judgments_restored: int = 0
    tasks_added: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not any(value for name, value in vars(self).items() if name != "warnings")

    def lines(self, *, by_key: bool = False) -> list[str]:
        """`by_key` names settings as a campaign file does, for someone who has just edited one."""
        labels = {
            "systems_added": _("Systems added"),
            "systems_replaced": _("Systems whose outputs change"),
            "systems_withdrawn": _("Systems withdrawn"),
            "items_added": _("Items added"),
            "items_replaced": _("Items whose source or context changed"),
            "items_withdrawn": _("Items withdrawn"),
            "outputs_added": _("Outputs added to existing items"),
            "outputs_replaced": _("Outputs replaced"),
            "outputs_withdrawn": _("Outputs withdrawn"),
            "screens_added": _("Screens added"),
            "screens_withdrawn": _("Screens withdrawn"),
            "judgments_excluded": _("Judgments kept but marked excluded"),
            "judgments_restored": _("Earlier judgments that count again"),
            "tasks_added": _("New tasks to be done"),
        }
        lines = [self._setting_line(key, by_key) for key in self.settings_changed]
        lines += [
            f"{label}: {', '.join(value) if isinstance(value, list) else value}"
            for name, label in labels.items()
            if (value := getattr(self, name))
        ]
        return lines or [_("Nothing changes.")]

    def _setting_line(self, key: str, by_key: bool) -> str:
        values = " → ".join(map(setting_value, self.setting_values.get(key, [])))
        return ": ".join([key if by_key else setting_label(key), values or _("changed")])
