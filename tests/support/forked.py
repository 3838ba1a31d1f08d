"""Runs the command in a fork of a process that has its libraries loaded, which saves seconds."""

import gc
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from evalhub.cli import main

# None of these reads the settings, which differ from site to site.
LOADED = """tests.support.forked evalhub.commands.analyze evalhub.report.build
    evalhub.report.render.formats
    evalhub.formats.campaign_reading evalhub.formats.items evalhub.formats.judgments
    celery.app.base celery.app.amqp kombu.transport.redis kombu.transport.sqlalchemy
    sqlalchemy.dialects.sqlite django.db.migrations.executor django.db.models django.forms
    django.http psycopg httpx requests sacrebleu"""
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(LOADED.split())


def run_forked(arguments, environment, folder):
    with tempfile.TemporaryDirectory() as streams:
        paths = [Path(streams, name) for name in ("out", "err")]
        child = _FORKS.Process(target=_command, args=(arguments, environment, folder, paths))
        child.start()
        child.join()
        texts = [path.read_text("utf-8") for path in paths]
    return subprocess.CompletedProcess(arguments, child.exitcode, *texts)


def _command(arguments, environment, folder, paths):
    gc.disable()  # A collection would copy every page that the fork shares.
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    for stream, path in enumerate(paths, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), stream)
    sys.exit(main(arguments))
