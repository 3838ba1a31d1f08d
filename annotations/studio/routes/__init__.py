"""A module for each part of a campaign, with its `pages`, `api` routes and `tabs`.

Pages are served under `/campaigns/SLUG/`, and API routes under `/api/v1/campaigns/SLUG/`.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any


@cache
def declared(name: str) -> list[Any]:
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    return [entry for module in modules for entry in getattr(module, name, [])]
