"""How import, a judgment and export grow with a campaign.

python -m benchmarks.load.scale sqlite|postgresql [OUTPUTS ...]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.load.clients import Connection, campaign_file
from tests.support.servers import PostgreSQL, Process, eventually
from tests.support.site import Site

# One judgment of every output, written straight to the tables: HTTP would take hours.
JUDGE_EVERYTHING = """
from annotations.database import execute, writing
from annotations.collection.models import Annotator
rater = Annotator.objects.first().pk
with writing():
    execute('''INSERT INTO collection_task (public_id, annotator_id, unit_id, kind, place, outputs,
        state, revision) SELECT 'bulk' || id, %s, id, 'real', 0, outputs, 'answered', 0
        FROM collection_unit''', rater)
    execute('''INSERT INTO collection_judgment (task_id, revision, answers, seconds, pasted,
        instructions_version, time) SELECT id, 0, '{"a": {"score": 50}}', 9, false, 1,
        CURRENT_TIMESTAMP FROM collection_task WHERE substr(public_id, 1, 4) = 'bulk' ''')
"""
# A child's peak memory starts from its parent's, so a small process of its own measures it.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024, file=sys.stderr)
"""


def timed(site, *arguments):
    """Seconds, peak megabytes and output of a command."""
    command = [sys.executable, "-c", MEASURE, *map(str, (*site.program, *arguments))]
    started = time.perf_counter()
    done = subprocess.run(command, env=site.environment, capture_output=True, text=True, check=True)
    return time.perf_counter() - started, int(done.stderr.split()[-1]), done.stdout


def web_server(site):
    """Without a worker, whose reports would take the other core at one size and not at another."""
    command = [sys.executable, "-m", "granian", "--interface=wsgi", f"--port={site.port}"]
    server = Process(
        [*command, "evalhub.wsgi:application"], site.folder / "log", env=site.environment
    )
    server.start()
    eventually(lambda: Connection(site.port).request("GET", "/healthz"), ignoring=[OSError])
    return server


def milliseconds_a_judgment(site, tokens):
    started = time.perf_counter()
    done = sum(Connection(site.port, token).answer(30) for token in tokens)
    return 1000 * (time.perf_counter() - started) / done


def main(database, *sizes):
    with ExitStack() as stack:
        postgresql = PostgreSQL().start() if database == "postgresql" else None
        if postgresql:
            stack.callback(postgresql.remove)
        sites = {}
        for outputs in map(int, sizes or (10_000, 100_000, 1_000_000)):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            site = Site(folder, DATABASE_URL=postgresql.new_database() if postgresql else "")
            site.output("migrate")
            file = campaign_file(folder, outputs, name="scale")
            seconds, peak, made = timed(site, "create", file, "--annotators", 16, "--json")
            print(f"{outputs:>9,} outputs: import {seconds:.1f} s, {peak} MB", flush=True)
            sites[outputs] = site, [one["token"] for one in json.loads(made)["annotators"]]
            stack.callback(web_server(site).kill)
        # The sizes take turns, so that a slow minute of the machine falls on all of them.
        rounds = [[milliseconds_a_judgment(*pair) for pair in sites.values()] for _ in range(5)]
        for outputs, costs in zip(sites, zip(*rounds, strict=True), strict=True):
            print(
                f"{outputs:>9,} outputs: {statistics.median(costs):.2f} ms a judgment", flush=True
            )
        for outputs, (site, _tokens) in sites.items():
            site.output("shell", "-c", JUDGE_EVERYTHING)
            seconds, peak, _ = timed(site, "export", "scale", "--out", os.devnull)
            print(f"{outputs:>9,} outputs: export {seconds:.1f} s, {peak} MB", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
