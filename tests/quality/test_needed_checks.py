"""Every simulated rater meets the attention checks that the stopping rule counts."""

import pytest

from annotations.collection.models import Task
from evalhub.errors import InputError
from tests.support.campaigns import raters
from tests.support.site import outputs, score

CHECKS = [{"source": f"Check {n}", "output": "Choose 0.", "answer": {"score": 0}} for n in (1, 2)]
KNOWN = [{"source": f"Known {n}", "output": "Fine", "answer": {"score": 0}} for n in range(5)]
RULE = {"attention_checks": CHECKS, "stop_after_missed_checks": 2}


@pytest.mark.parametrize("cap", [12, 30])
def test_under_a_cap_everyone_meets_both_checks_among_the_other_controls(launch, cap):
    quality = RULE | {"known_answers": KNOWN, "tutorial": KNOWN[:2]}
    campaign = launch(outputs("AB", 30), max_tasks=cap, controls="standard", quality=quality)
    for person in raters(campaign, 5):
        assert len(person.answer(score(0))) == cap
        kinds = list(person.annotator.tasks.values_list("kind", flat=True))
        assert kinds.count("attention") == 2
        assert kinds.count("real") >= 0.8 * (cap - 2)


def test_the_checks_still_come_when_the_work_runs_out_first(launch):
    campaign = launch(outputs("A", 40), raters_per_item=1, quality=RULE)
    careless, careful, late = raters(campaign, 3)
    careless.answer(score(70), most=1)
    careful.answer(score(0))
    assert late.work()["task"] is None
    careless.answer(score(70))
    assert "attention checks" in careless.work()["ending"]["message"]
    assert Task.objects.filter(kind="attention").count() == 4


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"quality": RULE | {"stop_after_missed_checks": 3}}, "the campaign has 2"),
        ({"quality": RULE | {"tutorial": KNOWN}, "max_tasks": 14}, "each person needs 15 tasks"),
    ],
)
def test_a_rule_that_could_never_apply_is_refused(launch, settings, reason):
    with pytest.raises(InputError, match=reason):
        launch(**settings)
