from annotations.accounts.services import researcher
from annotations.planning.steering import steer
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
    campaign = launch(outputs("AB", 60), goal="best", budget=44, raters_per_item=1)
    page, api = f"/campaigns/{campaign.slug}/", f"/api/v1/campaigns/{campaign.slug}/goal"
    assert "Too early to say" in owner.get(page).text
    answer = judging({"A": 55, "B": 50})
    for person in raters(campaign, 3) * 3:
        steer(campaign.pk)
        person.answer(answer, most=5)
    steer(campaign.pk)
    goal_status = owner.get(api).json()
    assert (goal_status["state"], goal_status["end"]) == ("open", "budget")
    assert goal_status["sentence"].startswith("Still open")
    assert "Raise it to go further" in owner.get(page).text

    assert owner.post(f"{page}goal/", {"budget": 100}).status_code == 302
    steer(campaign.pk)
    assert owner.get(api).json()["end"] is None
    assert campaign.slots.count() > 44


def test_two_colleagues_are_told_that_a_verdict_needs_a_third(owner, launch):
    campaign = launch(outputs("AB", 60), goal="best", raters_per_item=1)
    for person in raters(campaign, 2):
        steer(campaign.pk)
        person.answer(judging({"A": 90, "B": 10}), most=10)
    home = f"/campaigns/{campaign.slug}/"
    assert "so far: 2. Send the link to more people." in owner.get(f"{home}goal/").text
    campaign.annotators.update(seconds=300)
    assert "Work left" not in owner.get(home).text
    owner.get(f"{home}report/")
    run_jobs()
    assert 'class="report-warning">Too early to say' in owner.get(f"{home}report/").text


def test_an_even_campaign_has_no_verdict(owner, launch):
    assert owner.get(f"/api/v1/campaigns/{launch().slug}/goal").status_code == 404


def test_set_up_sizes_a_study_and_gives_it_a_goal(site, new_page, tmp_path):
    for name, lines in outputs("ABC", 200).items():
        (tmp_path / f"{name}.txt").write_text("\n".join(lines))
    page = new_page()
    site.sign_in(page)
    page.get_by_role("link", name="New campaign").click()
    page.get_by_label("System outputs").set_input_files(sorted(tmp_path.glob("*.txt")))
    page.get_by_label("Source", exact=True).set_input_files(tmp_path / "A.txt")
    page.get_by_role("button", name="Continue", exact=True).click()
    page.get_by_text("Size and goal").click()
    page.get_by_label("The difference to find").fill("8")
    page.get_by_role("button", name="Use a sample of this size").click()
    planned = page.request.get(f"{site.url}/api/v1/plan?difference=8&systems=3").json()
    assert page.get_by_label("Size of a random sample").input_value() == str(planned["items"])
    page.get_by_label("Raters in all").fill("30")
    page.get_by_text("and 30 raters").wait_for()
    page.get_by_label("Goal", exact=True).select_option("best")
    page.get_by_label("Most judgments to collect").fill("500")
    page.get_by_role("button", name="Estimate the work").click()
    page.get_by_text("That is the most it can take").wait_for()
    page.get_by_text("and 30 raters").wait_for()
    page.get_by_role("button", name="Open the campaign").click()
    page.get_by_text("Too early to say").wait_for()
    page.get_by_role("link", name="Goal", exact=True).click()
    assert page.get_by_label("Most judgments to collect").input_value() == "500"
