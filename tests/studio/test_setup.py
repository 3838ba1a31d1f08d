"""Making campaigns in the browser, from files as people hold them."""

import html
import io
import json
import zipfile

import pytest

from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import stored_records
from evalhub.formats import limits
from evalhub.protocols import presets
from tests.studio.world import file, filled_in, run_jobs
from tests.support.campaigns import raters
from tests.support.needs import ROOT
from tests.support.site import score

CAMPAIGN_FILE = "name: news\nprotocol: rating\ndata:\n  systems: {A: out/a.txt, B: out/b.txt}\n"


def lines(name, count=3):
    return file(f"{name}.txt", "".join(f"{name} {line}\n" for line in range(1, count + 1)))


def json_lines(name, rows):
    return file(f"{name}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def zipped(members, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return file("study.zip", content.getvalue())


class Setup:
    def __init__(self, browser, **files):
        self.browser = browser
        self.url = browser.post("/new/", files).url

    def send(self, do="open", to="", **answers):
        form = filled_in(self.browser.get(self.url), "do") | answers | {"do": do}
        response = self.browser.post(self.url + to, form)
        run_jobs()
        page = self.browser.get(response.url, follow=True) if response.get("Location") else response
        self.text = html.unescape(page.text)
        return page

    def open(self, **answers):
        page = self.send(**answers)
        assert page.resolver_match.url_name == "overview", (
            page.context["job"] or page.context["form"].errors
        )
        return page.context["campaign"]


def texts(campaign):
    return {
        (record.key, output.system): output.text
        for record in stored_records(campaign)
        for output in record.outputs
    }


def test_three_outputs_become_a_link_with_every_default_left_alone(owner, settings):
    setup = Setup(owner, outputs=[lines("a"), lines("b"), lines("c")], source=lines("source"))
    campaign = setup.open()
    assert (campaign.state, campaign.systems) == ("open", ["a", "b", "c"])
    assert f"/join/{campaign.join_code}" in setup.text
    assert not list(settings.MEDIA_ROOT.rglob("*.txt"))
    owner.post(setup.url, {"do": "open"})
    run_jobs()
    assert Campaign.objects.count() == 1


def test_no_raters_is_not_taken_for_the_default(owner):
    setup = Setup(owner, outputs=[lines("a"), lines("b")], source=lines("source"))
    assert setup.open(raters_per_item=0).spec.raters_per_item == 0


@pytest.mark.parametrize(
    ("names", "systems", "language"),
    [
        (["AIRC.de.txt", "GPT-3.5.de.txt"], ["AIRC", "GPT-3.5"], "de"),
        (["a.zh", "b.zh"], ["a", "b"], "zh"),
        (["gemma.it.txt", "gemma.pt.txt"], ["gemma.it", "gemma.pt"], ""),
        (["de.txt", "b.v2.txt"], ["de", "b.v2"], ""),
    ],
)
def test_file_names_suggest_the_systems_and_the_languages(owner, names, systems, language):
    sent = [file(name, f"{name}\n") for name in names]
    campaign = Setup(owner, outputs=sent, source=lines("source.en", 1)).open()
    assert campaign.systems == systems
    assert (campaign.spec.source_language, campaign.spec.language) == ("en", language)


def test_files_of_one_name_from_two_folders_are_two_systems(owner):
    setup = Setup(owner, outputs=[file("out.txt", "first\n"), file("out.txt", "second\n")])
    setup.send(system_0="A", system_1="A")
    assert "a name of its own" in setup.text
    assert texts(setup.open(system_0="A", system_1="B")) == {
        ("1", "A"): "first",
        ("1", "B"): "second",
    }


def test_columns_are_mapped_in_a_preview_before_anything_is_stored(owner):
    table = "Kennung;Wer;Was\n007;NA;größer\n007;B;kleiner\n".encode("cp1252")
    setup = Setup(owner, outputs=file("table.csv", table))
    assert "größer" in owner.get(setup.url).text
    assert Campaign.objects.count() == 0
    campaign = setup.open(
        **{"column-item": "Kennung", "column-system": "Wer", "column-output": "Was"}
    )
    assert texts(campaign) == {("007", "NA"): "größer", ("007", "B"): "kleiner"}


def test_a_table_for_each_model_with_missing_ids_becomes_pairs_of_one_prompt(owner):
    ids = {"w": [1, 2, 3, 4], "x": [4, 3, 2, 1], "y": [2, 4, 1], "z": [3, 1, 2, 4]}
    rows = {
        model: [{"id": n, "prompt": f"Question {n}", "response": f"{model} on {n}"} for n in own]
        for model, own in ids.items()
    }
    setup = Setup(owner, outputs=[json_lines(model, own) for model, own in rows.items()])
    assert "y lacks 1 of 4 ids" in setup.send().context["job"].error
    campaign = setup.open(missing="drop_item", raters_per_item=1)
    assert (campaign.protocol.name, campaign.protocol.markdown) == ("pairwise", True)
    name = campaign.protocol.questions[0].name
    tasks = raters(campaign, 1)[0].answer(lambda _task: {"a": {name: 1}, "b": {name: 2}})
    assert len(tasks) == 3 * 6
    for task in tasks:
        assert [output["text"][-1] for output in task["outputs"]] == [task["source"][-1]] * 2


def test_an_estimate_of_a_sample_stores_nothing_and_matches_the_campaign(owner):
    domains = file("domain.txt", "news\n" * 10 + "chat\n" * 10)
    setup = Setup(owner, outputs=[lines("a", 20), lines("b", 20)], tags=domains)
    setup.send("estimate", sample=6, sample_by="domain")
    assert "6 items and 2 systems make 12 screens and 36 tasks" in setup.text
    assert Campaign.objects.count() == 0
    campaign = setup.open()
    assert campaign.slots.count() == 36
    assert (
        sorted(item.tags["domain"] for item in campaign.items.all()) == ["chat"] * 3 + ["news"] * 3
    )


def test_own_questions_and_instructions_reach_the_preview_and_the_annotator(owner):
    own = {
        "protocol": "rating",
        "instructions": "Mind the **tone**.",
        "question-TOTAL_FORMS": 2,
        # The first row was added and removed again.
        "question-1-name": "politeness",
        "question-1-type": "scale",
        "question-1-prompt": "How polite is it?",
        "question-1-labels": "Rude\r\nPlain\r\nPolite",
    }
    setup = Setup(owner, outputs=lines("a"), source=lines("source"))
    setup.send(to="preview", **own)
    assert all(part in setup.text for part in ("How polite is it?", "<strong>tone</strong>", "a 1"))
    [question] = raters(setup.open(**own), 1)[0].work()["task"]["questions"]
    assert [option["label"] for option in question["options"]] == ["Rude", "Plain", "Polite"]


def test_every_preset_has_a_preview_even_without_files(owner):
    setup = Setup(owner, send="nothing")
    form = filled_in(owner.get(setup.url), "do")
    for preset in presets():
        page = owner.post(setup.url + "preview", form | {"protocol": preset.name})
        assert page.context.get("preview"), (preset.name, page.context.get("message"))
        assert page["X-Frame-Options"] == "SAMEORIGIN"


def test_a_draft_with_media_from_a_zip_is_previewed_and_then_opened(owner):
    picture = (ROOT / "docs" / "images" / "report.png").read_bytes()
    table = file("captions.csv", "item,system,image,output\n1,A,cat.png,A cat\n1,B,cat.png,A dog\n")
    setup = Setup(owner, outputs=table, media_zip=zipped({"pictures/cat.png": picture}))
    campaign = setup.open(do="draft", protocol="caption_quality")
    home, [rater] = f"/campaigns/{campaign.slug}/", raters(campaign, 1)
    assert "data:image/png;base64," in owner.get(home + "preview/1/screen").text
    assert rater.work()["task"] is None
    owner.post(home, {"state": "open"})
    assert rater.work()["task"]["media"][0]["kind"] == "image"


def test_a_campaign_file_finds_its_files_without_their_folders_and_can_be_mended(owner):
    mistaken = file("news.yaml", CAMPAIGN_FILE + "raters_per_iten: 2\n")
    setup = Setup(owner, send="whole", campaign=mistaken, data_files=[lines("a"), lines("b")])
    assert setup.send().context["job"].error.startswith("news.yaml, line 5")
    assert texts(setup.open(text=CAMPAIGN_FILE))["2", "B"] == "b 2"


def test_a_zip_with_two_language_pairs_gives_two_campaigns_and_one_table(owner):
    pairs = "name: wmt\nprotocol: direct_assessment\nraters_per_item: 1\npairs: [en-de, en-zh]\n"
    members = {"study/wmt.yaml": pairs + 'data: {systems: {A: "{pair}/a.txt", B: "{pair}/b.txt"}}'}
    for pair in ("en-de", "en-zh"):
        members |= {f"study/{pair}/{s}.txt": f"{s} {pair} 1\n{s} {pair} 2\n" for s in "ab"}
    setup = Setup(owner, send="whole", campaign=zipped(members))
    series = setup.send().request["PATH_INFO"]
    assert "The table appears with the first answers" in setup.text
    for campaign, level in zip(Campaign.objects.order_by("slug"), (71, 33), strict=True):
        raters(campaign, 1)[0].answer(score(level))
    owner.get(series)
    run_jobs()
    for page in (owner.get(series), owner.get(series, {"format": "tex"})):
        assert all(part in page.text for part in ("en-de", "en-zh", "71.0", "33.0"))


def test_reuse_is_offered_from_ones_own_campaigns(owner):
    earlier = Setup(owner, outputs=lines("a", 4)).open(raters_per_item=1)
    raters(earlier, 1)[0].answer(score(60))
    setup = Setup(owner, outputs=[lines("a", 4), lines("b", 4)])
    setup.open(reuse=earlier.slug, raters_per_item=1)
    assert f"4 judgments of 4 screens come from {earlier.slug}" in setup.text


def test_an_upload_cannot_name_a_file_outside_itself(owner, tmp_path):
    (tmp_path / "private.txt").write_text("private\n")
    setup = Setup(owner, outputs=lines("a", 1))
    for name in (tmp_path / "private.txt", "../../../../../private.txt"):
        more = f"data: {{source: '{name}'}}"
        assert setup.send(more=more).context["job"].state == "failed"
        assert '"private"' not in setup.send(to="preview", more=more).text
    assert Campaign.objects.count() == 0


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: file("study.zip", "no archive"), "cannot be unpacked"),
        (lambda: zipped({"a.yaml": "x"}, zipfile.ZIP_BZIP2), "cannot be unpacked"),
        (lambda: zipped({"a.yaml": "x" * 3 * limits.MEGABYTE}), "more than 2 MB"),
        (lambda: zipped({"../../../../../escaped.txt": "x"}), "one campaign file"),
        (lambda: file("large.yaml", "x" * 3 * limits.MEGABYTE), "more than 2 MB"),
        (lambda: file("x" * 230 + ".yaml", "x"), "shorter, plainer name"),
    ],
)
def test_a_bad_upload_is_refused_and_leaves_no_file(owner, tmp_path, monkeypatch, make, reason):
    for limit in ("FILE_BYTES", "UNZIPPED_BYTES"):
        monkeypatch.setattr(limits, limit, 2 * limits.MEGABYTE)
    assert reason in owner.post("/new/", {"send": "whole", "campaign": make()}).text
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
