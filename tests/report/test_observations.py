from evalhub.core.criteria import Criterion
from evalhub.core.study import Design, Study, observation_frame
from evalhub.report.observations import Observations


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
