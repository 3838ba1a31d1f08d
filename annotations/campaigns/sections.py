"""Reading the sections of a campaign file that other apps leave as mappings."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from annotations.campaigns.models import Campaign
from evalhub.protocols.problems import refusal

Section = TypeVar("Section", bound=BaseModel)


def parse_section(name: str, model: type[Section], given: Any) -> Section:
    try:
        return model.model_validate(given or {})
    except ValidationError as error:
        raise refusal(name, error) from None


def section_of(campaign: Campaign, name: str, model: type[Section]) -> Section:
    """Parsed once for each copy of the campaign's settings, since every request may ask."""
    spec, parsed = vars(campaign).get(f"_{name}", (None, None))
    if spec is not campaign.spec:
        parsed = parse_section(name, model, getattr(campaign.spec, name))
        vars(campaign)[f"_{name}"] = campaign.spec, parsed
    return parsed
