"""`evalhub serve`: the web server, with a worker as its child."""

import argparse
import atexit
import ipaddress
import multiprocessing
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import ifaddr
from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout
from granian import Granian
from granian.constants import Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels

from annotations.accounts.services import first_sign_in_path
from annotations.collection.links import last_address, remember_address
from evalhub.errors import InputError
from evalhub.site.child_processes import keep_running

_POLL_SECONDS = 0.05
_MOST_CONNECTIONS = 4096
_ENOUGH_CONNECTIONS = 2000
_OTHER_FILES = 192
"""Beside the connections: each thread's database, uploads, static files and calls to bots."""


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
    lines = [f"EvalHub runs at {url}, with its data in {settings.EVALHUB_HOME}"]
    if not _claim_address(url):
        lines += [f"Another server uses this data already, and links keep its {last_address()}"]
    connections = _room_for_connections()
    if connections < _ENOUGH_CONNECTIONS:
        lines += ["The limit on open files (ulimit -Hn) is low, so each request connects anew."]
    if path := first_sign_in_path():
        lines += ["", "Researcher: sign in with this link, which works once", f"  {url}{path}"]
    else:
        lines += ["For a new sign-in link, run `evalhub account`."]
    lines += [*more_lines(), "", "Ctrl+C stops the server."]
    connection.close()
    threading.Thread(target=_announce, args=(address, port, lines), daemon=True).start()
    # A fork would inherit this process's threads and database connections.
    multiprocessing.set_start_method("spawn", force=True)
    server = Granian(
        "evalhub.site.built_in_server:application",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        blocking_threads=16,
        backpressure=connections,
        # A browser keeps its connection between answers, and idle ones must not take every place.
        http1_settings=HTTP1Settings(keep_alive=connections >= _ENOUGH_CONNECTIONS),
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        workers_kill_timeout=2,
    )
    with keep_running("worker"):
        server.serve()


def _claim_address(url: str) -> bool:
    """Links carry the address of a home's first server. A later one takes over when that stops."""
    lock = FileLock(settings.EVALHUB_HOME / "address.lock", thread_local=False)

    def claim(blocking: bool) -> None:
        lock.acquire(blocking=blocking, poll_interval=0.5)
        atexit.register(lock.release)  # This also keeps it from being collected, and so released.
        remember_address(url)

    try:
        claim(blocking=False)
    except Timeout:
        threading.Thread(target=claim, args=[True], daemon=True).start()
        return False
    return True


def _room_for_connections() -> int:
    """Raise the limit on open files, which is 256 on macOS, as far as is needed and allowed."""
    if sys.platform == "win32":
        return _MOST_CONNECTIONS
    import resource

    wanted = _MOST_CONNECTIONS + _OTHER_FILES
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    soft, hard = (wanted if one == resource.RLIM_INFINITY else min(one, wanted) for one in limits)
    if soft < hard:
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, limits[1]))
    return max(hard - _OTHER_FILES, hard // 4)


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
        time.sleep(_POLL_SECONDS)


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
