"""The manual's examples work, and its lists match the code."""

import re
import zipfile

import pytest

from evalhub.formats import limits
from evalhub.formats.campaign_file import CampaignFile, Data
from evalhub.formats.campaign_reading import read_campaign_file
from evalhub.formats.items import read_items
from evalhub.formats.judgments import read_judgments
from evalhub.formats.names import columns_named
from evalhub.formats.output_mapping import ITEM_ROLES
from evalhub.outbound.bots import bots_of
from evalhub.protocols import OVERRIDES
from tests.support.manual import blocks, campaign_file, page

CAMPAIGN_FILES = [
    *blocks("files", "yaml"),
    *blocks("reference/input-files", "yaml"),
    *blocks("reference/campaign-file", "yaml"),
]


@pytest.mark.parametrize("example", CAMPAIGN_FILES, ids=lambda text: text.split()[1])
def test_each_campaign_file_imports(write, tmp_path, example):
    for name in ("source", "ref", "a", "b", "a.en-de", "b.en-de", "a.en-zh", "b.en-zh"):
        write(f"{name}.txt", f"{name} one\n{name} two\n")
    for name in "ab":
        write(f"{name}.jsonl", [{"id": n, "prompt": "Why?", "response": name} for n in (1, 2)])
    write("captions.csv", "id,system,output,image\n1,A,A cat,1.png\n2,A,A dog,1.png\n")
    write("outputs.csv", "id,system,output,domain\n1,A,w,a\n2,A,x,b\n")
    with zipfile.ZipFile(tmp_path / "images.zip", "w") as archive:
        archive.writestr("1.png", "")
    for spec in read_campaign_file(write("campaign.yaml", example)):
        items = list(read_items(spec, tmp_path))
        assert len(items) == 2
        for item in items:
            spec.build_protocol().check_item(item)


@pytest.mark.parametrize(("name", "place"), [("questions", 0), ("planning", 1), ("judges", 0)])
def test_settings_that_a_guide_adds_are_accepted(write, name, place):
    start = "name: study\nprotocol: direct_assessment\ndata: outputs.csv\n"
    (spec,) = read_campaign_file(write("campaign.yaml", start + blocks(name, "yaml")[place]))
    assert spec.build_protocol().questions


def test_the_live_chat_names_its_bots(write):
    (spec,) = read_campaign_file(write("campaign.yaml", campaign_file("llms", "live-bots")))
    assert list(bots_of(spec)) == ["baseline", "tuned"]


def test_each_table_of_judgments_is_read(write):
    tables = blocks("reference/judgment-files", "csv")
    studies = [read_judgments(write("j.csv", text))[""] for text in tables]
    assert [(study.design.protocol, len(study.observations)) for study in studies] == [
        ("direct_assessment", 2),
        ("rating", 2),
        ("rating", 2),
        ("classification", 5),
        ("pairwise", 2),
    ]


def test_every_key_and_role_is_documented():
    keys = {*CampaignFile.model_fields, *Data.model_fields, *OVERRIDES, *ITEM_ROLES}
    documented = page("reference/campaign-file") + page("reference/input-files")
    assert {key for key in keys if f"`{key}`" not in documented} == {"overrides", "series"}


def test_the_usual_names_are_known():
    table = page("reference/judgment-files").split("| Role | Also known as |")[1].split("\n\n")[0]
    for role, *names in (re.findall("`(.+?)`", row) for row in table.splitlines()[2:]):
        assert set(columns_named(role, names)) == set(names)


def test_every_limit_is_stated():
    stated = page("reference/input-files").split("## Limits")[1]
    for name, value in vars(limits).items():
        if name.isupper() and name != "MEGABYTE":
            figure = f"{value // limits.MEGABYTE:,} MB" if "BYTES" in name else f"{value:,} "
            assert figure in stated, name
