import pytest

from annotations.crowd.panels import OUTCOMES
from annotations.prolific.client import Draft, Prolific, ProlificError, Submission
from evalhub.outbound.client import NotAllowed
from tests.support.endpoint import endpoint
from tests.support.prolific import KEY, fake_prolific
from tests.support.prolific_rules import problems_of_draft


@pytest.fixture
def server():
    with fake_prolific() as fake:
        yield fake


@pytest.fixture
def prolific(server):
    return Prolific(server.url, KEY)


def draft(prolific, **codes):
    codes = codes or {"completed": "DONE"}
    link = "https://lab.example/join/abc/"
    return prolific.create_draft(Draft("News", "Rate texts", link, codes, 30, 20, 300), "mark")


def actions(study):
    return {one["code"]: one["actions"][0]["action"] for one in study["completion_codes"]}


def test_a_draft_carries_the_link_and_codes_and_approves_nobody_by_itself(server, prolific):
    study = server.studies[draft(prolific, **{outcome: outcome for outcome in OUTCOMES})]
    assert study["external_study_url"].startswith(
        "https://lab.example/join/abc/?PROLIFIC_PID={{%PROLIFIC_PID%}}&"
    )
    assert actions(study).keys() == set(OUTCOMES)
    assert actions(study)["no_consent"] == "REQUEST_RETURN"
    assert "AUTOMATICALLY_APPROVE" not in actions(study).values()
    assert (study["total_available_places"], study["reward"]) == (30, 300)


def test_a_code_that_outcomes_share_is_sent_once_and_asks_no_finisher_to_return(server, prolific):
    study = server.studies[draft(prolific, no_consent="SAME", completed="SAME")]
    assert actions(study) == {"SAME": "MANUALLY_REVIEW"}


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"actions": [{"action": "REQUEST_RETURN"}]}, "return_reason"),
        ({"code_type": "FINISHED"}, "FINISHED"),
        ({"code": "DONE"}, "unique"),
    ],
)
def test_the_stand_in_refuses_what_prolific_does(server, prolific, change, named):
    study = server.studies[draft(prolific, completed="DONE", no_consent="NO")]
    study["completion_codes"][1] |= change
    assert named in " ".join(problems_of_draft(study))


def test_submissions_are_read_page_by_page(server, prolific):
    for number in range(250):
        server.add(number)
    found = list(prolific.submissions("study1"))
    assert [each.participant for each in found] == [f"p{number}" for number in range(250)]
    assert len(server.requests) == 3


def test_one_submission(server, prolific):
    server.add(7, "ACTIVE", code=None)
    assert prolific.submission("s7") == Submission("s7", "p7", "ACTIVE", "", "study1")
    assert prolific.submission("s8") is None


def test_too_many_requests_are_waited_out(server, prolific):
    server.scripted = [(429, {"message": "Slow down"}, {"Retry-After": "0.05"})] * 2
    assert draft(prolific) == "study1"
    assert len(server.requests) == 3


def test_a_server_error_does_not_make_a_second_draft(server, prolific):
    server.scripted = [(500, b"<html>")]
    with pytest.raises(ProlificError, match="status 500"):
        draft(prolific)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({"error": {"status": 400, "title": "Invalid", "detail": {"reward": ["Low"]}}}, "reward"),
        ({"message": "Bad request", "detail": f"Token {KEY} may not"}, "Bad request Token … may"),
    ],
)
def test_both_forms_of_error_are_passed_on_without_the_key(server, prolific, body, said):
    server.scripted = [(400, body)]
    with pytest.raises(ProlificError, match=said) as raised:
        draft(prolific)
    assert KEY not in f"{raised.value} {prolific!r}"


def test_a_wrong_key_is_not_mistaken_for_an_unknown_submission(server):
    with pytest.raises(ProlificError, match="Authentication failed"):
        Prolific(server.url, "wrong").submission("s1")


@pytest.mark.parametrize("body", [[], {"results": None}, {"results": [{"id": "s1"}]}])
def test_a_reply_of_another_form_is_an_error(server, prolific, body):
    server.scripted = [(200, body)]
    with pytest.raises(ProlificError, match="expected form"):
        list(prolific.submissions("study1"))


def test_the_key_does_not_follow_a_link_to_another_server(server, prolific):
    with endpoint(lambda received: (200, {})) as other:
        server.scripted = [(200, {"results": [], "_links": {"next": {"href": other.url}}})]
        with pytest.raises(NotAllowed):
            list(prolific.submissions("study1"))
    assert other.requests == []


def test_only_submissions_that_await_review_are_approved(server, prolific):
    server.add(1), server.add(2, "RETURNED"), server.add(3)
    result = prolific.approve("study1", ["s1", "s2", "s1", "s9"])
    assert (result.accepted, result.skipped) == (["s1"], ["s2", "s9"])
    assert server.approvals == [["s1"]]


@pytest.mark.parametrize(("took_effect", "accepted"), [(True, 200), (False, 100)])
def test_a_time_out_in_mid_approval_is_sorted_out_and_safe_to_repeat(server, took_effect, accepted):
    for number in range(250):
        server.add(number)
    server.stall_on_approval, server.stalled_approval_takes_effect = 2, took_effect
    everyone = list(server.submissions)

    first = Prolific(server.url, KEY, timeout=2).approve("study1", everyone)
    assert (first.accepted, first.unconfirmed) == (everyone[:accepted], everyone[accepted:])
    assert "did not answer in time" in first.error
    assert len(server.approvals) == 2

    second = Prolific(server.url, KEY).approve("study1", everyone)
    assert (second.accepted, second.error) == (everyone[accepted:], "")
    assert {entry["status"] for entry in server.submissions.values()} == {"APPROVED"}
