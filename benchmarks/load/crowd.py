"""500 annotators who think for 10 s, first alone and then beside an import, export and report.

python -m benchmarks.load.crowd sqlite|postgresql [--seconds N] [--outputs N]
"""

import argparse
import random
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import httpx

from benchmarks.load.clients import Connection, campaign_file, site_of
from benchmarks.load.scale import JUDGE_EVERYTHING
from tests.support.servers import PostgreSQL, Redis

ANNOTATORS = 500
THINKING_SECONDS = 10
MOST_REPEATS = 100


class Annotator:
    def __init__(self, port, token):
        self.connection, self.task = Connection(port, token), None

    def arrive(self):
        time.sleep(random.uniform(0, THINKING_SECONDS))
        yield self._timed(self.connection.work)

    def work(self, end):
        # Somewhere in the middle of a task, so that a short phase too has its full load.
        due = time.monotonic() + random.uniform(0, THINKING_SECONDS)
        while due < end:
            time.sleep(max(0, due - time.monotonic()))
            yield self._timed(partial(self.connection.submit, self.task))
            due = time.monotonic() + random.uniform(0.5, 1.5) * THINKING_SECONDS

    def _timed(self, request):
        self.connection.notice_closing()
        started = time.perf_counter()
        self.task = request()["task"]
        return 1000 * (time.perf_counter() - started)


def waits(annotators):
    """The milliseconds of every request, and every failure."""
    times, failures = [], []

    def follow(requests):
        try:
            times.extend(requests)
        except Exception as error:
            failures.append(error)

    with ThreadPoolExecutor(len(annotators)) as threads:
        list(threads.map(follow, annotators))
    return times, failures


def submit_times(crowd, seconds):
    return waits([one.work(time.monotonic() + seconds) for one in crowd])


def describe(label, times, failures):
    cuts = statistics.quantiles(times, n=100)
    print(
        f"{label}: {len(times)} requests, {len(failures)} failures {failures[:1]}, "
        f"median {cuts[49]:.1f} ms, 95th percentile {cuts[94]:.1f} ms, worst {max(times):.0f} ms"
    )
    return cuts[94]


def heavy_work(site, large, stop, finished):
    researcher = {"Authorization": f"Bearer {site.output('account', '--token').split()[-1]}"}
    forget = "from annotations.analysis.models import *; StoredReport.objects.all().delete()"

    def download():
        address = f"{site.url}/api/v1/campaigns/large/export"
        httpx.get(address, headers=researcher, timeout=600).raise_for_status()

    def report():
        site.output("shell", "-c", forget)
        site.output("report", "large")

    def repeat(name, work):
        for _ in range(MOST_REPEATS):
            if not stop.is_set():
                started = time.monotonic()
                work()
                finished.append(f"{name} {time.monotonic() - started:.0f} s")

    loops = {"import": partial(site.output, "create", large), "export": download, "report": report}
    threads = [threading.Thread(target=repeat, args=loop, daemon=True) for loop in loops.items()]
    for thread in threads:
        thread.start()
    return threads


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", choices=["sqlite", "postgresql"])
    parser.add_argument("--seconds", type=int, default=240, help="of each phase")
    parser.add_argument("--outputs", type=int, default=100_000, help="of the heavy work")
    args = parser.parse_args()
    with ExitStack() as stack:
        folder, services = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        if args.database == "postgresql":
            postgresql, redis = PostgreSQL().start(), Redis().start()
            stack.callback(postgresql.remove)
            stack.callback(redis.remove)
            services = {"DATABASE_URL": postgresql.new_database(), "CELERY_BROKER_URL": redis.url}
        site = site_of(folder, **services)
        large = campaign_file(folder / "large", args.outputs, name="large")
        site.create(large, annotators=1)
        site.output("shell", "-c", JUDGE_EVERYTHING)
        made = site.create(campaign_file(folder / "crowd", 20_000), ANNOTATORS)
        for slug in ("large", made["campaign"]):
            site.report(slug)
        stack.callback(site.start().stop)
        crowd = [Annotator(site.port, one["token"]) for one in made["annotators"]]
        # Apart, since the rush of arrivals would raise the baseline and so flatter the ratio.
        describe("arriving", *waits([one.arrive() for one in crowd]))
        alone = describe("alone", *submit_times(crowd, args.seconds))
        stop, finished = threading.Event(), []
        threads = heavy_work(site, large, stop, finished)
        beside = describe("beside heavy work", *submit_times(crowd, args.seconds))
        print(f"95th percentile: {beside / alone:.2f}x; finished meanwhile: {finished}")
        assert all(thread.is_alive() for thread in threads), "the heavy work failed"
        stop.set()
        for thread in threads:
            thread.join()
        print(f"finished in all: {finished}")


if __name__ == "__main__":
    main()
