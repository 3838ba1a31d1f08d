"""What a model judge saves, and how well it places a new system, on public data.

    python -m benchmarks.judges [DATA] [--studies 200] [--part combined|new|style]

A simulated study draws the set's items anew, with replacement, and gives people the first fifth.
The truth is what people said of the whole set.
"""

import argparse
import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from evalhub import analyze
from evalhub.core.criteria import Criterion
from evalhub.core.study import Design, MetricScores, Study, observation_frame
from evalhub.report import ranking
from evalhub.report.assisted.combining import combine
from evalhub.report.assisted.judge_view import JudgeView
from evalhub.report.build import build_report
from evalhub.report.observations import Observations
from evalhub.stats.ranking import Ranking

HUMAN_SHARE = 0.2
JUDGE = MetricScores("judge")


@dataclass(frozen=True)
class DataSet:
    name: str
    criterion: Criterion
    rows: pd.DataFrame
    """`item`, `system`, people's `value` and the `judge`'s score."""


def data_sets(folder: Path) -> Iterator[DataSet]:
    rows = pd.read_csv(folder / "ppi_nq301/answers.csv.gz")
    rows = rows.rename(columns={"human": "value", "gpt-4": "judge"})
    yield DataSet("NQ301", Criterion("c", "binary", minimum=0, maximum=1), _slim(rows))
    rows = pd.read_csv(folder / "ppi_summeval/ratings.csv.gz").query("criterion == 'coherence'")
    rows = rows.assign(item=rows["doc"], value=rows[["e0", "e1", "e2"]].mean(axis=1))
    rows = _slim(rows.assign(judge=rows["gpt-4o"]))
    yield DataSet("SummEval coherence", Criterion("c", "interval", minimum=1, maximum=5), rows)
    battles = pd.read_csv(folder / "ppi_arena/battles.csv.gz")
    verdicts = battles["gpt-4-0125-preview"]
    sides = [
        battles.assign(
            item=battles["battle"],
            system=battles[own],
            value=1.0 + (battles["human"] == other),
            judge=0.5 + (verdicts == own) / 2 - (verdicts == other) / 2,
        )
        for own, other in (("model_a", "model_b"), ("model_b", "model_a"))
    ]
    yield DataSet("Arena", Criterion("c", "rank", higher_is_better=False), _slim(pd.concat(sides)))


def _slim(rows: pd.DataFrame) -> pd.DataFrame:
    numbered = rows.assign(item=pd.factorize(rows["item"])[0])
    return numbered[["item", "system", "value", "judge"]].reset_index(drop=True)


def study_of(data: DataSet, rows: pd.DataFrame, judged: pd.Series) -> Study:
    rows = rows.assign(item=rows["item"].astype(str))
    rows = rows.assign(output=rows["item"] + "\x1f" + rows["system"], task=rows["item"])
    human = rows[judged].drop(columns="judge").assign(rater="unknown", criterion="c")
    outputs = rows[["item", "system", "output"]].assign(**{"metric:judge": rows["judge"]})
    design = Design("rating", (data.criterion,), options={"control_variate": "judge"})
    return Study(observation_frame(human), design, outputs, (JUDGE,))


def truth_of(data: DataSet) -> pd.Series:
    observations = Observations(study_of(data, data.rows, data.rows["item"] >= 0))
    found = ranking.rank(observations.counted(data.criterion), data.criterion, observations.design)
    return pd.Series({one.name: one.score for one in found.systems})


def _favouring(rows: pd.DataFrame, rng: np.random.Generator) -> pd.Series:
    """The weakest system by the judge gets more than its top score, whatever it wrote."""
    weakest = rows.groupby("system")["judge"].mean().idxmin()
    return rows["judge"].mask(rows["system"] == weakest, rows["judge"].max() + 0.01)


JUDGES: dict[str, Callable[[pd.DataFrame, np.random.Generator], object]] = {
    "the model": lambda rows, rng: rows["judge"],
    "random": lambda rows, rng: rng.permutation(rows["judge"]),
    "favours one": _favouring,
}


def _errors(found: Ranking, truth: pd.Series) -> list[float]:
    """The mean squared error of the differences, and the share of intervals that hold the truth."""
    pairs = found.comparisons
    true = np.array([truth[pair.a] - truth[pair.b] for pair in pairs])
    figures = np.array([[pair.difference, pair.low, pair.high] for pair in pairs], dtype=float)
    held = (figures[:, 1] <= true) & (true <= figures[:, 2])
    return [((figures[:, 0] - true) ** 2).mean(), held.mean()]


def combined(
    data: DataSet, studies: int, judges: list[str], seed: int = 1
) -> dict[str, dict[str, float]]:
    rng, truth, items = np.random.default_rng(seed), truth_of(data), data.rows["item"].nunique()
    found: dict[str, list[list[float]]] = {name: [] for name in judges}
    for _study in range(studies):
        drawn = pd.DataFrame({"item": rng.integers(items, size=items), "draw": range(items)})
        rows = drawn.merge(data.rows).drop(columns="item").rename(columns={"draw": "item"})
        observations = Observations(study_of(data, rows, rows["item"] < HUMAN_SHARE * items))
        counted, study = observations.counted(data.criterion), observations.study
        people = ranking.rank(counted, data.criterion, study.design)
        for name in judges:
            outputs = study.outputs.assign(**{"metric:judge": JUDGES[name](rows, rng)})
            observations.study = replace(study, outputs=outputs)
            both = combine(JudgeView(observations, data.criterion, JUDGE), counted, people)
            found[name].append(_errors(both.ranking, truth) + _errors(people, truth))
    return {name: _summary(np.array(own)) for name, own in found.items()}


def _summary(runs: np.ndarray) -> dict[str, float]:
    error, coverage, plain_error, plain_coverage = runs.T
    ratio = error.mean() / plain_error.mean()
    noise = (error - ratio * plain_error).std() / plain_error.mean() / math.sqrt(len(runs))
    return {
        "error ratio": ratio,
        "±": noise,
        "coverage": coverage.mean(),
        "people alone": plain_coverage.mean(),
    }


def new_systems(data: DataSet, share: float, studies: int, seed: int = 1) -> dict[str, float]:
    """Each system in turn is kept from people, who judge this `share` of the others' items."""
    rng, truth, rows = np.random.default_rng(seed), truth_of(data), data.rows
    items, held, pairs_held, widths = rows["item"].nunique(), [], [], []
    for name in list(truth.index) * studies:
        judged = rows["item"].isin(rng.permutation(items)[: round(share * items)])
        left_out, scale = rows["system"] == name, truth
        if data.criterion.level == "rank":
            left_out = rows["item"].isin(rows.loc[left_out, "item"])
            scale = truth - truth.drop(name).mean()
        report = build_report(study_of(data, rows, judged & ~left_out))
        new = report.criteria["c"]["new_systems"]
        low, high = new["systems"][0]["low"], new["systems"][0]["high"]
        held.append(low <= scale[name] <= high)
        widths.append(high - low)
        for pair in new["comparisons"]:
            pairs_held.append(pair["low"] <= truth[pair["a"]] - truth[pair["b"]] <= pair["high"])
    return {
        "intervals": len(held),
        "held": np.mean(held),
        "differences held": np.mean(pairs_held),
        "width": np.mean(widths),
        "range of systems": np.ptp(truth),
    }


def style_gap(folder: Path, votes: str) -> dict[str, float]:
    """In FastChat's rating points, of which 400 are odds of ten to one."""
    folder = folder / "style_llmfao"
    texts = pd.read_csv(folder / "outputs.csv.gz", keep_default_na=False)
    texts = texts.drop_duplicates(["prompt", "model"]).set_index(["prompt", "model"])["result"]
    rows = pd.read_csv(folder / f"{votes}.csv.gz")
    table = pd.DataFrame(
        {"item": rows["prompt"], "model_a": rows["left"], "model_b": rows["right"]}
    )
    for side, model in (("a", "model_x"), ("b", "model_y")):
        shown = pd.MultiIndex.from_frame(rows[["prompt", model]])
        table[f"output_{side}"] = texts.reindex(shown).to_numpy()
    table = table.assign(winner=rows["winner"], rater=rows.get("worker", "gpt-4"))
    (result,) = analyze(table).criteria.values()
    systems = result["style_controlled"]["systems"]
    ours = pd.Series({one["name"]: 1000 + 400 * one["score"] / math.log(10) for one in systems})
    expected = json.loads((folder / "expected.json").read_text())["reference_tool"][votes]
    gaps = (ours - pd.Series(expected["length_header_list_bold"]["ratings"])).abs()
    return {"largest gap": gaps.max(), "mean gap": gaps.mean()}


def _print(label: str, figures: dict[str, float]) -> None:
    print(f"{label:42}", *(f"{name} {value:.3g} " for name, value in figures.items()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--part", choices=["combined", "new", "style"])
    parser.add_argument("--set", default="", help="only the data set whose name starts so")
    parser.add_argument("--judge", choices=[*JUDGES], action="append", help="default: all")
    args = parser.parse_args()
    for data in data_sets(args.data / "llm"):
        if not data.name.startswith(args.set):
            continue
        if args.part in (None, "combined"):
            for judge, figures in combined(data, args.studies, args.judge or [*JUDGES]).items():
                _print(f"{data.name}, judge: {judge}", figures)
        if args.part in (None, "new"):
            for share, studies in ((1, 1), (HUMAN_SHARE, max(args.studies // 100, 1))):
                _print(f"{data.name}, people on {share:.0%}", new_systems(data, share, studies))
    if args.part in (None, "style"):
        for votes in ("crowd", "gpt4"):
            _print(f"LLMFAO, {votes}", style_gap(args.data / "llm", votes))


if __name__ == "__main__":
    main()
