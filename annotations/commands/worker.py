"""`evalhub worker`: Celery workers and the sweep."""

import argparse
import warnings
from contextlib import ExitStack

from celery.exceptions import SecurityWarning
from celery.signals import worker_ready
from django.conf import settings

from annotations.jobs.registry import Queue
from annotations.jobs.sweep import start_sweep
from evalhub.site.celery import app
from evalhub.site.child_processes import keep_running
from evalhub.site.processors import lower_priority

NICENESS = 5  # Not the lowest priority: annotators wait for some of its work, and for its locks.
GENERAL_JOBS = 3
OUTBOUND_JOBS = 32  # They only wait.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs",
        type=int,
        help=f"how many may run at once (default: {GENERAL_JOBS}, or {OUTBOUND_JOBS} outbound)",
    )
    parser.add_argument(
        "--queue",
        choices=[queue.name.lower() for queue in Queue],
        help="take only these jobs; the outbound ones call a model (default: both kinds)",
    )


def run(args: argparse.Namespace) -> None:
    lower_priority(NICENESS)
    if args.queue == "outbound":
        _work([Queue.OUTBOUND], args.jobs or OUTBOUND_JOBS)
        return
    start_sweep()
    queues = [Queue.GENERAL]
    with ExitStack() as children:

        def start_outbound(**_signal: object) -> None:
            children.enter_context(keep_running("worker", "--queue", "outbound"))

        if not args.queue and settings.EVALHUB_ALLOWED_ENDPOINTS:
            # Not sooner: two workers would both set out to make the embedded broker's tables.
            worker_ready.connect(start_outbound)
        elif not args.queue:
            # With nothing to call, such a job only records that, and needs no process of its own.
            queues.append(Queue.OUTBOUND)
        _work(queues, args.jobs or GENERAL_JOBS)


def _work(queues: list[Queue], jobs: int) -> None:
    # Celery warns root about pickled messages, and ours are JSON.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    app.worker_main(
        [
            *("--quiet", "worker", "--pool=threads", f"--concurrency={jobs}"),
            f"--queues={','.join(queues)}",
            *("--without-gossip", "--without-mingle", "--without-heartbeat"),
        ]
    )
