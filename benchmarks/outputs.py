"""How long the Outputs tab takes over a large study, from the request to the last byte.

python -m benchmarks.outputs sqlite|postgresql [JUDGMENTS]

Five systems, four simulated raters an output. Each judgment has error spans and a score, and every
tenth a comment. Half the texts are Chinese. There are 500 flags, notes and decisions each.
"""

import json
import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import django

from tests.support.servers import PostgreSQL
from tests.support.site import write_campaign

SYSTEMS, RATERS_AN_OUTPUT, RATERS, EACH_OF_THE_REST, ROUNDS = "ABCDE", 4, 200, 500, 3
CATEGORIES = ["Accuracy/Mistranslation", "Accuracy/Omission", "Fluency/Grammar", "Style"]
QUESTIONS = [
    {"name": "errors", "type": "spans", "categories": CATEGORIES},
    {"name": "score", "type": "slider"},
    {"name": "comment", "type": "text", "required": False},
]
FILTERS = (
    "",
    "page=400",
    "system=B&tag=domain:news",
    "rater=rater-7",
    "answer=score<=20",
    "mean=score>=60&sort=-mean:errors",
    "error=Accuracy&severity=major&sort=-errors",
    "has=comment&sort=-comments",
    "has=flag",
    "has=disagreement",
    "winner=A&loser=B&criterion=score",
    "note=Negation",
    "has=dispute&blind=1&adjudicate=1",
)
SEARCHES = ("search=needle", "search=否定词", "search=e", "search=a+e+o&sort=-answer:score")


class Texts:
    def __init__(self, rng):
        self.rng = rng
        self.words = ["".join(rng.choices("aeioubdklmnrst", k=6)) for _ in range(5000)]
        self.characters = [chr(code) for code in range(0x4E00, 0x5600)]

    def line(self, number, words=25):
        if number % 2:
            return "".join(self.rng.choices(self.characters, k=2 * words))
        return " ".join(self.rng.choices(self.words, k=words))

    def lines(self, count):
        return [self.line(number) for number in range(count)]


def answers(number, texts):
    rng = texts.rng
    spans = [
        {"start": start, "end": start + 5, "side": "output", "category": rng.choice(CATEGORIES)}
        | {"severity": rng.choice(["minor", "major"])}
        for start in sorted(rng.sample(range(40), rng.randrange(3)))
    ]
    given = {"errors": spans, "score": rng.randrange(101)}
    if number % 10 == 0:
        given["comment"] = texts.line(number // 10, 10)
    if number % 5000 == 0:
        given["comment"] += " needle 否定词"
    return {"a": given}


def judged_campaign(folder, judgments):
    """Judgments are written straight to the tables: through the API they would take an hour."""
    from annotations.accounts.services import first_owner
    from annotations.campaigns.services import touch
    from annotations.collection.annotators import invite
    from annotations.collection.models import Flag, Judgment, Task, Unit
    from annotations.collection.setup.create import create_campaigns
    from annotations.outputs.models import Note
    from annotations.outputs.sources import CampaignSource
    from annotations.quality.models import Adjudication
    from evalhub.formats.campaign_reading import read_campaign_file

    texts, items = Texts(random.Random(1)), judgments // len(SYSTEMS) // RATERS_AN_OUTPUT
    file = write_campaign(
        folder,
        {name: texts.lines(items) for name in SYSTEMS},
        texts.lines(items),
        protocol={"name": "own", "questions": QUESTIONS},
        tags={"domain": texts.rng.choices(["news", "chat", "law"], k=items)},
        raters_per_item=RATERS_AN_OUTPUT,
    )
    [campaign] = create_campaigns(read_campaign_file(file), folder, owner := first_owner())
    raters = invite(campaign, [f"rater-{number}" for number in range(RATERS)])
    units = list(Unit.objects.values_list("pk", "item", "outputs"))
    tasks = Task.objects.bulk_create(
        Task(
            annotator_id=raters[(item * RATERS_AN_OUTPUT + turn) % RATERS].pk,
            unit_id=unit,
            outputs=outputs,
            place=0,
            state="answered",
            revision=0,
        )
        for unit, item, outputs in units
        for turn in range(RATERS_AN_OUTPUT)
    )
    same = {"revision": 0, "seconds": 20, "instructions_version": 1}
    Judgment.objects.bulk_create(
        Judgment(task_id=task.pk, answers=answers(number, texts), **same)
        for number, task in enumerate(tasks)
    )
    campaign.annotators.update(submits=len(tasks) // RATERS)
    flagged, noted, decided = (texts.rng.sample(units, EACH_OF_THE_REST) for _ in range(3))
    tasks_by_unit = {task.unit_id: task for task in tasks}
    Flag.objects.bulk_create(Flag(task=tasks_by_unit[one[0]], comment="Cut off") for one in flagged)
    mine = {"study": CampaignSource(campaign).name, "campaign": campaign, "user": owner}
    Note.objects.bulk_create(Note(output=o[2][0], categories=["Negation"], **mine) for o in noted)
    Adjudication.objects.bulk_create(
        Adjudication(output_id=one[2][0], criterion="score", value=50, user=owner)
        for one in decided
    )
    touch(campaign)
    return campaign


def measure(client, address):
    """Median seconds on the clock and of this process's CPU, and the main database's queries."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    clock, cpu = [], []
    for _round in range(ROUNDS):
        started = time.perf_counter(), time.process_time()
        with CaptureQueriesContext(connection) as queries:
            response = client.get(address)
        clock.append(time.perf_counter() - started[0])
        cpu.append(time.process_time() - started[1])
        assert response.status_code == 200, response.text
    return statistics.median(clock), statistics.median(cpu), len(queries)


def report(folder, judgments):
    from django.core.management import call_command
    from django.db import connection
    from django.test import Client

    from annotations.accounts.services import first_owner
    from annotations.outputs.sources import CampaignSource

    call_command("migrate", verbosity=0)
    campaign = judged_campaign(folder, judgments)
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # As its autovacuum does within a minute.
    source, started = CampaignSource(campaign), (time.perf_counter(), time.process_time())
    source.write_index()
    clock, cpu = time.perf_counter() - started[0], time.process_time() - started[1]
    print(f"Indexing: {clock:.1f} s ({cpu:.1f} s of CPU), {source.path.stat().st_size >> 20} MB")
    client = Client(headers={"Host": "localhost"})
    client.force_login(first_owner())
    page, api = f"/campaigns/{campaign.slug}/outputs/", f"/api/v1/campaigns/{campaign.slug}/outputs"
    print("Outputs   Page: s   CPU  queries   API: s   CPU  queries")
    for query in (*FILTERS, *SEARCHES):
        first_page = query.replace("page=400", "page=2")
        found = json.loads(client.get(f"{api}?{first_page}").text)["count"]
        figures = measure(client, f"{page}?{query}"), measure(client, f"{api}?{first_page}")
        cells = "".join(f"{clock:10.2f}{cpu:6.2f}{queries:8}" for clock, cpu, queries in figures)
        print(f"{found:7,}{cells}   {query}", flush=True)


def main(database, judgments=100_000):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ.update(EVALHUB_HOME=str(folder), DJANGO_SETTINGS_MODULE="evalhub.site.settings")
        os.environ.pop("DATABASE_URL", None)
        if database == "postgresql":
            postgresql = PostgreSQL().start()
            stack.callback(postgresql.remove)
            os.environ["DATABASE_URL"] = postgresql.new_database()
        django.setup()
        report(folder / "files", int(judgments))


if __name__ == "__main__":
    main(*sys.argv[1:])
