import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from evalhub.core import i18n
from evalhub.errors import InputError
from evalhub.report.blocks import Plot
from evalhub.report.build import build_report
from evalhub.report.layout.methods import methods_paragraph
from evalhub.report.model import Report
from evalhub.report.render.formats import (
    MEDIA_TYPES,
    combined_table,
    render,
    render_fragment,
    write_report,
)
from evalhub.report.render.html import as_fragment
from tests.report.studies import LABEL, judgments, outputs_of, study

MARKUP = r"[1]<script>alert(1)</script> \input{x} $a_b$ 5% & #^~" + "\x1b[2J"
NAMES = {"A": MARKUP, "B": "通义千问", "C": "نظام الترجمة"}


@pytest.fixture(scope="module")
def report():
    rows = judgments().replace({"system": NAMES, "rater": {"r0": MARKUP}})
    outputs = outputs_of(rows, lambda item, system: f"{MARKUP} {item}")
    return build_report(study(rows, outputs=outputs, title=MARKUP, language="zh"))


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.names, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.names.add(tag)
        self.attributes |= {name for name, _value in attrs}

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("format", MEDIA_TYPES)
def test_every_format_is_made_from_the_json_alone_and_is_the_same_each_time(report, format):
    stored = Report.from_dict(json.loads(render(report, "json")))
    assert render(stored, format) == render(report, format)


def test_the_page_opens_with_the_answer_then_chart_table_and_method(report):
    html = render_fragment(report)
    places = [
        html.index(mark) for mark in ("report-answer", "report-chart", "<table", "mixed model")
    ]
    assert places == sorted(places)


def test_imported_text_stays_text_on_the_page(report):
    fragment = Tags(render_fragment(report))
    assert MARKUP in fragment.text
    assert not {"script", "style"} & fragment.names
    assert "style" not in fragment.attributes
    whole = Tags(render(report, "html").decode())
    assert not {"script", "link", "img"} & whole.names


def test_a_plot_needs_no_inline_style():
    def draw(axes):
        axes.scatter([1, 2], [3, 4])
        axes.set_xlabel(MARKUP + "中文")

    html = as_fragment([Plot("Dots", draw), Plot("Dots", draw)], "")
    found = Tags(html)
    assert {"svg", "use"} <= found.names
    assert "style" not in found.names | found.attributes
    assert "<script>alert(1)</script>" in found.text
    ids = re.findall(r' id="([^"]+)"', html)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="#([^"]+)"', html)) <= set(ids)


def test_imported_text_stays_text_in_latex(report):
    tex = render(report, "tex").decode().replace(r"\allowbreak{}", "").split(r"\label")[0]
    assert r"\textbackslash{}input\{x\} \$a\_b\$ 5\% \& \#\textasciicircum{}" in tex
    assert " {[}1{]}" in tex
    assert "XeLaTeX" in tex
    rows = [line for line in tex.splitlines() if line.endswith(r"\\")]
    assert [len(re.findall(r"(?<!\\)&", row)) for row in rows] == [3] * 4
    assert tex.count(r"\midrule") == 3


def test_the_terminal_gets_no_control_characters_and_wide_names_line_up(report):
    text = render(report, "txt").decode()
    assert "\x1b" not in text
    chinese, arabic = (
        next(x for x in text.splitlines() if x.startswith(NAMES[n] + "  ")) for n in "BC"
    )
    assert len(chinese) + len(NAMES["B"]) == len(arabic)


@pytest.mark.filterwarnings("error")
def test_figures_have_a_glyph_for_chinese_and_arabic_names(report):
    assert ElementTree.fromstring(render(report, "svg")).tag.endswith("svg")
    pdf = render(report, "pdf")
    assert pdf.startswith(b"%PDF")
    assert b"/Type3" not in pdf


def test_a_stored_report_is_shown_in_the_readers_language(monkeypatch):
    rows = judgments()
    outputs = outputs_of(rows, lambda *_: "text")
    stored = build_report(study(rows[rows["system"] != "C"], outputs=outputs)).to_dict()
    catalogue = i18n.gettext.NullTranslations()
    message = "No counted judgments yet, so not ranked: %(systems)s."
    catalogue.gettext = lambda text: "未排名：%(systems)s。" if text == message else text
    monkeypatch.setattr(i18n, "_catalogue", lambda language: catalogue)
    assert "未排名：C。" in render_fragment(Report.from_dict(stored))


def test_the_combined_table_has_a_column_for_each_language_pair():
    reports = {
        "en-de": build_report(study(judgments())),
        "en-zh": build_report(study(judgments(gaps=(0, 12)))),
    }
    lines = combined_table(reports, "txt").splitlines()
    assert lines[1].split() == ["System", "en-de", "en-zh"]
    assert [re.findall(r"\(\d\)|–", line) for line in lines[3:6]] == [
        ["(1)", "(2)"],
        ["(2)", "(1)"],
        ["(3)", "–"],
    ]


def test_what_cannot_be_written_is_refused_and_leaves_no_file(tmp_path):
    labels = build_report(study(judgments(LABEL), LABEL))
    for name, words in (("report.docx", r"\.html"), ("figure.svg", "ranks no systems")):
        with pytest.raises(InputError, match=words):
            write_report(labels, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_stored_report_read_in_chinese_has_chinese_effects_and_spacing(report):
    stored = Report.from_dict(json.loads(json.dumps(report.to_dict())))
    with i18n.use_language("zh-hans"):
        text = Tags(render_fragment(stored)).text
        assert i18n._("rater × system") in text
        assert "。 " not in methods_paragraph(stored)
    assert "rater × system" not in text
