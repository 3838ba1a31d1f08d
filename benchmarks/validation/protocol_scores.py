"""Published MQM, ESA, LitePyramid and HUSE figures."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.validation import Row, command_json, expected
from evalhub.formats.judgments import read_judgments
from evalhub.formats.material import spans
from evalhub.protocols import load_protocol


def _systems(criterion: str, *arguments: object) -> dict[str, dict[str, Any]]:
    systems = command_json("analyze", *arguments)["criteria"][criterion]["systems"]
    return {system["name"]: system for system in systems}


def mqm(data: Path) -> Iterator[Row]:
    folder = data / "judgments/mqm_ted_ende"
    ours, wanted = _systems("mqm", folder / "mqm_ted_ende.tsv.gz"), expected(folder)["systems"]
    source = "Freitag et al. 2021"
    for name in ("ref", "Nemo"):
        figure = f"MQM penalty of {name}"
        yield Row(folder.name, figure, source, wanted[name]["published"], ours[name]["raw"], 2)
    # The paper has 1.96 for eTranslation, whose released ratings give 1.97.
    matched = sum(abs(ours[name]["raw"] - one["recomputed"]) < 1e-6 for name, one in wanted.items())
    source = "recomputed from the released ratings"
    yield Row(folder.name, "system penalties matched", source, len(wanted), matched, 0)


def esa_wmt23(data: Path) -> Iterator[Row]:
    """The paper keeps the 156 segments of 207 that WMT's own campaigns also judged."""
    folder, source = data / "judgments/esa_wmt23_en-de", "Kocmi et al. 2024"
    paper, wanted = pd.read_csv(folder / "joined.csv"), expected(folder)
    [study] = read_judgments(folder / "240315rc5ESA.scores.csv").values()
    rows = study.observations.query("kind == 'real' and criterion == 'score'")
    ours = rows.pivot(index="item", columns="system", values="value").astype(float)
    # The two files number segments differently, so a segment is known by its 13 scores.
    known = set(map(tuple, ours.to_numpy()))
    theirs = paper.pivot(index="seg", columns="system", values="esa").to_numpy()
    matched = sum(len(scores) for scores in theirs if tuple(scores) in known)
    yield Row(folder.name, "segment scores matched", source, wanted["rows"], matched, 0)

    by_wmt = paper.groupby("system")["wmt_mqm"].mean()
    for name in ("esa", "mqm"):
        question = load_protocol(name).questions[0]
        penalties = paper[f"{name}_spans"].map(spans).map(question.penalty)
        means = -penalties.groupby(paper["system"]).mean()
        pairs = list(combinations(means.index, 2))
        agreeing = sum((means[a] > means[b]) == (by_wmt[a] > by_wmt[b]) for a, b in pairs)
        rho, accuracy = wanted["against_wmt_mqm"][f"{name}_span_score"][
            "published_spearman_accuracy"
        ]
        figure = f"{name.upper()} spans against WMT's MQM"
        yield Row(
            folder.name, f"{figure}, Spearman", source, rho, means.corr(by_wmt, "spearman"), 3
        )
        yield Row(
            folder.name, f"{figure}, pairs (%)", source, accuracy, 100 * agreeing / len(pairs), 1
        )


def esa_wmt24(data: Path) -> Iterator[Row]:
    folder, source = data / "judgments/esa_wmt24_en-hi", "WMT24's scripts"
    ours = _systems("score", folder / "esa_wave2.csv", folder / "en-hi.docs", "--method", "wmt")
    wanted = expected(folder)["systems"]
    top = wanted[0]
    score = ours[top["system"]]["score"]
    yield Row(folder.name, f"score of {top['system']}", source, top["reference_score"], score)
    matched = sum(
        abs((own := ours[one["system"]])["score"] - one["reference_score"]) < 1e-6
        and (own["rank_range"], own["cluster"]) == (one["rank_range"], one["cluster"])
        for one in wanted
    )
    figure = "systems with the same score, rank range and cluster"
    yield Row(folder.name, figure, source, len(wanted), matched, 0)


def pyramid(data: Path) -> Iterator[Row]:
    folder, source = data / "judgments/pyramid_realsumm", "Bhandari et al. 2020"
    ours = _systems("lite_pyramid", folder / "answers.csv.gz")
    wanted, top = expected(folder)["systems"], "abs/semsim_out"
    yield Row(
        folder.name, f"LitePyramid of {top}", source, wanted[top]["official"], ours[top]["raw"]
    )
    # The official score of abs/bart_out does not follow from its votes.
    matched = sum(abs(ours[name]["raw"] - one["official"]) < 1e-6 for name, one in wanted.items())
    yield Row(folder.name, "official system scores matched, of 25", source, 24, matched, 0)


def huse(data: Path) -> Iterator[Row]:
    folder = data / "judgments/huse_summarization"
    report = command_json("analyze", folder / "summarization_raw_outputs.csv.gz")
    ours, wanted = report["criteria"]["typicality"]["figures"], expected(folder)["reference_code"]
    for figure, key, name in (
        ("HUSE", "HUSE", "huse"),
        ("HUSE-Q", "Q", "huse_q"),
        ("HUSE-D", "D", "huse_d"),
    ):
        yield Row(
            folder.name, figure, "Hashimoto et al. 2019", wanted["raw_batch"][key], ours[name], 2
        )


DATA_SETS = (mqm, esa_wmt23, esa_wmt24, pyramid, huse)


def rows(data: Path) -> Iterator[Row]:
    for data_set in DATA_SETS:
        yield from data_set(data)
