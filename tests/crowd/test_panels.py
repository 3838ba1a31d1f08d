"""Arriving from a panel and going back to it. Nothing here follows an address out of the site."""

import pytest
from django.contrib.auth.models import User
from django.test import Client

from annotations.accounts.services import first_owner
from annotations.analysis.exports import export_judgments
from annotations.campaigns.services import mark_changed
from annotations.collection.annotators import exclude
from annotations.crowd.config import panel_of
from annotations.crowd.panels import codes_of
from annotations.prolific import services as prolific
from tests.crowd.people import arrive, join
from tests.support.prolific import KEY
from tests.support.site import outputs, score

CODES = {"completed": "DONE", "screened_out": "OUT"}
PROLIFIC = {"provider": "prolific", "codes": CODES}
GENERIC = {
    "provider": "generic",
    "id_parameter": "survey_code",
    "redirects": {"completed": "http://127.0.0.1/credit?who={id}&code={code}"},
}


def test_each_panel_id_is_one_rater_in_whatever_browser(launch):
    campaign = launch(panel=PROLIFIC)
    first = arrive(campaign, "p1")
    join(campaign, PROLIFIC_PID="p1")
    join(campaign, first.browser, PROLIFIC_PID="p2")
    join(campaign, first.browser)
    link = f"/join/{campaign.join_code}?PROLIFIC_PID="
    assert "You are <bdi>p1</bdi>" in first.browser.get(f"{link}p1", follow=True).text
    assert first.browser.get(f"{link}p3").status_code == 200
    assert sorted(annotator.external_id for annotator in campaign.annotators.all()) == ["p1", "p2"]


@pytest.mark.parametrize("given", ["", "{{%PROLIFIC_PID%}}", "p1,9.99\np2", "=1+1"])
def test_nobody_joins_without_an_id_that_can_be_paid(launch, given):
    campaign = launch(panel=PROLIFIC)
    assert join(campaign, PROLIFIC_PID=given).status_code == 403
    assert not campaign.annotators.exists()


def test_everyone_gets_a_code_however_their_work_ends(launch):
    campaign = launch(outputs("A", 3), panel=PROLIFIC, raters_per_item=2)
    finishing, leaving, excluded, late = (arrive(campaign, f"p{n}") for n in range(4))
    finishing.answer(score(50))
    leaving.answer(score(50), most=1)
    assert "ending" not in leaving.work()
    leaving.browser.post(f"/work/{campaign.slug}/leave")
    excluded.answer(score(50), most=1)
    no_work = codes_of(campaign, panel_of(campaign))["no_work"]
    assert (late.work()["state"], late.work()["ending"]["code"]) == ("waiting", no_work)
    exclude(excluded.annotator, "Careless")
    for person, state in [(finishing, "done"), (leaving, "stopped"), (excluded, "stopped")]:
        reply = person.work()
        assert (reply["state"], reply["ending"]["code"]) == (state, "DONE")
        assert reply["ending"]["url"] == "https://app.prolific.com/submissions/complete?cc=DONE"


@pytest.mark.parametrize("state", ["draft", "paused"])
def test_only_those_who_came_in_time_get_a_code_once_the_study_is_not_open(launch, state):
    campaign = launch(panel=PROLIFIC)
    early = arrive(campaign, "early")
    early.answer(score(50), most=1)
    mark_changed(campaign, state=state)
    refusal = join(campaign, PROLIFIC_PID="late")
    assert (refusal.status_code, campaign.annotators.count()) == (403, 1)
    assert "return it on the panel" in refusal.text
    assert join(campaign, PROLIFIC_PID="early").status_code == 302
    if state == "paused":
        assert "is paused" in early.work()["ending"]["message"]


def test_the_join_page_offers_no_start_that_leads_nowhere(launch, client):
    def page(campaign, query=""):
        return client.get(f"/join/{campaign.join_code}{query}").text

    paid, plain = launch(panel=PROLIFIC), launch()
    assert "<button" not in page(paid)
    assert "completion code" in page(paid, "?PROLIFIC_PID=p1")
    assert 'name="name"' in page(plain, "?utm_source=mail")
    mark_changed(plain, state="paused")
    assert "not open right now" in page(plain)
    mark_changed(plain, state="closed")
    assert "has closed" in page(plain)
    assert "<button" not in page(plain)


def test_declining_consent_never_gives_the_code_for_completing(launch):
    campaign = launch(panel=PROLIFIC, quality={"consent": "Text"})
    person = arrive(campaign, "p1")
    person.browser.post(person.work()["redirect"], {"agree": "no"})
    assert list(person.work()["ending"]) == ["message"]


def test_codes_are_made_where_none_are_given(launch):
    one, other = (launch(panel={"provider": "prolific"}) for _ in range(2))
    codes = codes_of(one, panel_of(one))
    assert len({*codes.values(), *codes_of(other, panel_of(other)).values()}) == 12
    person = arrive(one, "p1")
    person.answer(score(50))
    assert person.work()["ending"]["code"] == codes["completed"]


def test_another_panel_gets_its_id_back(launch):
    person = arrive(launch(panel=GENERIC | {"codes": CODES}), "a@b", parameter="survey_code")
    person.answer(score(50))
    assert person.work()["ending"]["url"] == "http://127.0.0.1/credit?who=a%40b&code=DONE"


def test_exports_hold_panel_ids_only_when_asked(launch):
    campaign = launch(panel=PROLIFIC)
    arrive(campaign, "secret-id").answer(score(50))
    assert b"secret-id" not in b"".join(export_judgments(campaign))
    assert b"secret-id" in b"".join(export_judgments(campaign, panel_ids=True))


def test_people_from_an_earlier_campaign_are_kept_out_by_id_and_by_browser(launch):
    earlier = launch(panel=PROLIFIC)
    veteran = arrive(earlier, "p1")
    veteran.answer(score(50), most=1)
    arrive(earlier, "only-looked")
    later = launch(panel=PROLIFIC, quality={"keep_out": [earlier.slug]})
    assert "earlier round" in join(later, PROLIFIC_PID="p1").text
    assert join(later, veteran.browser, PROLIFIC_PID="new-id").status_code == 403
    assert join(later, PROLIFIC_PID="only-looked").status_code == 302
    earlier.memberships.update(user=User.objects.create(username="stranger"))
    assert join(later, PROLIFIC_PID="p1").status_code == 302


def test_with_a_key_arrivals_are_verified(launch, prolific_api, caplog):
    campaign = launch(panel=PROLIFIC)
    prolific.set_key(campaign, KEY, first_owner())
    prolific.link_study(campaign, "study1", first_owner())
    prolific_api.add(1, "ACTIVE"), prolific_api.add(2, "ACTIVE", study="another")

    def status(participant, session):
        return join(campaign, Client(), PROLIFIC_PID=participant, SESSION_ID=session).status_code

    assert status("p1", "s1") == 302
    refused = [("p9", "s1"), ("p1", "s9"), ("p1", ""), ("p1", "../studies"), ("p2", "s2")]
    assert {status(*arrival) for arrival in refused} == {403}
    prolific_api.scripted = [(401, {"detail": f"Token {KEY} was revoked"})]
    assert status("p3", "s3") == 302
    assert "could not be verified" in caplog.text
    assert KEY not in caplog.text
