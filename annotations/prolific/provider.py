"""Prolific, as the rest of the site sees it."""

import logging
from collections.abc import Mapping
from decimal import Decimal

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotations.campaigns.models import Campaign
from annotations.collection.extensions import Refused
from annotations.crowd.accounts import account_of
from annotations.crowd.panels import ID_PATTERN
from annotations.crowd.providers import Provider
from annotations.prolific.approvals import record_approvals
from annotations.prolific.client import study_url
from annotations.prolific.services import PROVIDER, client_of
from evalhub.outbound.client import OutboundError

logger = logging.getLogger(__name__)
_SECONDS_TO_VERIFY = 5


class ProlificProvider(Provider):
    name = PROVIDER
    label = "Prolific"
    id_parameter = "PROLIFIC_PID"
    exit_url = "https://app.prolific.com/submissions/complete?cc={code}"
    minimum_per_hour = {"GBP": Decimal(6), "USD": Decimal(8)}
    page_route = "prolific"
    page_label = gettext_lazy("Prolific key")

    def link(self, join_url: str) -> str:
        return study_url(join_url)

    def check_arrival(self, campaign: Campaign, panel_id: str, link: Mapping[str, str]) -> None:
        if _confirmed(campaign, panel_id, link.get("SESSION_ID", "")) is False:
            message = _("Prolific does not know this visit. Open the study from Prolific again.")
            raise Refused(message)

    def record_approvals(self, campaign: Campaign) -> None:
        record_approvals(campaign)


def _confirmed(campaign: Campaign, participant: str, session: str) -> bool | None:
    """None without a key, or when Prolific cannot be asked: that must keep nobody out."""
    client = client_of(campaign, timeout=_SECONDS_TO_VERIFY)
    if client is None:
        return None
    if not ID_PATTERN.fullmatch(session):
        return False
    try:
        submission = client.submission(session)
    except OutboundError as error:
        logger.warning("An arrival could not be verified: %s", error)
        return None
    if submission is None or submission.participant != participant:
        return False
    return submission.belongs_to(account_of(campaign).study_id)
