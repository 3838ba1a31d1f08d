"""A real site: `evalhub serve` with its worker, and annotators who use its API."""

import csv
import io
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import uuid
from contextlib import closing
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import yaml

from tests.support.forked import run_forked
from tests.support.needs import ROOT
from tests.support.servers import Process, eventually, free_port

MANAGE = [sys.executable, ROOT / "manage.py"]


class Site:
    def __init__(self, folder, program=None, **environment):
        self.folder, self.program = folder, program or MANAGE
        self.home = folder / "home"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        own = ("DATABASE_URL", "DJANGO_SETTINGS_MODULE", "PYTHONDONTWRITEBYTECODE")
        self.environment = {
            **{name: value for name, value in os.environ.items() if name not in own},
            "PYTHONPATH": str(ROOT),
            "EVALHUB_HOME": str(self.home),
            **environment,
        }
        self.server = None

    def migrated(self):
        """Begin with a copy of an empty SQLite database, which saves the seconds of migrating."""
        self.home.mkdir(mode=0o700)
        (self.home / "evalhub.sqlite3").write_bytes(_empty_database())
        return self

    def start(self, command="serve", *arguments):
        self.server = Process(
            [*self.program, command, "--port", self.port, *arguments],
            self.folder / "server.log",
            env=self.environment,
            cwd=self.folder,
        ).start()

        def ready():
            assert self.server.running.poll() is None, self.log
            return (
                "Ctrl+C" in self.log
                and httpx.get(f"{self.url}/healthz", timeout=60).status_code == 200
            )

        eventually(ready, seconds=240, ignoring=[httpx.TransportError])
        return self

    def stop(self):
        self.server.kill()

    @property
    def log(self):
        return self.server.log.read_text()

    def run(self, *arguments):
        if self.program is MANAGE:
            return run_forked(list(map(str, arguments)), self.environment, self.folder)
        command = [str(part) for part in (*self.program, *arguments)]
        return subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, encoding="utf-8"
        )

    def output(self, *arguments):
        finished = self.run(*arguments)
        assert finished.returncode == 0, finished.stderr
        return finished.stdout

    def create(self, file, annotators=3):
        """What `create --json` prints for a campaign file."""
        return json.loads(self.output("create", file, "--annotators", annotators, "--json"))

    def report(self, slug):
        return json.loads(self.output("report", slug, "--json"))

    def export(self, slug, what="judgments", *flags):
        return list(
            csv.DictReader(io.StringIO(self.output("export", slug, "--what", what, *flags)))
        )

    def sign_in(self, page):
        """Sign a browser's page in as the first researcher."""
        page.goto(self.url + urlsplit(self.output("account").strip()).path)
        page.click("#use-link")
        page.wait_for_url(f"{self.url}/")

    def rater(self, annotator):
        """A client for one of the `annotators` that `create` returned."""
        headers = {"Authorization": f"Bearer {annotator['token']}"}
        return Rater(httpx.Client(base_url=self.url, headers=headers, timeout=120))


@cache
def _empty_database():
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder))
        site.output("migrate")
        with closing(sqlite3.connect(site.home / "evalhub.sqlite3")) as database:
            return database.serialize()


class Rater:
    """A simulated annotator, on anything with httpx's `get` and `post`."""

    def __init__(self, client):
        self.client = client

    def work(self):
        return self._json(self.client.get("/api/v1/work"))

    def send(self, task, answers, **extra):
        return self.client.post(f"/api/v1/work/{task['id']}", json={"answers": answers, **extra})

    def answer(self, answer_for, most=None):
        """Answer tasks until there are no more, and return them."""
        tasks, reply = [], self.work()
        while reply["task"] and len(tasks) != most:
            tasks.append(reply["task"])
            reply = self._json(self.send(reply["task"], answer_for(reply["task"])))
        return tasks

    @staticmethod
    def _json(response):
        assert response.status_code == 200, response.text
        return response.json()


def write_campaign(folder, systems, source=None, references=None, **settings):
    """Write line-aligned files and their campaign file, and return its path."""
    folder.mkdir(parents=True, exist_ok=True)

    def write(name, lines):
        (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return name

    count = len(next(iter(systems.values())))
    data = {
        "source": write("source.txt", source or [f"Source {line}" for line in range(1, count + 1)]),
        "systems": {
            name: write(f"{n}.txt", lines) for n, (name, lines) in enumerate(systems.items())
        },
        **({"references": [write("reference.txt", references)]} if references else {}),
        **{
            name: write(f"{name}.txt", settings.pop(name))
            for name in ["documents"]
            if name in settings
        },
    }
    if tags := settings.pop("tags", None):
        data["tags"] = {name: write(f"{name}.txt", lines) for name, lines in tags.items()}
    defaults = {"name": f"study-{uuid.uuid4().hex[:8]}", "protocol": "direct_assessment"}
    path = folder / "campaign.yaml"
    path.write_text(yaml.safe_dump({**defaults, "data": data, **settings}, sort_keys=False))
    return path


def outputs(names="AB", items=4):
    """Distinct texts for each system. They name it, so that a test can tell them apart."""
    return {name: [f"{name} says {line}" for line in range(1, items + 1)] for name in names}


def score(value):
    return lambda task: {output["key"]: {"score": value} for output in task["outputs"]}
