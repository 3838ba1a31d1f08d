"""Who a browser works as, and the forms that come before any task."""

import html
import re
from importlib import import_module

from django.apps import apps
from django.test import Client

from annotations.analysis.reports import current_report
from annotations.campaigns.services import mark_changed
from annotations.collection.annotators import invite
from annotations.collection.models import Exclusion
from annotations.collection.views import JOINING
from annotations.quality import entry
from annotations.quality.models import Entry
from evalhub.core.i18n import use_language
from evalhub.report.model import Report
from evalhub.report.render.formats import render
from tests.support.campaigns import rater_for
from tests.support.site import outputs


def hidden(page):
    return dict(re.findall(r'type="hidden"\s+name="(\w+)"\s+value="([^"]*)"', page.text))


def start(browser, campaign, **typed):
    link = f"/join/{campaign.join_code}"
    return browser.post(link, hidden(browser.get(link)) | typed, follow=True)


def names(campaign):
    return list(campaign.annotators.order_by("pk").values_list("name", flat=True))


def test_a_preview_of_a_link_uses_nothing_up(launch, client):
    campaign = launch()
    (ana,) = invite(campaign, ["Ana"])
    for link in (f"/join/{campaign.join_code}", f"/a/{ana.token}"):
        for fetch in (Client().head, Client().get):
            assert fetch(link, follow=True).status_code == 200
    assert (names(campaign), ana.tasks.count()) == (["Ana"], 0)
    assert client.get(f"/a/{ana.token}", follow=True).status_code == 200


def test_a_join_form_sent_twice_starts_one_person(launch):
    campaign = launch()
    link = f"/join/{campaign.join_code}"
    for name in ("", "Ana"):
        form = hidden(Client().get(link)) | {"name": name}
        # The second click leaves before the first has brought its cookie.
        sent = [Client().post(link, form).cookies[f"annotator-{campaign.slug}"] for _ in range(2)]
        assert sent[0].value == sent[1].value
    assert len(names(campaign)) == 2


def test_a_second_person_on_one_browser_is_asked_who_they_are(launch, client):
    campaign = launch()
    link = f"/join/{campaign.join_code}"
    opened_before = hidden(client.get(link))
    start(client, campaign, name="Ana")
    asked = client.post(link, opened_before | {"name": "Bo"})
    assert ('value="Bo"' in asked.text, names(campaign)) == (True, ["Ana"])
    as_ana = html.unescape(re.search(r'href="([^"]+)"[^<]*<span>\s*Continue as', asked.text)[1])
    assert "You are <bdi>Bo</bdi>" in start(client, campaign, name="Bo").text
    assert "You are <bdi>Ana</bdi>" in client.get(as_ana).text
    assert Client().get(as_ana).status_code == 403


def test_a_tab_whose_person_is_unknown_never_works_as_another(launch, client):
    campaign = launch()
    start(client, campaign, name="Ana")
    headers = {"X-Campaign": campaign.slug, "X-Annotator": "0123456789"}
    assert client.get("/api/v1/work", headers=headers).status_code == 401


def test_a_name_that_is_taken_starts_a_second_rater_only_after_asking(launch, client):
    campaign = launch()
    (first,) = invite(campaign, ["Émile Li"])
    asked = start(client, campaign, name="émile  li")
    assert "Was that you?" in asked.text
    assert ('value="émile  li"' in asked.text, names(campaign)) == (True, ["Émile Li"])
    start(client, campaign, name="Émile Li", namesake="Émile Li")
    assert len(names(campaign)) == 2
    assert client.cookies[f"annotator-{campaign.slug}"].value != first.token


def test_a_name_is_the_same_from_any_keyboard(launch, client):
    campaign = launch()
    invite(campaign, ["Émile Li"])
    for name in ("E\u0301mile Li", "Émile\u3000\uff2c\uff49"):
        assert "Was that you?" in start(client, campaign, name=name).text


def test_a_refused_join_keeps_the_name(launch, client):
    campaign = launch()
    while JOINING.allow("127.0.0.1"):
        pass
    refused = start(client, campaign, name="Ana")
    assert (refused.status_code, 'value="Ana"' in refused.text) == (429, True)


def test_consent_is_to_the_text_that_was_shown(launch, client):
    campaign = launch(quality={"consent": "We keep scores."})
    start(client, campaign)
    address = f"/work/{campaign.slug}/consent"
    form = hidden(client.get(address)) | {"agree": "yes"}
    mark_changed(
        campaign, settings=campaign.settings | {"quality": {"consent": "We publish them."}}
    )
    again = client.post(address, form)
    assert not Entry.objects.exists()
    client.post(address, hidden(again) | {"agree": "yes"})
    assert Entry.objects.get().consent == "We publish them."


def test_background_answers_outlast_a_refusal_and_count_once(launch, client):
    native = {"name": "native", "prompt": "Native?", "options": ["Yes", "No"], "accept": ["Yes"]}
    campaign = launch(quality={"background": [native, {"name": "town", "prompt": "Town?"}]})
    start(client, campaign)
    address = f"/work/{campaign.slug}/background"
    assert 'value="成都"' in client.post(address, {"about-town": "成都"}).text
    client.post(address, {"about-town": "成都", "about-native": "Yes"})
    # As a second request does that was let in before the first was stored.
    entry.record_background(campaign.annotators.get(), {"native": "No", "town": ""})
    assert Entry.objects.get().background == {"native": "Yes", "town": "成都"}
    assert campaign.annotators.get().stopped == ""


def test_a_rules_reason_is_stored_in_english_and_read_in_any_language(launch):
    check = {"source": "Give this 100.", "output": "A hundred.", "answer": {"score": 100}}
    quality = {"attention_checks": [check], "stop_after_missed_checks": 1}
    campaign = launch(outputs("AB", 40), interface_language="zh", quality=quality)
    careless, careful = map(rater_for, invite(campaign, unnamed=2))
    careless.answer(lambda task: {"a": {"score": 1}})
    careful.answer(lambda task: {"a": {"score": 100}}, most=10)
    exclusion = Exclusion.objects.get()
    assert re.fullmatch(r"Missed attention checks: \d\.", exclusion.reason)
    report = Report.from_dict(current_report(campaign))
    assert "Missed attention checks" in render(report, "html").decode()
    with use_language("zh-hans"):
        assert "注意力" in exclusion.reason_in_words
        assert exclusion.reason_in_words in render(report, "html").decode()


def test_a_rules_reason_that_was_stored_in_chinese_is_migrated(launch):
    (annotator,) = invite(launch(), unnamed=1)
    for reason in ("未通过的注意力检查：2 次。", "答得太快"):
        Exclusion.objects.create(annotator=annotator, reason=reason)
    migration = import_module("annotations.collection.migrations.0004_reasons_in_english")
    migration.store_in_english(apps, None)
    reasons = Exclusion.objects.order_by("pk").values_list("reason", flat=True)
    assert list(reasons) == ["Missed attention checks: 2.", "答得太快"]
