"""What differs from one panel to another."""

from collections.abc import Mapping
from decimal import Decimal
from typing import TYPE_CHECKING

from django.utils.translation import gettext_lazy

from annotations.campaigns.models import Campaign

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Provider:
    """Any panel that passes an id in its link. One that can do more subclasses and `register`s."""

    name = "generic"
    """As a campaign file gives it."""
    label: "StrOrPromise" = gettext_lazy("Another panel")
    id_parameter = ""
    """Under which its link carries a person's id. Without one, the researcher names it."""
    exit_url = ""
    """Where people hand in `{code}`, unless the researcher gives an address."""
    minimum_per_hour: Mapping[str, Decimal] = {}
    """By currency."""
    page_route = ""
    page_label: "StrOrPromise" = ""
    """Of its own page in the Crowd tab, if it has one."""

    def link(self, join_url: str) -> str:
        """The address to give the panel."""
        return join_url

    def check_arrival(self, campaign: Campaign, panel_id: str, link: Mapping[str, str]) -> None:
        """Raise `Refused` if the panel did not send them. `link` holds their link's parameters."""

    def record_approvals(self, campaign: Campaign) -> None:
        """Record who was paid on the panel's own pages. Raises `InputError` if it cannot tell."""


_REGISTERED: list[Provider] = []


def register(provider: Provider) -> None:
    _REGISTERED.append(provider)


def providers() -> dict[str, Provider]:
    """By name. The first is that of a campaign file which names none."""
    return {one.name: one for one in [*_REGISTERED, Provider()]}
