"""Many annotators at once, over real HTTP, on both databases."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.support.servers import eventually
from tests.support.site import outputs, score, write_campaign

EXCLUDE = """
from annotations.collection.annotators import exclude
from annotations.collection.models import Annotator
exclude(Annotator.objects.get(token={token!r}), "a test")
"""


def work_until_done(rater):
    def finished():
        rater.answer(score(50))
        return rater.work()["state"] in ("done", "stopped")

    eventually(finished, seconds=240)


def all_at_once(work, people):
    with ThreadPoolExecutor(len(people)) as threads:
        return list(threads.map(work, people))


def raters_by_output(rows):
    kept = [row for row in rows if row["excluded"] == "false"]
    assert len({(row["item"], row["system"], row["rater"]) for row in kept}) == len(kept)
    return Counter(Counter((row["item"], row["system"]) for row in kept).values())


def test_32_annotators_leave_each_unit_with_exactly_the_raters_asked_for(either_site, tmp_path):
    made = either_site.create(write_campaign(tmp_path, outputs("ABC", 60)), annotators=32)
    all_at_once(work_until_done, [either_site.rater(one) for one in made["annotators"]])
    assert raters_by_output(either_site.export(made["campaign"], "judgments", "--all")) == {3: 180}


def test_one_submit_sent_many_times_at_once_is_stored_once(either_site, tmp_path):
    made = either_site.create(write_campaign(tmp_path, outputs()), annotators=1)
    tabs = [either_site.rater(made["annotators"][0]) for _ in range(12)]
    tasks = all_at_once(lambda tab: tab.work()["task"], tabs)
    assert len({task["id"] for task in tasks}) == 1
    codes = all_at_once(lambda tab: tab.send(tasks[0], {"a": {"score": 5}}).status_code, tabs)
    assert codes == [200] * 12
    assert len(either_site.export(made["campaign"], "judgments", "--all")) == 1


def keep_working_during(command, people):
    """Everyone answers now and then until the command has finished, and then does the rest."""
    with ThreadPoolExecutor(1) as background:
        running = background.submit(command)

        def work(rater):
            eventually(lambda: (rater.answer(score(50), most=1), running.done())[1], seconds=240)
            work_until_done(rater)

        all_at_once(work, people)
    return running.result()


def test_excluding_a_rater_mid_study_ends_with_the_raters_asked_for(either_site, tmp_path):
    made = either_site.create(write_campaign(tmp_path, outputs("AB", 60)), annotators=5)
    people = [either_site.rater(one) for one in made["annotators"]]
    people[0].answer(score(1), most=20)
    exclusion = EXCLUDE.format(token=made["annotators"][0]["token"])
    keep_working_during(lambda: either_site.output("shell", "-c", exclusion), people)
    rows = either_site.export(made["campaign"])
    assert raters_by_output(rows) == {3: 120}
    assert {row["rater"] for row in rows if row["excluded"] == "true"} == {"annotator-1"}


def test_replacing_a_tenth_of_a_file_reopens_only_those_outputs(either_site, tmp_path):
    systems = outputs("AB", 60)
    made = either_site.create(write_campaign(tmp_path, systems, name="mend"), annotators=5)
    people = [either_site.rater(one) for one in made["annotators"]]
    work_until_done(people[0])
    old_texts = systems["B"][::10]
    systems["B"][::10] = [f"mended {text}" for text in old_texts]
    mended = write_campaign(tmp_path, systems, name="mend")
    said = keep_working_during(
        lambda: either_site.output("update", made["campaign"], mended), people
    )
    assert "Outputs replaced: 6" in said
    rows = either_site.export(made["campaign"], "judgments", "--all")
    assert raters_by_output(rows) == {3: 120}
    assert {row["text"] for row in rows if row["excluded"] == "true"} == set(old_texts)
    assert len(rows) == sum(person.work()["progress"]["done"] for person in people)
