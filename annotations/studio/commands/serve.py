"""`evalhub serve`: the web server, with a worker as its child."""

import argparse
import ipaddress
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable

import ifaddr
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from waitress.server import create_server

from annotations.accounts.services import first_sign_in_path
from annotations.collection.links import remember_address
from evalhub.errors import InputError
from evalhub.formats.limits import FILE_BYTES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets others on the network in")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--public-url", metavar="URL", help="the address that links are to have")


def run(args: argparse.Namespace) -> None:
    serve(args, announce=lambda: None)


def serve(args: argparse.Namespace, announce: Callable[[], None]) -> None:
    if settings.EVALHUB_PUBLIC_URL and "://" not in settings.EVALHUB_PUBLIC_URL:
        raise InputError("--public-url needs its scheme, as in https://eval.example.org")
    # A tunnel sees to HTTPS for everyone else; the owner still comes in on localhost.
    settings.SECURE_SSL_REDIRECT = False
    try:
        server = create_server(
            get_wsgi_application(),
            listen=f"[{args.host}]:{args.port}" if ":" in args.host else f"{args.host}:{args.port}",
            threads=8,
            connection_limit=2000,
            asyncore_use_poll=True,
            max_request_body_size=FILE_BYTES,
            clear_untrusted_proxy_headers=False,
            ident="",
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot listen on {args.host}:{args.port} ({error}). Choose another --port or --host."
        ) from error
    port = getattr(server, "effective_port", args.port)
    url = settings.EVALHUB_PUBLIC_URL or f"http://{_reachable(args.host)}:{port}"
    remember_address(url)
    print(f"EvalHub runs at {url}, with its data in {settings.EVALHUB_HOME}")
    if path := first_sign_in_path():
        print(f"\nResearcher: sign in with this link, which works once\n  {url}{path}")
    else:
        print("To get a new sign-in link, see `evalhub account --help`.")
    announce()
    print("\nCtrl+C stops the server.", flush=True)
    connection.close()
    threading.Thread(target=_keep_a_worker, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    server.run()


def _reachable(host: str) -> str:
    """The address that others can use, found without sending anything."""
    if host not in ("0.0.0.0", "::"):
        return f"[{host}]" if ":" in host else host
    own = [
        ipaddress.ip_address(str(ip.ip))
        for one in ifaddr.get_adapters()
        for ip in one.ips
        if ip.is_IPv4
    ]
    usable = [address for address in own if not address.is_loopback]
    # 172.x is more often a container bridge than the room's network.
    usable.sort(key=lambda address: (address.is_link_local, str(address).startswith("172.")))
    return str(usable[0]) if usable else "127.0.0.1"


def _keep_a_worker() -> None:
    while True:
        command = [sys.executable, "-m", "evalhub", "worker", "--until-input-ends"]
        # The pipe closes however this process ends, and so no worker is left behind.
        worker = subprocess.Popen(command, stdin=subprocess.PIPE)
        worker.wait()
        time.sleep(1)
