"""Tables, charts, references and the methods paragraph, as a paper would print them."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager

from evalhub.core.i18n import use_language
from evalhub.core.study import MetricScores
from evalhub.errors import InputError
from evalhub.protocols import presets
from evalhub.release.datasheet import sheet
from evalhub.release.parts import Setup
from evalhub.report.analysis import grouped
from evalhub.report.build import build_report
from evalhub.report.layout.methods import methods_paragraph
from evalhub.report.layout.paper import appendix_tables
from evalhub.report.model import Report
from evalhub.report.render import figures
from evalhub.report.render.bibliography import protocol_entries
from evalhub.report.render.formats import formats_for, render
from evalhub.report.render.latex import as_latex
from evalhub.report.reproduction import as_original
from tests.report.studies import BINARY, LABEL, LIKERT, RANK, SCORE, judgments, outputs_of, study
from tests.support.needs import need

LONG = {"A": "meta-llama/Meta-Llama-3.1-70B-Instruct_sft_2024-08-01", "B": r"50% & #1 {x}_y^~\ <z>"}
CONDUCT = {"panel": "prolific", "raters": 8, "consented": 8, "practice_tasks": 2, "test_tasks": 5}
CONDUCT |= {"pass_mark": 0.8, "currency": "GBP", "reward": 4.5, "median_per_hour": 11.25}
# The page of ACL's style, in Computer Modern, which is wider than its Times.
PAGE = r"""\documentclass[11pt,a4paper,twocolumn]{article}
\usepackage[margin=2.5cm,columnsep=0.6cm]{geometry}
\usepackage{booktabs,graphicx}
\tracinglostchars=3 \extrafloats{100}
"""
CHINESE = r"""\usepackage{fontspec}\setmainfont{Noto Serif CJK SC}
\XeTeXlinebreaklocale "zh" \XeTeXlinebreakskip=0pt plus 1pt
"""


def preset(name):
    return next(one for one in presets() if one.name == name)


def several(criteria, items=4, **design):
    rows = [judgments(c, items=items, seed=n).replace(LONG) for n, c in enumerate(criteria)]
    parts = [study(one, criterion) for one, criterion in zip(rows, criteria, strict=True)]
    observations = pd.concat([part.observations for part in parts], ignore_index=True)
    design = replace(parts[0].design, criteria=tuple(criteria), **design)
    return replace(parts[0], observations=observations, design=design)


def with_metrics(given):
    outputs = outputs_of(given.observations, lambda item, system: f"{system} {item}")
    rng, names = np.random.default_rng(0), ("bleu", "ter", "Unbabel/wmt22-cometkiwi-da")
    outputs = outputs.assign(**{f"metric:{name}": rng.random(len(outputs)) for name in names})
    metrics = tuple(MetricScores(name, name != "ter") for name in names)
    return replace(given, outputs=outputs, metrics=metrics)


@pytest.fixture(scope="module")
def reports():
    scores = build_report(with_metrics(study(judgments(items=12))))
    cited = {"citation": preset("summary_quality").citation, "options": {"conduct": CONDUCT}}
    six = preset("summary_quality").criteria()
    many = judgments(gaps=(9, 0, -9, 4, 2), items=4, raters=3)
    many = pd.concat(many.assign(system=many["system"] + str(copy)) for copy in range(10))
    labels = judgments(LABEL, items=12)
    labels["value"] = [f"Mistranslation of kind {n % 12}" for n in range(len(labels))]
    text = replace(LABEL, name="comment", level="text")
    repeat = study(judgments(items=12, seed=1), options={"original": as_original(scores)})
    studies = {
        "ordinal": several(six, protocol="summary_quality", **cited),
        "mixed": with_metrics(several([SCORE, LIKERT, BINARY, RANK, LABEL])),
        "binary": study(judgments(BINARY, items=12).replace(LONG), BINARY),
        "rank": study(judgments(RANK, items=12, raters=2, each=2), RANK, protocol="ranking"),
        "nominal": study(labels, LABEL),
        "text": study(judgments(LABEL, items=3), text),
        "fifty systems": study(many),
        "repeat": repeat,
    }
    found = {name: build_report(one) for name, one in studies.items()} | {"interval": scores}
    codes = ["cs", "de", "es", "hi", "is", "ja", "ru", "uk", "zh"]
    return found | {"series": grouped({f"en-{code}": scores for code in codes})}


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-3000:]


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_every_table_fits_a_two_column_page(reports, language, tmp_path):
    need(shutil.which("pdflatex"), "LaTeX is not installed")
    parts, entries = [], {}
    with use_language(language):
        for number, report in enumerate(reports.values()):
            tex = render(report, "tex").decode() + as_latex(appendix_tables(report), [])
            assert tex.count(r"\caption{") == len(set(re.findall(r"\\label\{(.+)\}", tex)))
            if "pdf" in formats_for(report) and number < 1:
                (tmp_path / f"{number}.pdf").write_bytes(render(report, "pdf"))
                tex += rf"\begin{{figure*}}[p]\includegraphics{{{number}.pdf}}\end{{figure*}}"
            parts.append(tex.replace(r"\label{", rf"\label{{{number}"))
            entries |= dict(
                re.findall(r"(?ms)^(?=@\w+\{(\w+))(.*?^\})", render(report, "bib").decode())
            )
        answers = {"5.1": f"{LONG['B']}\nhttps://example.org/{'long/' * 20}"}
        setup = Setup(preset("summary_quality"), {}, answers=answers)
        parts.append(sheet.as_latex(sheet.datasheet(reports["ordinal"], setup)))
    for one in presets():
        entries |= protocol_entries(one.citation)
    (tmp_path / "references.bib").write_text("\n".join(entries.values()))
    body = "\n\\clearpage\n".join(parts)
    body = body if language == "en" else body.replace("70B", "通义千问")
    ending = r"\nocite{*}\bibliographystyle{plain}\bibliography{references}\end{document}"
    preamble = PAGE if language == "en" else PAGE + CHINESE
    (tmp_path / "paper.tex").write_text(rf"{preamble}\begin{{document}}{body}{ending}", "utf-8")
    if language == "en":
        run(tmp_path, "pdflatex", "-halt-on-error", "paper")
        run(tmp_path, "bibtex", "paper")
        assert "Warning" not in (tmp_path / "paper.blg").read_text()
    else:
        # Debian's XeLaTeX package brings 190 MB more, and adds only this format that we need.
        run(tmp_path, "xetex", "-ini", "-etex", "-halt-on-error", "xelatex.ini")
        run(tmp_path, "xetex", "-fmt=xelatex", "-no-pdf", "-halt-on-error", "paper")
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert re.findall(r"Overfull.*|Float too large.*|multiply.defined", log) == []
    assert body.count(r"\begin{table}") > 8 < body.count(r"\begin{table*}")


def test_the_three_tables_and_where_they_stand(reports):
    def floats(name):
        tex = render(reports[name], "tex").decode()
        return dict(re.findall(r"\\label\{tab:(.+)\}\n\\end\{(.+)\}", tex))

    assert floats("interval") == {"systems": "table", "metrics": "table*", "agreement": "table"}
    assert floats("ordinal").items() >= {"systems": "table*", "agreement": "table"}.items()
    assert list(floats("fifty systems"))[:2] == ["systems", "systems-2"]
    result = reports["interval"].criteria["score"]
    tex = render(reports["interval"], "tex").decode()
    assert all(
        f"{one['score']:.1f}" in tex and f"{one['low']:.1f}" in tex for one in result["systems"]
    )


def test_the_methods_paragraph_says_what_raters_did_and_how_they_were_treated(reports):
    assert (
        "Raters ranked the outputs on each screen from best to worst." in reports["rank"]["methods"]
    )
    for words in (
        "Raters rated responsiveness, grammaticality, non-redundancy,",
        "The protocol (summary quality) follows Dang (2005).",
        "recruited on Prolific. Every rater agreed to a consent form",
        "paid 4.50 GBP for completing the study. Their median pay came to 11.25 GBP an hour.",
    ):
        assert words in reports["ordinal"]["methods"]


def test_the_methods_paragraph_is_wholly_chinese_in_chinese(reports):
    stored = Report.from_dict(reports["ordinal"].to_dict())
    names = {"EvalHub", "Prolific", "GBP", "REML", "Satterthwaite", "Holm", "Krippendorff"}
    for one in presets():
        stored.protocol, stored.design["citation"] = one.name, one.citation
        with use_language("zh-hans"):
            text = methods_paragraph(stored)
        authors = set(re.findall(r"[A-Za-z]+", one.citation)) - {"et", "al", "and"}
        words = set(re.findall(r"[A-Za-z]{2,}", text))
        assert {word for word in words - names - authors if not word.isupper()} == set()
        assert not re.search(r"[;(]|\. |, \D", text)


def test_every_presets_source_has_a_whole_reference(reports):
    for one in presets():
        entries = protocol_entries(one.citation)
        assert len(entries) == len(re.findall(r"\(\d{4}\)", one.citation))
        assert not any(entry.startswith("@misc") for entry in entries.values()), one.name
    own = protocol_entries("Li et al. (2031). Tea & cake. NLP.")["li2031tea"]
    assert r"{Li and others}" in own
    assert r"Tea \& cake" in own
    keys = re.findall(r"@\w+\{(\w+)", render(reports["interval"], "bib").decode())
    assert {"holm1979simple", "papineni2002bleu", "krippendorff2004content"} <= set(keys)
    assert "bradley1952rank" not in keys


def test_a_chart_is_as_wide_as_a_column(reports):
    width = re.search(r'width="([\d.]+)pt"', render(reports["binary"], "svg").decode())[1]
    assert 215 < float(width) <= 219


@pytest.mark.filterwarnings("error")
def test_without_a_chinese_font_no_chart_has_boxes(reports, monkeypatch):
    bundled = [f for f in font_manager.fontManager.ttflist if f.name == "DejaVu Sans"]
    monkeypatch.setattr(figures, "_font_lists", lambda: [bundled])
    with use_language("zh-hans"):
        assert "pdf" not in formats_for(reports["interval"])
        assert re.search("<text[^>]*>[^<]*越高越好", render(reports["interval"], "svg").decode())
        with pytest.raises(InputError, match="SVG"):
            render(reports["interval"], "pdf")
    assert not {"svg", "pdf"} & set(formats_for(reports["nominal"]))
