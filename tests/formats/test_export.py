import csv
import io
import json
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from evalhub.core.criteria import Criterion
from evalhub.core.study import OBSERVATION_COLUMNS, Design, observation_frame
from evalhub.errors import InputError
from evalhub.formats.export import SUFFIXES, write_judgments, write_table
from evalhub.formats.judgments import read_judgments
from evalhub.protocols import load_protocol

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", "\r=1", " =1", "＝1", "'=1"]
DESIGN = Design(
    "mine",
    (Criterion("wit", "ordinal", False, 1, 7), Criterion("mood", "nominal")),
    tags=("language",),
    exclusions={"bo": "too quick"},
    options={"threshold": 0.5},
    language="zh",
    seed=5,
)


def judgment(**changes):
    row = {"item": "007", "system": "NA", "rater": "null", "criterion": "wit", "value": 1 / 3 + 1}
    row |= {"kind": "real", "seconds": 2.5, "excluded": False, "task": "t", "output": "o"}
    return row | {"position": 0, "time": "2025-01-02T03:04:05+00:00", "language": "诗", **changes}


def exported(folder, rows, design=DESIGN, format="csv"):
    columns = list(dict.fromkeys([*OBSERVATION_COLUMNS, *(name for row in rows for name in row)]))
    path = folder / f"export{SUFFIXES[format]}"
    path.write_bytes(b"".join(write_judgments(rows, columns, design, format)))
    return path


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_an_export_reads_back_with_its_design(tmp_path, format):
    rows = [
        judgment(edits=3),
        judgment(criterion="mood", value="1.0", part="2"),
        judgment(rater="bo", excluded=True, kind="repeat", seconds=None),
    ]
    [study] = read_judgments(exported(tmp_path, rows, format=format)).values()
    pd.testing.assert_frame_equal(study.observations, observation_frame(rows), check_dtype=False)
    assert replace(study.design, notes=()) == DESIGN


def test_withdrawn_and_superseded_rows_do_not_count(tmp_path):
    rows = [judgment(withdrawn=True), judgment(status="superseded"), judgment(value=5)]
    assert list(read_judgments(exported(tmp_path, rows))[""].observations["value"]) == [5]


def test_an_export_still_reads_without_the_row_that_held_its_design(tmp_path):
    path = exported(tmp_path, [judgment(), judgment(value=5)])
    header, _first, second = path.read_text().splitlines()
    path.write_text(f"{header}\n{second}\n")
    assert list(read_judgments(path)[""].observations["value"]) == [5]


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@given(
    text=st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1, max_size=30)
    | st.sampled_from(FORMULAS)
)
@example(text='a\r\nb\r\r\n"c";\td\u2028')
@example(text="NA")
def test_any_text_reads_back_unchanged(tmp_path_factory, format, text):
    row = judgment(item=text, system=text, rater=text, criterion="mood", value=text, edit=text)
    path = exported(tmp_path_factory.mktemp("any"), [row], format=format)
    read = read_judgments(path)[""].observations.iloc[0]
    assert [read[name] for name in ("item", "system", "rater", "value", "edit")] == [text] * 5


def test_formulas_stay_text_and_numbers_stay_numbers():
    rows = [{"=head": text} for text in [*FORMULAS, -1.5, "-3", "it's"]]
    text = b"".join(write_table(rows, ["=head"], mark=False)).decode()
    cells = [row[0] for row in csv.reader(io.StringIO(text, newline=""))]
    assert cells == ["'=head", *(f"'{formula}" for formula in FORMULAS), "-1.5", "-3", "it's"]


def test_csv_opens_in_excel_and_pandas(tmp_path):
    path = exported(tmp_path, [judgment(system='系统, "一";\n二', seconds=float("nan"))])
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    [row] = pd.read_csv(path).to_dict("records")
    assert (row["item"], row["system"], row["excluded"]) == (7, '系统, "一";\n二', False)
    assert row["value"] == pytest.approx(4 / 3, abs=1e-15)


def test_rows_are_taken_only_as_they_are_written():
    rows = iter([judgment()] * 5000)
    assert next(write_judgments(rows, OBSERVATION_COLUMNS, DESIGN))
    assert len(list(rows)) > 4000


SPANS = [
    {"start": 2, "end": 6, "severity": "major", "category": "Accuracy/Addition", "side": "output"},
    {
        "start": 6,
        "end": 7,
        "severity": "minor",
        "category": "Fluency/Punctuation",
        "side": "output",
    },
    {"start": None, "end": None, "severity": "minor", "category": "Other", "side": "missing"},
]


@pytest.mark.parametrize("format", ["mqm", "appraise"])
def test_error_spans_survive_the_layouts_of_other_tools(tmp_path, format):
    design = Design("mqm", load_protocol("mqm").criteria())
    texts = {"criterion": "mqm", "source": '"Hi\tthere', "text": "😀 Welt."}
    rows = [
        judgment(system="=A", spans=json.dumps(SPANS), value=6.1, **texts),
        judgment(system="B", spans="[]", value=0, **texts),
        judgment(system="B", rater="bo", excluded=True, spans="[]", value=0, **texts),
    ]
    path = exported(tmp_path, rows, design, format)
    assert ("😀 <v>Welt</v>." if format == "mqm" else '""end_i"": 5') in path.read_text()
    read = read_judgments(path)[""].observations
    assert list(zip(read["system"], read["value"], strict=True)) == [("=A", 6.1), ("B", 0)]
    assert json.loads(read["spans"][0]) == SPANS


def test_scores_export_to_appraise_with_their_times(tmp_path):
    design = Design("direct_assessment", load_protocol("direct_assessment").criteria())
    rows = [judgment(criterion="score", value=73.0)]
    text = exported(tmp_path, rows, design, "appraise").read_text()
    assert text == "null,NA,007,TGT,und,und,73,007,False,1735787042.5,1735787045.0\n"


@pytest.mark.parametrize("format", ["mqm", "appraise", "xml"])
def test_a_format_that_cannot_hold_the_judgments_is_refused_before_any_byte(format):
    with pytest.raises(InputError):
        write_judgments([judgment()], OBSERVATION_COLUMNS, DESIGN, format)


def test_exports_of_two_languages_are_not_pooled(tmp_path_factory):
    paths = [
        exported(tmp_path_factory.mktemp(code), [judgment()], replace(DESIGN, language=code))
        for code in ("de", "zh-hans")
    ]
    languages = {name: study.design.language for name, study in read_judgments(paths).items()}
    assert languages == {"de": "de", "zh-hans": "zh-hans"}


KINDS_OF_CELL = [
    st.text("a1 ,;\"'=-\t\n", max_size=3),
    st.floats(),
    st.integers(-2, 2),
    st.booleans(),
]


@given(
    st.sampled_from([*KINDS_OF_CELL, st.one_of(KINDS_OF_CELL)]).flatmap(
        lambda kind: st.lists(kind | st.none(), max_size=6)
    )
)
@example([1, 1.0, True])
@example([0.0, -0.0, -1e-9, float("nan")])
def test_a_cell_is_written_alike_whatever_else_is_in_its_column(values):
    def body(column):
        rows = [{"item": "i", "value": one} for one in column]
        return b"".join(write_table(rows, ["item", "value"])).partition(b"\n")[2]

    # Beside a list, each is written by the general rule.
    assert body(values) + b"i,[]\n" == body([*values, []])
