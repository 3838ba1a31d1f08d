"""Nobody is listed for more than they earned less what they were paid. Raters are simulated."""

import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from annotations.campaigns.services import set_state
from annotations.collection.annotators import exclude, stop
from annotations.collection.setup.update import change_settings
from annotations.crowd.outcomes import finish_waits_in_closed_campaigns
from tests.crowd.people import Desk, arrive, everyone_leaves, join
from tests.support.campaigns import raters
from tests.support.prolific import KEY
from tests.support.site import outputs, score

PROLIFIC = {"provider": "prolific"}
EXAMPLE = {"source": "Night", "output": "Kartoffel", "answer": {"score": "0..30"}}


@pytest.fixture
def study(launch):
    def start(items=40, **settings):
        usual = {"panel": PROLIFIC, "pay": {"reward": 4.5}, "max_tasks": 10, "raters_per_item": 1}
        campaign = launch(outputs("A", items), **usual | settings)
        return campaign, Desk(campaign)

    return start


def work(campaign, panel_id, tasks, **parameters):
    person = arrive(campaign, panel_id, **parameters)
    person.answer(score(50), most=tasks)
    return person


@pytest.mark.parametrize("marked_after_the_return", [False, True])
def test_someone_paid_for_a_half_who_then_finishes_is_due_the_other_half(
    study, marked_after_the_return
):
    campaign, desk = study()
    person = work(campaign, "p1", 5)
    everyone_leaves(campaign)
    assert desk.lines() == "p1,2.25\n"
    tab = desk.hidden_fields("bonuses/")
    steps = [lambda: desk.send("bonuses/", tab), lambda: person.answer(score(50))]
    for step in steps[::-1] if marked_after_the_return else steps:
        step()
    assert desk.listed(person) == ("completed", 0, 4.5)
    assert (desk.lines(), desk.row(person)["due"]) == ("p1,2.25\n", 2.25)
    assert "Do not approve them" in desk.open("bonuses/").text


def test_a_stale_tab_does_not_make_paid_money_due_again(study):
    campaign, desk = study()
    person = work(campaign, "p1", 2)
    everyone_leaves(campaign)
    stale = desk.hidden_fields("bonuses/")
    person.answer(score(50), most=3)
    everyone_leaves(campaign)
    desk.pay_bonuses()
    page = desk.send("bonuses/", stale).text
    assert (desk.lines(), desk.row(person)["bonus_paid"]) == ("", 2.25)
    assert "out of date" in page


def test_the_pages_show_what_was_paid_and_a_mistaken_record_is_undone_by_another(study):
    campaign, desk = study()
    person = work(campaign, "p1", 3)
    everyone_leaves(campaign)
    desk.pay_bonuses()
    assert re.search(r"<dt>Paid</dt>\s*<dd>\s*1\.35", desk.open().text)
    (entry,) = re.findall(r'name="undo"\s+value="(\d+)"', desk.open("paid/").text)
    for _ in range(2):
        desk.send("paid/", {"undo": entry})
    desk.send("paid/", {"rater": person.annotator.name, "amount": "1"})
    assert [one["amount"] for one in desk.api("get", "paid").json()] == ["1.00", "-1.35", "1.35"]
    assert desk.lines() == "p1,0.35\n"


def test_a_pause_completes_nothing_and_gives_no_code(study):
    campaign, desk = study()
    person = work(campaign, "p1", 2)
    set_state(campaign, "paused")
    ending = person.work()["ending"]
    set_state(campaign, "open")
    assert desk.listed(person) == ("unfinished", 0, 0.9)
    assert list(ending) == ["message"]


def test_waiting_completes_only_someone_who_chooses_to_finish_then(study):
    campaign, desk = study(items=6)
    slow, patient, leaving = (work(campaign, name, 1) for name in ("slow", "patient", "leaving"))
    leaving.answer(score(50)), patient.answer(score(50))
    assert [person.work()["state"] for person in (patient, leaving)] == ["waiting"] * 2
    assert desk.listed(patient)[:2] == ("unfinished", 0)
    leaving.browser.post(f"/work/{campaign.slug}/leave")
    assert leaving.work()["ending"]["code"] == desk.code("completed")
    assert desk.listed(leaving) == ("completed", 4.5, 0)
    assert slow.work()["task"]


@pytest.mark.parametrize("event", ["exclusion", "finishing early", "closing"])
def test_nothing_but_work_raises_a_partial_workers_pay(study, event):
    campaign, desk = study()
    person = work(campaign, "p1", 2)
    everyone_leaves(campaign)
    if event == "exclusion":
        exclude(person.annotator, "Careless")
    elif event == "closing":
        set_state(campaign, "closed")
    else:
        person.browser.post(f"/work/{campaign.slug}/leave")
    code = person.work()["ending"]["code"]
    assert desk.listed(person)[1:] == (0, 0.9)
    assert code == desk.code("partial")


def test_pay_that_is_set_later_reaches_those_who_had_finished(launch):
    campaign = launch(outputs("A", 4), raters_per_item=1)
    last, waited = raters(campaign, 2)
    last.answer(score(50), most=1)
    waited.answer(score(50))
    last.answer(score(50))
    change_settings(campaign, {"pay.reward": 20})
    desk = Desk(campaign)
    assert [desk.listed(person) for person in (last, waited)] == [("completed", 20, 0)] * 2
    tab = desk.hidden_fields() | {"mark": "ticked", "ticked": last.annotator.name}
    for _ in range(2):
        desk.send("", tab)
    assert [desk.row(person)["due"] for person in (last, waited)] == [0, 20]
    assert desk.row(last)["paid"] == 20


def test_a_colleague_who_was_waiting_at_the_close_need_not_come_back(launch):
    campaign = launch(outputs("A", 4), raters_per_item=1, pay={"reward": 20})
    slow, waited = raters(campaign, 2)
    slow.answer(score(50), most=1)
    waited.answer(score(50))
    desk, seen = Desk(campaign), []
    for state in ("open", "closed"):
        set_state(campaign, state)
        finish_waits_in_closed_campaigns()
        seen.append([desk.listed(person) for person in (slow, waited)])
    assert seen[0] == [("unfinished", 0, 5), ("unfinished", 0, 10)]
    assert seen[1] == [("unfinished", 0, 5), ("completed", 20, 0)]


def test_partial_work_earns_a_share_also_without_a_cap_or_a_minimum(launch):
    campaign = launch(outputs("A", 10), pay={"reward": 20})
    (person,) = raters(campaign, 1)
    person.answer(score(50), most=3)
    assert Desk(campaign).listed(person) == ("unfinished", 0, 6)


@pytest.mark.parametrize(("minutes", "bonus"), [(3, 0.3), (600, 1)])
def test_finding_no_work_has_its_own_code_and_is_paid_for_the_time(study, minutes, bonus):
    campaign, desk = study(items=2, panel=PROLIFIC | {"codes": {"completed": "DONE"}})
    late = arrive(campaign, "late")
    work(campaign, "quick", 2)
    campaign.annotators.update(created_at=timezone.now() - timedelta(minutes=minutes))
    code = late.work()["ending"]["code"]
    assert desk.listed(late) == ("no_work", 0, pytest.approx(bonus, abs=0.03))
    assert code == desk.code("no_work") != "DONE"


@pytest.mark.parametrize("state", ["open", "closed"])
def test_nobody_is_admitted_whom_no_work_can_reach(study, state):
    campaign, _desk = study(items=1)
    visitor = work(campaign, "visitor", 0)
    assert join(campaign, PROLIFIC_PID="could-take-over").status_code == 302
    visitor.answer(score(50))
    set_state(campaign, state)
    refusal = join(campaign, PROLIFIC_PID="late")
    assert (refusal.status_code, "no work left" in refusal.text) == (403, True)
    assert join(campaign, PROLIFIC_PID="visitor").status_code == 302


def test_a_crowd_that_arrives_for_the_last_task_earns_one_reward(study):
    campaign, desk = study(items=1)
    people = [arrive(campaign, f"p{n}") for n in range(3)]
    tasks = [person.work()["task"] for person in people]
    for person, task in list(zip(people, tasks, strict=True))[::-1]:
        person.send(task, score(50)(task))
    assert [desk.listed(person)[:2] for person in people] == [
        ("no_work", 0),
        ("no_work", 0),
        ("completed", 4.5),
    ]


@pytest.mark.parametrize("items", [10, 100], ids=["last in the queue", "one of several"])
@pytest.mark.parametrize("skips", [False, True])
def test_an_old_tab_that_answers_after_the_close_completes_nothing(study, items, skips):
    campaign, desk = study(items=items)
    person = work(campaign, "p1", 1)
    task = person.work()["task"]
    everyone_leaves(campaign)
    set_state(campaign, "closed")
    person.client.post(f"/api/v1/work/{task['id']}/renew")
    if skips:
        reply = person.client.post(f"/api/v1/work/{task['id']}/flag", json={"comment": "Broken"})
    else:
        reply = person.send(task, score(50)(task))
    assert reply.json()["ending"]["code"] == desk.code("partial")
    assert desk.listed(person) == ("unfinished", 0, 0.45 if skips else 0.9)


def test_after_a_top_up_and_a_raised_reward_approval_is_still_the_way(study):
    campaign, desk = study(pay={"reward": 4.5, "per_task": 0.6})
    person = work(campaign, "p1", 10)
    desk.pay_bonuses()
    change_settings(campaign, {"pay.reward": 5})
    assert desk.row(person)["reward_due"] == 4.5
    assert "Do not approve" not in desk.open().text


def test_the_currency_stays_once_money_is_recorded(study):
    campaign, desk = study()
    desk.api("post", "rewards", raters=[work(campaign, "p1", 1).annotator.name])
    refusal = desk.api("put", "crowd", pay={"currency": "CNY", "reward": 42})
    assert (refusal.status_code, "recorded in GBP" in refusal.text) == (400, True)
    assert desk.api("get", "crowd").json()["pay"] == {"reward": 4.5}


def test_only_those_due_the_reward_are_ticked_and_an_approval_counts_as_paid(study, prolific_api):
    codes = {"codes": {"completed": "DONE"}}
    quality = {"qualification": [EXAMPLE], "tries": 1}
    campaign, desk = study(items=2, panel=PROLIFIC | codes, quality=quality)
    desk.api("put", "panel", key=KEY, study_id="study1")
    for number in (1, 2, 3):
        prolific_api.add(number)
    worker, failed, practised = (arrive(campaign, f"p{n}", SESSION_ID=f"s{n}") for n in (1, 2, 3))
    worker.answer(score(0)), failed.answer(score(99)), practised.answer(score(0))
    reviews = desk.api("get", "prolific/submissions").json()
    assert [review["suggested"] for review in reviews] == [True, False, False]
    assert [review["outcome"] for review in reviews] == ["completed", "screened_out", "no_work"]
    assert "Screened out" in desk.open("prolific/?submissions").text
    assert desk.lines() == "p2,0.45\np3,0.45\n"

    desk.api("post", "prolific/approvals", submissions=["s1", "s2"])
    assert desk.lines() == "p3,0.45\n"
    prolific_api.submissions["s3"]["status"] = "APPROVED"
    desk.api("get", "prolific/submissions")
    assert (desk.lines(), desk.api("get", "payments").json()["paid"]) == ("", "13.50")


def test_an_approval_counts_at_what_prolific_paid(study, prolific_api):
    campaign, desk = study()
    desk.api("put", "panel", key=KEY)
    desk.api("post", "prolific/draft", description="Rate texts", places=2, minutes=5)
    prolific_api.add(1, status="APPROVED"), prolific_api.add(2)
    for number in (1, 2):
        work(campaign, f"p{number}", 10, SESSION_ID=f"s{number}")
    change_settings(campaign, {"pay.reward": 6})
    desk.api("post", "prolific/approvals", submissions=["s2"])
    assert desk.lines() == "p1,1.50\np2,1.50\n"


def test_the_bonus_list_asks_prolific_who_was_approved_there(study, prolific_api):
    campaign, desk = study()
    desk.api("put", "panel", key=KEY, study_id="study1")
    prolific_api.add(1, status="APPROVED"), prolific_api.add(2)
    for number in (1, 2):
        stop(work(campaign, f"p{number}", 2, SESSION_ID=f"s{number}").annotator, "screened_out")
    prolific_api.scripted = [(401, {})] * 2
    page = desk.open("bonuses/").text
    assert ("paid twice. Try again" in page, "p1," in page) == (True, False)
    assert desk.api("get", "bonuses").status_code == 400
    assert desk.lines() == "p2,0.90\n"


def test_without_a_key_approvals_are_marked_on_the_sheet(study):
    campaign, desk = study()
    completed, screened = work(campaign, "p1", 10), work(campaign, "p2", 1)
    stop(screened.annotator, "screened_out")
    tab = desk.hidden_fields()
    desk.send("", tab | {"mark": "completed"})
    assert (desk.row(completed)["due"], desk.lines()) == (0, "p2,0.45\n")
    names = [person.annotator.name for person in (completed, screened)]
    desk.send("", tab | {"mark": "ticked", "ticked": names})
    assert desk.lines() == ""
    desk.api("post", "rewards", raters=names)
    assert (desk.lines(), desk.api("get", "payments").json()["paid"]) == ("", "9.00")


def test_only_owners_get_panel_ids_by_any_way(study):
    campaign, owner = study()
    stop(work(campaign, "secret-id", 2).annotator, "screened_out")
    user = User.objects.create(username="editor")
    campaign.memberships.create(user=user, role="editor")

    def replies(desk):
        pages = [desk.open(path) for path in ("payments.csv?panel_ids", "bonuses/")]
        paths = ("payments?panel_ids=true", "bonuses", "export?panel_ids=true")
        return [*pages, *(desk.api("get", path) for path in paths)]

    assert [reply.status_code for reply in replies(Desk(campaign, user))] == [403] * 5
    assert all(b"secret-id" in reply.getvalue() for reply in replies(owner)[:4])
    assert "panel_ids" not in Desk(campaign, user).open().text


def test_keep_out_says_the_same_of_a_strangers_campaign_as_of_none(launch):
    mine, theirs = launch(), launch(name="acquisition")
    theirs.memberships.update(user=User.objects.create(username="stranger"))
    replies = [
        Desk(mine).api("put", "checks", quality={"keep_out": [slug]})
        for slug in ("acquisition", "nothing")
    ]
    assert [reply.status_code for reply in replies] == [400, 400]
    assert replies[0].text.replace("acquisition", "nothing") == replies[1].text


@pytest.mark.parametrize(
    ("path", "form", "kept"),
    [
        ("", {"currency": "€", "reward": "7.25", "per_hour": "11"}, ["7.25", "11", "€"]),
        ("", {"currency": "USD", "reward": "7.25", "fee": "900"}, ["7.25", "900"]),
        ("panel/", PROLIFIC | {"codes_completed": "A B", "codes_partial": "P1"}, ["A B", "P1"]),
        ("paid/", {"rater": "nobody", "amount": "3.20"}, ["3.20"]),
    ],
)
def test_a_refused_form_keeps_what_was_typed(study, path, form, kept):
    _campaign, desk = study()
    page = desk.send(path, form).text
    assert all(f'value="{value}"' in page for value in kept)
    assert 'aria-invalid="true"' in page
    assert desk.api("get", "crowd").json() == {"panel": PROLIFIC, "pay": {"reward": 4.5}}


def test_a_rates_tab_left_open_saves_only_what_was_edited_in_it(study):
    campaign, desk = study()
    (shown,) = desk.hidden_fields()["shown"]
    change_settings(campaign, {"pay.reward": 6})
    form = {"shown": shown, "currency": "GBP", "reward": "4.5", "fee": "30"}
    desk.send("", form)
    assert desk.api("get", "crowd").json()["pay"] == {"reward": 6, "fee": 0.3}
