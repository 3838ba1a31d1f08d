"""A key goes only to its endpoint, and only for a researcher whom the operator named."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_variables

from annotations.campaigns.models import Campaign, Membership
from annotations.campaigns.services import mark_changed
from annotations.database import writing
from annotations.keys.models import Key, KeyUse
from evalhub.errors import InputError
from evalhub.formats.campaign_file import CampaignFile
from evalhub.outbound.bots import KEY_PREFIX
from evalhub.outbound.client import NotAllowed, check_allowed, covers, is_web_address
from evalhub.outbound.judge_settings import judge_entries

Role = Membership.Role
Callers = Mapping[str, Sequence[Mapping[str, Any]]]
"""The judges' and the bots' settings, by the variable that they name."""


def set_terms(
    variable: str, endpoint: str = "", allow: Iterable[User] = (), revoke: Iterable[User] = ()
) -> Key:
    """Bind a key to an endpoint, where a bare host stands for HTTPS, and name its researchers."""
    if not variable.startswith(KEY_PREFIX):
        raise InputError(_wrong_name())
    if endpoint and "://" not in endpoint:
        endpoint = f"https://{endpoint}"
    if endpoint and not is_web_address(endpoint):
        raise InputError(
            _("An endpoint must be an http:// or https:// address without a user or password.")
        )
    with writing():
        key = Key.objects.filter(variable=variable).first() or Key(variable=variable)
        key.endpoint = endpoint or key.endpoint
        if not key.endpoint:
            raise InputError(_("Name the endpoint that %(name)s belongs to.") % {"name": variable})
        key.save()
        key.researchers.add(*allow)
        key.researchers.remove(*revoke)
        # A judge that waited for these terms starts by itself.
        for campaign in Campaign.objects.filter(key_uses__variable=variable):
            mark_changed(campaign)
    return key


@sensitive_variables()
def key_for(campaign: Campaign, variable: str, url: str) -> str:
    """The key with which a campaign may call a model, empty if it names none, or `NotAllowed`."""
    check_allowed(url, settings.EVALHUB_ALLOWED_ENDPOINTS)
    if not variable:
        return ""
    if not variable.startswith(KEY_PREFIX):
        raise NotAllowed(_wrong_name())
    # Whoever has left the campaign can no longer see what is spent in their name.
    editors = campaign.memberships.exclude(role=Role.VIEWER).values("user")
    use = campaign.key_uses.filter(variable=variable, researcher__in=editors).first()
    if use is None:
        message = _(
            "Whoever set up %(name)s here no longer edits this campaign. A researcher who may use "
            "the key must change the settings that name it."
        )
        raise NotAllowed(message % {"name": variable})
    if refusal := _refusal(use.researcher, variable, url):
        raise NotAllowed(refusal)
    key = os.environ.get(variable, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        message = _("Set %(name)s to the API key in the environment of the server and its workers.")
        raise NotAllowed(message % {"name": variable})
    return key


def start_key_uses(campaign: Campaign, creator: User) -> list[str]:
    """A new campaign spends keys as its creator. Returns a warning for each that they may not."""
    for variable in _callers(campaign.spec):
        _record(campaign, variable, creator)
    return list(dict.fromkeys(_refusals(creator, _callers(campaign.spec))))


def check_key_changes(before: CampaignFile, after: CampaignFile, user: User | None) -> None:
    """Only who may use a key may change what it pays for. Without a user it is the operator."""
    if user and (refusals := _refusals(user, _changed_callers(before, after))):
        raise InputError(refusals[0])


def record_key_changes(campaign: Campaign, wanted: CampaignFile, user: User | None) -> None:
    """Before the settings are stored. The operator's command leaves a use with whom it was."""
    for variable in _changed_callers(campaign.spec, wanted):
        _record(campaign, variable, user or _present_or_owner(campaign, variable))
    campaign.key_uses.exclude(variable__in=list(_callers(wanted))).delete()


def _record(campaign: Campaign, variable: str, researcher: User) -> None:
    KeyUse.objects.update_or_create(
        campaign=campaign, variable=variable, defaults={"researcher": researcher}
    )


def _present_or_owner(campaign: Campaign, variable: str) -> User:
    editors = campaign.memberships.exclude(role=Role.VIEWER).order_by("pk")
    present = campaign.key_uses.filter(variable=variable).values("researcher")
    return (editors.filter(user__in=present).first() or editors.filter(role=Role.OWNER)[0]).user


def _callers(spec: CampaignFile) -> Callers:
    callers = defaultdict(list)
    # With its name: a copy of a judge has a cap of its own, and so is another caller.
    for caller in [*(entry.settings for entry in judge_entries(spec)), *spec.bots.values()]:
        if variable := caller.get("key_env"):
            callers[variable].append(caller)
    return callers


def _changed_callers(before: CampaignFile, after: CampaignFile) -> Callers:
    old = _callers(before)
    return {
        variable: changed
        for variable, callers in _callers(after).items()
        if (changed := [caller for caller in callers if caller not in old.get(variable, [])])
    }


def _refusals(researcher: User, callers: Callers) -> list[str]:
    calls = [(variable, one["url"]) for variable, those in callers.items() for one in those]
    return list(filter(None, (_refusal(researcher, variable, url) for variable, url in calls)))


def _refusal(researcher: User, variable: str, url: str) -> str:
    if not variable.startswith(KEY_PREFIX):
        return _wrong_name()
    values = {"name": variable, "researcher": researcher.username}
    key = Key.objects.filter(variable=variable, researchers=researcher).first()
    if key is None:
        message = _(
            "%(researcher)s may not use %(name)s. The server's operator can allow that with "
            "`evalhub key %(name)s --allow %(researcher)s`."
        )
        return message % values
    if not covers(key.endpoint, url):
        message = _("%(name)s is sent only to %(endpoint)s. Use that address, or another key.")
        return message % (values | {"endpoint": key.endpoint})
    return ""


def _wrong_name() -> str:
    return _("The name of a key's variable must begin with %(prefix)s.") % {"prefix": KEY_PREFIX}
