"""Nothing that identifies anyone, and no secret, is in a release or behind a read-only link."""

import csv
import io
import json
import random
import re
import zipfile

import pytest
from django.test import Client

from annotations.accounts.services import create_token, first_owner, researcher
from annotations.analysis.studies import study_of
from annotations.campaigns.models import Membership, Output
from annotations.collection import answers, work
from annotations.collection.access import load_annotator
from annotations.collection.annotators import exclude, invite
from annotations.collection.links import personal_url
from annotations.collection.setup.update import change_settings
from annotations.crowd.privacy import erase_identity
from annotations.handover.identities import disclosure_of
from annotations.handover.services import save_answers, save_decisions
from annotations.keys.services import set_terms
from annotations.prolific.services import set_key
from annotations.quality import entry
from annotations.quality.adjudication import decide
from evalhub.release.anonymous import anonymous_study
from evalhub.release.background import MERGED, background_totals
from evalhub.release.disclosure import decision_on
from evalhub.release.parts import Texts
from evalhub.report.gold import gold_table
from tests.crowd.people import arrive
from tests.handover.studies import finished, judge
from tests.studio.world import filled_in, run_jobs, signed_in, with_token
from tests.support.endpoint import completion, endpoint
from tests.support.site import outputs

MODEL_KEY, PANEL_KEY = "modelkey-Zq81Lm0pXw", "panelkey-77Hh3Kd91a"
PANEL_IDS = ["5f1c9a7be3d04a6b8c2e7d10", "worker77xq"]
NAMES = ["Marisol Etxeberria", "王小明", "Ngozi"]


@pytest.fixture
def planted(launch, settings, monkeypatch):
    """A campaign, and all that must not leave it."""
    settings.EVALHUB_ALLOWED_ENDPOINTS = ["127.0.0.1"]
    monkeypatch.setenv("EVALHUB_KEY_JUDGE", MODEL_KEY)
    with endpoint(lambda received: completion('{"score": 50}')) as model:
        set_terms("EVALHUB_KEY_JUDGE", model.url, allow=[first_owner()])
        yield _plant(launch, model)


def _plant(launch, model):
    colleague = researcher("hildegard")
    colleague.email = "h.voss@lab.example"
    colleague.save()
    systems = outputs("AB", 3)
    systems["B"][0] += f" and leaks {MODEL_KEY}"
    campaign = launch(
        systems,
        name="Hildegard's study",
        questions=["score", {"name": "why", "type": "text", "required": False}],
        instructions="Ask Hildegard (h.voss@lab.example, https://lab.example/help) if unsure.",
        raters_per_item=5,
        annotators={"Ngozi": {}},
        tags={"for": ["Ngozi", "all", "all"]},
        metrics=["length"],
        judge={"url": model.url, "model": "m", "key_env": "EVALHUB_KEY_JUDGE"},
        panel={"codes": {"completed": "C0DE9XYZ"}},
        pay={"reward": 2},
        quality={
            "consent": "Hildegard keeps your data. Call +44 20 7946 0123.",
            "background": [{"name": "town", "prompt": "Where do you live?"}],
        },
    )
    Membership.objects.create(campaign=campaign, user=colleague, role="editor")
    people = [*invite(campaign, NAMES), *(arrive(campaign, one).annotator for one in PANEL_IDS)]
    set_key(campaign, PANEL_KEY, colleague)
    secrets = [
        *("Marisol", "Etxeberria", "王小明", "Ngozi", "Hildegard", "h.voss", "lab.example"),
        *(*PANEL_IDS, *(one.token for one in people), campaign.join_code, "C0DE9XYZ"),
        *(MODEL_KEY, PANEL_KEY, "EVALHUB_KEY", model.url, create_token(colleague, "script")),
        *("7946 0123", "someone@else.example", "203.0.113.9"),
    ]
    words = [
        one for one in secrets if one not in ("h.voss", "lab.example", "7946 0123", "EVALHUB_KEY")
    ]
    said = f"Clear enough. {' , '.join(words)} {personal_url(people[0])} 我是王小明。"
    for number, person in enumerate(people):
        entry.record_consent(person, True)
        entry.record_background(person, {"town": f"Tinyville{number}"})
        annotator = load_annotator(person.token)
        first = work.next_work(annotator)["task"]["id"]
        answers.submit(annotator, first, answers.Submission({"a": {"score": 9}}, seconds=5))
        answers.flag(annotator, first, said)
        judge(person, random.Random(number), lambda given: {"a": given["a"] | {"why": said}})
    exclude(people[1], "王小明 told Hildegard that he was tired", colleague)
    change_settings(campaign, {"instructions": "Now ask Marisol."}, colleague)
    save_answers([campaign], {"1.3.2.1": "H. Voss", "3.2.3": "Ngozi asked around"}, colleague)
    campaign.refresh_from_db()
    return campaign, [*secrets, "Tinyville", "Voss"]


def leaks(content, secrets):
    """In any case, and also as JSON escapes them."""
    text = content.decode(errors="replace").casefold()
    return [
        one for one in secrets if one.casefold() in text or json.dumps(one)[1:-1].casefold() in text
    ]


def released(api, home):
    assert api.post(f"{home}/release").status_code == 202
    run_jobs()
    archive = zipfile.ZipFile(io.BytesIO(api.get(f"{home}/release").getvalue()))
    return {name: archive.read(name) for name in archive.namelist()}


def test_nothing_planted_is_in_a_release_or_behind_a_link(planted):
    campaign, secrets = planted
    api, home = with_token(first_owner()), f"/api/v1/campaigns/{campaign.slug}"
    assert len(leaks(api.get(f"{home}/export").getvalue(), secrets)) > 15
    unreviewed = released(api, home)
    assert [name for name, content in unreviewed.items() if b"Clear enough" in content] == []
    assert b"[withheld]" not in unreviewed["release/report.html"]

    # The worst that a review can do is to let everything through unread.
    texts = api.get(f"{home}/release/texts").json()["texts"]
    approved = {"texts": [one | {"release": True} for one in texts]}
    assert api.put(f"{home}/release/texts", approved, "application/json").status_code == 204
    assert api.get(f"{home}/release").status_code == 400
    files = released(api, home)
    assert b"Clear enough. [name]" in files["release/comments.csv"]
    assert b"Clear enough. [name]" in files["release/flags.csv"]
    assert b"Now ask [name]." in files["release/instructions/version-2.md"]
    assert b"Ask [name] ([address]" in files["release/instructions/version-1.md"]
    assert b'"model_judge"' in files["release/report.json"]
    assert b"recruited on Prolific. Every rater agreed" in files["release/paper/methods.txt"]

    link = api.post(f"{home}/shared-links", {"note": "Hildegard"}, "application/json").json()
    guest = Client()
    assert "data-refresh" in guest.get(link["url"]).text
    run_jobs()
    outputs_url = link["url"] + "1/outputs/"
    queries = ["", "?blind=1", "?search=Clear", "?has=flag", "?export=csv", "?adjudicate=1"]
    pages = {
        url: guest.get(url).content for url in [link["url"], *(outputs_url + q for q in queries)]
    }
    assert b"Clear enough. [name]" in pages[f"{outputs_url}?search=Clear"]
    pseudonyms = set(re.findall(rb"rater-\w{4}", files["release/judgments.csv"]))
    assert set(re.findall(rb"rater-[0-9a-f]{4}", pages[link["url"]])) == pseudonyms
    assert len(pseudonyms) == 5
    for guess in ("Marisol", MODEL_KEY):
        assert "No output fits" in guest.get(outputs_url, {"search": guess}).text
    everything = {**files, **pages, **{f"first {name}": one for name, one in unreviewed.items()}}
    found = {name: leaks(name.encode() + content, secrets) for name, content in everything.items()}
    assert not any(found.values()), str({name: own for name, own in found.items() if own})

    api.delete(f"{home}/shared-links/{link['id']}")
    assert {guest.get(url).status_code for url in pages} == {404}


@pytest.mark.usefixtures("without_charts")
def test_the_review_page_releases_edits_and_withholds(launch):
    campaign = launch(outputs("A", 3), questions=["score", {"name": "why", "type": "text"}])
    said = iter(["Fine", "As a nurse in Leeds, fine", "My boss made me"])
    finished(campaign, ["Zoe"], changed=lambda given: {"a": given["a"] | {"why": next(said)}})
    owner, page = signed_in(first_owner()), f"/campaigns/{campaign.slug}/release/"
    owner.post(page, {"texts": "all"})
    run_jobs()
    assert "until you review them: 3." in owner.get(page).text
    form = filled_in(owner.get(f"{page}texts/"), "all")
    names = {texts[0]: name for name, texts in form.items()}
    form[names["As a nurse in Leeds, fine"]] = "As an expert, fine"
    for text in ("Fine", "As a nurse in Leeds, fine"):
        form[names[text].replace("text-", "release-")] = "on"
    owner.post(f"{page}texts/", form)
    run_jobs()
    archive = zipfile.ZipFile(io.BytesIO(owner.get(page[:-1] + ".zip").getvalue()))
    rows = csv.DictReader(archive.read("release/comments.csv").decode().splitlines())
    assert [row["comment"] for row in rows] == ["Fine", "As an expert, fine"]
    assert not any(re.search(b"Leeds|My boss", archive.read(name)) for name in archive.namelist())


@pytest.mark.usefixtures("without_charts")
def test_a_chat_waits_for_review_in_a_spreadsheet(launch, evalhub, settings, tmp_path):
    settings.EVALHUB_ALLOWED_ENDPOINTS = ["127.0.0.1"]
    with endpoint(lambda received: completion("Hi")) as model:
        bots = {"bot": {"url": model.url, "model": "m"}}
        path = tmp_path / "chat.yaml"
        path.write_text(json.dumps({"name": "chat", "protocol": "chat_quality", "bots": bots}))
        finished(launch(path), ["Zoe"], said="=I am Zoe, from Leeds")
    listed = tmp_path / "texts.csv"
    evalhub("release", "chat", "--list-texts", listed)
    marked = (
        listed.read_text()
        .replace(",chat,,", ";chat;Yes;")
        .replace("id,kind,release,", "id;kind;release;")
    )
    listed.write_text(marked.replace("Yes", "perhaps"))
    assert (
        "line 2: Under release"
        in evalhub("release", "chat", "--reviewed", listed, "--out", tmp_path / "a").err
    )
    assert "until they are reviewed: 2" in evalhub("release", "chat", "--out", tmp_path / "a").err
    assert "Leeds" not in (tmp_path / "a" / "study.json").read_text()
    listed.write_text(marked)
    evalhub("release", "chat", "--reviewed", listed, "--out", tmp_path / "b")
    assert '\\"=I am [name], from Leeds' in (tmp_path / "b" / "study.json").read_text()
    assert "not an empty folder" in evalhub("release", "chat", "--out", tmp_path / "b").err


def shown(campaign, texts=Texts.ALL):
    """The study as it would leave, and the texts to be reviewed."""
    disclosure = disclosure_of(campaign)
    return anonymous_study(study_of(campaign), disclosure, texts), list(disclosure.seen.values())


def test_erasing_someone_brings_their_name_back_into_no_reviewed_text(launch):
    questions = ["score", {"name": "why", "type": "text"}]
    campaign = launch(outputs("A", 1), questions=questions)
    finished(campaign, ["Zoe", "Yann"], changed=lambda one: {"a": one["a"] | {"why": "Zoe knows"}})
    [text] = shown(campaign)[1]
    save_decisions([campaign], {text.id: decision_on(text, True)}, None)
    erase_identity(campaign.annotators.get(name="Zoe"), first_owner())
    rows = shown(campaign)[0].observations
    assert list(rows.loc[rows["criterion"] == "why", "value"]) == ["[name] knows"] * 2


def test_a_name_typed_into_a_gap_is_taken_out(launch):
    source = ["Rain closed the harbour"]
    campaign = launch(outputs("A", 1), source=source, protocol="shannon_game")
    finished(campaign, ["Zoe"], changed=lambda _given: {"a": {"guessed": {"1": "Zoe"}}})
    assert list(shown(campaign)[0].observations["chosen"]) == ["[name]"]


def test_a_decided_edit_is_treated_as_a_raters_is(launch):
    campaign = finished(launch({"A": ["Zoe see www.a.example"]}, protocol="post_edit"), ["Zoe"])
    edit = "Zoe sees www.a.example"
    decide(campaign, Output.objects.get().pk, {("hter", "", ""): edit}, first_owner())
    assert list(gold_table(shown(campaign)[0])["edit"]) == [edit]
    assert list(gold_table(shown(campaign, Texts.NONE)[0])["edit"]) == ["[withheld]"]


def test_no_background_group_is_small_unless_it_is_everyone():
    rng = random.Random(0)
    for _trial in range(200):
        given = [{"q": rng.choice("aaaaabbbcd ")} for _rater in range(rng.randint(1, 30))]
        sizes = [one["raters"] for one in background_totals({"q": "Q"}, given)]
        assert sum(sizes) == len(given)
        assert min(sizes) >= min(5, len(given))
    given = [{"q": answer} for answer in "aaaaaaAbbbbbc"]
    totals = {one["answer"]: one["raters"] for one in background_totals({"q": "Q"}, given)}
    assert totals == {"a": 7, MERGED: 6}
