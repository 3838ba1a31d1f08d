"""Judgments a second, beside Pearmut.

python -m benchmarks.load.peer PATH/TO/pearmut [--release UNPACKED]
"""

import argparse
import json
import shutil
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.load.clients import (
    Connection,
    campaign_file,
    judgments_a_second,
    sentences,
    site_of,
)
from tests.support.servers import Process, eventually, free_port

ANNOTATORS = 16
TASKS_EACH = 112  # All 1,800 judgments of the smaller campaign, but for 8.
MOST_SECONDS = 10  # Of a round, for a server that needs longer for those.
SETTLE_SECONDS = 6  # Either server may finish starting; ours then computes its first report.


def evalhub(folder, outputs, release=None):
    """Each round has a fresh copy of the home that the first one made."""
    site, original = site_of(folder, release), folder.parent / f"{outputs}-{bool(release)}"
    if not original.exists():
        made = site_of(original, release).create(campaign_file(original, outputs), ANNOTATORS)
        (original / "annotators.json").write_text(json.dumps(made["annotators"]))
    shutil.copytree(original / "home", site.home)
    site.start()
    try:
        time.sleep(SETTLE_SECONDS)
        annotators = json.loads((original / "annotators.json").read_text())
        people = [Connection(site.port, one["token"]) for one in annotators]
        return judgments_a_second([partial(one.answer, TASKS_EACH, MOST_SECONDS) for one in people])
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
    done, end = 0, time.monotonic() + MOST_SECONDS
    while done < tasks and time.monotonic() < end:
        page = connection.json("POST", "/get-next-item", who)
        scores = [{name: {"score": 50} for name in item["tgt"]} for item in page["payload"]]
        payload = {
            "annotation": scores,
            "item": page["payload"],
            "actions": [{"time": time.time()}],
        }
        answer = {**who, "item_i": page["info"]["item_i"], "payload": payload}
        connection.json("POST", "/log-response", answer)
        done += 1
    return done


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pearmut", type=Path)
    parser.add_argument("--outputs", type=int, nargs="+", default=[600, 20_000])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--release", type=Path, help="an unpacked one, which takes part too")
    args = parser.parse_args()
    servers = {"EvalHub": evalhub, "Pearmut": partial(pearmut, program=args.pearmut.absolute())}
    if args.release:
        servers["the release"] = partial(evalhub, release=args.release)
    for outputs in args.outputs:
        rates = {name: [] for name in servers}
        with tempfile.TemporaryDirectory() as parent:
            for _ in range(args.rounds):
                for name, measure in servers.items():
                    folder = Path(tempfile.mkdtemp(dir=parent))
                    rates[name].append(round(measure(folder, outputs), 1))
        ours, *others = map(statistics.median, rates.values())
        print(f"{outputs:,} outputs, judgments a second: {rates}")
        for name, theirs in zip(list(rates)[1:], others, strict=True):
            print(f"  {ours / theirs:.2f} times as many as {name}", flush=True)


if __name__ == "__main__":
    main()
