"""Changing a campaign's own row."""

from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotations.campaigns.models import Campaign, LogEntry, derived_columns, new_secret
from annotations.database import writing
from evalhub.errors import InputError

State = Campaign.State
_ACTIONS = {
    State.OPEN: gettext_noop("Opened the campaign"),
    State.PAUSED: gettext_noop("Paused the campaign"),
    State.CLOSING: gettext_noop("Closed the campaign to new work"),
    State.CLOSED: gettext_noop("Closed the campaign"),
}


def mark_changed(campaign: Campaign, **fields: Any) -> None:
    """Store fields, and make the report and every process's copy of the campaign stale."""
    fields |= {"version": new_secret(), "changed_at": timezone.now()}
    if "settings" in fields:
        fields |= derived_columns(fields["settings"])
    Campaign.objects.filter(pk=campaign.pk).update(**fields)
    for name, value in fields.items():
        setattr(campaign, name, value)
    campaign.forget_parsed()


def log(
    campaign: Campaign,
    user: User | None,
    action: str,
    detail: str = "",
    text_changes: dict[str, list[str]] | None = None,
) -> None:
    LogEntry.objects.create(
        campaign=campaign,
        user=user,
        action=action,
        detail=detail,
        text_changes=text_changes or None,
    )


def set_state(campaign: Campaign, state: Campaign.State, user: User | None = None) -> None:
    """Open, pause or close. `CLOSING` lets people finish what they hold, and then closes."""
    if campaign.state == State.IMPORTING:
        raise InputError(_("The campaign is still being imported. Wait until that has finished."))
    if campaign.state != state:
        with writing():
            mark_changed(campaign, state=state)
            log(campaign, user, _ACTIONS[state])
