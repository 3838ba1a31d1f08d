import numpy as np
import pytest
from scipy import stats

from benchmarks.leaderboard import Scenario, false_splits
from evalhub.metrics import Scores, Segment, get_metric, score
from evalhub.metrics.ranking import GivenErrors, GivenScores, leaderboard
from evalhub.report.layout.leaderboard import cautions, method


def board_of(table, documents=None, kind=GivenScores, tags=None, **options):
    segments = [
        Segment(
            "",
            item=str(item),
            system=system,
            document=str(documents[item]) if documents else "",
            tags={"kind": tags[item]} if tags else {},
        )
        for system, values in table.items()
        for item in range(len(values))
    ]
    values = [float(value) for own in table.values() for value in own]
    return leaderboard(kind("m"), segments, Scores(values, {}, "", [], {}, values), **options)


def test_for_a_mean_it_is_the_paired_t_test():
    a, b = np.random.default_rng(0).normal([[0.4], [0]], size=(2, 60))
    board = board_of({"b": b, "a": a})
    first, (pair,) = board["systems"][0], board["comparisons"]
    assert (first["low"], first["high"]) == pytest.approx(
        stats.ttest_1samp(a, 0).confidence_interval()
    )
    known = stats.ttest_rel(a, b)
    assert (pair["p"], pair["low"], pair["high"]) == pytest.approx(
        (known.pvalue, *known.confidence_interval())
    )
    assert board_of({"b": b, "a": a}, kind=GivenErrors)["systems"][0]["name"] == "b"


def test_copies_of_items_in_documents_add_no_certainty():
    a, b = np.random.default_rng(1).normal(size=(2, 50))
    copies = {"a": a.repeat(4), "b": b.repeat(4)}
    documents = np.arange(50).repeat(4).tolist()
    p = board_of({"a": a, "b": b})["comparisons"][0]["p"]
    assert board_of(copies, documents)["comparisons"][0]["p"] == pytest.approx(p)
    assert board_of(copies, documents, unit="item")["comparisons"][0]["p"] < p


@pytest.mark.parametrize(
    ("wins", "items", "clusters"), [(5, 200, 1), (6, 200, 2), (3, 3, 1), (50, 50, 2)]
)
def test_a_sweep_counts_as_the_sign_test_does(wins, items, clusters):
    board = board_of({"a": [1] * items, "b": [0] * wins + [1] * (items - wins)})
    assert board["systems"][1]["cluster"] == clusters
    assert (stats.binomtest(wins, wins).pvalue < 0.05) == (clusters == 2)


@pytest.mark.parametrize("name", ["bleu", "ter", "macro_f1"])
def test_a_corpus_score_is_resampled_as_a_corpus_score(name):
    rng, metric = np.random.default_rng(2), get_metric(name)
    texts = [" ".join(rng.choice(list("abc"), 1 if name == "macro_f1" else 7)) for _ in range(40)]
    rows = [Segment(texts[n], (texts[n + 20],), item=str(n), system="a") for n in range(20)]
    without = np.array([score(metric, rows[:n] + rows[n + 1 :]).systems["a"] for n in range(20)])
    (found,) = leaderboard(metric, rows, score(metric, rows))["systems"]
    assert found["score"] == score(metric, rows).systems["a"]
    margin = stats.t.ppf(0.975, 19) * np.sqrt(19 * without.var())
    assert found["high"] - found["score"] == pytest.approx(margin)


def test_a_diagnosis_sets_each_system_against_the_mean_of_the_others():
    a, b, c = np.random.default_rng(3).normal(size=(3, 40))
    a[20:] -= 2
    board = board_of({"a": a, "b": b, "c": c}, tags=["easy"] * 20 + ["hard"] * 20)
    hard = board["by_tag"][1]
    own, rivals = hard["systems"][-1], (b + c)[20:] / 2
    assert (hard["value"], own["name"], own["field"]) == ("hard", "a", pytest.approx(rivals.mean()))
    known = stats.ttest_rel(a[20:], rivals).confidence_interval()
    assert (own["gap_low"], own["gap_high"]) == pytest.approx(known)


def test_one_item_and_equal_systems_claim_nothing():
    for table in (
        {"a": [1], "b": [0]},
        {"a": [1, 0, 1], "b": [1, 0, 1]},
        {"a": [0, 0], "b": [0, 0]},
    ):
        assert [one["rank_range"] for one in board_of(table)["systems"]] == [[1, 2], [1, 2]]


@pytest.mark.parametrize(
    "scenario", [Scenario("accuracy", 2, 40), Scenario("accuracy", 2, 120, documents=8)]
)
def test_equal_systems_are_seldom_split(scenario):
    split, differing = false_splits(scenario, tasks=600)
    assert split <= differing <= 0.065
    assert differing > 0


def test_the_command_gives_intervals_tests_and_tags(evalhub, tmp_path):
    files = {"key": "ab" * 20, "good": "ab" * 19 + "xx", "poor": "ax" * 20, "kind": "pq" * 20}
    for name, letters in files.items():
        (tmp_path / name).write_text("\n".join(letters))
    command = ["score", tmp_path / "poor", tmp_path / "good", "--reference", tmp_path / "key"]
    command += ["--metric", "accuracy", "--tag", f"Kind={tmp_path / 'kind'}"]
    found = evalhub(*command, "--by", "kind", "--json").json
    poor = found["systems"]["poor"]["accuracy"]
    assert (poor["score"], poor["chance"], poor["cluster"], poor["n"]) == (50, 50, 2, 40)
    assert (poor["by"]["Kind"]["q"]["score"], poor["by"]["Kind"]["q"]["field"]) == (0, 95)
    assert found["comparisons"]["accuracy"][0]["difference"] == 45
    assert "Chance is 50" in " ".join(evalhub(*command).out.split())
    assert "The tags are: Kind" in evalhub(*command, "--by", "genre").err


def test_an_agents_trials_are_resampled_by_task_and_called_so():
    segments = [
        Segment("", item=f"{task}/{trial}", system=system, document=task, tags={"trial": trial})
        for system in "AB"
        for task in "xyz"
        for trial in "12"
    ]
    values = [float(place % 5) for place in range(len(segments))]
    board = leaderboard(GivenScores("m"), segments, Scores(values, {}, "", [], {}, values))
    assert "jackknife over 3 tasks" in method(board)
    [caution] = cautions(board)
    assert caution.startswith("The trials come from only 3 tasks.")
