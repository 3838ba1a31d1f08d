"""Search, filters, order, the API and the export."""

import itertools
import operator
import random
from statistics import fmean

import pytest
from django.db import connection
from django.test import RequestFactory
from django.test.utils import CaptureQueriesContext

from annotations.accounts.services import first_owner, researcher
from annotations.analysis.scoring.services import finish_scores
from annotations.campaigns.models import Membership
from annotations.collection.annotators import exclude
from annotations.collection.setup.removal import delete_campaign
from annotations.crowd.privacy import erase_identity
from annotations.outputs import jobs, sources
from annotations.outputs.page import outputs_page
from annotations.outputs.reading import Reader
from tests.outputs.tab import Tab, flag, judge, table, words
from tests.studio.world import file, run_jobs, signed_in
from tests.support.campaigns import raters
from tests.support.site import outputs, score

QUESTIONS = [
    {"name": "coherence", "type": "scale"},
    {"name": "comment", "type": "text", "required": False},
]
SCORES = {
    "ana": {"1A": 5, "1B": 2, "2A": 1, "2B": 4, "3A": 3, "3B": 3},
    "bo": {"1A": 4, "1B": 2, "2A": 5, "2B": 4, "3A": 3, "3B": 3},
}
MARKUP = "<img src=x onerror=alert(1)> Wrong NEGATION"
COMMENTS = {
    ("ana", "1B"): MARKUP,
    ("bo", "2A"): "这里的主语翻译错了，ＡＢＣ",
    ("bo", "3B"): "كَتَبَ 100%",
}


@pytest.fixture
def tab(launch):
    campaign = launch(
        outputs("AB", 3),
        references=["A says 1", "Another", "B says 3"],
        protocol={"name": "own", "questions": QUESTIONS},
        raters_per_item=2,
        metrics=["chrf"],
        tags={"domain": ["news", "chat", "news"], "year": ["9", "10", "2020"]},
    )
    tab = Tab(campaign)
    tab.raters = {
        name: judge(
            campaign,
            name,
            lambda at, name=name: {
                "coherence": SCORES[name][at],
                "comment": COMMENTS.get((name, at), ""),
            },
        )
        for name in SCORES
    }
    flag(tab.raters["ana"], "3A", "<b>Cut off</b>")
    finish_scores(campaign.pk, lambda *_: None)
    return tab


def test_each_filter_selects_and_orders_what_it_names(tab):
    expected = {
        "": "1A 1B 2A 2B 3A 3B",
        "search=negation": "1B",
        "search=主语": "2A",
        "search=abc": "2A",
        "search=كتب": "3B",
        "search=%25": "3B",
        "search=another": "2A 2B",
        "search=cut+OFF": "3A",
        "search=wrong+says": "1B",
        'search="wrong+says"': "",
        "search=negation&rater=bo": "",
        "system=B&tag=domain:news": "1B 3B",
        "tag=year:9..10&system=A": "1A 2A",
        "item=2&item=3&system=A": "2A 3A",
        "answer=coherence<=2": "1B 2A",
        "answer=coherence<=2&rater=bo": "1B",
        "answer=coherence>1&answer=coherence<5": "1A 1B 2B 3A 3B",
        "mean=coherence<=2,5": "1B",
        "metric=chrf>=100": "1A 3B",
        "has=comment": "1B 2A 3B",
        "has=flag": "3A",
        "has=disagreement": "2A 1A",
        "winner=A&loser=B": "1A 1B",
        "winner=B&loser=A": "2A 2B",
        "sort=-mean:coherence": "1A 2B 2A 3A 3B 1B",
        "sort=answer:coherence&system=A": "2A 3A 1A",
        "sort=tag:domain&system=A": "2A 1A 3A",
        "sort=-flags&system=A": "3A 1A 2A",
        "sort=-item&system=A": "3A 2A 1A",
    }
    assert {query: " ".join(tab.found(query)) for query in expected} == expected


def test_any_bounds_select_what_the_answers_say(tab):
    compare = {"<=": operator.le, ">": operator.gt, "=": operator.eq, "!=": operator.ne}
    cases = itertools.product(compare, range(1, 6), compare, (2, 3, 4.5), (["ana"], list(SCORES)))
    for first, point, second, mean, names in random.Random(1).sample(list(cases), 25):
        raters = "".join(f"&rater={name}" for name in names)
        assert tab.found(
            f"answer=coherence{first}{point}&mean=coherence{second}{mean}{raters}"
        ) == [
            at
            for at in SCORES["ana"]
            if any(compare[first](SCORES[name][at], point) for name in names)
            and compare[second](fmean(own[at] for own in SCORES.values()), mean)
        ]


def test_a_filter_that_cannot_be_meant_says_why(tab):
    for query, cause in {
        "system=C": "Choose one of: A, B.",
        "answer=coherense<=2": "coherence=…",
        "answer=coherence<=two": "“two” is none",
        "mean=coherence<=nan": "“nan” is none",
        "winner=A": "two different systems",
        "sort=size": "mean:coherence",
        "search=%00": "broken character",
    }.items():
        assert cause in tab.client.get(f"{tab.api}/outputs?{query}").json()["detail"]
        assert cause in tab.text(query)


def test_the_form_leads_to_a_short_address_and_the_export_follows_it(tab):
    form = "search=&system=A&rater=&on=answer:coherence&is=<%3D&value=2&sort="
    address = tab.client.get(f"{tab.address}?{form}").url
    assert address == f"{tab.address}?system=A&answer=coherence%3C%3D2"
    rows = tab.download(f"{address.partition('?')[2]}&export=csv")
    assert {(row["item"], row["system"], row["domain"]) for row in rows} == {("2", "A", "chat")}
    assert sorted((row["rater"], row["value"]) for row in rows) == [
        ("ana", "1.0"),
        ("bo", "5.0"),
        ("bo", COMMENTS["bo", "2A"]),
    ]


def test_an_output_comes_with_all_that_is_known_of_it_and_markup_stays_text(tab):
    [output] = tab.results("search=negation")
    assert sorted((one["rater"], str(one["value"])) for one in output["answers"]) == [
        ("ana", "2.0"),
        ("ana", MARKUP),
        ("bo", "2.0"),
    ]
    assert [one["criterion"] for one in output["gold"]] == ["coherence"]
    assert list(output["metrics"]) == ["chrf"]
    page = tab.page().get_element_by_id("work")
    assert not page.xpath(".//img | .//b[.='Cut off']")
    assert MARKUP in words(page)
    assert "<b>Cut off</b>" in words(page)


def test_blind_names_no_system_anywhere(launch):
    texts = {"Aspen": ["One 1", "One 2"], "Birch": ["Two 1", "Two 2"]}
    tab = Tab(launch(texts))
    judge(tab.campaign, "ana", lambda at: {"score": 50})
    tab.send(output=tab.key(1, "Aspen"), new="Odd", note="")
    for route in (tab.address, f"{tab.api}/outputs", f"{tab.api}/notes"):
        assert "Aspen" in tab.client.get(f"{route}?blind=False").text
        assert "Aspen" not in tab.client.get(f"{route}?blind=1").text
    assert {row["system"] for row in tab.download("blind=1&export=csv")} == {""}


def test_an_excluded_rater_counts_for_nothing_and_an_erased_one_has_no_name(tab):
    ana = tab.raters["ana"].annotator
    ana.external_id = "PANEL123"
    ana.save(update_fields=["external_id"])
    exclude(ana, "Careless", first_owner())
    assert tab.found("answer=coherence=1") == tab.found("has=disagreement") == []
    assert tab.found("answer=coherence=1&rater=ana") == ["2A"]
    assert "ana excluded 1" in tab.text("item=2")
    assert "PANEL123" not in tab.text() + str(tab.results()) + str(tab.download("export=csv"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sources, "FEW_ROWS", 0)  # So the index stays as it was.
        name = erase_identity(ana, first_owner())
        assert {one["rater"] for one in tab.results("item=1")[0]["answers"]} == {name, "bo"}
        assert tab.found("search=cut") == []
    assert b"ana" not in sources.CampaignSource(tab.campaign).path.read_bytes()


def test_members_note_and_count_and_viewers_only_read(tab):
    people = {role: researcher(role) for role in ("editor", "viewer", "outsider")}
    for role in ("editor", "viewer"):
        Membership.objects.create(campaign=tab.campaign, user=people[role], role=role)
    editor, viewer, outsider = (Tab(tab.campaign, user) for user in people.values())
    keys = {at: tab.key(*at) for at in ("1A", "1B", "2B")}
    tab.send(output=keys["1B"], new="Negation，漏译", note="<i>Drops</i> the not")
    editor.send(output=keys["1B"], new="negation ", note="")
    assert editor.post("notes", output=keys["2B"], categories=["NEGATION"]).status_code == 204
    editor.send(output=keys["1A"], category="Negation", note="")
    assert viewer.send(output=keys["1A"], new="Mine", note="").status_code == 403
    assert outsider.client.get(tab.address).status_code == 404
    assert not viewer.page().xpath("//form[@method='post']//*[@name='output']")
    assert "<i>Drops</i> the not" in viewer.text()
    assert viewer.client.get(f"{tab.api}/notes").json()["categories"] == [
        {"category": "Negation", "outputs": 3, "systems": {"A": 1, "B": 2}},
        {"category": "漏译", "outputs": 1, "systems": {"A": 0, "B": 1}},
    ]
    assert tab.found("note=漏译") == tab.found("search=drops") == ["1B"]
    editor.send(output=keys["1A"], note="")
    exported = [(r["item"], r["category"], r["member"]) for r in tab.download("export=notes")]
    owner = first_owner().username
    assert exported == [
        ("1", "Negation", owner),
        ("1", "漏译", owner),
        ("1", "Negation", "editor"),
        ("2", "Negation", "editor"),
    ]
    refused = tab.send(output=keys["1A"], new="x" * 61, note="Keep me")
    assert "at most 60" in refused.text
    assert ">Keep me</textarea>" in refused.text


def test_a_guest_sees_no_notes_and_no_flags(tab):
    tab.send(output=tab.key(1, "A"), new="Private", note="")
    guest = Reader(is_member=False)

    def page(query):
        request = RequestFactory().get(f"/shared/?{query}")
        source = sources.CampaignSource(tab.campaign)
        return outputs_page(request, source, guest, {"frame": "base.html"}).content.decode()

    whole = page("")
    for hidden in ("Private", "Cut off", "export=", 'method="post"'):
        assert hidden not in whole
    for query, count in {"search=negation": 1, "search=private": 0, "search=cut": 0}.items():
        assert f"Outputs: {count} " in page(query)


def test_a_large_study_is_indexed_by_a_worker_and_says_when_it_is_behind(launch, monkeypatch):
    monkeypatch.setattr(sources, "FEW_ROWS", 0)
    tab = Tab(launch(raters_per_item=2))
    judge(tab.campaign, "ana", lambda at: {"score": 10})
    assert tab.client.get(f"{tab.api}/outputs").status_code == 202
    assert tab.page().xpath("//*[@data-refresh]")
    run_jobs()
    assert "behind" not in tab.text()
    judge(tab.campaign, "bo", lambda at: {"score": 90})
    assert "behind" in tab.text()
    assert not tab.client.get(f"{tab.api}/outputs").json()["current"]
    assert {row["rater"] for row in tab.download("export=csv")} == {"ana", "bo"}


def test_a_page_takes_as_many_queries_for_many_outputs_as_for_few(launch):
    counts = set()
    for items in (1, 12):
        tab = Tab(launch(outputs("AB", items)))
        ana = judge(tab.campaign, "ana", lambda at: {"score": 10})
        for item in range(1, items + 1, 3):
            flag(ana, f"{item}A", "Odd")
            tab.post("notes", output=tab.key(item, "A"), categories=["Odd"])
        tab.page()
        with CaptureQueriesContext(connection) as queries:
            tab.page("search=says&adjudicate=1")
            tab.results()
        counts.add(len(queries))
    assert len(counts) == 1


def test_what_a_deleted_campaign_leaves_is_cleared_away(launch):
    kept, deleted = launch(), launch()
    paths = [sources.CampaignSource(one).path for one in (kept, deleted)]
    for campaign in (kept, deleted):
        Tab(campaign).page()
    delete_campaign(deleted)
    jobs.discard_orphans()
    assert [path.exists() for path in paths] == [True, False]


def test_an_analysed_file_has_the_tab_too(db):
    rows = [
        f"{pair},{item},{system},{rater},{score},Quelle {item},{pair} text {item}{system},{said}"
        for pair in ("de-en", "zh-en")
        for item in range(1, 5)
        for system, level in (("A", 70), ("B", 40))
        for rater in ("ana", "bo")
        for score in [level + item + len(rater)]
        for said in ["漏译了" if (item, system, rater) == (2, "B", "bo") else ""]
    ]
    text = "\n".join(["lp,item,system,rater,score,source,text,comment", *rows])
    client = signed_in(first_owner())
    address = client.post("/analyses/", {"judgments": file("scores.csv", text)}).url + "outputs/"
    run_jobs()
    assert address in client.get(address.removesuffix("outputs/")).text
    page = client.get(address, {"search": "漏译", "group": "zh-en"}).text
    assert "Outputs: 1 " in page
    assert "zh-en text 2B" in page
    api = f"/api/v1{address.rstrip('/')}"
    [found] = client.get(api, {"search": "漏译"}).json()["results"]
    assert (found["text"], found["means"]) == ("de-en text 2B", {"score": 44.5})
    client.post(address, {"output": found["output"], "new": "Omission", "note": ""})
    [note] = table(client.get(address, {"export": "notes"}).streaming_content)
    assert (note["item"], note["system"], note["category"]) == ("2", "B", "Omission")
    assert signed_in(researcher("other")).get(address).status_code == 404


def test_an_answer_about_a_whole_document_stands_with_all_its_text(launch):
    questions = ["score", {"name": "whole", "type": "scale", "about": "document"}]
    texts = {"Aspen": ["One 1", "One 2"], "Birch": ["Two 1", "Two 2"]}
    about = {"screen": "document", "outputs_per_screen": 2, "questions": questions}
    tab = Tab(launch(texts, documents=["news\tletter"] * 2, raters_per_item=2, **about))
    for point, rater in enumerate(raters(tab.campaign, 2), 1):
        segments = rater.work()["document"]["segments"]
        scores = {key: {"score": 50} for key in "ab"}
        sent = {one["id"]: {"answers": dict(scores), "seconds": 5} for one in segments}
        sent[segments[-1]["id"]]["answers"] |= {f"document-{n}": {"whole": point} for n in (1, 2)}
        reply = rater.client.post("/api/v1/work/document", json={"segments": sent})
        assert reply.status_code == 200, reply.text
    [whole] = tab.results("answer=whole=1&system=Birch")
    assert (whole["text"], whole["document"]) == ("Two 1\nTwo 2", "letter")
    assert whole["tags"] == {"domain": "news"}
    assert "Birch" not in tab.client.get(f"{tab.address}?blind=1&adjudicate=1").text
    assert tab.queue() == []
    [task] = tab.page("item=2&system=Birch").xpath("//article//script/text()")
    assert "Two 1" in task


def test_a_pilots_few_answers_come_first_on_the_page(launch):
    tab = Tab(launch(outputs("A", 30)))
    [rater] = raters(tab.campaign, 1)
    judged = {task["source"].split()[1] for task in rater.answer(score(50), most=3)}
    assert {words(one).split()[1] for one in tab.page().xpath("//article//h2")[:3]} == judged
    assert set(tab.found("has=answer")) == {f"{item}A" for item in judged}
