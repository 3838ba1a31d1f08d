"""Reading and changing the sections of a campaign file that other apps leave as mappings."""

from collections.abc import Mapping
from typing import Any, TypeVar

from django.contrib.auth.models import User
from pydantic import BaseModel, ValidationError

from annotations.campaigns.models import Campaign
from annotations.collection.setup.update import update_campaign
from evalhub.errors import InputError
from evalhub.formats.campaign_file import CampaignFile
from evalhub.protocols.problems import explain

Section = TypeVar("Section", bound=BaseModel)


def parse_section(name: str, model: type[Section], given: Any) -> Section:
    try:
        return model.model_validate(given or {})
    except ValidationError as error:
        raise InputError(f"{name}: {explain(error)}") from None


def section_of(campaign: Campaign, name: str, model: type[Section]) -> Section:
    """Parsed once for each copy of the campaign's settings, since every request may ask."""
    spec, parsed = vars(campaign).get(f"_{name}", (None, None))
    if spec is not campaign.spec:
        parsed = parse_section(name, model, getattr(campaign.spec, name))
        vars(campaign)[f"_{name}"] = campaign.spec, parsed
    return parsed


def change_settings(campaign: Campaign, changes: Mapping[str, Any], user: User | None) -> None:
    """Replace top-level keys of the campaign file, with the checks of any other update."""
    spec = parse_section(campaign.title, CampaignFile, {**campaign.settings, **changes})
    update_campaign(campaign, spec, user=user)
