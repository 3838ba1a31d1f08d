"""`evalhub worker`: a Celery worker and the sweep."""

import argparse
import os
import sys
import threading
import warnings

from celery.exceptions import SecurityWarning

from annotations.jobs.sweep import start_sweep
from evalhub.celery import app


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, default=3, help="how many may run at once")
    parser.add_argument("--until-input-ends", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # Annotators come first.
    if args.until_input_ends:
        threading.Thread(target=_exit_when_input_ends, daemon=True).start()
    # Celery warns root about pickled messages, and ours are JSON.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    start_sweep()
    app.worker_main(
        [
            *("--quiet", "worker", "--pool=threads", f"--concurrency={args.jobs}"),
            *("--without-gossip", "--without-mingle", "--without-heartbeat"),
        ]
    )


def _exit_when_input_ends() -> None:
    os.read(sys.stdin.fileno(), 1)
    # At once: a job that is cut short runs again.
    os._exit(0)
