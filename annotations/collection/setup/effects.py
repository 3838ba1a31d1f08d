"""What creating or updating a campaign does, in figures and in words."""

from dataclasses import dataclass, field, fields
from typing import Any

from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.collection.extensions import EXTENSIONS
from annotations.collection.setup.forecast import forecast
from annotations.collection.setup.keys import differences
from annotations.collection.setup.matching import Contents
from annotations.collection.setup.setting_words import setting_label, setting_value
from annotations.collection.setup.text_changes import text_changes, texts_of
from evalhub.core.declarations import declared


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
    keys_changed: list[str] = field(default_factory=list)
    """Like `settings_changed`, but with each entry of a section: `pay.per_hour`."""
    text_changes: dict[str, list[str]] = field(default_factory=dict)
    """For what annotators read, the lines that go (`-`), come (`+`) and stand around them."""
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
    tasks_dropped: int = 0
    resumes: bool = False
    """Whether it follows a change that was interrupted."""
    warnings: list[str] = field(default_factory=list)
    version: str = ""
    """Of what it rests on. A change that is given this is refused if any of that has changed."""

    @property
    def is_empty(self) -> bool:
        return self == Effect(warnings=self.warnings, version=self.version)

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
            "judgments_excluded": _("Judgments that are kept but stop counting"),
            "judgments_restored": _("Earlier judgments that count again"),
            "tasks_added": _("New tasks to be done"),
            "tasks_dropped": _("Tasks that are no longer needed"),
        }
        lines = [self._setting_line(key, by_key) for key in self.keys_changed]
        lines += [
            f"{label}: {', '.join(value) if isinstance(value, list) else value}"
            for name, label in labels.items()
            if (value := getattr(self, name))
        ]
        if self.resumes:
            lines.append(_("This takes up a change that was interrupted."))
        return lines or [_("Nothing changes.")]

    def _setting_line(self, key: str, by_key: bool) -> str:
        values = " → ".join(map(setting_value, self.setting_values.get(key, [])))
        return ": ".join([key if by_key else setting_label(key), values or _("changed")])


def effect_of(campaign: Campaign, wanted: Campaign, contents: Contents | None) -> Effect:
    """`contents` is what a dry run over the items found, if they may change."""
    changed = differences(campaign.spec, wanted.spec)
    figures = forecast(campaign, wanted, contents or Contents())
    effect = Effect(
        settings_changed=list(dict.fromkeys(key.partition(".")[0] for key in changed)),
        setting_values={key: both for key, both in changed.items() if declared(key).quoted},
        keys_changed=list(changed),
    )
    effect.text_changes = text_changes(_texts(campaign), _texts(wanted))
    if contents:
        figures.update(contents.counts)
        effect.systems_added = [name for name in contents.systems if name not in campaign.systems]
        effect.systems_withdrawn = [one for one in campaign.systems if one not in contents.systems]
        effect.systems_replaced = [name for name in campaign.systems if name in contents.replaced]
    for figure in fields(effect):
        if figure.name in figures:
            setattr(effect, figure.name, figures[figure.name])
    if changed:
        effect.warnings += [
            note for one in EXTENSIONS for note in one.change_notes(campaign, wanted)
        ]
    may_bring_work = effect.tasks_added or (wanted.spec.goal and _widens(changed, effect))
    if may_bring_work and (note := _why_no_work(campaign)):
        effect.warnings.append(note)
    return effect


def _texts(campaign: Campaign) -> dict[str, str]:
    consent = str((campaign.spec.quality or {}).get("consent") or "")
    return texts_of(campaign.protocol) | {"quality.consent": consent}


def _widens(changed: dict[str, list[Any]], effect: Effect) -> bool:
    old, new = changed.get("budget", [None, None])
    has_more_room = bool(old) and (new is None or new > old)
    return has_more_room or bool(effect.screens_added) or "negligible" in changed


def _why_no_work(campaign: Campaign) -> str:
    if campaign.state in (Campaign.State.CLOSING, Campaign.State.CLOSED):
        return _("The campaign is closed. Nobody gets new tasks until you reopen it.")
    if campaign.state == Campaign.State.PAUSED:
        return _("The campaign is paused. Nobody gets new tasks until you resume it.")
    return ""
