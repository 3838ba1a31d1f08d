"""For every preset, each count that people read is that of the tasks which were answered."""

import csv
import io
import random
import re
from collections import Counter

import pytest

from annotations.analysis.exports import export_gold, export_judgments
from annotations.analysis.studies import study_of
from annotations.collection import answers, work
from annotations.collection.annotators import invite
from annotations.collection.loaded_annotator import load_annotator
from annotations.collection.models import Chat
from evalhub.core.kinds import Kind
from evalhub.protocols import example_path, presets
from evalhub.report.build import build_report
from evalhub.report.render.formats import render

NOUNS = {"pairwise": "comparison", "ranking": "ranking", "best_worst": "ranking"}


def answer_tasks(campaign):
    """Each counted task's rater and item, as three simulated raters answer up to five each."""
    rng, done = random.Random(1), []
    for annotator in invite(campaign, ["Ana", "Bo", "Cy"]):
        for _task in range(5):
            loaded = load_annotator(annotator.token)
            if not (shown := work.next_work(loaded)["task"]):
                break
            task = annotator.tasks.get(public_id=shown["id"])
            if campaign.protocol.chat:
                roles = ["user", "assistant"] * (campaign.protocol.chat.min_turns // 2)
                turns = [{"role": role, "text": "Is it?", "source": ""} for role in roles]
                Chat.objects.update_or_create(task=task, defaults={"turns": turns})
            screen = answers.with_transcript(loaded, loaded.task(shown["id"])).screen
            quality = {output.key: rng.random() for output in screen.outputs}
            given = campaign.protocol.simulate(screen, quality, rng)
            answers.submit(loaded, shown["id"], answers.Submission(given, seconds=9.5))
            if task.kind == Kind.REAL and shown.get("stage") != 0:
                done.append((annotator.name, task.unit.item_id))
    campaign.refresh_from_db()
    return done


def table(chunks):
    return list(csv.DictReader(io.StringIO(b"".join(chunks).decode("utf-8-sig"))))


def sizes_of(result):
    return result["n"], result["n_raters"], result["n_items"]


@pytest.mark.parametrize("preset", [preset.name for preset in presets()])
def test_counts_are_those_of_the_tasks_answered(preset, launch):
    campaign = launch(example_path(preset))
    done = answer_tasks(campaign)
    n, noun, by_rater = len(done), NOUNS.get(preset, "judgment"), Counter(r for r, _item in done)
    sizes = n, len(by_rater), len({item for _rater, item in done})
    assert n > 2

    report = build_report(study_of(campaign))
    rows = [row for row in table(export_judgments(campaign)) if row["kind"] == Kind.REAL]
    assert sizes_of(report["design"]) == sizes
    shares = {one.name for one in campaign.protocol.derived if one.function == "share"}
    for name, result in report["criteria"].items():
        # A question under `show_if` is not always asked, and a text without claims has no share.
        own = [row for row in rows if row["criterion"] == name]
        answered = tuple(len({row[key] for row in own}) for key in ("task", "rater", "item"))
        assert sizes_of(result) == answered
        assert answered == sizes or "asked" in result or name in shares
        by_system = Counter(system for _task, system in {(r["task"], r["system"]) for r in own})
        assert all(system["n"] == by_system[system["name"]] for system in result["systems"])
    assert {rater["name"]: rater["n"] for rater in report["raters"]} == by_rater
    assert report["methods"].startswith(f"We collected {n} {noun}s of")
    for format in ("html", "txt", "tex"):
        shown = " ".join(render(report, format).decode().split())
        totals = re.findall(r"(?:collected|:) (\d+) (judgment|comparison|ranking)s", shown)
        counts = {n, *(result["n"] for result in report["criteria"].values())}
        assert {(str(n), noun)} <= set(totals) <= {(str(one), noun) for one in counts}

    assert len({row["task"] for row in rows}) == n
    place = ("item", "system", "criterion", "part")
    in_gold = Counter()
    for row in table(export_gold(campaign)):
        in_gold[tuple(row[name] for name in place)] += int(row["n"])
    assert in_gold == Counter(tuple(row[name] for name in place) for row in rows)
