"""What a researcher does to a campaign, from a page or through the API."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_noop

from annotations.campaigns.models import Campaign, new_secret
from annotations.campaigns.services import log, mark_changed
from annotations.collection.annotators import invite
from annotations.collection.links import public_url
from annotations.collection.models import Annotator

State = Campaign.State
SETTABLE_STATES = [State.OPEN.value, State.PAUSED.value, State.CLOSING.value, State.CLOSED.value]


def hand_out_links(
    campaign: Campaign, user: User, names: Sequence[str], unnamed: int
) -> list[Annotator]:
    annotators = invite(campaign, names, unnamed)
    log(campaign, user, gettext_noop("Made personal links"), str(len(annotators)))
    return annotators


def replace_open_link(campaign: Campaign, user: User) -> None:
    """Those who have joined keep working; the old link admits nobody new."""
    mark_changed(campaign, join_code=new_secret())
    log(campaign, user, gettext_noop("Replaced the open link"))


def invitation_url(secret: str, request: HttpRequest) -> str:
    return public_url(request) + reverse("studio:invitation", args=[secret])
