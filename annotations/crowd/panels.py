"""How people come from a panel, and how they go back."""

import hashlib
import re
from collections.abc import Mapping
from typing import get_args
from urllib.parse import quote

from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.collection.extensions import Refused
from annotations.collection.models import Annotator
from annotations.crowd import ledger
from annotations.crowd.accounts import account_of
from annotations.crowd.config import Outcome, Panel
from annotations.crowd.ledger import Fact, History
from annotations.database import writing

OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
# Also what keeps an id from adding a line or a formula to the bonus list.
ID_PATTERN = re.compile(r"\w[\w.@-]{0,199}", re.ASCII)


def panel_id(campaign: Campaign, panel: Panel, parameters: Mapping[str, str]) -> str:
    given = parameters.get(panel.parameter, "").strip()
    if given and not ID_PATTERN.fullmatch(given):
        raise Refused(_("Your id did not arrive properly. Open the study from the panel again."))
    if given:
        panel.service.check_arrival(campaign, given, parameters)
    return given


def codes_of(campaign: Campaign, panel: Panel) -> dict[Outcome, str]:
    """The researcher's own codes, or else one made for each outcome. `no_work` always has one."""
    secret = account_of(campaign).code_secret
    made = {
        outcome: hashlib.sha256(f"{secret}{outcome}".encode()).hexdigest()[:8].upper()
        for outcome in OUTCOMES
    }
    return (
        {**panel.codes, "no_work": panel.codes.get("no_work", made["no_work"])}
        if panel.codes
        else made
    )


def send_back(annotator: Annotator, panel: Panel, outcome: Outcome) -> dict[str, str]:
    """Give the `code` and `url` for an outcome, as far as the panel has them, and record that."""
    codes = codes_of(annotator.campaign, panel)
    # Someone who did nothing must not be sent back as having completed the study.
    choices = [outcome] if outcome in ("no_consent", "no_work") else [outcome, OUTCOMES[0]]
    code = next((codes[choice] for choice in choices if choice in codes), "")
    usual = panel.service.exit_url if code else ""
    url = next((panel.redirects[choice] for choice in choices if choice in panel.redirects), usual)
    as_completed = code == codes["completed"] or (
        url == panel.redirects.get("completed") and "{code}" not in url
    )
    given = "completed" if as_completed else outcome
    if (code or url) and not History.of(annotator).holds_code(given):
        with writing():
            ledger.add(annotator, Fact.CODE, outcome=given)
    way_back = {"code": code, "url": filled_in(url, code, annotator.external_id)}
    return {name: value for name, value in way_back.items() if value}


def filled_in(url: str, code: str, external_id: str) -> str:
    return url.replace("{code}", quote(code)).replace("{id}", quote(external_id, safe=""))
