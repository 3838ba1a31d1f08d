import json
import subprocess
import sys

import pytest

from tests.support.annotator import AnnotatorPage
from tests.support.site import write_campaign

# Starting the command takes seconds, and these tests run it a hundred times.
_COMMAND_LOOP = """
import contextlib, io, json, sys
from evalhub.cli import main
for line in sys.stdin:
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())) as out:
        code = main(json.loads(line))
    out.flush()
    print(json.dumps([code, out.buffer.getvalue().decode()]), flush=True)
"""


class Commands:
    def __init__(self, process):
        self.process = process

    def output(self, *arguments):
        print(json.dumps([str(one) for one in arguments]), file=self.process.stdin, flush=True)
        code, out = json.loads(self.process.stdout.readline())
        assert code == 0
        return out

    def create(self, file):
        return json.loads(self.output("create", file, "--annotators", 1, "--json"))

    def report(self, slug):
        return json.loads(self.output("report", slug, "--json"))

    def judgments(self, slug, *flags):
        lines = self.output("export", slug, "--what", "judgments", "--format", "jsonl", *flags)
        return [row for row in map(json.loads, lines.split("\n")[:-1]) if "value" in row]


@pytest.fixture(scope="session")
def commands(site):
    """The site's `evalhub` command, in one lasting process."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", _COMMAND_LOOP], env=site.environment, **pipes
    ) as p:
        yield Commands(p)


@pytest.fixture
def begin(commands, new_page, tmp_path):
    """Open a campaign's task page, from its file or from `write_campaign`'s arguments."""

    def open_campaign(given, page=None, **settings):
        file = write_campaign(tmp_path, given, **settings) if isinstance(given, dict) else given
        created = commands.create(file)
        url = created["annotators"][0]["url"]
        annotator = AnnotatorPage(page or new_page(), url)
        annotator.slug, annotator.url = created["campaign"], url
        return annotator

    return open_campaign
