"""A campaign's account with its panel."""

from django.conf import settings

from annotations.campaigns.models import Campaign
from annotations.crowd.models import PanelAccount
from annotations.database import writing
from evalhub.outbound.prolific import Prolific


def account_of(campaign: Campaign) -> PanelAccount:
    if account := PanelAccount.objects.filter(campaign=campaign).first():
        return account
    with writing():
        return PanelAccount.objects.get_or_create(campaign_id=campaign.pk)[0]


def client_of(campaign: Campaign, timeout: float = 30) -> Prolific | None:
    """None unless the operator has named the API's address and a researcher has given a key."""
    key = settings.EVALHUB_PROLIFIC_API and account_of(campaign).key
    return Prolific(settings.EVALHUB_PROLIFIC_API, key, timeout) if key else None
