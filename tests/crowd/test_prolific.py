"""The draft, the arrivals and the stored key. Prolific is the stand-in on loopback."""

from concurrent.futures import ThreadPoolExecutor

import lxml.html
import pytest
from django.db import connection

from annotations.accounts.services import first_owner
from annotations.crowd.accounts import account_of
from annotations.crowd.models import PanelAccount
from annotations.prolific import services as prolific
from evalhub.errors import InputError
from tests.crowd.people import arrive, join
from tests.studio.world import signed_in
from tests.support.prolific import KEY
from tests.support.servers import eventually

TYPED = {"description": "请评价 these texts", "places": "30", "minutes": "15"}


@pytest.fixture
def campaign(launch, prolific_api):
    made = launch(panel={"provider": "prolific"}, pay={"reward": 2.5})
    prolific.set_key(made, KEY, first_owner())
    return made


def page_of(campaign):
    return f"/campaigns/{campaign.slug}/crowd/prolific/"


def draft(campaign):
    given = {"join_url": "https://lab.example/j", "description": "Rate", "places": 3, "minutes": 5}
    return prolific.create_draft(campaign, first_owner(), **given)


def two_minutes_pass():
    PanelAccount.objects.update(draft_busy_until="2000-01-01T00:00Z")


@pytest.mark.parametrize("obstacle", ["Prolific refuses", "no key", "no places"])
def test_a_refused_draft_keeps_what_was_typed(campaign, prolific_api, obstacle):
    typed = TYPED | ({"places": "0"} if obstacle == "no places" else {})
    prolific_api.scripted = [(400, {"error": {"title": "The reward is too low"}})]
    if obstacle == "no key":
        prolific.set_key(campaign, "", first_owner())
    reply = signed_in(first_owner()).post(
        page_of(campaign), typed | {"action": "draft"}, follow=True
    )
    (form,) = [one for one in lxml.html.fromstring(reply.text).forms if "places" in one.fields]
    assert {name: form.fields[name].strip() for name in typed} == typed
    assert ("reward is too low" in form.text_content()) == (obstacle == "Prolific refuses")


def test_a_refused_draft_may_be_sent_again_at_once(campaign, prolific_api):
    prolific_api.scripted = [(400, {"error": {"title": "The reward is too low"}})]
    with pytest.raises(InputError, match="too low"):
        draft(campaign)
    assert draft(campaign) == "study1"


def test_a_draft_whose_reply_is_lost_is_found_and_linked(campaign, prolific_api, monkeypatch):
    monkeypatch.setattr(prolific, "CALL_SECONDS", 1)
    prolific_api.draft_delay = "reply"
    assert draft(campaign) == account_of(campaign).study_id == "study1"
    assert len(prolific_api.studies) == 1


def test_a_draft_that_prolific_makes_late_is_not_made_twice(campaign, prolific_api, monkeypatch):
    monkeypatch.setattr(prolific, "CALL_SECONDS", 1)
    prolific_api.draft_delay = "making"
    for _try in range(2):
        with pytest.raises(InputError, match="two minutes"):
            draft(campaign)
    prolific_api.released.set()
    eventually(lambda: prolific_api.studies)
    two_minutes_pass()
    assert draft(campaign) == "study1"
    assert [one.method for one in prolific_api.requests].count("POST") == 1


def test_a_draft_that_was_never_made_is_sent_again_and_so_is_one_after_unlinking(
    campaign, prolific_api
):
    prolific_api.scripted = [(502, b"<html>")]
    with pytest.raises(InputError, match="may exist"):
        draft(campaign)
    two_minutes_pass()
    assert draft(campaign) == "study1"
    prolific.link_study(campaign, "", first_owner())
    assert draft(campaign) == "study2"


@pytest.mark.django_db(transaction=True)
def test_a_second_click_and_a_reload_make_no_second_draft(campaign, prolific_api):
    def click():
        try:
            return signed_in(owner).post(page_of(campaign), TYPED | {"action": "draft"})
        finally:
            connection.close()

    owner, prolific_api.draft_delay = first_owner(), "making"
    with ThreadPoolExecutor(2) as threads:
        first = threads.submit(click)
        eventually(lambda: prolific_api.requests)
        second = threads.submit(click)
        eventually(lambda: len(prolific_api.requests) > 1 or second.done())
        prolific_api.released.set()
    assert first.result().status_code == 302
    click()
    assert list(prolific_api.studies) == [account_of(campaign).study_id]


def test_a_quota_studys_participants_are_let_in_and_another_studys_are_not(campaign, prolific_api):
    prolific.link_study(campaign, "study1", first_owner())
    prolific_api.add(1, "ACTIVE", study="its-part", parent="study1")
    prolific_api.add(2, "ACTIVE", study="other-part", parent="other")
    arrive(campaign, "p1", SESSION_ID="s1")
    assert "does not know" in join(campaign, PROLIFIC_PID="p2", SESSION_ID="s2").text


def test_the_database_alone_gives_no_key(campaign, settings):
    assert KEY not in str(PanelAccount.objects.values())
    settings.SECRET_KEY = "another"
    assert "cannot be read" in signed_in(first_owner()).get(page_of(campaign)).text
    arrive(campaign, "p1")
