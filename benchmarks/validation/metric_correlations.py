"""Metrics against people, through `evalhub analyze`."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.validation import Row, command_json, expected
from evalhub.stats.correlation import correlate, williams_test


def williams(data: Path) -> Iterator[Row]:
    folder = data / "judgments/williams_wmt12"
    known = expected(folder)
    published = known["es_en"]["published"]
    report = command_json("analyze", folder / "humans.tsv", folder / "metrics.tsv")
    [result] = report.get("groups", {"es-en": report})["es-en"]["criteria"].values()
    for row in result["correlations"]:
        if row["level"] == "system" and (theirs := published.get(row["metric"].partition("_")[0])):
            figure = f"Pearson's r, {row['metric']}"
            yield Row(folder.name, figure, "Graham and Baldwin", theirs, row["pearson"]["value"], 6)
    source = "their method, with n − 3 degrees of freedom"
    ours = result["metric_comparison"]["williams"]["system"]["p"]["AMBER"]["BLEU_4_closest_cased"]
    theirs = known["es_en"]["recomputed"]["p_df_n_minus_3"]
    yield Row(folder.name, "Williams' p, AMBER over BLEU", source, theirs, ours, 7)
    scalar = known["scalar"]
    ours = williams_test(*(scalar[key] for key in ("r12", "r13", "r23", "n")))
    yield Row(
        folder.name, "Williams' p, example", source, scalar["recomputed_p_df_n_minus_3"], ours, 7
    )


def novikova(data: Path) -> Iterator[Row]:
    folder = data / "judgments/novikova2017"
    known, table = expected(folder), pd.read_csv(folder / "emnlp_data_medians.csv")
    groups = dict(list(table.groupby(table["dataset"] + "/" + table["system"])))
    tables = [(groups[name], group["spearman"]) for name, group in known["groups"].items()]
    agreements = [
        abs(correlate(rows[metric], rows[criterion], "spearman").value - theirs) < 5.1e-5
        for rows, coefficients in [*tables, (table, known["pooled_spearman"])]
        for criterion, by_metric in coefficients.items()
        for metric, theirs in by_metric.items()
    ]
    source = "recomputed from the authors' data"
    yield Row(folder.name, "Spearman's ρ, cells equal", source, len(agreements), sum(agreements), 0)
    columns = ("value=informativeness", "metric=METEOR", "metric=TER")
    report = command_json(
        "analyze", folder / "emnlp_data_medians.csv", *(f"--column={one}" for one in columns)
    )
    for row in report["criteria"]["informativeness"]["correlations"]:
        if row["level"] == "segment" and row["metric"] in ("METEOR", "TER"):
            theirs = known["pooled_spearman"]["informativeness"][row["metric"]]
            ours = row["spearman"]["value"] * (-1 if row["flipped"] else 1)
            yield Row(
                folder.name, f"ρ of {row['metric']} with informativeness", source, theirs, ours
            )


def rows(data: Path) -> Iterator[Row]:
    yield from williams(data)
    yield from novikova(data)
