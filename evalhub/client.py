"""A server's REST API from Python: data frames in, typed results and data frames out."""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx
import pandas as pd

from evalhub.outbound.usage import Amount
from evalhub.report.gate import Gate, check_systems, compare
from evalhub.report.model import Report

__all__ = ["Amount", "Campaign", "Client", "Gate", "Progress", "ServerError", "Spending"]

T = TypeVar("T")
_TABLE = "outputs.jsonl"
_SHORTEST_PAUSE = 0.1
_LONGEST_PAUSE = 5.0
_PAUSE_IN_AN_OUTAGE = 1.0
_SECONDS_OF_OUTAGE = 60


class ServerError(Exception):
    """The server refused something, or could not be reached. The message says how to mend it."""


@dataclass(frozen=True)
class Progress:
    """Of people's tasks."""

    done: int
    wanted: int


@dataclass(frozen=True)
class Spending:
    name: str
    version: str
    spent: Amount
    left: Amount | None
    reused: int
    """Replies that other campaigns paid for."""


class Client:
    def __init__(self, url: str, token: str) -> None:
        self._http = httpx.Client(
            base_url=f"{url.rstrip('/').removesuffix('/api/v1')}/api/v1",
            headers={"Authorization": f"Bearer {token.strip()}"},
            timeout=httpx.Timeout(300, connect=10),
        )
        self._has_answered = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._http.close()

    def create(
        self,
        name: str,
        outputs: pd.DataFrame,
        *,
        protocol: str | Mapping[str, Any],
        columns: Mapping[str, Any] | None = None,
        draft: bool = False,
        **settings: Any,
    ) -> "Campaign":
        """`outputs` has a row for each output, and `settings` are the keys of a campaign file."""
        data = {"table": _TABLE, "columns": columns, **settings.pop("data", {})}
        keys = {"name": name, "protocol": protocol, "data": data, **settings}
        files = [
            ("campaign", ("campaign.yaml", json.dumps(keys, ensure_ascii=False))),
            _file(outputs),
        ]
        [slug] = self.run("/campaigns", files=files, data={"draft": draft})["campaigns"]
        return Campaign(self, slug)

    def campaign(self, slug: str) -> "Campaign":
        return Campaign(self, slug)

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Any route under /api/v1. A GET outlasts a restart of the server."""
        deadline = time.monotonic() + (_SECONDS_OF_OUTAGE if method == "GET" else 0)
        while True:
            try:
                response = self._http.request(method, path, **options)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                if not self._has_answered or time.monotonic() > deadline:
                    raise ServerError(f"{self._http.base_url} did not answer: {error}") from None
            else:
                self._has_answered = True
                if response.status_code not in (502, 503, 504) or time.monotonic() > deadline:
                    return _checked(response)
            time.sleep(_PAUSE_IN_AN_OUTAGE)

    def run(self, path: str, **options: Any) -> Any:
        """Start a job, wait for it, and give its result."""
        address = f"/jobs/{self.request('POST', path, **options).json()['id']}"

        def finished() -> Any:
            job = self.request("GET", address).json()
            return None if job["state"] in ("queued", "running") else job

        job = _once(finished)
        if job["state"] != "done":
            raise ServerError(job["error"])
        return job["result"]


@dataclass(frozen=True)
class Campaign:
    client: Client
    slug: str

    def _path(self, route: str = "") -> str:
        return f"/campaigns/{quote(self.slug, safe='')}{route}"

    def _get(self, route: str = "") -> Any:
        return self.client.request("GET", self._path(route)).json()

    def open(self) -> None:
        self.client.request("PUT", self._path("/state"), json={"state": "open"})

    def invite(self, *names: str) -> dict[str, str]:
        """Each person's link."""
        made = self.client.request("POST", self._path("/annotators"), json={"names": names})
        return {one["name"]: one["url"] for one in made.json()["annotators"]}

    def add_system(
        self, name: str, outputs: pd.DataFrame, columns: Mapping[str, Any] | None = None
    ) -> None:
        """`outputs` has a row for each item. A system of this name is replaced."""
        data = {"systems": {name: _TABLE}, "columns": columns}
        change = {"data": {"systems": json.dumps(data)}, "files": [_file(outputs)]}
        self.client.run(self._path("/changes"), **change)

    def update(self, **settings: Any) -> None:
        """Set keys of the campaign file. A section keeps the entries that are left out."""
        self.client.run(self._path("/changes"), json={"settings": settings})

    def ask_people(self, items: int | None = None) -> int:
        """Send people these many items, or as many as the report asks. Gives their new tasks."""
        if not items:
            self.report()
        asked = {"items": items} if items else {}
        return int(self.client.run(self._path("/human-items"), json=asked)["tasks_added"])

    def progress(self) -> Progress:
        found = self._get()["progress"]
        return Progress(found["done"], found["wanted"])

    def spending(self) -> list[Spending]:
        return [
            Spending(
                *(one["name"], one["version"], Amount(**one["spent"])),
                left=one["left"] and Amount(**one["left"]),
                reused=one["reused"],
            )
            for one in self._get("/judges")
        ]

    def wait(self, *, people: bool = True, timeout: float | None = None) -> Report:
        """Until the judges, the metrics and people have finished; then the report.

        A judge that has stopped raises `ServerError`.
        """

        def finished() -> bool:
            campaign, metrics = self._get(), self._get("/metrics")
            if campaign["state"] == "draft":
                raise ServerError("The campaign is a draft, so nothing will happen. Open it.")
            for one in metrics:
                if one["state"] == "failed" and one["kind"] == "judge":
                    raise ServerError(f"{one['name']}: {one['messages'][0]}")
            left = campaign["progress"]["wanted"] - campaign["progress"]["done"]
            is_collecting = people and left > 0 and campaign["state"] != "closed"
            return not is_collecting and all(one["state"] != "pending" for one in metrics)

        _once(finished, timeout)
        return self.report()

    def report(self) -> Report:
        """Over every judgment so far."""

        def current() -> Any:
            response = self.client.request("GET", self._path("/report"))
            return response.status_code == 200 and response.json()

        return Report.from_dict(_once(current))

    def compare(
        self, new: str, baseline: str, margin: float = 0, criterion: str | None = None
    ) -> Gate:
        """Whether `new` is no worse. It waits for the judges, and not for people."""
        check_systems([new, baseline], self._get()["systems"])
        return compare(self.wait(people=False), new, baseline, margin, criterion)

    def judgments(self) -> pd.DataFrame:
        return self._table("judgments")

    def gold(self) -> pd.DataFrame:
        return self._table("gold")

    def judge_answers(self) -> pd.DataFrame:
        """With their reasons."""
        return self._table("judge")

    def _table(self, what: str) -> pd.DataFrame:
        asked = {"what": what, "format": "jsonl"}
        lines = self.client.request("GET", self._path("/export"), params=asked).content.splitlines()
        return pd.DataFrame(row for row in map(json.loads, lines) if "item" in row)


def _file(frame: pd.DataFrame) -> tuple[str, tuple[str, str]]:
    named = frame.reset_index(drop=not any(frame.index.names))
    return "files", (_TABLE, named.to_json(orient="records", lines=True, date_format="iso"))


def _checked(response: httpx.Response) -> httpx.Response:
    is_page = response.headers.get("Content-Type", "").startswith("text/html")
    if response.is_success and not is_page:
        return response
    is_json = response.headers.get("Content-Type", "").startswith("application/json")
    detail = response.json().get("detail") if is_json else "Check the server's address."
    raise ServerError(f"{response.url} answered {response.status_code}. {detail}")


def _once(ready: Callable[[], T], timeout: float | None = None) -> T:
    """Ask less and less often, until the answer is true."""
    started = time.monotonic()
    while not (answer := ready()):
        waited = time.monotonic() - started
        if timeout is not None and waited > timeout:
            raise TimeoutError(f"The campaign has not finished after {timeout:g} seconds.")
        time.sleep(min(_SHORTEST_PAUSE + waited / 10, _LONGEST_PAUSE))
    return answer
