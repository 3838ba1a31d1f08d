"""500 annotators who think for 10 s, first alone and then beside an import, export and report.

python -m benchmarks.load.crowd sqlite|postgresql [SECONDS]
"""

import random
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import httpx

from benchmarks.load.clients import Connection, campaign_file
from benchmarks.load.scale import JUDGE_EVERYTHING
from tests.support.servers import PostgreSQL, Redis
from tests.support.site import Site

ANNOTATORS = 500
THINKING_SECONDS = 10
LARGE = 100_000
MOST_REPEATS = 100


def submit_times(site, tokens, seconds):
    """The milliseconds of every submit, and every failure."""
    times, failures, end = [], [], time.monotonic() + seconds

    def work(token):
        connection = Connection(site.port, token)
        try:
            time.sleep(random.uniform(0, THINKING_SECONDS))
            reply = connection.work()
            while time.monotonic() + THINKING_SECONDS < end:
                time.sleep(random.uniform(0.5, 1.5) * THINKING_SECONDS)
                started = time.perf_counter()
                reply = connection.submit(reply["task"])
                times.append(1000 * (time.perf_counter() - started))
        except Exception as error:
            failures.append(error)

    with ThreadPoolExecutor(len(tokens)) as threads:
        list(threads.map(work, tokens))
    return times, failures


def describe(label, times, failures):
    cuts = statistics.quantiles(times, n=100)
    print(
        f"{label}: {len(times)} submits, {len(failures)} failures {failures[:1]}, "
        f"median {cuts[49]:.1f} ms, 95th percentile {cuts[94]:.1f} ms, worst {max(times):.0f} ms"
    )
    return cuts[94]


def heavy_work(site, large, stop):
    researcher = {"Authorization": f"Bearer {site.output('account', '--token').split()[-1]}"}
    forget = "from annotations.analysis.models import *; StoredReport.objects.all().delete()"

    def download():
        address = f"{site.url}/api/v1/campaigns/large/export"
        httpx.get(address, headers=researcher, timeout=600).raise_for_status()

    def report():
        site.output("shell", "-c", forget)
        site.output("report", "large")

    def repeat(work):
        for _ in range(MOST_REPEATS):
            if not stop.is_set():
                work()

    loops = [partial(site.output, "create", large), download, report]
    threads = [threading.Thread(target=repeat, args=[work], daemon=True) for work in loops]
    for thread in threads:
        thread.start()
    return threads


def main(database, seconds=70):
    with ExitStack() as stack:
        folder, services = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        if database == "postgresql":
            postgresql, redis = PostgreSQL().start(), Redis().start()
            stack.callback(postgresql.remove)
            stack.callback(redis.remove)
            services = {"DATABASE_URL": postgresql.new_database(), "CELERY_BROKER_URL": redis.url}
        site = Site(folder, [sys.executable, "-m", "evalhub"], **services)
        large = campaign_file(folder / "large", LARGE, name="large")
        site.create(large, annotators=1)
        site.output("shell", "-c", JUDGE_EVERYTHING)
        made = site.create(campaign_file(folder / "crowd", 20_000), ANNOTATORS)
        for slug in ("large", made["campaign"]):
            site.report(slug)
        stack.callback(site.start().stop)
        tokens = [one["token"] for one in made["annotators"]]
        alone = describe("alone", *submit_times(site, tokens, int(seconds)))
        stop = threading.Event()
        threads = heavy_work(site, large, stop)
        beside = describe("beside heavy work", *submit_times(site, tokens, int(seconds)))
        print(f"95th percentile: {beside / alone:.2f}x")
        assert all(thread.is_alive() for thread in threads), "the heavy work failed"
        stop.set()
        for thread in threads:
            thread.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
