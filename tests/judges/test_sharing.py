"""What a kept judge brings from other campaigns, and who may see or change it."""

import pytest
from django.test import Client

from annotations.accounts.services import first_owner
from annotations.analysis.models import KeptJudge
from annotations.analysis.reports import current_report
from annotations.campaigns.models import Membership
from annotations.collection.setup.update import change_settings
from tests.handover.conftest import without_charts  # noqa: F401
from tests.handover.test_privacy import leaks, released
from tests.judges.models import harsh_model, people_judge, texts
from tests.studio.world import researcher, run_jobs, with_token

EXAMPLE = {"material": {"outputs": {"a": "An embargoed text"}}, "answer": {"a": {"score": 1}}}


@pytest.mark.usefixtures("without_charts")
def test_nothing_of_the_campaign_that_tuned_and_calibrated_a_judge_leaves_with_another(
    launch, model
):
    judge = model(harsh_model).judge | {"name": "house", "examples": [EXAMPLE]}
    first = launch(texts(6, A=60, B=30, C=80), name="Project Nightjar", judge=judge)
    people_judge(first)
    current_report(first)
    second = launch(texts(6, A=60, D=50), judge="house", raters_per_item=0)
    assert second.spec.judge["examples"] == [EXAMPLE]
    assert current_report(second)["criteria"]["score"]["new_systems"]["systems"]

    api, home = with_token(first_owner()), f"/api/v1/campaigns/{second.slug}"
    files = released(api, home)
    link, guest = api.post(f"{home}/shared-links", {}, "application/json").json()["url"], Client()
    guest.get(link)
    run_jobs()
    files |= {"link": guest.get(link).content, "export": api.get(f"{home}/export").getvalue()}
    day = first.created_at.date().isoformat()
    assert f"in a campaign of {day}".encode() in files["link"]
    assert b"earlier_campaign" in files["release/report.json"]
    assert [name for name, one in files.items() if leaks(one, ["Nightjar", "embargoed"])] == []


def test_an_editors_version_is_the_owners_to_take_up(launch, model):
    campaign = launch(judge=model(harsh_model).judge | {"name": "house"})
    editor = researcher("editor")
    Membership.objects.create(campaign=campaign, user=editor, role=Membership.Role.EDITOR)
    change_settings(campaign, {"judge.max_calls": 7}, editor)
    change_settings(campaign, {"judge.instructions": "Be kind."}, editor)
    assert str(campaign.judge_runs.get().kept) == "house@2"
    assert not KeptJudge.objects.filter(owner=editor).exists()
    assert not {"instructions", "max_calls"} & set(launch(judge="house").spec.judge)
    launch(judge="house@2")
    assert launch(judge="house").spec.judge["instructions"] == "Be kind."
