"""The public judgments on which the allocator is tuned, and those on which it is only measured."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.study import Design, Study, observation_frame
from evalhub.formats.judgments import read_judgments
from evalhub.planning.pools import Pool
from evalhub.report.planning.pilot import pool_from

Loader = Callable[[Path], Pool]


def _file(path: str, without: tuple[str, ...] = (), **options: object) -> Loader:
    def load(folder: Path) -> Pool:
        (study,) = read_judgments([folder / path], **options).values()
        return pool_from(study, without=without)[0]

    return load


def _scores(rows: pd.DataFrame) -> Pool:
    rows = rows.reindex(columns=["item", "system", "rater", "value"]).fillna({"rater": 0})
    design = Design("rating", (Criterion("label", "interval"),))
    return pool_from(Study(observation_frame(rows.dropna()), design))[0]


def _dialogue(folder: Path) -> Pool:
    """An item is one sitting with several chatbots, and a score the mean of seven criteria."""
    rows = pd.read_csv(folder / "judgments/da_dialogue_run1/ratings.csv")
    rows[["robotic", "repetitive"]] = 100 - rows[["robotic", "repetitive"]]
    rows = rows.assign(value=rows.loc[:, "robotic":"topic"].mean(axis=1))
    return _scores(rows.assign(item=rows["assignment"], rater=rows["worker"]))


def _pyramid(folder: Path) -> Pool:
    votes = pd.read_csv(folder / "judgments/pyramid_realsumm/answers.csv.gz")
    votes = votes.assign(system=votes["kind"] + votes["system"], value=votes["answer"] == "p")
    shares = votes.groupby(["doc", "system", "assignment"], as_index=False)["value"].mean()
    return _scores(shares.assign(item=shares["doc"]))


def _summeval(folder: Path) -> Pool:
    rows = pd.read_csv(folder / "llm/ppi_summeval/ratings.csv.gz").query("criterion == 'coherence'")
    rows = rows.melt(["doc", "system"], ["e0", "e1", "e2"], "rater")
    return _scores(rows.assign(item=rows["doc"]))


def _nq301(folder: Path) -> Pool:
    rows = pd.read_csv(folder / "llm/ppi_nq301/answers.csv.gz")
    return _scores(rows.assign(value=rows["human"]))


def _arena(folder: Path) -> Pool:
    battles = pd.read_csv(folder / "llm/ppi_arena/battles.csv.gz")
    table = battles[["model_a", "model_b"]].assign(item=battles["battle"], winner=battles["human"])
    (study,) = read_judgments(table).values()
    return pool_from(study)[0]


TUNING: dict[str, Loader] = {
    "WMT22 Ukrainian-English": _file("judgments/da_wmt22_uk-en/ratings.csv.gz"),
    "WMT24 English-Hindi": _file("judgments/esa_wmt24_en-hi/esa_wave2.csv"),
    "TED English-German": _file("judgments/mqm_ted_ende/mqm_ted_ende.tsv.gz", ("ref",)),
    "Chatbot Arena": _arena,
}
HELD_OUT: dict[str, Loader] = {
    "WMT23 English-German": _file("judgments/esa_wmt23_en-de/240315rc5ESA.scores.csv"),
    "WMT16 Turkish-English": _file("judgments/rr_wmt16_tur-eng/wmt16.tur-eng.csv.gz"),
    "Chatbots": _dialogue,
    "REALSumm": _pyramid,
    "SummEval coherence": _summeval,
    "NQ301": _nq301,
}
