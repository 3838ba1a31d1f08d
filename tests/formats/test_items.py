import random
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from evalhub.errors import InputError
from evalhub.formats.campaign_reading import parse_campaign
from evalhub.formats.items import read_items


def texts(item):
    return {output.system: output.text for output in item.outputs}


def test_lines_become_items_and_an_empty_output_is_data(write, items):
    write("source.txt", "one\ntwo\u2028still two\n")
    write("ref.txt", "eins\nzwei")
    write("a.txt", "Eins\r\n\r\n")
    write("domain.txt", "news\nchat\n")
    data = {"source": "source.txt", "references": "ref.txt", "systems": {"A": "a.txt"}}
    first, second = items(data | {"tags": {"domain": "domain.txt"}})
    assert (first.key, first.references, texts(first)) == ("1", ["eins"], {"A": "Eins"})
    assert (second.source, texts(second)) == ("two\u2028still two", {"A": ""})
    assert second.tags == {"domain": "chat"}


def test_files_of_unequal_length_are_refused_with_both_counts(write, items):
    write("source.txt", "a\nb\nc\n")
    write("a.txt", "a\nb\n")
    with pytest.raises(InputError, match=r"a\.txt: This file has 2 lines, but source\.txt has 3"):
        items({"source": "source.txt", "systems": {"A": "a.txt"}})


def test_empty_lines_after_the_last_item_are_left_out_with_a_warning(write, items, warnings):
    write("source.txt", "a\nb\n")
    write("a.txt", "a\nb\n\n")
    assert len(items({"source": "source.txt", "systems": {"A": "a.txt"}})) == 2
    assert "after line 2" in warnings[0]


def test_a_table_gives_items_with_tags_where_they_belong(write, items):
    write(
        "t.csv",
        "item,system,output,source,domain,beam,logprob\n"
        "007,NA,x,s,news,1,-2.5\n7,NA,z,t,chat,1,\n007,null,,s,news,4,-1\n7,null,w,t,chat,4,\n",
    )
    first, second = items("t.csv")
    assert (first.key, second.key) == ("007", "7")
    assert texts(first) == {"NA": "x", "null": ""}
    assert first.tags == {"domain": "news"}
    assert [(one.tags, one.logprob) for one in first.outputs] == [
        ({"beam": "1"}, -2.5),
        ({"beam": "4"}, -1),
    ]


@pytest.fixture
def models(write):
    """Four models' answers in different orders. C lacks id 3, and D's answer to 5 is null."""
    for name in "ABCD":
        rows = [{"id": n, "prompt": f"q{n}", "response": f"{name} on q{n}"} for n in range(1, 9)]
        if name == "D":
            rows[4]["response"] = None
        random.Random(name).shuffle(rows)
        write(f"{name}.jsonl", [row for row in rows if (name, row["id"]) != ("C", 3)])
    return {"systems": {name: f"{name}.jsonl" for name in "ABCD"}}


def test_missing_outputs_are_listed_and_refused(models, items):
    with pytest.raises(InputError, match=r"(?s)C lacks 1 of 8 ids: 3\. D lacks .* 5\. .*drop_item"):
        items(models)


@pytest.mark.parametrize(("missing", "count", "outputs"), [("drop_item", 6, 24), ("keep", 8, 30)])
def test_tables_are_joined_by_id(models, items, warnings, missing, count, outputs):
    columns = {"item": "id", "source": "prompt", "output": "response"}
    found = items(models | {"missing": missing, "columns": columns})
    assert (len(found), sum(len(item.outputs) for item in found)) == (count, outputs)
    for item in found:
        assert item.source == f"q{item.key}"
        assert all(text == f"{system} on {item.source}" for system, text in texts(item).items())
    assert len(warnings) == 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"id": 1, "output": "x"}, {"id": "1", "output": "y"}], "line 2: B already has .* line 1"),
        ([{"id": 1, "prompt": "other", "output": "x"}], r"different source .*a\.jsonl, line 1"),
        ([{"id": 1, "words": "x"}], "(?s)id  words.*output: NAME"),
        ([{"output": "x"}], "item: NAME"),
        ([{"id": 1, "output": ["x", "y"]}], "(?s)holds lists or records.*output: output.0"),
    ],
)
def test_tables_that_cannot_be_joined_are_refused(write, items, rows, message):
    write("a.jsonl", [{"id": 1, "prompt": "q", "output": "x"}])
    write("b.jsonl", rows)
    with pytest.raises(InputError, match=message):
        items({"systems": {"A": "a.jsonl", "B": "b.jsonl"}})


def test_tables_without_ids_are_joined_by_their_prompts(write, items):
    for name, order in {"a": "xy", "b": "yx"}.items():
        write(f"{name}.jsonl", [{"instruction": q, "output": name + q} for q in order])
    found = items({"systems": {"A": "a.jsonl", "B": "b.jsonl"}})
    assert [texts(item) for item in found] == [{"A": "ax", "B": "bx"}, {"A": "ay", "B": "by"}]


@pytest.mark.parametrize("keys", [{"protocol": "ssa"}, {"protocol": "rating", "dialogue": True}])
def test_every_assistant_turn_is_an_item_with_only_the_turns_before_it(write, items, keys):
    roles = ["system", "user", "assistant", "user", "assistant", "user"]
    for bot in "AB":
        log = [{"role": role, "content": f"{bot}{n}"} for n, role in enumerate(roles)]
        write(f"{bot}.jsonl", [{"id": "d", "log": log}])
    data = {"systems": {"A": "A.jsonl", "B": "B.jsonl"}, "columns": {"messages": "log"}}
    found = items(data, **keys)
    assert [texts(item) for item in found] == [{"A": "A2"}, {"A": "A4"}, {"B": "B2"}, {"B": "B4"}]
    assert [turn["text"] for turn in found[1].context] == ["A1", "A2", "A3"]
    assert [item.document for item in found] == ["A/d", "A/d", "B/d", "B/d"]
    assert len({item.key for item in found}) == 4


def test_documents_come_in_reading_order_with_each_systems_own_neighbours(write, items):
    rows = [
        {"item": n, "system": s, "document": f"d{n // 10}", "source": f"s{n}", "output": f"{s}{n}"}
        for n in (9, 11, 8, 10, 7)
        for s in "AB"
    ]
    write("t.jsonl", rows)
    found = items({"table": "t.jsonl", "context_segments": 1})
    assert [item.key for item in found] == ["7", "8", "9", "10", "11"]
    assert found[1].outputs[1].context == [
        {"role": "before", "text": "B7", "source": "s7"},
        {"role": "after", "text": "B9", "source": "s9"},
    ]
    assert [turn["text"] for turn in found[2].outputs[0].context] == ["A8"]


def test_a_sample_is_stratified_and_does_not_depend_on_the_order_of_rows(write, items):
    rows = [
        {"id": n, "system": "A", "output": "x", "domain": "abbbc"[n % 5]} for n in range(1, 201)
    ]
    write("t.jsonl", rows)
    write("reversed.jsonl", rows[::-1])
    sample = {"n": 20, "by": "domain", "seed": 1}
    drawn = items("t.jsonl", sample=sample)
    assert Counter(item.tags["domain"] for item in drawn) == {"a": 4, "b": 12, "c": 4}
    keys = {item.key for item in drawn}
    assert {item.key for item in items("reversed.jsonl", sample=sample)} == keys
    assert {item.key for item in items("t.jsonl", sample=sample | {"seed": 2})} != keys
    with pytest.raises(InputError, match="The tags are: domain"):
        items("t.jsonl", sample={"n": 5, "by": "genre"})


@pytest.mark.parametrize(("sample", "documents"), [(10, 3), ({"n": 2, "unit": "document"}, 2)])
def test_a_sample_keeps_documents_whole(write, items, sample, documents):
    write("a.txt", "x\n" * 40)
    write("test.docs", "".join(f"news\td{n // 4}\n" for n in range(40)))
    found = items({"systems": {"A": "a.txt"}, "documents": "test.docs"}, sample=sample)
    assert list(Counter(item.document for item in found).values()) == [4] * documents
    assert found[0].tags == {"domain": "news"}


def test_a_table_of_several_language_pairs_is_never_pooled(write, items, tmp_path):
    write("t.csv", "lp,id,system,output\nen-de,1,A,Hallo\nen-zh,1,A,你好\n")
    with pytest.raises(InputError, match="pairs:\n- en-de\n- en-zh"):
        items("t.csv")
    campaign = {"name": "n", "protocol": "rating", "data": "t.csv", "pairs": ["en-de", "en-zh"]}
    found = [list(map(texts, read_items(spec, tmp_path))) for spec in parse_campaign(campaign)]
    assert found == [[{"A": "Hallo"}], [{"A": "你好"}]]


def test_media_come_from_a_zip_and_belong_to_the_item_or_the_output(write, items, tmp_path):
    with zipfile.ZipFile(tmp_path / "media.zip", "w") as archive:
        for name in ("猫.png", "a/1.wav", "b/1.wav"):
            archive.writestr(f"folder/{name}", name)
    write("t.csv", "id,system,output,image,audio\n1,A,x,猫.png,a/1.wav\n1,B,y,猫.png,b/1.wav\n")
    [item] = items({"table": "t.csv", "media": "media.zip"})
    files = [*item.media, *(file for output in item.outputs for file in output.media)]
    assert [(file["kind"], Path(file["location"]).read_text()) for file in files] == [
        ("image", "猫.png"),
        ("audio", "a/1.wav"),
        ("audio", "b/1.wav"),
    ]


@pytest.mark.parametrize(
    ("name", "message"),
    [("gone.png", "line 2: There is no single file"), ("a.svg", "line 2: a.svg cannot be shown")],
)
def test_media_that_cannot_be_shown_are_refused(write, items, name, message):
    write("t.csv", f"id,system,output,image\n1,A,x,{name}\n")
    with pytest.raises(InputError, match=message):
        items("t.csv")


@pytest.mark.parametrize("data", ["../elsewhere.csv", "t.csv", {"systems": {"A": "../a.txt"}}])
def test_an_upload_names_only_its_own_files(write, items, data):
    write("t.csv", "id,system,output,image\n1,A,x,../elsewhere.png\n")
    with pytest.raises(InputError, match="not among the uploaded files"):
        items(data, confined=True)


def test_cells_hold_facts_questions_content_units_and_spans(write, items):
    question = {"question": "Who?", "options": ["Ana", "Bo"], "answer": "Bo"}
    row = {
        "id": 1,
        "system": "A",
        "output": "Bo won",
        "context": ["Hi", "Hello", "Who won?"],
        "facts": "name[Blue Spice], area[riverside]",
        "questions": [question],
        "content_units": "Bo won\nIt rained",
        "spans": '[{"start_i": 0, "end_i": 1, "severity": "Minor"}, {"start_i": "missing"}]',
    }
    write("t.jsonl", [row])
    [item] = items("t.jsonl")
    assert [turn["role"] for turn in item.context] == ["user", "assistant", "user"]
    assert item.material["facts"] == [["name", "Blue Spice"], ["area", "riverside"]]
    assert item.material["questions"] == [question]
    assert [unit["text"] for unit in item.material["content_units"]] == ["Bo won", "It rained"]
    spans = item.outputs[0].material["spans"]
    assert [(span["side"], span["end"]) for span in spans] == [("output", 2), ("missing", None)]


@pytest.mark.parametrize(
    ("folder", "files", "counts"),
    [
        ("usr-topicalchat", "responses.jsonl", (60, 360, 1)),
        (
            "thumb-coco",
            {"table": "outputs.jsonl", "references": "references.jsonl"},
            (500, 2500, 4),
        ),
        ("realsumm", {"table": "summaries.jsonl.gz", "items": "documents.jsonl"}, (100, 2500, 1)),
    ],
)
def test_public_tables_import_as_they_are(data, folder, files, counts):
    [spec] = parse_campaign({"name": "n", "protocol": "rating", "data": files})
    found = list(read_items(spec, data / "texts" / folder))
    outputs = sum(len(item.outputs) for item in found)
    assert (len(found), outputs, len(found[0].references)) == counts


def test_names_that_differ_in_case_are_one_system_unless_an_item_holds_both(write, items, warnings):
    write("t.csv", "id,system,output\n1,oak,a\n2,ＯＡＫ,b\n1,Elm,c\n1,ELM,d\n2,Elm,e\n2,ELM,f\n")
    assert texts(items("t.csv")[1]) == {"oak": "b", "Elm": "e", "ELM": "f"}
    assert warnings == ["ＯＡＫ is read as the system oak."]
