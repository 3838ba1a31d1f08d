"""Old spreadsheets, analysed by someone who has only the page."""

import re

import lxml.html
import pytest

from annotations.studio.flagless import names_a_flag, without_flags
from tests.studio.world import file, filled_in, run_jobs
from tests.support.catalogue import read_catalogue


def table(header, systems=("A", "B")):
    rows = (
        f"{item};{system};{4 - 2 * place},5;{4 - 2 * place + item % 2};{3 - place + item % 3}"
        for item in range(1, 7)
        for place, system in enumerate(systems)
    )
    return "\n".join(["Simulated ratings;;;;", header, *rows])


def upload(browser, text):
    url = browser.post("/analyses/", {"judgments": file("old.csv", text)}).url
    run_jobs()
    return url


def settle(browser, url, **columns):
    chosen = {f"column-{role}": name for role, name in columns.items()}
    reply = browser.post(url, filled_in(browser.get(url), "method") | chosen)
    run_jobs()
    return reply


def report(browser, url):
    return browser.get(url[:-1] + ".json").json()


def words(browser, url):
    return lxml.html.fromstring(browser.get(url).text).text_content()


def test_a_column_for_each_rater_is_settled_on_the_page(owner):
    url = upload(owner, table("Which?;Made by;Anna;Ben;Cleo"))
    assert "Choose that in the menus" in words(owner, url)
    assert 'role="alert"' not in owner.get(url).text
    named = {"item": "Which?", "system": "Made by", "each": "rater"}
    assert "Tick two columns or more" in settle(owner, url, **named, value="Anna").text
    settle(owner, url, **named, value=["Anna", "Ben"])
    assert {rater["name"] for rater in report(owner, url)["raters"]} == {"Anna", "Ben"}
    assert "Columns not read: Cleo." in words(owner, url)
    assert not names_a_flag(words(owner, url))


@pytest.mark.parametrize(
    ("change", "criteria", "raters"),
    [({}, 1, 3), ({"value": ["Anna", "Ben"]}, 1, 2), ({"each": "value"}, 3, 1)],
)
def test_columns_that_were_taken_for_raters_stay_so_until_changed(owner, change, criteria, raters):
    url = upload(owner, table("item;system;Anna;Ben;Cleo"))
    assert "were read as raters. Say what each column holds" in words(owner, url)
    settle(owner, url, **change)
    found = report(owner, url)
    assert (len(found["criteria"]), len(found["raters"])) == (criteria, raters)


def test_a_column_for_each_system_is_settled_on_the_page(owner):
    url = upload(owner, table("item;rater;Old;New;Newer", systems=("r1", "r2")))
    settle(owner, url, value=["Old", "New"], each="system")
    (criterion,) = report(owner, url)["criteria"].values()
    assert {system["name"] for system in criterion["systems"]} == {"Old", "New"}


def test_a_choice_that_settles_too_little_is_explained_without_flags(owner):
    url = upload(owner, table("Which?;Made by;Anna;Ben;Cleo"))
    settle(owner, url, item="Which?", value="Anna")
    assert 'role="alert"' in owner.get(url).text
    assert not names_a_flag(words(owner, url))


def test_every_message_with_a_flag_keeps_its_finding_in_both_languages():
    pointer = without_flags("--column")
    for message in read_catalogue():
        if isinstance(message.id, str) and re.search(r".--column|\(--protocol", message.id):
            for text in filter(None, (message.id, message.string)):
                assert not names_a_flag(without_flags(text))
                assert without_flags(text) != pointer, text
