"""The one HTTP client. It reaches only the endpoints that the server's operator allows."""

import json
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
from socksio import SOCKSError

from evalhub.core.i18n import _
from evalhub.core.version import __version__

MAX_BYTES = 2_000_000
_FIRST_PAUSE_SECONDS = 0.5
_DEFAULT_PORTS = {"http": 80, "https": 443}


class OutboundError(Exception):
    """A request was refused or got no usable reply. The message holds no credentials."""


class NotAllowed(OutboundError):
    """The operator has not allowed this endpoint; nothing was sent."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            raise OutboundError(_("The endpoint's reply is not JSON.")) from None


def may_pass(reply: Reply) -> bool:
    """Whether the same request may succeed in a moment."""
    return reply.status in (408, 409, 429) or reply.status >= 500


def is_web_address(url: str) -> bool:
    target = _parsed(url)
    return target.scheme in _DEFAULT_PORTS and bool(target.host) and not target.userinfo


def check_allowed(url: str, allowed: Iterable[str]) -> None:
    """Raise `NotAllowed` unless an entry covers the URL."""
    if not is_web_address(url):
        raise NotAllowed(
            _("An endpoint must be an http:// or https:// address without a user or password.")
        )
    if not any(covers(entry.strip(), url) for entry in allowed):
        raise NotAllowed(
            _(
                "This server may not call %(host)s. Its operator can allow that by adding "
                "%(host)s to EVALHUB_ALLOWED_ENDPOINTS."
            )
            % {"host": _parsed(url).netloc.decode()}
        )


def covers(entry: str, url: str) -> bool:
    """An entry is a host (`api.example.org`), a host and port (`127.0.0.1:8080`), or a base URL
    (`https://api.example.org/v1`), which also fixes the scheme, the port and the start of the path.
    """
    base, target = _parsed(entry if "://" in entry else f"//{entry}"), _parsed(url)
    port = base.port or _DEFAULT_PORTS.get(base.scheme)
    folder = base.path.rstrip("/").split("/")
    # `path` is decoded, so an escaped `..` shows here.
    parts = target.path.split("/")
    return (
        is_web_address(url)
        and base.host == target.host
        and base.scheme in ("", target.scheme)
        and port in (None, target.port or _DEFAULT_PORTS[target.scheme])
        and parts[: len(folder)] == folder
        and ".." not in parts
    )


def _parsed(url: str) -> httpx.URL:
    try:
        return httpx.URL(url)
    except httpx.InvalidURL:
        return httpx.URL()


def request(
    method: str,
    url: str,
    *,
    allowed: Iterable[str],
    headers: Mapping[str, str] | None = None,
    json: Any = None,
    timeout: float = 30.0,
    attempts: int = 3,
    retry_if: Callable[[Reply], bool] = may_pass,
    max_bytes: int = MAX_BYTES,
) -> Reply:
    """Send a request and return the last reply, whatever its status. Redirects are not followed.

    `timeout` covers every attempt and the pauses between them, which honour `Retry-After`. For a
    request that must not take effect twice, `retry_if` should accept 429 alone.
    """
    check_allowed(url, allowed)
    deadline = time.monotonic() + timeout
    # A compressed reply could unpack to far more than the cap.
    own_headers = {"User-Agent": f"evalhub/{__version__}", "Accept-Encoding": "identity"}
    with _client({**(headers or {}), **own_headers}) as client:
        outgoing = client.build_request(method, url, json=json)
        for attempt in range(attempts - 1):
            reply = _send(client, outgoing, deadline, max_bytes)
            pause = _retry_after(reply) or _FIRST_PAUSE_SECONDS * 2**attempt
            if not retry_if(reply) or time.monotonic() + pause >= deadline:
                return reply
            time.sleep(pause)
        return _send(client, outgoing, deadline, max_bytes)


def _client(headers: Mapping[str, str]) -> httpx.Client:
    try:
        return httpx.Client(headers=headers)
    except (ValueError, httpx.InvalidURL):
        # The error's own text would show the proxy's address, which may hold a password.
        message = _(
            "The server's proxy settings cannot be used. HTTPS_PROXY, HTTP_PROXY and ALL_PROXY "
            "take an http://, https:// or socks5:// address, and NO_PROXY a list of hosts."
        )
        raise OutboundError(message) from None


def _send(client: httpx.Client, outgoing: httpx.Request, deadline: float, max_bytes: int) -> Reply:
    place = {"host": outgoing.url.netloc.decode()}
    outgoing.extensions["timeout"] = httpx.Timeout(max(deadline - time.monotonic(), 0.01)).as_dict()
    body = bytearray()
    try:
        response = client.send(outgoing, stream=True)
        for chunk in response.iter_raw():
            body += chunk
            if len(body) > max_bytes:
                raise OutboundError(_("The reply from %(host)s is too large.") % place)
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("The reply trickles.")
    except httpx.TimeoutException:
        raise OutboundError(_("%(host)s did not answer in time.") % place) from None
    except (httpx.ProxyError, SOCKSError):
        raise OutboundError(_("The server's proxy did not connect to %(host)s.") % place) from None
    except httpx.HTTPError:
        message = _("%(host)s could not be reached. Check the address, and that it is running.")
        raise OutboundError(message % place) from None
    return Reply(response.status_code, response.headers, bytes(body))


def _retry_after(reply: Reply) -> float:
    value = reply.headers.get("retry-after", "").strip()
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return 0.0
