"""The one HTTP client. It reaches only the endpoints that the server's operator allows."""

import json
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from evalhub import __version__
from evalhub.i18n import _

PASSING_STATUSES = frozenset({408, 409, 429, *range(500, 600)})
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


def check_allowed(url: str, allowed: Iterable[str]) -> None:
    """Raise `NotAllowed` unless an entry covers the URL.

    An entry is a host (`api.example.org`), a host and port (`127.0.0.1:8080`), or a base URL
    (`https://api.example.org/v1`), which also fixes the scheme, the port and the start of the path.
    """
    try:
        target = httpx.URL(url)
    except httpx.InvalidURL:
        target = httpx.URL()
    if target.scheme not in _DEFAULT_PORTS or not target.host or target.userinfo:
        raise NotAllowed(
            _("An endpoint must be an http:// or https:// address without a user or password.")
        )
    if not any(_covers(entry.strip(), target) for entry in allowed if entry.strip()):
        raise NotAllowed(
            _(
                "This server may not call %(host)s. Its operator can allow that by adding "
                "%(host)s to EVALHUB_ALLOWED_ENDPOINTS."
            )
            % {"host": target.netloc.decode()}
        )


def _covers(entry: str, target: httpx.URL) -> bool:
    base = httpx.URL(entry if "://" in entry else f"//{entry}")
    port = base.port or _DEFAULT_PORTS.get(base.scheme)
    folder = base.path.rstrip("/").split("/")
    # `path` is decoded, so an escaped `..` shows here.
    parts = target.path.split("/")
    return (
        base.host == target.host
        and base.scheme in ("", target.scheme)
        and port in (None, target.port or _DEFAULT_PORTS[target.scheme])
        and parts[: len(folder)] == folder
        and ".." not in parts
    )


def request(
    method: str,
    url: str,
    *,
    allowed: Iterable[str],
    headers: Mapping[str, str] | None = None,
    json: Any = None,
    timeout: float = 30.0,
    attempts: int = 3,
    retry_on: Collection[int] = PASSING_STATUSES,
    max_bytes: int = MAX_BYTES,
) -> Reply:
    """Send a request and return the last reply, whatever its status. Redirects are not followed.

    `timeout` covers every attempt and the pauses between them, which honour `Retry-After`. For a
    request that must not take effect twice, pass `retry_on={429}`.
    """
    check_allowed(url, allowed)
    deadline = time.monotonic() + timeout
    # A compressed reply could unpack to far more than the cap.
    own_headers = {"User-Agent": f"evalhub/{__version__}", "Accept-Encoding": "identity"}
    with httpx.Client(headers={**(headers or {}), **own_headers}) as client:
        outgoing = client.build_request(method, url, json=json)
        for attempt in range(attempts - 1):
            reply = _send(client, outgoing, deadline, max_bytes)
            pause = _retry_after(reply) or _FIRST_PAUSE_SECONDS * 2**attempt
            if reply.status not in retry_on or time.monotonic() + pause >= deadline:
                return reply
            time.sleep(pause)
        return _send(client, outgoing, deadline, max_bytes)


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
