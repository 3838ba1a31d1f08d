"""`evalhub key`: the operator's terms for the API keys in the environment."""

import argparse
import os
from typing import Any

from django.contrib.auth.models import User

from annotations.accounts.services import first_owner
from annotations.keys.models import Key, KeyUse
from annotations.keys.services import KEY_PREFIX, set_terms
from evalhub.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "variable", nargs="?", help=f"such as {KEY_PREFIX}JUDGE (default: list every key's terms)"
    )
    parser.add_argument(
        "--endpoint", default="", metavar="URL", help="the one host or base URL that it may go to"
    )
    names: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "NAME"}
    parser.add_argument(
        "--allow", **names, help="who may use it (default for a new key: the first researcher)"
    )
    parser.add_argument("--revoke", **names, help="who may use it no longer")


def run(args: argparse.Namespace) -> None:
    if args.endpoint or args.allow or args.revoke:
        _change(args)
    for variable in [args.variable] if args.variable else _known_variables():
        print(_described(variable))


def _change(args: argparse.Namespace) -> None:
    if not args.variable:
        raise InputError(f"name the key's variable first, as in `evalhub key {KEY_PREFIX}JUDGE`.")
    allow, revoke = list(map(_researcher, args.allow)), list(map(_researcher, args.revoke))
    if not Key.objects.filter(variable=args.variable).exists():
        if not args.endpoint:
            raise InputError("a new key needs --endpoint, the one address that it may go to.")
        allow = allow or [first_owner()]
    set_terms(args.variable, args.endpoint, allow, revoke)


def _researcher(name: str) -> User:
    if user := User.objects.filter(username=name).first():
        return user
    raise InputError(f"there is no researcher {name}. `evalhub account --list` shows the names.")


def _known_variables() -> list[str]:
    stored = [model.objects.values_list("variable", flat=True) for model in (Key, KeyUse)]
    return sorted({name for name in os.environ if name.startswith(KEY_PREFIX)}.union(*stored))


def _described(variable: str) -> str:
    key = Key.objects.filter(variable=variable).first()
    allowed = list(key.researchers.order_by("pk")) if key else []
    names = ", ".join(one.username for one in allowed) or "nobody"
    lines = [f"{variable}: to {key.endpoint}, for {names}" if key else f"{variable}: no endpoint"]
    for use in KeyUse.objects.filter(variable=variable).select_related("campaign", "researcher"):
        verdict = "" if use.researcher in allowed else " (not allowed)"
        lines.append(f"  {use.campaign.slug}, set up by {use.researcher}{verdict}")
    return "\n".join(lines)
