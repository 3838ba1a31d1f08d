import json
import re

import pytest
import sacrebleu

from annotations.accounts.services import first_owner
from annotations.analysis.exports import export_gold, export_judgments
from annotations.analysis.models import Measured
from annotations.analysis.reports import current_report
from annotations.analysis.scoring import measuring, services
from annotations.analysis.scoring.selectors import metric_statuses
from annotations.collection.setup.update import match_file
from annotations.jobs.runner import run_job
from annotations.metrics.scores import configure
from evalhub import analyze
from evalhub.errors import InputError
from evalhub.formats.campaign_reading import read_campaign_file
from evalhub.report.model import Report
from evalhub.report.render.formats import render_text
from tests.support.campaigns import raters
from tests.support.endpoint import completion, endpoint

WORDS = ["one", "two", "three", "four", "five", "six"]


def texts(items):
    """Outputs that keep more or fewer of the reference's words."""
    systems = {
        name: [" ".join([f"{name}{line}", *WORDS[: most - line % 3]]) for line in range(items)]
        for name, most in (("A", 6), ("B", 3))
    }
    return {"systems": systems, "references": [" ".join(WORDS)] * items}


def worth(text):
    return 10 * len(text.split())


def judge_all(campaign, count=1, question="score", value=lambda text, rater: worth(text)):
    for number, rater in enumerate(raters(campaign, count)):
        rater.answer(
            lambda task, n=number: {
                o["key"]: {question: value(o["text"], n)} for o in task["outputs"]
            }
        )


def by_name(report):
    return {row["name"]: row for row in report.get("metrics", [])}


def test_the_report_computes_what_is_pending_and_survives_a_failing_metric(launch):
    given = texts(6)
    campaign = launch(**given, metrics=["bleu", "knowledge_f1", "ter"], raters_per_item=1)
    judge_all(campaign)
    assert "Still being computed" in " ".join(current_report(campaign, wait=False)["warnings"])
    report = current_report(campaign)
    theirs = sacrebleu.corpus_bleu(given["systems"]["A"], [given["references"]]).score
    assert by_name(report)["bleu"]["systems"]["A"] == pytest.approx(theirs)
    rows = {
        (row["metric"], row["level"]): row for row in report["criteria"]["score"]["correlations"]
    }
    assert rows["ter", "segment"]["n"] == 12
    assert rows["ter", "segment"]["spearman"]["value"] > 0.9
    assert "It needs the knowledge" in next(
        w for w in report["warnings"] if w.startswith("knowledge")
    )
    assert "Still being computed" not in " ".join(report["warnings"])
    campaign.refresh_from_db()
    assert b"metric:bleu" in next(iter(export_judgments(campaign))).splitlines()[0]


def test_a_wrong_name_is_refused_before_the_import(launch):
    with pytest.raises(InputError, match="Did you mean"):
        launch(metrics=["blue"])


def test_lanes_share_the_work_and_a_new_system_costs_only_its_own_texts(launch, monkeypatch):
    monkeypatch.setattr(measuring, "CHUNK", 4)
    given = texts(10)
    campaign = launch(**given, metrics=["chrf"])
    services.request_scores(campaign)
    run_job(services.running_jobs(campaign).get().pk)
    services.request_scores(campaign)
    lanes = list(services.running_jobs(campaign))
    assert len(lanes) == 5
    run_job(lanes[0].pk)
    assert [(one.state, one.texts_left) for one in metric_statuses(campaign)] == [("pending", 16)]
    current_report(campaign)
    # Marked, so that measuring any of them again would show.
    for row in Measured.objects.all():
        Measured.objects.filter(pk=row.pk).update(value=[[1] * 18])
    given["systems"]["C"] = given["systems"]["A"][:5] + ["new"] * 5
    path = launch.file(**given, metrics=["chrf"])
    [spec] = read_campaign_file(path)
    campaign.refresh_from_db()
    match_file(campaign, [spec], path.parent)
    systems = by_name(current_report(campaign))["chrf"]["systems"]
    assert systems["A"] == systems["B"] == 100 > systems["C"]
    assert Measured.objects.count() == 21


def test_learned_metrics_follow_the_ratings(launch):
    campaign = launch(**texts(24), metrics=["bleu", "length", "adem", "blend"], raters_per_item=1)
    assert "needs 20 judged items, not 0" in " ".join(current_report(campaign)["warnings"])
    judge_all(campaign)
    rows = current_report(campaign)["criteria"]["score"]["correlations"]
    found = {row["metric"]: row["pearson"]["value"] for row in rows if row["level"] == "segment"}
    assert found["blend"] > 0.99
    assert found["adem"] > 0.5


def test_scores_from_a_file_are_matched_by_name_and_strays_are_reported(launch):
    path = launch.file(**texts(3), scores={"file": "qe.csv", "lower_is_better": ["qe"]})
    rows = ["system,item,qe", "B,2,5", "A,1,1", "B,1,4", "A,9,0", "Z,1,0"]
    (path.parent / "qe.csv").write_text("\n".join(rows))
    campaign = launch(path)
    judge_all(campaign)
    report = current_report(campaign)
    assert by_name(report)["qe"]["systems"] == {"A": 1, "B": 4.5}
    assert "qe: Rows that match no item and system: 2, such as 9, A; 1, Z." in report["warnings"]
    assert report["criteria"]["score"]["correlations"][0]["pearson"]["value"] == pytest.approx(1)
    (path.parent / "export.csv").write_bytes(b"".join(export_judgments(campaign)))
    again = analyze(path.parent / "export.csv").to_dict()["criteria"]["score"]
    assert again["correlations"][0]["pearson"]["value"] == pytest.approx(1)


def shown(received):
    prompt = received.json["messages"][-1]["content"]
    return json.loads(re.search(r"Material:\n(.*?\n})", prompt, re.S)[1])["outputs"]


def scoring_model(received):
    return completion(
        f'Well.\n```json\n{{"score": {worth(shown(received)["a"])}, "why": "long"}}\n```'
    )


def test_the_judge_stops_at_its_cap_resumes_and_never_counts_as_a_person(launch, settings):
    with endpoint(scoring_model) as server:
        settings.EVALHUB_ALLOWED_ENDPOINTS = [server.host]
        judge = {"url": server.url, "model": "m", "max_calls": 7}
        campaign = launch(**texts(18), judge=judge)
        judge_all(campaign, 3, value=lambda text, n: worth(text) + (n + len(text)) % 3 * 4 - 4)
        before, gold = current_report(campaign, wait=False), b"".join(export_gold(campaign))
        assert "cap of 7 calls" in " ".join(current_report(campaign)["warnings"])
        assert len(server.requests) == 7
        campaign.refresh_from_db()
        configure(campaign, first_owner(), judge=judge | {"max_calls": 100})
        report = current_report(campaign)
    assert len({str(one.json) for one in server.requests}) == len(server.requests) == 36
    assert campaign.judge_runs.get().calls == 36
    result = report["criteria"]["score"]
    assert result["model_judge"]["passed"] is True
    for key in ("systems", "agreement"):
        assert result[key] == before["criteria"]["score"][key]
    assert report["raters"] == before["raters"]
    assert b"".join(export_gold(campaign)) == gold
    assert "judge (a model)" in render_text(Report.from_dict(report))


def test_a_judge_that_prefers_the_first_place_ties_every_pair_and_fails(launch, settings):
    with endpoint(lambda received: completion('{"a": {"rank": 1}, "b": {"rank": 2}}')) as server:
        settings.EVALHUB_ALLOWED_ENDPOINTS = [server.host]
        campaign = launch(**texts(30), protocol="ranking", judge={"url": server.url, "model": "m"})
        judge_all(campaign, 3, "rank", lambda text, rater: 1 if text[0] == "A" else 2)
        verdict = current_report(campaign)["criteria"]["rank"]["model_judge"]
    assert sorted(shown(one)["a"][0] for one in server.requests) == ["A"] * 30 + ["B"] * 30
    assert (verdict["passed"], verdict["order_consistency"]) == (False, 0)


def test_the_judge_says_why_it_stopped_and_goes_on_once_that_is_mended(launch, settings):
    replies = [(401, {}), completion(None), completion('{"score": 999}')]
    with endpoint(lambda got: replies.pop(0) if replies else scoring_model(got)) as server:
        campaign = launch(**texts(2), judge={"url": server.url, "model": "m", "parallel": 1})

        def warnings():
            return " ".join(
                w for w in current_report(campaign)["warnings"] if w.startswith("judge")
            )

        assert "EVALHUB_ALLOWED_ENDPOINTS" in warnings()
        assert server.requests == []
        settings.EVALHUB_ALLOWED_ENDPOINTS = [server.host]
        assert "Check the API key" in warnings()
        assert "2 of its replies held no valid answer" in warnings()
        services.retry_scores(campaign)
        assert warnings() == ""
    assert len(server.requests) == 1 + 4 + 2
