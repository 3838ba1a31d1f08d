from collections import Counter
from difflib import SequenceMatcher
from random import Random

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from evalhub.planning.controls import (
    PARTNER_DISTANCE,
    STANDARD_MIX,
    WRITTEN_MIX,
    NeededChecks,
    Step,
    mix_controls,
    plant_error,
)

DONOR = " ".join(f"d{number}" for number in range(40))


def degrade(text, donors, rng):
    planted = plant_error(text, donors, rng)
    return planted and planted.text


@pytest.mark.parametrize(
    ("words", "span"),
    [(1, 1), (2, 2), (5, 2), (6, 3), (8, 3), (9, 4), (15, 4), (16, 5), (20, 5), (21, 6), (80, 20)],
)
def test_one_span_of_the_published_length_is_replaced(words, span):
    text = " ".join(f"w{number}" for number in range(words))
    result = degrade(text, [DONOR], Random(words)).split()
    changed = [place for place, word in enumerate(result) if word.startswith("d")]
    assert len(result) == words
    assert changed == list(range(changed[0], changed[0] + span))


def test_chinese_loses_twice_as_many_characters_and_gains_no_spaces():
    text, donor = (
        "今天上午市政府宣布了新的交通管理办法。",
        "科学家们在深海里发现一种会发光且体形巨大之鱼类",
    )
    for seed in range(20):
        result = degrade(text, [donor], Random(seed))
        assert len(result) == len(text)
        assert sum(a != b for a, b in zip(text, result, strict=True)) == 8
        assert (result[0], result[-1]) == ("今", "。")


def test_thai_is_cut_between_whole_letters():
    text, donor = "วันนี้ที่กรุงเทพมีฝนตกหนักทั้งวัน", "เด็กผู้หญิงคนนั้นชื่อน้ำผึ้งและชอบกินข้าว"
    letters = set(regex.findall(r"\X", text + donor))
    for seed in range(20):
        assert set(regex.findall(r"\X", degrade(text, [donor], Random(seed)))) <= letters


def test_nothing_comes_of_an_empty_text_or_of_donors_that_say_the_same():
    assert degrade(" ", [DONOR], Random(1)) is None
    assert degrade("Yes", ["yes", ""], Random(1)) is None


@given(st.text(), st.lists(st.text(), max_size=3), st.integers())
def test_a_degraded_text_always_differs(text, donors, seed):
    assert degrade(text, donors, Random(seed)) != text


@pytest.mark.parametrize("pair", ["wmt23-en-de", "wmt23-en-zh"])
def test_real_outputs_keep_their_look(data, pair):
    folder, rng = data / "texts" / pair, Random(1)
    outputs = sorted((folder / "systems").iterdir())[0].read_text("utf-8").split("\n")[:100]
    references = next(folder.glob("ref*")).read_text("utf-8").split("\n")[100:]
    for text in (text for text in outputs if len(text) > 60):
        result = degrade(text, rng.sample(references, 20), rng)
        assert (result[0], result[-1]) == (text[0], text[-1])
        assert 0.4 < SequenceMatcher(None, text, result, autojunk=False).ratio() < 1


def queue_in_leases(lease, leases, seed, mix=STANDARD_MIX, **options):
    """A queue whose partners are places in it."""
    rng, queue = Random(seed), []
    for _ in range(leases):
        real = {place for place, step in enumerate(queue) if step.kind == "real"}
        served = Counter(step.kind for step in queue)
        places = sorted(real - {step.partner for step in queue})
        for step in mix_controls(lease, mix, rng, served=served, unpaired=places, **options):
            if step.kind == "real":
                places.append(len(queue))
            queue.append(step if step.partner is None else Step(step.kind, places[step.partner]))
    return queue


@given(st.integers(1, 30), st.integers(1, 12), st.integers())
def test_controls_stay_under_a_fifth_and_far_from_partners_of_their_own(lease, leases, seed):
    stock = {"gold": 4, "attention": 2}
    queue = queue_in_leases(lease, leases, seed, STANDARD_MIX | WRITTEN_MIX, stock=stock)
    counts, partners = Counter(), []
    for place, step in enumerate(queue):
        counts[step.kind] += 1
        assert counts["real"] >= 0.8 * (place + 1) - 1e-9
        if step.kind in STANDARD_MIX:
            assert queue[step.partner].kind == "real"
            assert place - step.partner >= PARTNER_DISTANCE
            partners.append(step.partner)
    assert len(set(partners)) == len(partners)
    assert counts["real"] == lease * leases
    assert all(counts[kind] <= most for kind, most in stock.items())


def test_a_hundred_tasks_hold_about_the_standard_mix_in_no_fixed_places():
    queues = [queue_in_leases(5, 20, seed)[:100] for seed in range(100)]
    counts = Counter(step.kind for queue in queues for step in queue)
    for kind, wanted in STANDARD_MIX.items():
        assert counts[kind] / 100 == pytest.approx(wanted, abs=0.8)
    for place in range(20, 100):
        assert sum(queue[place].kind != "real" for queue in queues) <= 65


def test_a_protocol_that_only_suits_repeats_gets_few_controls():
    assert sum(step.kind == "repeat" for step in queue_in_leases(10, 10, 1, {"repeat": 3})) <= 3


def test_a_kind_that_cannot_be_made_holds_back_no_other():
    queue = queue_in_leases(10, 10, 1, suits=lambda kind, partner: kind != "reference")
    counts = Counter(step.kind for step in queue[:100])
    assert (counts["reference"], counts["repeat"]) == (0, 3)
    assert counts["bad_reference"] >= 13


@given(st.integers(1, 6), st.integers(0, 30), st.integers(1, 16), st.booleans(), st.integers())
def test_needed_checks_all_come_in_time_and_within_a_fifth(checks, slack, lease, alone, seed):
    within = 5 * checks + slack
    mix = {"attention": 10} if alone else STANDARD_MIX | WRITTEN_MIX
    options = {"stock": {"gold": 9, "attention": checks}, "needed": NeededChecks(checks, within)}
    kinds = [step.kind for step in queue_in_leases(lease, 60 // lease + 1, seed, mix, **options)]
    assert kinds[:within].count("attention") == checks
    assert all(kinds[:end].count("real") >= 0.8 * end - 1e-9 for end in range(len(kinds)))
