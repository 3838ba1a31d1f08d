"""How import, a judgment and export grow with a campaign.

python -m benchmarks.load.scale sqlite|postgresql [OUTPUTS ...] [--release UNPACKED]

With `--release`, that and this checkout take turns at importing and exporting the first size.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks.load.clients import Connection, campaign_file, site_of
from tests.support.servers import PostgreSQL, Process, eventually

# One judgment of every output, written straight to the tables: HTTP would take hours.
# Scores and seconds vary, since an export measures equal answers only once.
JUDGE_EVERYTHING = """
from annotations.database import execute, writing
from annotations.collection.models import Annotator
rater = Annotator.objects.first().pk
with writing():
    execute('''INSERT INTO collection_task (public_id, annotator_id, unit_id, kind, place, outputs,
        state, revision) SELECT 'bulk' || id, %s, id, 'real', 0, outputs, 'answered', 0
        FROM collection_unit''', rater)
    execute('''INSERT INTO collection_judgment (task_id, revision, answers, seconds, pasted,
        instructions_version, time) SELECT id, 0, '{"a": {"score": ' || (id * 37 %% 101) || '}}',
        5 + id %% 997 / 31.0, false, 1,
        CURRENT_TIMESTAMP FROM collection_task WHERE substr(public_id, 1, 4) = 'bulk' ''')
"""
# A child's peak memory starts from its parent's, so a small process of its own measures it.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss // 1024, file=sys.stderr)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: int
    longest_silence: float

    def __str__(self):
        return "{:.1f} s, {:.1f} CPU s, {:.0f} MB, silent for at most {:.1f} s".format(*self)


def timed(site, *arguments):
    """A command's cost and output."""
    command = [sys.executable, "-c", MEASURE, *map(str, (*site.program, *arguments))]
    options = {"env": site.environment, "cwd": site.folder, "text": True}
    times, lines = [time.perf_counter()], []
    with tempfile.TemporaryFile("w+") as output:
        with subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE, **options) as running:
            for line in running.stderr:
                if [line] != lines[-1:]:
                    times.append(time.perf_counter())
                lines.append(line)
        assert running.returncode == 0, "".join(lines)
        silence = max(later - earlier for earlier, later in pairwise(times))
        output.seek(0)
        return Cost(times[-1] - times[0], *map(float, lines[-1].split()), silence), output.read()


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


def imported(site, file):
    """The cost, and the annotators' tokens."""
    site.output("migrate")
    site.output("export", "--help")  # Compiles what is not yet compiled.
    cost, made = timed(site, "create", file, "--annotators", 16, "--json")
    return cost, [one["token"] for one in json.loads(made)["annotators"]]


def exported(site):
    return timed(site, "export", "scale", "--out", os.devnull)[0]


def beside_release(ours, theirs, file, first_import, rounds):
    """Exports take turns, and the medians are compared. `ours` holds its judgments already."""
    costs = {"import": ([first_import], [imported(theirs, file)[0]]), "export": ([], [])}
    theirs.output("shell", "-c", JUDGE_EVERYTHING)
    for _ in range(rounds):
        for site, own in zip((ours, theirs), costs["export"], strict=True):
            own.append(exported(site))
    for job, both in costs.items():
        now, then = (Cost(*map(statistics.median, zip(*own, strict=True))) for own in both)
        print(f"{job}: {now}; the release: {then}")
        print(f"  {then.seconds / now.seconds:.2f} times as fast on the clock,", end=" ")
        print(f"{then.cpu_seconds / now.cpu_seconds:.2f} by CPU time", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", choices=["sqlite", "postgresql"])
    parser.add_argument("outputs", type=int, nargs="*", default=[60_000, 600_000])
    parser.add_argument("--release", type=Path)
    parser.add_argument("--rounds", type=int, default=1, help="of exports beside the release")
    args = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgresql = PostgreSQL().start() if args.database == "postgresql" else None
        if postgresql:
            stack.callback(postgresql.remove)

        def new_site(name, release=None):
            database = postgresql.new_database() if postgresql else ""
            return site_of(folder / name, release, DATABASE_URL=database)

        sites, files, imports, tokens = {}, {}, {}, {}
        for size in args.outputs:
            sites[size] = new_site(str(size))
            files[size] = campaign_file(sites[size].folder, size, name="scale")
            imports[size], tokens[size] = imported(sites[size], files[size])
            print(f"{size:>9,} outputs: import {imports[size]}", flush=True)
        if len(sites) > 1:
            compare_judgments(sites, tokens)
        for size, site in sites.items():
            site.output("shell", "-c", JUDGE_EVERYTHING)
            print(f"{size:>9,} outputs: export {exported(site)}", flush=True)
        if args.release:
            size, theirs = args.outputs[0], new_site("release", args.release)
            beside_release(sites[size], theirs, files[size], imports[size], args.rounds)


def compare_judgments(sites, tokens):
    with ExitStack() as servers:
        for site in sites.values():
            servers.callback(web_server(site).kill)
        # The sizes take turns, so that a slow minute of the machine falls on all of them.
        rounds = [
            [milliseconds_a_judgment(site, tokens[size]) for size, site in sites.items()]
            for _ in range(3)
        ]
    for size, costs in zip(sites, zip(*rounds, strict=True), strict=True):
        print(f"{size:>9,} outputs: {statistics.median(costs):.2f} ms a judgment", flush=True)


if __name__ == "__main__":
    main()
