"""Coming in through the open link."""

import secrets
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.utils.crypto import salted_hmac

from annotations.campaigns.models import Campaign, new_secret
from annotations.collection import slots
from annotations.collection.extensions import extensions_of
from annotations.collection.models import Annotator
from annotations.database import writing


class MayHaveJoined(Exception):
    """This may be someone who has joined already, which only they can say."""


class NameTaken(MayHaveJoined):
    pass


@dataclass(frozen=True)
class Arrival:
    parameters: Mapping[str, str]
    cookies: Mapping[str, str]
    known: Sequence[Annotator] = ()
    """Those who have worked in this browser, the latest first."""
    name: str = ""
    visit: str = ""
    """A secret of one showing of the form, so that sending it twice starts one person."""
    is_another: bool = False
    """They said that they are none of `known`."""
    is_namesake: bool = False
    """They said that someone else has taken their name."""


def join(campaign: Campaign, arrival: Arrival) -> Annotator:
    """Admit someone: once for each panel id, and else once unless they say that they are new."""
    extensions = extensions_of(campaign)
    ids = (extension.identify(campaign, arrival.parameters) for extension in extensions)
    external_id = next(filter(None, ids), "")
    token = _token_for(campaign, arrival, external_id)
    with writing():
        slots.lock_pool(campaign)
        annotator = _returning(campaign, arrival, external_id, token)
        if annotator is None:
            for extension in extensions:
                extension.admit(campaign, external_id, arrival.cookies)
            name = _free_name(campaign, "" if external_id else _confirmed_name(campaign, arrival))
            annotator = campaign.annotators.create(name=name, external_id=external_id, token=token)
    for extension in extensions:
        extension.joined(annotator, arrival.parameters)
    return annotator


def is_back_from_panel(campaign: Campaign, arrival: Arrival) -> bool:
    """Whether this browser knows the participant, who then need not press Start again."""
    sent = {value.strip() for value in arrival.parameters.values()}
    return bool(campaign.spec.panel) and any(
        not sent or (one.external_id and one.external_id in sent) for one in arrival.known
    )


def _token_for(campaign: Campaign, arrival: Arrival, external_id: str) -> str:
    if external_id or not arrival.visit:
        return new_secret()
    sent = f"{campaign.pk}\n{arrival.visit}\n{arrival.name}"
    return salted_hmac("joining", sent, algorithm="sha256").hexdigest()[:32]


def _returning(
    campaign: Campaign, arrival: Arrival, external_id: str, token: str
) -> Annotator | None:
    if external_id:
        return campaign.annotators.filter(external_id=external_id).first()
    if campaign.spec.panel:
        return next(iter(arrival.known), None)
    return campaign.annotators.filter(token=token).first()


def _confirmed_name(campaign: Campaign, arrival: Arrival) -> str:
    if arrival.name and not arrival.is_namesake:
        # Not `iexact`, which on SQLite knows only the case of ASCII letters.
        taken = campaign.annotators.values_list("name", flat=True)
        if _folded(arrival.name) in map(_folded, taken):
            raise NameTaken
    if arrival.known and not arrival.is_another:
        raise MayHaveJoined
    return arrival.name


def _folded(name: str) -> str:
    # Keyboards differ in how they write accents, and a Chinese one may give full-width letters.
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def _free_name(campaign: Campaign, wish: str) -> str:
    # Typing a colleague's name must give neither their work nor what is reserved for them.
    name = wish
    while (
        not name
        or name in campaign.spec.annotators
        or campaign.annotators.filter(name=name).exists()
    ):
        name = f"{wish or 'rater'}-{secrets.token_hex(3)}"
    return name
