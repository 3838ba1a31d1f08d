"""Kills web servers, workers, Redis and PostgreSQL under load, then checks the clients' ledger.

python -m benchmarks.load.faults [KILLS]
"""

import http.client
import json
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import cycle, islice
from pathlib import Path

import psycopg

from benchmarks.load.clients import Connection, campaign_file
from tests.support.cluster import Cluster
from tests.support.servers import eventually
from tests.support.site import Site

RATERS_PER_ITEM = 3
# Short, so that leases also run out and jobs are given up while their servers are down.
IMPATIENT = {"EVALHUB_LEASE_SECONDS": "4", "EVALHUB_JOB_SILENCE_SECONDS": "4"}


def annotate(token, ports, ledger, stop):
    """Like the task page: an answer is sent again until some server acknowledges it."""
    rng = random.Random(token)
    connections = [Connection(port, token) for port in ports]

    def insist(*request):
        while True:
            try:
                status, content = rng.choice(connections).request(*request)
            except (OSError, http.client.HTTPException):
                status = 503
            if status != 503:
                assert status == 200, (status, content)
                return json.loads(content)
            time.sleep(0.1)

    reply = insist("GET", "/api/v1/work")
    while not stop.wait(0.05):
        if task := reply["task"]:
            score = rng.randrange(101)
            reply = insist(
                "POST", f"/api/v1/work/{task['id']}", {"answers": {"a": {"score": score}}}
            )
            ledger.append((task["id"], score))
        else:
            reply = insist("GET", "/api/v1/work")


@contextmanager
def under_load(made, ports):
    ledger, stop = [], threading.Event()
    with ThreadPoolExecutor(len(made["annotators"])) as threads:
        running = [
            threads.submit(annotate, one["token"], ports, ledger, stop)
            for one in made["annotators"]
        ]
        try:
            yield ledger
        finally:
            stop.set()
    for annotator in running:
        annotator.result()


def kill_in_turn(victims, kills, ledger):
    """Each kill comes while answers flow, and answers must flow again after it."""
    for victim in islice(cycle(victims), kills):
        target = len(ledger) + random.randint(10, 40)
        eventually(lambda target=target: len(ledger) >= target, seconds=240)
        victim.kill()
        time.sleep(random.uniform(0, 1))
        victim.start()


def check_ledger(site, slug, ledger):
    rows = site.export(slug, "judgments", "--all")
    stored = Counter((row["task"], float(row["value"])) for row in rows)
    counted = [row for row in rows if row["status"] == "latest"]
    raters = Counter(row["output"] for row in counted)
    return {
        "acknowledged": len(ledger),
        "surplus": len(rows) - len(counted),
        "lost": len(Counter(ledger) - stored),
        "doubled": len(stored - Counter(ledger)),
        "over_quota": sum(count > RATERS_PER_ITEM for count in raters.values()),
        "same_rater_twice": len(counted) - len({(row["output"], row["rater"]) for row in counted}),
    }


def on_postgresql(folder, kills):
    with closing(Cluster(folder, **IMPATIENT)) as cluster:
        made = cluster.site.create(campaign_file(folder, 600 * kills), annotators=8)
        (web, other_web), (worker, other_worker) = cluster.webs, cluster.workers
        servers = [cluster.redis, cluster.postgresql]
        with under_load(made, cluster.ports) as ledger:
            kill_in_turn([web, worker, *servers, other_web, other_worker, *servers], kills, ledger)
        result = check_ledger(cluster.site, made["campaign"], ledger)
        with psycopg.connect(cluster.postgresql.url(), autocommit=True) as database:

            def jobs():
                return dict(
                    list(database.execute("SELECT state, count(*) FROM jobs_job GROUP BY 1"))
                )

            def report_caught_up():
                stored = database.execute(
                    "SELECT fingerprint FROM analysis_storedreport"
                ).fetchone()
                is_current = stored and stored[0].endswith(f" {len(ledger)}")
                return is_current and jobs().keys() <= {"done", "failed"}

            eventually(report_caught_up, seconds=240)
            return result | {"jobs": jobs()}


def on_sqlite(folder, kills):
    site = Site(folder, **IMPATIENT)
    made = site.create(campaign_file(folder, 600 * kills), annotators=8)
    site.start()
    try:
        with under_load(made, [site.port]) as ledger:
            kill_in_turn([site.server], kills, ledger)
        return check_ledger(site, made["campaign"], ledger)
    finally:
        site.stop()


def main(kills=100):
    for run, count in [(on_postgresql, int(kills)), (on_sqlite, int(kills) // 4)]:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{run.__name__}, {count} kills: {run(Path(folder), count)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
