"""Judgments a second, beside Pearmut.

python -m benchmarks.load.peer PATH/TO/pearmut
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.load.clients import Connection, campaign_file, judgments_a_second, sentences
from tests.support.servers import Process, eventually, free_port
from tests.support.site import Site

ANNOTATORS = 16
TASKS_EACH = 112  # All 1,800 judgments of the smaller campaign, but for 8.
SETTLE_SECONDS = 6  # Either server may finish starting; ours then computes its first report.


def evalhub(folder, outputs):
    site = Site(folder)
    made = site.create(campaign_file(folder, outputs), ANNOTATORS)
    site.start()
    try:
        time.sleep(SETTLE_SECONDS)
        people = [Connection(site.port, one["token"]) for one in made["annotators"]]
        return judgments_a_second([partial(person.answer, TASKS_EACH) for person in people])
    finally:
        site.stop()


def pearmut(folder, outputs, program):
    """Its task-based assignment is the one that gives an output exactly three raters."""
    items = -(-outputs // 3)
    sources, systems = sentences(items, "source"), {n: sentences(items, n) for n in "ABC"}
    queues = [[] for _ in range(ANNOTATORS)]
    for turn, line in enumerate(line for line in range(items) for _ in range(3)):
        queues[turn % ANNOTATORS] += [
            [{"src": sources[line], "tgt": {name: texts[line]}}] for name, texts in systems.items()
        ]
    users = [f"user{number}" for number in range(ANNOTATORS)]
    info = {"protocol": "DA", "assignment": "task-based", "users": users}
    (folder / "c.json").write_text(json.dumps({"campaign_id": "c", "info": info, "data": queues}))
    subprocess.run([program, "add", "c.json"], cwd=folder, check=True, capture_output=True)
    port = free_port()
    server = Process([program, "run", "--port", port], folder / "log", cwd=folder).start()
    try:
        eventually(lambda: Connection(port).request("GET", "/"), ignoring=[OSError])
        time.sleep(SETTLE_SECONDS)
        return judgments_a_second(
            [
                partial(_pearmut_annotator, port, user, min(TASKS_EACH, len(queue)))
                for user, queue in zip(users, queues, strict=True)
            ]
        )
    finally:
        server.kill()


def _pearmut_annotator(port, user, tasks):
    connection, who = Connection(port), {"campaign_id": "c", "user_id": user}
    for _ in range(tasks):
        page = connection.json("POST", "/get-next-item", who)
        scores = [{name: {"score": 50} for name in item["tgt"]} for item in page["payload"]]
        payload = {
            "annotation": scores,
            "item": page["payload"],
            "actions": [{"time": time.time()}],
        }
        answer = {**who, "item_i": page["info"]["item_i"], "payload": payload}
        connection.json("POST", "/log-response", answer)
    return tasks


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pearmut", type=Path)
    parser.add_argument("--outputs", type=int, nargs="+", default=[600, 20_000])
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    servers = {"EvalHub": evalhub, "Pearmut": partial(pearmut, program=args.pearmut.absolute())}
    for outputs in args.outputs:
        rates = {name: [] for name in servers}
        for _ in range(args.rounds):
            for name, measure in servers.items():
                with tempfile.TemporaryDirectory() as folder:
                    rates[name].append(round(measure(Path(folder), outputs), 1))
        ours, theirs = map(statistics.median, rates.values())
        print(
            f"{outputs:,} outputs: {ours} against {theirs} a second, {ours / theirs:.2f}x; {rates}"
        )


if __name__ == "__main__":
    main()
