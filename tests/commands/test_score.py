import pytest

from evalhub.formats.scores import read_scores
from evalhub.metrics import metric_names


@pytest.fixture
def write(tmp_path):
    def write(name, *lines):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return path

    return write


def test_chinese_is_recognised_without_a_language(evalhub, write):
    files = [write("a.zh.txt", "今天天气很好。"), "--reference", write("ref.txt", "今天天气不好。")]
    guessed, told = (evalhub("score", *files, "--json", *more) for more in ([], ["--language=zh"]))
    assert guessed.json == told.json
    assert "tok:zh" in told.json["systems"]["a.zh"]["bleu"]["signature"]
    assert "look like `zh`" in guessed.err
    assert "will be wrong" in evalhub("score", *files, "--language", "en").err


def test_references_repeat_and_segment_scores_read_back(evalhub, write, tmp_path):
    outputs = [write("x/out.txt", "a b", ""), write("y/out.txt", "c d", "e")]
    references = ["--reference", write("r1", "a b", "e"), "--reference", write("r2", "c d", "")]
    run = evalhub(
        "score", *outputs, *references, "--metric=rouge1,ter", "--segments", tmp_path / "s.csv"
    )
    assert [line.split() for line in run.out.splitlines()[:3]] == [
        ["system", "rouge1", "ter", "↓"],
        ["x/out.txt", "0.500", "33.33"],
        ["y/out.txt", "1.000", "0.00"],
    ]
    assert ("ter", "x/out.txt", "2", 100, "") in read_scores(tmp_path / "s.csv")


def test_one_failing_metric_leaves_the_others(evalhub, write):
    output = write("a.txt", "one two")
    run = evalhub("score", output, "--metric", "bleu,length", "--json")
    assert run.json["systems"]["a"]["length"]["score"] == 2
    assert run.json["systems"]["a"]["bleu"]["score"] is None
    assert "--reference" in run.err
    assert evalhub("score", output, "--metric", "bleu").code == 2


def test_unequal_files_are_refused_with_both_counts(evalhub, write):
    run = evalhub("score", write("a.txt", "x"), "--reference", write("r.txt", "x", "y"))
    assert run.code == 2
    assert "1 lines, but r.txt has 2" in run.err


def test_a_table_brings_its_own_references_and_knowledge(evalhub, write):
    table = write("t.csv", "item,system,output,reference,knowledge", "1,A,x y,x y,x", "1,B,z,x y,x")
    systems = evalhub("score", table, "--metric=rougeL,knowledge_precision", "--json").json[
        "systems"
    ]
    assert [[one["score"] for one in row.values()] for row in systems.values()] == [
        [1, 0.5],
        [0, 0],
    ]


def test_line_breaks_reach_rouge_lsum(evalhub, write):
    files = [write("a.txt", "c d<n>a b"), "--reference", write("r.txt", "a b<n>c d")]
    found = evalhub("score", *files, "--metric=rougeL,rougeLsum", "--line-break=<n>", "--json").json
    assert [one["score"] for one in found["systems"]["a"].values()] == [0.5, 1]


def test_the_list_shows_every_metric(evalhub):
    listed = evalhub("score", "--list").out.splitlines()[1:]
    assert [line.split()[0] for line in listed] == metric_names()
    assert all(row["description"] for row in evalhub("score", "--list", "--json").json)
