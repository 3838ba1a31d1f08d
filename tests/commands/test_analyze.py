import json
import subprocess
import sys

import pandas as pd
import pytest

from evalhub import analyze
from evalhub.errors import InputError
from tests.report.studies import judgments

COLUMNS = ["item", "system", "rater", "value"]


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "ratings.csv"
    judgments()[COLUMNS].to_csv(path, index=False)
    return path


def test_results_go_to_standard_output_and_remarks_to_standard_error(evalhub, tmp_path):
    path = tmp_path / "few.csv"
    judgments(raters=1, each=1)[COLUMNS].to_csv(path, index=False)
    finished = evalhub("analyze", path)
    assert finished.out.startswith("A is best")
    assert "warning: " in finished.err
    assert "warning" not in finished.out
    assert "Head to head" not in finished.out
    assert "Head to head" in evalhub("analyze", path, "--full").out


def test_a_path_rows_a_frame_and_the_command_give_the_same_figures(evalhub, path):
    printed = evalhub("analyze", path, "--json").json["criteria"]
    frame = pd.read_csv(path)
    for source in (path, str(path), frame, frame.to_dict("records")):
        assert analyze(source).to_dict()["criteria"] == printed


def test_the_library_starts_no_django(path):
    code = f"from evalhub import analyze; print(analyze({str(path)!r}))"
    code += "; import sys; assert 'django' not in sys.modules"
    printed = subprocess.run(
        [sys.executable, "-c", code], check=True, capture_output=True, encoding="utf-8"
    ).stdout
    assert printed.startswith("A is best")


def test_files_are_written_by_their_suffix(evalhub, path, tmp_path):
    outs = [f"--out={tmp_path / name}" for name in ("r.html", "r.json", "r.TEX")]
    assert evalhub("analyze", path, *outs, "--gold-out", tmp_path / "gold.jsonl").code == 0
    assert (tmp_path / "r.html").read_text("utf-8").startswith("<!DOCTYPE html>")
    assert r"\toprule" in (tmp_path / "r.TEX").read_text("utf-8")
    assert json.loads((tmp_path / "r.json").read_bytes())["design"]["n"] == 270
    gold = pd.read_json(tmp_path / "gold.jsonl", lines=True)
    assert (len(gold), set(gold["n"])) == (90, {3})


@pytest.mark.parametrize(
    ("option", "name", "words"),
    [
        ("--out", "report.docx", ".html"),
        ("--out", "missing/report.html", "does not exist"),
        ("--gold-out", "gold.xls", ".csv"),
        ("--gold-out", "ratings.csv", "overwrite"),
    ],
)
def test_a_bad_destination_is_refused_before_anything_is_written(
    evalhub, path, option, name, words
):
    before = path.read_bytes()
    finished = evalhub("analyze", path, option, path.parent / name)
    assert (finished.code, finished.out) == (2, "")
    assert words in finished.err
    assert [each.read_bytes() for each in path.parent.iterdir()] == [before]


def test_by_ranks_each_group_apart(evalhub, tmp_path):
    parts = {"news": judgments(gaps=(12, 0)), "chat": judgments(gaps=(0, 12))}
    path = tmp_path / "both.csv"
    pd.concat(rows[COLUMNS].assign(domain=name) for name, rows in parts.items()).to_csv(
        path, index=False
    )
    report = evalhub(
        "analyze", path, "--by", "domain", "--json", "--gold-out", tmp_path / "gold.csv"
    ).json
    for name, rows in parts.items():
        [alone] = analyze(rows[COLUMNS]).to_dict()["criteria"].values()
        [grouped] = report["groups"][name]["criteria"].values()
        assert grouped["systems"] == alone["systems"]
    assert set(pd.read_csv(tmp_path / "gold.csv")["group"]) == set(parts)
    text = evalhub("analyze", path, "--by", "domain").out
    assert "chat: B is significantly better than A" in text


def test_the_library_names_the_choices_for_an_unknown_method(path):
    with pytest.raises(InputError, match="default, wmt"):
        analyze(path, method="WMT22")
