"""Rankings, agreement and gold labels, as `evalhub analyze` gives them."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.validation import Row, command_json, expected

CROWD_FILES = {
    "crowd_rte": "rte.csv",
    "crowd_bluebirds": "answer.csv",
    "crowd_product": "answer.csv",
}
GOLD_METHODS = ("majority", "mace", "dawid_skene", "auto")


def rows(data: Path) -> Iterator[Row]:
    for name in CROWD_FILES:
        yield from crowd(data, name)
    yield from direct_assessment(data)
    yield from relative_ranking(data)
    yield from likert(data)


def _truth(folder: Path) -> pd.Series:
    if (folder / "rte.key").exists():
        labels = (folder / "rte.key").read_text().split()
        return pd.Series(labels, [str(line) for line in range(1, len(labels) + 1)])
    return pd.read_csv(folder / "truth.csv", dtype=str).set_index("question")["truth"]


def _accuracy(gold: pd.DataFrame, truth: pd.Series) -> float:
    """A tied vote counts half, whichever of the two labels stands in the file."""
    right = (gold["value"] == gold["item"].map(truth)).astype(float)
    tied = (gold["method"] == "majority") & (gold["confidence"].astype(float) == 0.5)
    return right.mask(tied, 0.5).mean()


def crowd(data: Path, name: str) -> Iterator[Row]:
    folder = data / "judgments" / name
    known, accuracy = expected(folder), {}
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "gold.csv")
        for method in GOLD_METHODS:
            report = command_json(
                "analyze", folder / CROWD_FILES[name], "--gold", method, "--gold-out", path
            )
            accuracy[method] = _accuracy(pd.read_csv(path, dtype=str), _truth(folder))
    [result] = report["criteria"].values()
    alpha, fleiss = (result["agreement"][key]["value"] for key in ("alpha", "fleiss_kappa"))
    yield Row(
        name, "Krippendorff's α", "krippendorff", known["krippendorff_alpha_nominal"], alpha, 6
    )
    yield Row(name, "Fleiss' κ", "recomputed", known["fleiss_kappa"], fleiss, 6)
    yield Row(
        name,
        "accuracy, majority",
        "recomputed",
        known["majority"]["accuracy_ties_split"],
        accuracy["majority"],
    )
    # The reference tool's own runs differ on skewed classes.
    runs = known["mace_jar_vb"]["accuracy_runs"]
    yield Row(
        name,
        "accuracy, MACE",
        "MACE (Java)",
        runs[0],
        accuracy["mace"],
        tolerance=round(max(runs) - min(runs), 4) or None,
    )
    reference = known["crowdkit_dawid_skene"]["accuracy"]
    if name == "crowd_bluebirds":
        yield Row(
            name,
            "accuracy, Dawid-Skene",
            "recomputed, 100 iterations",
            0.8981,
            accuracy["dawid_skene"],
        )
    else:
        # We add 0.01 to each count and run every iteration; crowd-kit does neither.
        ours = accuracy["dawid_skene"]
        yield Row(name, "accuracy, Dawid-Skene", "crowd-kit", reference, ours, tolerance=0.001)
    best = max(accuracy[method] for method in GOLD_METHODS[:3])
    yield Row(
        name,
        "accuracy, `--gold auto`",
        "the best of the three",
        best,
        accuracy["auto"],
        tolerance=0.01,
    )


def _by_name(report: dict) -> tuple[dict, dict[str, dict]]:
    [result] = report["criteria"].values()
    return result, {system["name"]: system for system in result["systems"]}


def _all(matches: list[bool]) -> tuple[str, str]:
    return f"{len(matches)} of {len(matches)}", f"{sum(matches)} of {len(matches)}"


def direct_assessment(data: Path) -> Iterator[Row]:
    name = "da_wmt22_uk-en"
    folder = data / "judgments" / name
    result, ours = _by_name(command_json("analyze", folder / "ratings.csv.gz", "--method", "wmt"))
    official = {entry["system"]: entry["official"] for entry in expected(folder)["systems"]}
    top = next(iter(official))
    yield Row(name, "top z-score", "WMT22", official[top]["z"], ours[top]["score"], 6)
    yield Row(name, "its raw mean", "WMT22", official[top]["raw"], ours[top]["raw"], 6)
    same = [
        abs(ours[system]["score"] - known["z"]) < 1e-6
        and abs(ours[system]["raw"] - known["raw"]) < 1e-6
        and (ours[system]["n"], ours[system]["cluster"]) == (known["N_ALL"], known["cluster"])
        for system, known in official.items()
    ]
    yield Row(name, "systems with the same z, raw mean, n and cluster", "WMT22", *_all(same))
    tests = pd.read_csv(folder / "official_adwilcox.csv", sep=r"\s+")
    verdicts = [
        pair["significant"] == (tests.loc[pair["a"], pair["b"]] < 0.05)
        for pair in result["comparisons"]
    ]
    yield Row(name, "pairs with the same verdict", "WMT22", *_all(verdicts))


def relative_ranking(data: Path) -> Iterator[Row]:
    name = "rr_wmt16_tur-eng"
    folder = data / "judgments" / name
    known = expected(folder)
    result, ours = _by_name(
        command_json("analyze", folder / "wmt16.collapsed.tur-eng.csv", "--method", "wmt")
    )
    for figure, key, source in (
        ("κ between raters", "pairwise_kappa", "inter"),
        ("κ within raters", "intra_kappa", "intra"),
    ):
        yield Row(
            name,
            figure,
            "WMT16",
            known[source]["published"]["kappa"],
            result["agreement"][key]["value"],
            3,
        )
    entries = {entry["system"]: entry for entry in known["ranking"]}
    top = next(iter(entries))
    # TrueSkill is a mean over random runs, and WMT's seed is not known.
    yield Row(
        name,
        "top TrueSkill",
        "WMT16",
        entries[top]["published_trueskill"]["mu"],
        ours[top]["score"],
        3,
        0.015,
    )
    clusters = [
        ours[s]["cluster"] == e["published_trueskill"]["cluster"] for s, e in entries.items()
    ]
    yield Row(name, "systems in the same cluster", "WMT16", *_all(clusters))
    yield Row(
        name,
        "top expected wins",
        "recomputed",
        entries[top]["expected_wins"],
        ours[top]["expected_wins"],
        6,
    )
    yield Row(
        name,
        "top Bradley-Terry, ties half",
        "recomputed",
        entries[top]["bradley_terry_ties_half"],
        ours[top]["bradley_terry"],
        3,
    )


def likert(data: Path) -> Iterator[Row]:
    folder = data / "judgments" / "rankme"
    known = {key.partition(":")[2]: value for key, value in expected(folder)["results"].items()}
    roles = ["item=mr_id", "system=team", "rater=_worker_id", *(f"value={name}" for name in known)]
    report = command_json(
        "analyze", folder / "stp1_likert.csv", *(f"--column={role}" for role in roles)
    )
    for criterion, figures in known.items():
        agreement = report["criteria"][criterion]["agreement"]
        alphas = {f["level"]: f["value"] for key, f in agreement.items() if key.startswith("alpha")}
        levels = figures["alpha"] if criterion == "informativeness" else ["ordinal"]
        for level in levels:
            yield Row(
                "rankme",
                f"{criterion}, {level} α",
                "krippendorff",
                figures["alpha"][level],
                alphas[level],
                6,
            )
