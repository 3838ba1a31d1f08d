"""What each app declares in its `routes.py`: `tabs`, `pages` and `api` routes.

Pages are served under `/campaigns/SLUG/`, and API routes under `/api/v1/campaigns/SLUG/`; those of
`site_pages` and `site_api` under `/` and `/api/v1/`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from django.apps import apps
from django.utils.module_loading import module_has_submodule

from annotations.campaigns.models import Campaign

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Tab:
    route: str
    label: "StrOrPromise"
    order: int
    shown: Callable[[Campaign], bool] = lambda campaign: True


@cache
def declared(name: str) -> list[Any]:
    modules = [
        import_module(f"{app.name}.routes")
        for app in apps.get_app_configs()
        if module_has_submodule(app.module, "routes")
    ]
    return [entry for module in modules for entry in getattr(module, name, [])]


def tabs_of(campaign: Campaign) -> list[Tab]:
    tabs = [tab for tab in declared("tabs") if tab.shown(campaign)]
    return sorted(tabs, key=lambda tab: tab.order)
