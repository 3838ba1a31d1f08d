import numpy as np
import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.study import Design, Study, observation_frame
from evalhub.report.observations import Observations, joint_codes


def observed(criterion, rows):
    frame = observation_frame([{"criterion": criterion.name, "item": "1"} | row for row in rows])
    return Observations(Study(frame, Design("any", (criterion,))))


def test_a_shared_output_counts_for_each_system_but_is_one_answer():
    score = Criterion("score", "interval")
    found = observed(
        score,
        [
            {"system": "A", "output": "same", "rater": "r", "value": 70},
            {"system": "B", "output": "same", "rater": "r", "value": 70},
            {"system": "B", "output": "same", "rater": "x", "value": 0, "excluded": True},
            {"system": "B", "output": "same", "rater": "r", "value": 5, "kind": "bad_reference"},
        ],
    )
    assert found.output_scores(score)[["system", "score"]].values.tolist() == [["A", 70], ["B", 70]]
    assert len(found.answers(score)) == 1


def test_ranks_become_the_share_of_rivals_beaten():
    rank = Criterion("rank", "rank", higher_is_better=False)
    ranks = {"A": 1, "B": 2, "C": 2}
    found = observed(rank, [{"system": s, "rater": "r", "value": v} for s, v in ranks.items()])
    assert found.output_scores(rank)["score"].tolist() == [1, 0.25, 0.25]


def test_joint_codes_number_combinations_as_they_appear():
    rng = np.random.default_rng(1)
    rows = pd.DataFrame({f"{name}_code": rng.choice([-(2**20), 0, 2**20], 400) for name in "abcd"})
    rows = rows.assign(e_code=rng.choice([np.nan, 1, 2], 400), text=rng.choice(["", "x"], 400))
    expected = rows.groupby(list(rows), sort=False, dropna=False).ngroup()
    assert joint_codes(rows, *rows).tolist() == expected.tolist()
