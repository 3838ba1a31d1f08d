"""Commands that run for as long as this process does."""

import multiprocessing
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from evalhub.cli import main

_RESTART_AFTER_SECONDS = 1


@contextmanager
def keep_running(*arguments: str) -> Iterator[None]:
    """Run `evalhub ARGUMENTS` in a child, and again whenever it ends."""
    # A fork would inherit this process's threads and database connections.
    spawn = multiprocessing.get_context("spawn")
    stopping, starting = threading.Event(), threading.Lock()
    child: multiprocessing.process.BaseProcess | None = None

    def keep() -> None:
        nonlocal child
        while True:
            with starting:
                if stopping.is_set():
                    return
                child = spawn.Process(target=_run, args=arguments)
                child.start()
            child.join()
            stopping.wait(_RESTART_AFTER_SECONDS)

    threading.Thread(target=keep, daemon=True).start()
    try:
        yield
    finally:
        with starting:
            stopping.set()
            if child:
                child.kill()  # A job that is cut short runs again.


def end_with_parent() -> None:
    """However the parent ends. Waiting on standard input instead would deadlock on Windows."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


def _run(*arguments: str) -> None:
    end_with_parent()
    main(arguments)
