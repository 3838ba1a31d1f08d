"""`evalhub serve`: the web server, with a worker as its child."""

import argparse
import ipaddress
import multiprocessing
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import ifaddr
from django.conf import settings
from django.db import connection
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from annotations.accounts.services import first_sign_in_path
from annotations.collection.links import remember_address
from evalhub.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets others on the network in")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--public-url", metavar="URL", help="the address that links are to have")


def run(args: argparse.Namespace) -> None:
    serve(args, more_lines=list)


def serve(args: argparse.Namespace, more_lines: Callable[[], list[str]]) -> None:
    if settings.EVALHUB_PUBLIC_URL and "://" not in settings.EVALHUB_PUBLIC_URL:
        raise InputError("--public-url needs its scheme, as in https://eval.example.org")
    address, port = _free_address(args.host, args.port)
    url = settings.EVALHUB_PUBLIC_URL or f"http://{_reachable(args.host)}:{port}"
    remember_address(url)
    lines = [f"EvalHub runs at {url}, with its data in {settings.EVALHUB_HOME}"]
    if path := first_sign_in_path():
        lines += ["", "Researcher: sign in with this link, which works once", f"  {url}{path}"]
    else:
        lines += ["For a new sign-in link, run `evalhub account`."]
    lines += [*more_lines(), "", "Ctrl+C stops the server."]
    connection.close()
    threading.Thread(target=_announce, args=(address, port, lines), daemon=True).start()
    threading.Thread(target=_keep_a_worker, daemon=True).start()
    # A fork would inherit this process's threads and database connections.
    multiprocessing.set_start_method("spawn", force=True)
    Granian(
        "evalhub.served:application",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        blocking_threads=16,
        backpressure=4096,  # Open connections: a browser keeps its own between answers.
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        workers_kill_timeout=2,
    ).serve()


def _free_address(host: str, port: int) -> tuple[str, int]:
    """Granian would share a port with another server rather than fail."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return probe.getsockname()[:2]
    except (OSError, OverflowError) as error:
        message = f"cannot listen on {host}:{port} ({error}). Choose another --port or --host."
        raise InputError(message) from error


def _announce(address: str, port: int, lines: list[str]) -> None:
    """Print the links once they work."""
    own = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    while True:
        with suppress(OSError), socket.create_connection((own, port)):
            print("\n".join(lines), flush=True)
            return
        time.sleep(0.05)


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
