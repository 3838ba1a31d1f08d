"""The container's commands as plain processes: web servers and workers on PostgreSQL and Redis."""

import sys

import httpx

from tests.support.needs import ROOT
from tests.support.servers import PostgreSQL, Process, Redis, eventually, free_port
from tests.support.site import Site


class Cluster:
    def __init__(self, folder, size=2, **environment):
        self.postgresql, self.redis = PostgreSQL().start(), Redis().start()
        self.site = Site(
            folder,
            DATABASE_URL=self.postgresql.url(),
            CELERY_BROKER_URL=self.redis.url,
            **environment,
        )
        self.site.output("migrate")
        self.ports = [self.site.port, *(free_port() for _ in range(size - 1))]
        gunicorn = [sys.executable, "-m", "gunicorn", "evalhub.wsgi", "--threads=8"]
        self.webs = [self._start([*gunicorn, f"--bind=127.0.0.1:{port}"]) for port in self.ports]
        self.workers = [self._start([*self.site.program, "worker"]) for _ in range(size)]
        self.wait_until_healthy()

    def _start(self, command):
        log = self.site.folder / "cluster.log"
        return Process(command, log, env=self.site.environment, cwd=ROOT).start()

    def wait_until_healthy(self):
        urls = [f"http://127.0.0.1:{port}/healthz" for port in self.ports]
        eventually(
            lambda: all(httpx.get(url, timeout=30).status_code == 200 for url in urls),
            seconds=240,
            ignoring=[httpx.TransportError],
        )

    def close(self):
        for process in [*self.webs, *self.workers]:
            process.kill()
        self.redis.remove()
        self.postgresql.remove()
