import json

import numpy as np
import pandas as pd
import pytest

from evalhub import stats


def expected(data, name):
    return json.loads((data / "judgments" / name / "expected.json").read_text())


def wmt16(data, file):
    rows = pd.read_csv(data / "judgments" / "rr_wmt16_tur-eng" / file)
    outcomes = (np.sign(rows["system2rank"] - rows["system1rank"]) + 1) / 2
    return rows["srcIndex"], rows["judgeID"], rows["system1Id"], rows["system2Id"], outcomes


def test_direct_assessment_reproduces_wmt22(data):
    folder = data / "judgments" / "da_wmt22_uk-en"
    rows = pd.read_csv(folder / "ratings.csv.gz")
    ranking = stats.wmt_direct_assessment(
        *(rows[name] for name in ("score", "sys_id", "sid", "WorkerId")),
        counted=rows["type"].isin(["SYSTEM", "REPEAT"]),
    )
    for ours, theirs in zip(ranking.systems, expected(data, folder.name)["systems"], strict=True):
        official = theirs["official"]
        assert (ours.name, ours.n) == (theirs["system"], official["N_ALL"])
        assert (ours.score, ours.raw) == pytest.approx((official["z"], official["raw"]), abs=1e-6)
        assert (ours.cluster, ours.rank_range[1]) == (official["cluster"], 9 - official["wins"])
    official_p = pd.read_csv(folder / "official_adwilcox.csv", sep=r"\s+")
    for pair in ranking.comparisons:
        theirs = official_p.loc[pair.a, pair.b]
        assert pair.significant == (theirs != 0.12)
        assert not pair.significant or pair.p == pytest.approx(theirs, rel=0.01)


def test_direct_assessment_leaves_out_raters_who_never_vary():
    ranking = stats.wmt_direct_assessment([0.1] * 3 + [10, 90], "ABAAB", [1, 1, 2, 1, 1], "xxxyy")
    assert [(s.name, s.n, s.low) for s in ranking.systems] == [("B", 1, None), ("A", 1, None)]
    assert "never vary" in ranking.warnings[0]
    assert not stats.wmt_direct_assessment([5, 5], "AB", [1, 1], "xx").systems


def test_error_spans_reproduce_wmt24(data):
    folder = data / "judgments" / "esa_wmt24_en-hi"
    rows = pd.read_csv(folder / "esa_wave2.csv", header=None).sort_values(11, kind="stable")
    rows = rows[(rows[3] == "TGT") & ~rows[7].str.contains("tutorial|#dup|#incomplete")]
    rows = rows.drop_duplicates([0, 1, 2], keep="last")
    domains = pd.read_csv(folder / "en-hi.docs", sep="\t", header=None)[0]
    ranking = stats.wmt_error_spans(rows[6], rows[1], rows[2], domains=domains[rows[2]])
    for ours, theirs in zip(ranking.systems, expected(data, folder.name)["systems"], strict=True):
        assert (ours.name, ours.cluster) == (theirs["system"], theirs["cluster"])
        assert ours.score == pytest.approx(theirs["reference_score"])
        assert list(ours.rank_range) == theirs["rank_range"]


@pytest.mark.parametrize(("key", "within"), [("inter", False), ("intra", True)])
def test_ranking_kappa_reproduces_wmt16(data, key, within):
    kappa = stats.ranking_kappa(
        *wmt16(data, "wmt16.collapsed.tur-eng.csv"), within=within, wmt=True
    )
    assert round(kappa.value, 3) == expected(data, "rr_wmt16_tur-eng")[key]["published"]["kappa"]
    assert kappa.low < kappa.value < kappa.high


def test_the_default_ranking_kappa_ignores_pair_order_and_own_repeats(data):
    columns = wmt16(data, "wmt16.collapsed.tur-eng.csv")
    between, own = (
        expected(data, "rr_wmt16_tur-eng")[key]["recomputed_with_pair_order_normalised"]
        for key in ("inter", "intra")
    )
    agreed = (between["agree"] - own["agree"]) / (between["comparable"] - own["comparable"])
    ties = between["ties"] / between["total"]
    chance = ties**2 + (1 - ties) ** 2 / 2
    assert stats.ranking_kappa(*columns).value == pytest.approx((agreed - chance) / (1 - chance))
    assert round(stats.ranking_kappa(*columns, within=True).value, 3) == own["kappa"]


def test_expected_wins_and_bradley_terry_on_wmt16(data):
    items, raters, *pairs = wmt16(data, "wmt16.tur-eng.csv.gz")
    rows = expected(data, "rr_wmt16_tur-eng")["ranking"]
    ranking = stats.bradley_terry(*pairs, items=items, raters=raters)
    assert stats.expected_wins(*pairs) == pytest.approx(
        {row["system"]: row["expected_wins"] for row in rows}, abs=1e-6
    )
    assert {system.name: system.score for system in ranking.systems} == pytest.approx(
        {row["system"]: row["bradley_terry_ties_half"] for row in rows}, abs=1e-6
    )


def test_trueskill_reproduces_wmt16(data):
    ranking = stats.trueskill(*wmt16(data, "wmt16.tur-eng.csv.gz")[2:])
    for ours, row in zip(
        ranking.systems, expected(data, "rr_wmt16_tur-eng")["ranking"], strict=True
    ):
        published = row["published_trueskill"]
        assert (ours.name, ours.cluster) == (row["system"], published["cluster"])
        assert ours.score == pytest.approx(published["mu"], abs=0.015)
        assert list(ours.rank_range) == published["range"]
