"""A judge that finishes, is kept, and is paid once."""

import json
import re

import pytest

from annotations.accounts.services import first_owner
from annotations.analysis.exports import export_table
from annotations.analysis.judges.running import judge_of
from annotations.analysis.judges.screens import showings_of, units_of
from annotations.analysis.judges.spending import spending_of
from annotations.analysis.models import KeptJudge, Measured
from annotations.analysis.score_store import recall
from annotations.analysis.scoring.selectors import metric_statuses
from annotations.analysis.scoring.services import finish_scores, retry_scores
from annotations.analysis.studies import study_of
from annotations.campaigns.models import Campaign, Membership
from annotations.campaigns.services import set_state
from annotations.collection.setup.create import create_campaigns, size_of
from annotations.collection.setup.update import change_settings, match_file
from evalhub.core.progress import no_progress
from evalhub.errors import InputError
from evalhub.formats.campaign_reading import read_campaign_file
from evalhub.metrics.scoring import digest
from evalhub.outbound.judge_settings import judge_entries
from tests.judges.models import harsh_model, prompt_of, quality, reply, shown, texts
from tests.outputs.tab import Tab
from tests.studio.world import researcher
from tests.support.endpoint import completion


def finished(campaign):
    finish_scores(campaign.pk, no_progress)
    campaign.refresh_from_db()
    return list(metric_statuses(campaign))


def create(path, user, **options):
    return create_campaigns(read_campaign_file(path), path.parent, user, **options)[0]


@pytest.mark.parametrize(
    "refusal",
    [
        (400, {"error": {"code": "data_inspection_failed"}}),
        (400, {"error": {"message": "Unheard of, at temperature 0"}}),
        (403, {"error": {"message": "Your input was flagged"}}),
        (413, b"Too large"),
        completion("", "content_filter"),
    ],
)
def test_prompts_that_the_endpoint_refuses_are_skipped_and_counted(launch, model, refusal):
    server = model(lambda got: refusal if " 2:" in shown(got)["a"] else harsh_model(got))
    campaign = launch(texts(4, A=60, B=40), judge=server.judge)
    (judge,) = finished(campaign)
    assert (judge.state, judge.column.count) == ("done", 6)
    assert judge.messages == ["The endpoint filtered or refused 2 prompts, which are skipped."]
    assert "temperature:0" in judge.column.signature


def test_an_endpoint_that_refuses_everything_stops_the_run_and_spoils_no_prompt(launch, model):
    broken = [True]
    server = model(lambda got: (400, {"error": "no such model"}) if broken else harsh_model(got))
    campaign = launch(texts(20, A=60), judge=server.judge)
    assert "Check its address and the model's name" in finished(campaign)[0].messages[0]
    assert len(server.requests) == 8
    broken.clear()
    assert finished(campaign)[0].column.count == 20


def test_a_model_that_refuses_a_temperature_is_asked_without_one(launch, model):
    refusal = 400, {"error": {"param": "temperature", "code": "unsupported_value"}}
    server = model(lambda got: refusal if "temperature" in got.json else harsh_model(got))
    (judge,) = finished(launch(texts(5, A=60), judge=server.judge | {"parallel": 1}))
    assert (judge.messages, judge.column.count, len(server.requests)) == ([], 5, 6)
    assert "temperature:None" in judge.column.signature


def test_a_score_in_cut_off_reasoning_is_refused_and_asked_again_on_request(launch, model):
    replies = [completion('Perhaps {"score": 9}, but', "MAX_TOKENS")]
    server = model(lambda got: replies.pop() if replies else harsh_model(got))
    first, second = (launch(texts(1, A=60), judge=server.judge) for _ in range(2))
    assert [finished(one)[0].column.count for one in (first, second)] == [0, 0]
    retry_scores(second)
    assert (finished(second)[0].column.count, len(server.requests)) == (1, 2)


def test_a_named_judge_is_versioned_and_only_its_owner_reuses_it_and_its_replies(launch, model):
    server, old = model(harsh_model), texts(3, A=60)
    first = launch(old, judge=server.judge | {"name": "house"})
    finished(first)
    path = launch.file(old | texts(3, B=40), judge="house")
    second = launch(path)
    assert "judge:house@1" in finished(second)[0].column.signature
    assert (len(server.requests), next(spending_of(second)).reused) == (6, 3)

    change_settings(first, {"judge.max_calls": 9}, first_owner())
    change_settings(first, {"judge.instructions": "Be kind."}, first_owner())
    assert list(map(str, KeptJudge.objects.order_by("pk"))) == ["house@1", "house@2"]
    assert match_file(second, read_campaign_file(path), path.parent).is_empty
    assert launch(old, judge="house").spec.judge["instructions"] == "Be kind."
    assert "instructions" not in launch(old, judge="house@1").spec.judge
    with pytest.raises(InputError, match=r"house@3.*house@2, house@1"):
        launch(old, judge="house@3")

    stranger = researcher("stranger")
    with pytest.raises(InputError, match="You keep no judge called house"):
        create(path, stranger)
    theirs = create(launch.file(old, judge=server.judge), stranger)
    # Making someone an owner opens none of their other campaigns.
    Membership.objects.create(campaign=theirs, user=first_owner(), role=Membership.Role.OWNER)
    finished(theirs)
    assert len(server.requests) == 9


def test_the_cost_is_known_before_anything_is_spent(launch, model):
    server = model(harsh_model)
    judge = server.judge | {"input_price": 1000, "output_price": 4000, "max_calls": 4}
    path = launch.file(texts(3, A=60, B=40), judge=judge)
    (note,) = size_of(read_campaign_file(path)[0], path.parent).warnings
    assert "up to 6 calls" in note
    assert "cap of 4 calls" in note
    campaign = create(path, first_owner(), state=Campaign.State.DRAFT)
    finished(campaign)
    before = next(spending_of(campaign))
    assert (before.left.calls, before.exceeds_cap, server.requests) == (6, True, [])
    assert float(re.search(r"about ([\d.]+)\. It", note)[1]) == pytest.approx(
        before.left.cost, rel=0.1
    )
    set_state(campaign, Campaign.State.OPEN)
    finished(campaign)
    after = next(spending_of(campaign))
    assert (after.spent.calls, after.spent.tokens) == (4, 1200)
    assert (after.spent.cost, after.left.cost) == pytest.approx((2.4, 1.2))


def test_several_judges_are_averaged_where_all_answered_and_exported_with_reasons(launch, model):
    def kind(got):
        text = shown(got)["a"]
        return completion("No idea") if " 0:" in text else reply({"score": quality(text)})

    server = model(lambda got: kind(got) if "Be kind" in prompt_of(got) else harsh_model(got))
    judges = {"harsh": server.judge, "kind": server.judge | {"instructions": "Be kind"}}
    campaign = launch(texts(3, A=60), judges=judges, raters_per_item=0)
    assert [one.name for one in finished(campaign)] == ["judge/harsh", "judge/kind"]
    outputs = study_of(campaign).outputs
    mean = (outputs["metric:judge/harsh"] + outputs["metric:judge/kind"]) / 2
    assert outputs["metric:judge"].equals(mean)
    assert mean.count() == 2
    rows = list(map(json.loads, b"".join(export_table(campaign, "judge", "jsonl")).splitlines()))
    assert [row["metric"] for row in rows] == ["judge/harsh"] * 3 + ["judge/kind"] * 2
    assert rows[0]["reason"].startswith("I read A says")
    tab = Tab(campaign)
    assert rows[0]["reason"] in tab.text()
    assert "Model judge harsh" in tab.text()
    assert "I read" not in tab.text("blind=1")
    again = launch(texts(3, A=60), judges=["harsh", "kind@1"])
    assert (len(finished(again)), len(server.requests)) == (2, 6)


def test_a_reply_that_the_first_release_stored_is_not_paid_again(launch, model):
    server = model(harsh_model)
    campaign = launch(texts(1, A=60), judge=server.judge)
    finished(campaign)
    (sent,) = server.requests
    system, user = sent.json["messages"]
    unreasoned = user | {"content": re.sub(r'"reason": "[^"]*", ', "", user["content"])}
    assert unreasoned != user
    old = {"base_url": server.url, "model": "m", "messages": [system, unreasoned], "temperature": 0}
    assert recall(campaign, [digest(old)])


def test_a_temperature_of_0_is_paid_for_once_however_it_was_given_or_stored(launch, model):
    replies = [completion("No idea")]
    server = model(lambda got: replies.pop() if replies else harsh_model(got))
    explicit = server.judge | {"temperature": 0, "parallel": 1}
    first = launch(texts(2, A=60), judge=explicit)
    finished(first)
    # As the first release stored them for this campaign.
    judge = judge_of(first, *judge_entries(first.spec))
    for showing in showings_of(judge, [unit.pk for unit in units_of(first)]):
        request = judge.request(showing.screen, with_reason=False)
        assert Measured.objects.filter(key=showing.key).update(key=digest(request)) == 1
        assert not recall(first, [showing.key])
    change_settings(first, {"judge.max_calls": 9}, first_owner())
    second = launch(texts(2, A=60), judge=server.judge)
    assert [finished(one)[0].column.count for one in (second, first)] == [1, 1]
    assert [next(spending_of(one)).reused for one in (second, first)] == [2, 0]
    assert len(server.requests) == 2
    retry_scores(second)
    assert (finished(second)[0].column.count, len(server.requests)) == (2, 3)
