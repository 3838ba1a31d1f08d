"""A campaign's account with its panel."""

from collections.abc import Sequence

from django.views.decorators.debug import sensitive_variables

from annotations.campaigns.models import Campaign
from annotations.crowd.models import PanelAccount
from annotations.crowd.sealing import seal, unseal
from annotations.database import writing


def account_of(campaign: Campaign) -> PanelAccount:
    if account := PanelAccount.objects.filter(campaign=campaign).first():
        return account
    with writing():
        return PanelAccount.objects.get_or_create(campaign_id=campaign.pk)[0]


def has_key(account: PanelAccount) -> bool:
    """False also for a key that was stored under another secret key."""
    return bool(unseal(account.sealed_key))


@sensitive_variables()
def reseal_keys(old_secrets: Sequence[str], new_secret: str) -> None:
    for account in PanelAccount.objects.exclude(sealed_key=""):
        if key := unseal(account.sealed_key, old_secrets):
            account.sealed_key = seal(key, new_secret)
            account.save(update_fields=["sealed_key"])
