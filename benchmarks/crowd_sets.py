"""The public sets of crowd labels whose true answers are known."""

from pathlib import Path

import pandas as pd


def read_crowd_set(folder: Path) -> tuple[list[pd.Series], pd.Series]:
    """The item, rater and label columns, and the truth by item."""
    if folder.name == "crowd_rte":
        matrix = pd.read_csv(folder / "rte.csv", header=None)
        rows = matrix.stack().dropna().astype(int).reset_index()
        truth = pd.read_csv(folder / "rte.key", header=None)[0]
    else:
        rows = pd.read_csv(folder / "answer.csv")
        truth = pd.read_csv(folder / "truth.csv", index_col=0)["truth"]
    return [rows[name] for name in rows], truth
