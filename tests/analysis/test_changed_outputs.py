"""A system is never ranked on the texts that happened to be judged before it changed."""

import io
from importlib import import_module

import pandas as pd
import pytest
from django.apps import apps

from annotations.analysis.exports import export_judgments
from annotations.analysis.fair_samples import fair_sample_of
from annotations.analysis.reports import current_report
from annotations.collection.models import Unit
from annotations.collection.setup import matching
from annotations.collection.setup.update import match_file
from annotations.planning.steering import steer
from evalhub import analyze
from evalhub.formats.campaign_reading import read_campaign_file
from evalhub.report.gate import compare
from evalhub.report.model import Report
from tests.judges.models import fair_answers, harsh_model, quality, texts
from tests.support.campaigns import raters
from tests.support.endpoint import endpoint

OLD = texts(12, base=60, new=70)
BROKEN = [text if n % 2 else f"Nonsense {n}: 2" for n, text in enumerate(OLD["new"])]


def preference(task):
    best = max(quality(output["text"]) for output in task["outputs"])
    (question,) = task["questions"]
    return {o["key"]: {question["name"]: 1 + (quality(o["text"]) < best)} for o in task["outputs"]}


class Running:
    def __init__(self, launch, systems, answers=fair_answers, **settings):
        self.launch, self.answers = launch, answers
        self.settings = {"raters_per_item": 1, "name": "study", "seed": 1} | settings
        self.campaign = launch(systems, **self.settings)
        (self.rater,) = raters(self.campaign, 1)

    def work(self, most=None):
        self.rater.answer(self.answers, most)
        return self

    def become(self, systems):
        path = self.launch.file(systems, **self.settings)
        match_file(self.campaign, read_campaign_file(path), path.parent)
        return self

    def report(self):
        self.campaign.refresh_from_db()
        return Report.from_dict(current_report(self.campaign))


def sizes(report):
    (result,) = report.criteria.values()
    return {system["name"]: system["n"] for system in result["systems"]}


def holds_nothing_back(campaign):
    found = fair_sample_of(campaign)
    return not (found.set_aside or found.overlooked)


def test_a_replaced_system_waits_for_its_new_texts_here_and_in_the_export(launch, tmp_path):
    running = Running(launch, OLD).work().become(OLD | {"new": BROKEN})
    report = running.report()
    assert sizes(report) == {"base": 12}
    gate = compare(report, "new", "base")
    assert (gate.outcome, report["set_aside"]) == ("undecided", {"new": 6})
    assert "the changed outputs of new" in gate.answer
    assert "some of its judgments (6) are set aside" in report.warnings[0]
    assert report.design["n"] == 18

    assert sizes(running.work(2).report()) == {"base": 12, "new": 4}
    (tmp_path / "export.csv").write_bytes(b"".join(export_judgments(running.campaign)))
    assert sizes(analyze(tmp_path / "export.csv")) == {"base": 12, "new": 4}

    report = running.work().report()
    assert sizes(report) == {"base": 12, "new": 12}
    assert compare(report, "new", "base").lead < -15
    assert "set aside" not in " ".join(report.warnings)


def test_new_raters_of_broken_lines_are_not_taken_for_harsh(launch, evalhub, tmp_path):
    old = texts(30, base=60, new=64)
    broken = [text if n % 3 else f"Nonsense {n}: {n % 7 + 2}" for n, text in enumerate(old["new"])]
    running = Running(launch, old)
    people = [running.rater, *raters(running.campaign, 2)]
    while sum(len(one.answer(fair_answers, 8)) for one in people):
        pass
    raters(running.become(old | {"new": broken}).campaign, 1)[0].answer(fair_answers)
    gate = compare(running.report(), "new", "base")
    true = (sum(map(quality, broken)) - sum(map(quality, old["base"]))) / 30
    assert (gate.outcome, gate.lead) == ("worse", pytest.approx(true, abs=1.5))

    (tmp_path / "export.csv").write_bytes(b"".join(export_judgments(running.campaign)))
    assert evalhub("release", running.campaign.slug, "--out", tmp_path / "release").code == 0
    for path in (tmp_path / "export.csv", tmp_path / "release"):
        assert compare(analyze(path), "new", "base") == gate
    gold = evalhub("export", running.campaign.slug, "--what", "gold").out
    assert (pd.read_csv(io.StringIO(gold))["value"] < 15).sum() == 10


def test_the_judge_places_a_replaced_system_by_all_its_texts(launch, settings):
    settings.EVALHUB_ALLOWED_ENDPOINTS = ["127.0.0.1"]
    old = OLD | texts(12, a=30, b=85)
    with endpoint(harsh_model) as model:
        running = Running(launch, old, judge={"url": model.url, "model": "m"}, human_items=8)
        gate = compare(running.work().become(old | {"new": BROKEN}).report(), "new", "base")
    true = (sum(map(quality, BROKEN)) - sum(map(quality, OLD["base"]))) / 12
    assert (gate.basis, gate.lead) == ("calibrated_judge", pytest.approx(true, abs=2))


def test_comparisons_wait_for_the_replaced_system_and_for_no_other(launch):
    old = OLD | texts(12, other=50)
    running = Running(launch, old, preference, protocol="pairwise").work()
    assert sizes(running.become(old | {"new": BROKEN}).report()) == {"base": 12, "other": 12}
    assert sizes(running.work().report()) == dict.fromkeys(old, 24)


def test_texts_of_a_system_that_has_left_give_no_head_start(launch):
    running = Running(launch, OLD).work().become({"base": OLD["base"]})
    assert sizes(running.become({"base": OLD["base"], "next": BROKEN}).report()) == {"base": 12}
    assert sizes(running.become(OLD).report()) == {"base": 12, "new": 12}


def test_new_items_hold_nothing_back(launch):
    running = Running(launch, OLD).work().become(OLD | {"new": BROKEN}).work()
    more = texts(20, base=60, new=70)
    running.become(more | {"new": BROKEN + more["new"][12:]})
    assert sizes(running.report()) == {"base": 12, "new": 12}


@pytest.mark.parametrize("names", [["base", "new"], ["new"]])
def test_reused_judgments_wait_too(launch, names):
    earlier = Running(launch, {name: OLD[name] for name in names}).work().campaign
    changed = {name: BROKEN if name == "new" else OLD[name] for name in names}
    running = Running(launch, changed, name="next", reuse=earlier.slug)
    assert set(sizes(running.report())) == set(names) - {"new"}
    assert set(sizes(running.work().report())) == set(names)


@pytest.mark.parametrize("reused_twice", [False, True])
def test_reuse_remembers_changed_items_that_have_no_judgment_left(launch, reused_twice):
    changed, pairs = OLD | {"new": BROKEN}, {"answers": preference, "protocol": "pairwise"}
    running = Running(launch, OLD, **pairs).work()
    if reused_twice:
        running = Running(launch, changed, **pairs, name="second", reuse=running.campaign.slug)
    else:
        running.become(changed)
    running = Running(launch, changed, **pairs, name="last", reuse=running.campaign.slug)
    assert sizes(running.report()) == {}
    assert sizes(running.work().report()) == {"base": 12, "new": 12}


@pytest.mark.parametrize("before", [0, 4])
def test_items_that_are_begun_during_a_change_wait_too(launch, monkeypatch, before):
    running, write = Running(launch, OLD), matching.write_changes
    if before:
        running.work(before)
    monkeypatch.setattr(matching, "write_changes", lambda *given: (running.work(), write(*given)))
    assert sizes(running.become(OLD | {"new": BROKEN}).report()) == {"base": 12}
    assert sizes(running.work().report()) == {"base": 12, "new": 12}


def test_the_gate_passes_nothing_while_a_change_is_unfinished(launch, monkeypatch, evalhub):
    running = Running(launch, OLD).work()
    asked = "compare", running.campaign.slug, "new", "base"
    assert evalhub(*asked).code == 0
    with monkeypatch.context() as patch:
        patch.setattr(matching, "write_changes", None)
        with pytest.raises(TypeError):
            running.become(OLD | {"new": BROKEN})
    finished = evalhub(*asked)
    assert (finished.code, "Finish it first." in finished.out) == (3, True)
    running.become(OLD)
    assert evalhub(*asked).code == 0


def test_a_finished_sample_counts_whole_after_reuse_and_a_replacement(launch):
    old = texts(24, new=70)["new"]
    earlier = Running(launch, {"new": old}, human_items=8).work().campaign
    running = Running(launch, {"new": old}, name="next", reuse=earlier.slug, human_items=8).work()
    running.become({"new": BROKEN + old[12:]}).work()
    assert holds_nothing_back(running.campaign)


def test_a_system_that_joins_a_ranking_leaves_the_others_ranked(launch):
    old = texts(6, **dict.fromkeys("abcdefghij", 50))
    running = Running(launch, old, preference, protocol="ranking").work()
    before = sizes(running.report())
    assert sizes(running.become(old | texts(6, new=50)).report()) == before


def test_one_mended_line_keeps_the_ranking_and_the_gate_allows_for_it(launch):
    same = texts(40, base=60)["base"]
    running = Running(launch, {"base": same, "new": same}).work()
    report = running.become({"base": same, "new": ["Nonsense: 0", *same[1:]]}).report()
    assert sizes(report) == {"base": 40, "new": 39}
    (pair,) = report.criteria["score"]["comparisons"]
    gate = compare(report, "new", "base")
    assert gate.high - gate.low == pytest.approx(pair["high"] - pair["low"] + 2 * 100 / 40)


def test_an_adaptive_campaign_asks_for_the_changed_texts_first(launch):
    old = texts(40, base=60, new=61)
    running = Running(launch, old, goal="best")
    steer(running.campaign.pk)
    judged = sizes(running.work().report())["new"]
    broken = [text if n % 2 else f"Nonsense {n}: 2" for n, text in enumerate(old["new"])]
    assert "new" not in sizes(running.become(old | {"new": broken}).report())
    steer(running.campaign.pk)
    assert sizes(running.work().report())["new"] >= judged


def test_an_upgrade_finds_the_screens_that_came_late(launch):
    Running(launch, OLD).work().become(OLD | {"new": BROKEN}).work(2)
    marks = Unit.objects.order_by("pk").values_list("after_task", flat=True)
    before = list(marks.all())
    Unit.objects.update(after_task=0)
    import_module("annotations.collection.migrations.0006_late_units").mark_late_units(apps, None)
    assert list(marks.all()) == before != [0] * len(before)
