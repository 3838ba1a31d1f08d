"""What creating or updating a campaign does, in figures and in words."""

from dataclasses import dataclass, field

from django.utils.translation import gettext as _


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
    systems_added: list[str] = field(default_factory=list)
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
    tasks_added: int = 0
    warnings: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        labels = {
            "settings_changed": _("Settings changed"),
            "systems_added": _("Systems added"),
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
            "tasks_added": _("New tasks to be done"),
        }
        lines = [
            f"{label}: {', '.join(value) if isinstance(value, list) else value}"
            for name, label in labels.items()
            if (value := getattr(self, name))
        ]
        return lines or [_("Nothing changes.")]
