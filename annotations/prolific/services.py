"""What a researcher does on Prolific with their key."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.debug import sensitive_variables

from annotations.campaigns.models import Campaign
from annotations.campaigns.services import log
from annotations.crowd.accounts import account_of
from annotations.crowd.config import Outcome, panel_of, pay_of
from annotations.crowd.models import PanelAccount
from annotations.crowd.panels import codes_of
from annotations.crowd.sealing import seal, unseal
from annotations.prolific.client import Draft, Prolific, ProlificError
from evalhub.errors import InputError
from evalhub.outbound.client import OutboundError

PROVIDER = "prolific"
CALL_SECONDS = 30
# The longest call, and a while for Prolific to finish one that was given up.
_DRAFT_MAY_TAKE = timedelta(minutes=2)


@sensitive_variables()
def set_key(campaign: Campaign, key: str, user: User) -> None:
    """An empty key removes the stored one."""
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise InputError(_("That is not an API key. Copy it again, without any spaces."))
    _account(campaign).update(sealed_key=seal(key))
    action = (
        gettext_noop("Set the Prolific key") if key else gettext_noop("Removed the Prolific key")
    )
    log(campaign, user, action)


def link_study(campaign: Campaign, study_id: str, user: User) -> None:
    _account(campaign).update(study_id=study_id, draft_mark="", draft_busy_until=None)
    log(campaign, user, gettext_noop("Linked a Prolific study"), study_id)


def _account(campaign: Campaign) -> QuerySet[PanelAccount]:
    return PanelAccount.objects.filter(pk=account_of(campaign).pk)


@sensitive_variables()
def client_of(campaign: Campaign, timeout: float = 30) -> Prolific | None:
    """None unless the operator has named the API's address and a researcher has given a key."""
    key = settings.EVALHUB_PROLIFIC_API and unseal(account_of(campaign).sealed_key)
    return Prolific(settings.EVALHUB_PROLIFIC_API, key, timeout) if key else None


@contextmanager
def calling(campaign: Campaign) -> Iterator[Prolific]:
    if not settings.EVALHUB_PROLIFIC_API:
        raise InputError(_("This server's operator has not set EVALHUB_PROLIFIC_API."))
    if (client := client_of(campaign, CALL_SECONDS)) is None:
        raise InputError(_("Enter your Prolific API key first."))
    try:
        yield client
    except OutboundError as error:
        raise InputError(str(error)) from None


def prolific_codes(campaign: Campaign) -> dict[Outcome, str]:
    panel = panel_of(campaign)
    if panel is None or panel.provider != PROVIDER:
        raise InputError(_("Choose Prolific as this campaign's panel first."))
    return codes_of(campaign, panel)


def create_draft(
    campaign: Campaign,
    user: User,
    *,
    join_url: str,
    description: str,
    places: int,
    minutes: int,
) -> str:
    """Make the campaign's study, or link the one that an earlier try made. Returns its id."""
    if account_of(campaign).study_id:
        raise InputError(_("This campaign has a Prolific study already. Unlink it first."))
    if not (reward := pay_of(campaign).reward):
        raise InputError(_("Set the reward for each participant first."))
    codes = {str(outcome): code for outcome, code in prolific_codes(campaign).items()}
    draft = Draft(
        campaign.title, description, join_url, codes, places, minutes, round(reward * 100)
    )
    with calling(campaign) as client:
        earlier = account_of(campaign).draft_mark
        study_id = (earlier and client.find_study(earlier)) or _send(campaign, client, draft)
    link_study(campaign, study_id, user)
    return study_id


def _send(campaign: Campaign, client: Prolific, draft: Draft) -> str:
    """Prolific makes a study of every request, so each is recorded before it is sent."""
    mark = account_of(campaign).draft_mark or f"evalhub-{secrets.token_hex(5)}"
    now = timezone.now()
    idle = _account(campaign).filter(study_id="").exclude(draft_busy_until__gt=now)
    if not idle.update(draft_mark=mark, draft_busy_until=now + _DRAFT_MAY_TAKE):
        raise InputError(_("Prolific may still be making the draft. Try again in two minutes."))
    try:
        return client.create_draft(draft, mark)
    except OutboundError as error:
        if isinstance(error, ProlificError) and error.is_refusal:
            _account(campaign).update(draft_busy_until=None)
            raise
        with suppress(OutboundError):
            if study_id := client.find_study(mark):
                return study_id
        message = _(
            "%(problem)s The draft may exist all the same. Try again in two minutes: EvalHub "
            "looks for it first, and makes no second one."
        )
        raise InputError(message % {"problem": error}) from None
