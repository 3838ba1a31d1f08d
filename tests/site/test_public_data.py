"""Public data with known answers, through a whole campaign."""

import csv
import io
import json

import pytest
import yaml

from annotations.analysis.reports import current_report
from tests.support.campaigns import raters


def campaign_file(folder, **settings):
    (folder / "campaign.yaml").write_text(yaml.safe_dump({"name": "public", **settings}))
    return folder / "campaign.yaml"


@pytest.mark.parametrize("language", ["de", "zh"])
def test_wmt23_imports_and_gives_its_bleu_and_chrf(launch, data, tmp_path, language):
    folder = data / "texts" / f"wmt23-en-{language}"
    files = {
        "source": str(folder / "source.en.txt"),
        "references": [str(folder / f"refA.{language}.txt")],
        "systems": {path.name.split(".")[0]: str(path) for path in folder.glob("systems/*")},
    }
    settings = {"protocol": "direct_assessment", "language": language, "metrics": ["bleu", "chrf"]}
    report = current_report(launch(campaign_file(tmp_path, data=files, **settings)))
    scores = {metric["name"]: metric["systems"] for metric in report["metrics"]}
    expected = json.loads((folder / "expected.json").read_text("utf-8"))["sacrebleu"]["corpus"]
    for metric in ("bleu", "chrf"):
        wanted = {system: expected[system][metric] for system in files["systems"]}
        # AIRC's file starts with a byte-order mark, which sacrebleu takes for a letter.
        assert scores[metric] == pytest.approx(wanted, abs=1e-4)


def test_post_edits_sent_through_the_api_give_every_official_hter(launch, data, tmp_path, evalhub):
    folder = data / "texts" / "mlqe-pe-en-de"
    sources, edits, official = (
        (folder / name).read_text("utf-8").removesuffix("\n").split("\n")
        for name in ("source.txt", "postedit.txt", "official_hter.txt")
    )
    files = {"source": str(folder / "source.txt"), "systems": {"mt": str(folder / "mt.txt")}}
    settings = {"protocol": "post_edit", "language": "de", "pretokenized": True}
    campaign = launch(campaign_file(tmp_path, data=files, raters_per_item=1, **settings))
    edit_of = dict(zip(sources, edits, strict=True))
    raters(campaign, 1)[0].answer(lambda task: {"a": {"edit": edit_of[task["source"]]}})
    for what in ("judgments", "gold"):
        rows = csv.DictReader(io.StringIO(evalhub("export", campaign.slug, "--what", what).out))
        rows = sorted(rows, key=lambda row: int(row["item"]))
        hter = [float(row["value"]) for row in rows]
        assert hter == pytest.approx([float(value) for value in official], abs=1e-6)
        assert [row["edit"] for row in rows] == edits
