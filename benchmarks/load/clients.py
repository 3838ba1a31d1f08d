"""Simulated annotators that cost as little as possible, since they share the machine."""

import http.client
import json
import math
import random
import select
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from tests.support.site import Site, write_campaign

WORDS = [
    "the",
    "of",
    "a",
    "river",
    "market",
    "winter",
    "council",
    "opens",
    "slowly",
    "after",
    "long",
    "debate",
    "new",
    "bridge",
]


class Connection:
    def __init__(self, port, token=""):
        self.http = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self.headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}

    def notice_closing(self):
        """The server closes a connection after 30 idle seconds. A browser then opens another."""
        if self.http.sock and select.select([self.http.sock], [], [], 0)[0]:
            self.http.close()

    def request(self, method, path, body=None):
        try:
            self.http.request(method, path, body and json.dumps(body).encode(), self.headers)
            response = self.http.getresponse()
            return response.status, response.read()
        except (OSError, http.client.HTTPException):
            self.http.close()
            raise

    def json(self, method, path, body=None):
        status, content = self.request(method, path, body)
        assert status == 200, (status, content)
        return json.loads(content)

    def work(self):
        return self.json("GET", "/api/v1/work")

    def submit(self, task, score=50):
        body = {"answers": {"a": {"score": score}}, "seconds": 10}
        return self.json("POST", f"/api/v1/work/{task['id']}", body)

    def answer(self, most, seconds=math.inf):
        done, reply = 0, self.work()
        end = time.monotonic() + seconds
        while reply["task"] and done < most and time.monotonic() < end:
            reply = self.submit(reply["task"])
            done += 1
        return done


def site_of(folder, release=None, **environment):
    """This checkout's, or that of an unpacked release. Each command starts as a user's does."""
    folder.mkdir(exist_ok=True)
    if release:
        environment["PYTHONPATH"] = str(release.absolute())
    return Site(folder, [sys.executable, "-m", "evalhub"], **environment)


def sentences(count, seed):
    rng = random.Random(seed)
    return [f"{' '.join(rng.choices(WORDS, k=20))} {seed}-{line}" for line in range(count)]


def campaign_file(folder, outputs, **settings):
    """Direct assessment of three systems, by three raters an output."""
    items = -(-outputs // 3)
    systems = {name: sentences(items, name) for name in "ABC"}
    return write_campaign(folder, systems, sentences(items, "source"), **settings)


def judgments_a_second(annotators):
    """Run every annotator, a function that returns its number of judgments, at the same time."""
    started = time.perf_counter()
    with ThreadPoolExecutor(len(annotators)) as threads:
        done = sum(threads.map(lambda annotator: annotator(), annotators))
    return done / (time.perf_counter() - started)
