import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import pytest

from annotations.accounts.services import first_owner
from annotations.analysis.models import Steering
from annotations.analysis.reports import current_report
from annotations.campaigns.models import Campaign
from annotations.campaigns.services import mark_changed
from annotations.collection.annotators import exclude
from annotations.collection.models import Slot
from annotations.collection.setup.create import clone_campaign
from annotations.jobs.models import Job
from annotations.planning.steering import request_steering, steer
from evalhub.errors import InputError
from tests.support.campaigns import counted, raters
from tests.support.servers import eventually
from tests.support.site import outputs, score, write_campaign


def judging(qualities, seed=0, bias=0):
    """A simulated rater. A test's texts begin with their system's name."""
    rng = random.Random(seed)

    def answer(task):
        felt = {o["key"]: qualities[o["text"][0]] + bias + rng.gauss(0, 8) for o in task["outputs"]}
        if len(felt) == 1:
            return {key: {"score": min(100, max(0, round(value)))} for key, value in felt.items()}
        order = sorted(felt, key=felt.get, reverse=True)
        return {key: {"rank": order.index(key) + 1} for key in felt}

    return answer


def run(campaign, qualities, people, looks=40):
    """Alternate the job and a few tasks for everyone, until nobody is to wait."""
    answer = judging(qualities)
    for _look in range(looks):
        steer(campaign.pk)
        for person in people:
            person.answer(answer, most=9)
        if all(person.work()["state"] in ("done", "stopped") for person in people):
            break
    return Steering.objects.get(campaign=campaign)


def open_systems(campaign):
    return {
        name
        for slot in Slot.objects.filter(campaign=campaign, task=None)
        for name in slot.unit.systems
    }


def test_people_wait_for_the_first_batch_which_covers_every_system(launch):
    campaign = launch(outputs("ABC", 100), goal="best", raters_per_item=1)
    (person,) = raters(campaign, 1)
    assert person.work()["state"] == "waiting"
    steer(campaign.pk)
    assert (campaign.slots.count(), open_systems(campaign)) == (45, set("ABC"))
    steer(campaign.pk)
    assert campaign.slots.count() == 45
    assert len(person.answer(judging(dict.fromkeys("ABC", 50)))) == 45
    assert person.work()["state"] == "waiting"


def test_the_sweep_steers_only_adaptive_campaigns_that_have_changed(launch):
    launch()
    steered, fresh = launch(goal="best"), launch(goal="ranking")
    steer(steered.pk)
    steer(steered.pk)
    Steering.objects.update(seconds=0)
    request_steering()
    assert [job.arguments for job in Job.objects.all()] == [{"campaign_id": fresh.pk}]


def test_the_sweep_follows_a_goal_that_is_set_taken_away_or_cloned(launch):
    campaign = launch()

    def steered():
        Job.objects.all().delete()
        request_steering()
        return {job.arguments["campaign_id"] for job in Job.objects.filter(kind="analysis.steer")}

    assert steered() == set()
    mark_changed(campaign, settings=campaign.settings | {"goal": "best"})
    clone = clone_campaign(campaign, first_owner())
    assert steered() == {campaign.pk, clone.pk}
    mark_changed(campaign, settings=campaign.settings | {"goal": None})
    assert steered() == {clone.pk}


def test_the_budget_is_kept_and_a_settled_system_gets_no_more_of_it(launch):
    campaign = launch(outputs("ABC", 100), goal="best", raters_per_item=1, budget=121)
    state = run(campaign, {"A": 70, "B": 70, "C": 20}, raters(campaign, 4))
    spent = Counter(row["system"] for row in counted(campaign))
    assert (state.end, state.verdict["state"]) == ("budget", "open")
    assert 120 <= spent.total() <= 121
    assert spent["C"] <= 25 < spent["A"]
    assert campaign.state == Campaign.State.OPEN


def test_when_the_items_run_out_it_ends_with_the_raters_asked_for(launch):
    campaign = launch(outputs("AB", 12), goal="ranking", raters_per_item=2, close_when_settled=True)
    people = raters(campaign, 3)
    run(campaign, {"A": 50, "B": 50}, people)
    steer(campaign.pk)
    assert set(Counter((row["item"], row["system"]) for row in counted(campaign)).values()) == {2}
    assert (campaign.steering.end, campaign.state) == ("items", Campaign.State.CLOSING)


def test_closing_lets_people_finish_and_an_exclusion_reopens_the_question(launch):
    campaign = launch(outputs("AB", 200), goal="best", raters_per_item=1, close_when_settled=True)
    late, *people = raters(campaign, 4)
    steer(campaign.pk)
    held, qualities = late.work()["task"], {"A": 85, "B": 25}
    late.client.put(f"/api/v1/work/{held['id']}/draft", json={"answers": {"a": {"score": 1}}})
    assert run(campaign, qualities, people).verdict["state"] == "settled"
    campaign.refresh_from_db()
    assert (campaign.state, open_systems(campaign)) == (Campaign.State.CLOSING, set())
    assert late.send(held, judging(qualities)(held)).status_code == 200
    assert any(row["rater"] == late.annotator.name for row in counted(campaign))
    assert current_report(campaign)["adaptive"]["verdict"]["leader"] == "A"

    exclude(people[0].annotator, "Careless", None)
    steer(campaign.pk)
    state = Steering.objects.get(campaign=campaign)
    assert (state.verdict["state"], state.end, state.stopped_at) == ("too_early", "", "")


def test_comparisons_stop_showing_a_hopeless_system(launch):
    settings = {"protocol": "ranking", "outputs_per_screen": 2, "raters_per_item": 1}
    campaign = launch(outputs("ABC", 200), goal="best", **settings)
    run(campaign, {"A": 70, "B": 70, "C": 20}, raters(campaign, 4), looks=4)
    steer(campaign.pk)
    assert open_systems(campaign) == {"A", "B"}


def test_a_dropped_system_is_not_scored_on_the_texts_that_it_shares(launch):
    texts = outputs("ABC", 120)
    texts["C"][::4] = texts["A"][::4]
    campaign = launch(texts, goal="best", raters_per_item=1, budget=140)
    state = run(campaign, {"A": 70, "B": 70, "C": 10}, raters(campaign, 4))
    rows = [row for row in counted(campaign) if row["system"] == "C"]
    riding = [row for row in rows if row["item"] in state.unasked["C"]]
    assert riding
    assert all(row["text"].startswith("A") for row in riding)
    last = current_report(campaign)["criteria"]["score"]["systems"][-1]
    assert (last["name"], last["n"]) == ("C", len(rows) - len(riding))


def test_informative_items_come_first(launch):
    texts = outputs("AB", 60)
    texts["B"][:40] = texts["A"][:40]
    campaign = launch(texts, goal="ranking", raters_per_item=1, informative_items=True)
    steer(campaign.pk)
    assert min(map(int, campaign.slots.values_list("unit__item__key", flat=True))) > 40


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"budget": 100}, "needs a goal"),
        ({"goal": "best", "protocol": "classification"}, "rank no systems"),
        ({"goal": "best", "protocol": "ranking", "negligible": 2}, "win rate"),
        ({"goal": "best", "informative_items": True, "control_variate": "chrf"}, "random sample"),
    ],
)
def test_settings_that_cannot_work_are_refused(launch, settings, message):
    with pytest.raises(InputError, match=message):
        launch(**settings)


def test_a_live_campaign_drops_a_bad_system_and_closes_early_with_the_winner(site, tmp_path):
    settings = {"goal": "best", "budget": 800, "close_when_settled": True, "raters_per_item": 1}
    made = site.create(write_campaign(tmp_path, outputs("ABC", 300), **settings), annotators=8)

    def work(number):
        rater = site.rater(made["annotators"][number])
        # A leads B by 4 under noise that evens out, so that luck cannot end the study at once.
        swings = cycle([9, -9] if number % 2 else [-9, 9])

        def answer(task):
            system = task["outputs"][0]["text"][0]
            felt = {"A": 64, "B": 60, "C": 20}[system] + (next(swings) if system == "A" else 0)
            return score(felt + 3 * number)(task)

        deadline = time.monotonic() + 240
        while rater.answer(answer) or rater.work()["state"] in ("working", "waiting"):
            assert time.monotonic() < deadline, site.log
            time.sleep(1)
        return rater

    with ThreadPoolExecutor(8) as pool:
        first, *_others = pool.map(work, range(8))
    eventually(lambda: first.work().get("message") == "This study has closed.", seconds=60)

    served = Counter(row["system"] for row in site.export(made["campaign"]))
    assert served["C"] < min(served["A"], served["B"]) / 1.5
    assert served.total() < 450
    report = site.report(made["campaign"])
    assert report["adaptive"]["verdict"]["state"] == "settled"
    best = report["criteria"]["score"]["systems"][0]
    assert (best["name"], best["rank_range"]) == ("A", [1, 1])
