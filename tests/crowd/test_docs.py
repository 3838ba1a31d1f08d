import re

from tests.crowd.people import arrive
from tests.support.needs import ROOT
from tests.support.site import score


def test_the_campaign_in_the_docs_runs(launch, tmp_path):
    text = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/crowds.md").read_text("utf-8"), re.S)[1]
    (tmp_path / "campaign.yaml").write_text(text, "utf-8")
    for name in ("source", "ref", "a", "b"):
        (tmp_path / f"{name}.txt").write_text(f"The text of {name}\n")
    person = arrive(launch(tmp_path / "campaign.yaml"), "p1")
    for answer in ({"agree": "yes"}, {"about-german": "Fluent"}):
        person.browser.post(person.work()["redirect"], answer)
    tasks = person.answer(lambda task: score(90 if "rain" in task["source"] else 10)(task))
    practice = [task.get("practice") for task in tasks]
    assert practice == ["tutorial", "qualification", "qualification", None, None]
    assert person.work()["ending"]["code"]
