"""Private PostgreSQL and Redis servers on free loopback ports."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psycopg
import redis

from tests.support.needs import need


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=90, ignoring=()):
    """Wait until `condition()` is true, and return its value."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(*ignoring):
            if value := condition():
                return value
        time.sleep(0.1)
    raise TimeoutError(f"{condition} stayed false for {seconds} s")


class Process:
    """A program that can be killed, with its children, and started again."""

    def __init__(self, command, log, **options):
        self.command, self.log, self.options = [str(part) for part in command], log, options
        self.running = None

    def start(self):
        with self.log.open("a") as log:
            self.running = subprocess.Popen(
                self.command, stdout=log, stderr=log, start_new_session=True, **self.options
            )
        return self

    def children(self):
        listed = subprocess.check_output(["pgrep", "-g", str(self.running.pid)])
        return set(map(int, listed.split())) - {self.running.pid}

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.running.pid, signal.SIGKILL)
        self.running.wait()


class PostgreSQL:
    def __init__(self):
        found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
        need(found[0], "PostgreSQL is not installed")
        self.programs = Path(found[0]).resolve().parent
        self.folder = Path(tempfile.mkdtemp(prefix="evalhub-postgresql-"))
        self.port = free_port()
        # PostgreSQL refuses to run as root.
        self.options = {"cwd": self.folder, "user": "postgres" if os.geteuid() == 0 else None}
        if self.options["user"]:
            shutil.chown(self.folder, self.options["user"])
        initdb = [self.programs / "initdb", "-Ddata", "-Upostgres", "-Atrust", "-EUTF8", "-N"]
        subprocess.run([*initdb, "--locale=C"], check=True, capture_output=True, **self.options)
        command = [self.programs / "postgres", "-Ddata", f"-p{self.port}", "-h127.0.0.1", "-k."]
        self.process = Process(command, self.folder / "log", **self.options)

    def url(self, database="postgres"):
        return f"postgres://postgres@127.0.0.1:{self.port}/{database}"

    def start(self):
        def accepts_connections():
            # After a kill it refuses to start until the old server's children have gone.
            if self.process.running is None or self.process.running.poll() is not None:
                self.process.start()
            psycopg.connect(self.url()).close()
            return True

        eventually(accepts_connections, ignoring=[psycopg.OperationalError])
        return self

    def new_database(self):
        name = f"site_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def kill(self):
        self.process.kill()

    def remove(self):
        self.process.running.send_signal(signal.SIGQUIT)
        self.process.running.wait()
        shutil.rmtree(self.folder)


class Redis:
    def __init__(self):
        need(shutil.which("redis-server"), "Redis is not installed")
        self.folder = Path(tempfile.mkdtemp(prefix="evalhub-redis-"))
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        command = ["redis-server", "--port", self.port, "--bind", "127.0.0.1", "--save", ""]
        self.process = Process(command, self.folder / "log", cwd=self.folder)

    def start(self):
        self.process.start()
        with redis.Redis.from_url(self.url) as client:
            eventually(client.ping, ignoring=[redis.ConnectionError])
        return self

    def kill(self):
        self.process.kill()

    def remove(self):
        self.kill()
        shutil.rmtree(self.folder)
