"""`evalhub account`: let a researcher in, or lock one out."""

import argparse
import sys

from django.contrib.auth.models import User

from annotations.accounts import services
from annotations.collection.links import public_url
from evalhub.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", help="the researcher, added if new (default: the server's first)"
    )
    parser.add_argument("--email", help="set the address for password resets")
    parser.add_argument(
        "--public-url",
        default=public_url(),
        help="the server's address, for the link (default: %(default)s)",
    )
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "--token",
        nargs="?",
        const="command line",
        metavar="PURPOSE",
        help="print a new API token instead of a sign-in link",
    )
    action.add_argument(
        "--lock", action="store_true", help="end their password, sessions, links and tokens"
    )
    action.add_argument("--list", action="store_true", help="print every researcher's name")


def run(args: argparse.Namespace) -> None:
    if args.list:
        for name in User.objects.order_by("pk").values_list("username", flat=True):
            print(name)
        return
    if args.lock:
        user = User.objects.filter(username=args.name).first()
        if user is None:
            raise InputError("--lock needs a name that `evalhub account --list` shows.")
        services.lock_out(user)
        print(f"{user} is locked out until they get a new link.", file=sys.stderr)
        return
    user = services.researcher(args.name or services.first_owner().username, email=args.email)
    if args.token is not None:
        print(services.create_token(user, args.token))
    else:
        days = services.LINK_LIFETIME.days
        print(f"This link signs {user} in once, within {days} days:", file=sys.stderr)
        print(args.public_url.rstrip("/") + services.sign_in_path(user))
