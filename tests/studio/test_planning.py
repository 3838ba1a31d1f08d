from annotations.accounts.services import researcher
from annotations.analysis.adaptive import steer
from tests.analysis.test_adaptive import judging
from tests.studio.world import run_jobs, signed_in
from tests.support.campaigns import raters
from tests.support.site import outputs


def test_page_and_api_give_the_commands_plan(owner, evalhub):
    asked = {"protocol": "rating", "systems": 3, "raters_per_item": 2, "difference": 0.3}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in asked.items()]
    expected = evalhub("plan", *flags, "--json").json
    answer = owner.get("/api/v1/plan", asked).json()
    assert expected.items() <= answer.items()
    assert answer["sentence"] in owner.get("/plan/", asked).text
    assert "less than 4" in owner.get("/plan/", asked | {"difference": 9}).text
    assert owner.get("/api/v1/plan", {"difference": "inf"}).status_code == 400


def test_only_a_member_can_plan_from_a_campaign(owner, launch):
    pilot = launch(outputs("AB", 12), raters_per_item=2)
    for seed, person in enumerate(raters(pilot, 2)):
        person.answer(judging({"A": 60, "B": 50}, seed))
    asked = {"pilot": pilot.slug, "difference": 5}
    assert owner.get("/api/v1/plan", asked).status_code == 202
    run_jobs()
    assert "pilot of 12 items and 2 raters" in owner.get("/api/v1/plan", asked).json()["source"]
    assert signed_in(researcher("outsider")).get("/api/v1/plan", asked).status_code == 400


def test_the_dashboard_says_where_it_stands_and_a_budget_can_be_raised(owner, launch):
    campaign = launch(outputs("AB", 60), goal="best", budget=36, raters_per_item=1)
    page, api = f"/campaigns/{campaign.slug}/", f"/api/v1/campaigns/{campaign.slug}/goal"
    assert "Too early to say" in owner.get(page).text
    answer = judging({"A": 56, "B": 50})
    for person in raters(campaign, 3):
        steer(campaign.pk)
        person.answer(answer, most=12)
    steer(campaign.pk)
    standing = owner.get(api).json()
    assert (standing["state"], standing["end"]) == ("open", "budget")
    assert "more judgments. " in standing["sentence"]
    assert "Raise it to go further" in owner.get(page).text

    assert owner.post(f"{page}goal/", {"budget": 100}).status_code == 302
    steer(campaign.pk)
    assert owner.get(api).json()["end"] is None
    assert campaign.slots.count() > 36


def test_an_even_campaign_has_no_verdict(owner, launch):
    assert owner.get(f"/api/v1/campaigns/{launch().slug}/goal").status_code == 404
