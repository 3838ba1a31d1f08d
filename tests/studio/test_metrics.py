from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.analysis.reports import current_report
from annotations.jobs.models import Job
from annotations.jobs.runner import run_job
from tests.analysis.test_scoring import judge_all, texts
from tests.outputs.tab import Tab
from tests.studio.world import run_jobs


def table(*rows):
    return SimpleUploadedFile("comet.csv", "\n".join(["item,system,comet", *rows]).encode())


def test_a_researcher_chooses_metrics_and_reads_the_answer(launch, owner):
    campaign = launch(**texts(12), raters_per_item=1)
    judge_all(campaign)
    page = f"/campaigns/{campaign.slug}/metrics/"
    refused = owner.post(page, {"action": "metrics", "with_options": "blue"}, follow=True)
    assert "Did you mean" in refused.text
    chosen = {
        "action": "metrics",
        "chosen": ["chrf", "knowledge_f1"],
        "with_options": "rouge1:measure=recall",
    }
    assert "Pending" in owner.post(page, chosen, follow=True).text
    current_report(campaign)
    shown = owner.get(page).text
    for words in (
        "rouge1:measure=recall: by output",
        "Outputs scored: 24",
        "It needs the knowledge",
    ):
        assert words in shown


def test_uploaded_scores_list_their_strays_and_can_be_removed(launch, owner):
    campaign = launch(**texts(2))
    page = f"/campaigns/{campaign.slug}/metrics/"

    def upload(*rows):
        owner.post(page, {"action": "upload", "file": table(*rows)})
        run_job(Job.objects.get(kind="studio.scores", state="queued").pk)
        return owner.get(page).text

    assert "No row matches an output" in upload("7,A,0.5")
    assert "comet.csv, line 3" in upload("1,A,0.5", "1,A,0.6")
    assert "Rows that match no item and system: 1" in upload("1,A,0.5", "1,Z,0.5")
    assert b"comet,1,Z" in owner.get(page + "unmatched.csv").getvalue()
    assert "No metrics yet" in owner.post(page, {"remove": "comet"}, follow=True).text


def test_the_outputs_tab_calls_only_our_own_scores_a_linear_variant(launch, owner):
    campaign = launch(**texts(30), metrics=["ruber_referenced"])
    scores = SimpleUploadedFile("theirs.csv", b"item,system,adem\n1,A,0.5\n2,A,0.6")
    owner.post(f"/campaigns/{campaign.slug}/metrics/", {"action": "upload", "file": scores})
    run_jobs()
    current_report(campaign)
    shown = Tab(campaign).text()
    assert shown.count("ruber_referenced") == shown.count("ruber_referenced (linear variant)") > 0
    assert "adem" in shown
    assert "adem (" not in shown


def test_the_api_sets_metrics_and_reports_on_them(launch, owner):
    campaign = launch(**texts(2))
    route = f"/api/v1/campaigns/{campaign.slug}"

    def patch(**body):
        return owner.patch(f"{route}/metrics", body, content_type="application/json")

    assert patch(judge={"model": "m"}).status_code == 400
    assert [(row["state"], row["systems"]) for row in patch(metrics=["length"]).json()] == [
        ("pending", {})
    ]
    job = owner.post(f"{route}/scores", {"file": table("1,A,1", "3,A,2")}).json()["id"]
    run_job(job)
    assert owner.get(f"/api/v1/jobs/{job}").json()["result"]["scores"] == [
        {"name": "comet", "matched": 1, "unmatched": [{"item": "3", "system": "A"}]}
    ]
    current_report(campaign)
    assert owner.get(f"{route}/metrics").json()[0]["systems"] == {"A": 6.5, "B": 3.5}
    assert owner.delete(f"{route}/scores?name=comet").status_code == 204
    assert owner.delete(f"{route}/scores").status_code == 400
    assert owner.delete(f"{route}/scores?name=length").status_code == 404
