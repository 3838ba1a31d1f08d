"""The tabs of a campaign."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from annotations.campaigns.models import Campaign
from annotations.studio.routes import declared

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Tab:
    route: str
    label: "StrOrPromise"
    order: int
    shown: Callable[[Campaign], bool] = lambda campaign: True


def tabs_of(campaign: Campaign) -> list[Tab]:
    tabs = [tab for tab in declared("tabs") if tab.shown(campaign)]
    return sorted(tabs, key=lambda tab: tab.order)
