"""Against the tools that defined each metric."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics.lib_ter import translation_edit_rate

from benchmarks import texts
from benchmarks.validation.metrics import PERL_NAMES
from evalhub.metrics import Segment, get_metric, score
from evalhub.metrics.shifts import count_edits


@pytest.mark.parametrize("language", ["de", "zh"])
def test_wmt23_by_segment(data, language):
    folder = data / f"texts/wmt23-en-{language}"
    # AIRC's file starts with a byte-order mark, which sacrebleu takes for a letter and we drop.
    segments = [
        row for row in texts.line_aligned(folder, 15) if (row.system, row.item) != ("AIRC", "1")
    ]
    for name, file, column in [
        ("bleu", "expected_segments.tsv", "sentence_bleu"),
        ("chrf", "expected_segments.tsv", "chrf"),
        ("ter", "expected_ter_segments.tsv", "ter"),
    ]:
        known = {
            (r["system"], r["line"]): float(r[column]) for r in texts.tab_separated(folder / file)
        }
        ours = score(get_metric(name, language=language), segments).segments
        assert ours == pytest.approx([known[row.system, row.item] for row in segments], abs=1e-5)


@pytest.mark.parametrize(
    ("name", "tool", "key"),
    [
        *((name, "perl", key) for name, key in PERL_NAMES.items()),
        ("rougeL", "rouge_score", "rougeL"),
        ("rougeLsum:stem=yes", "rouge_score_stem", "rougeLsum"),
        ("rouge2:measure=recall", "rouge_score", "rouge2"),
    ],
)
def test_rouge_on_every_summary(data, name, tool, key):
    known = texts.json_lines(data / "texts/realsumm/expected_segments.jsonl")
    by_output = {(row.item, row.system): row for row in texts.realsumm(data)}
    segments = [by_output[str(row["doc"]), row["system"]] for row in known]
    part = 0 if "recall" in name else 2
    ours = score(get_metric(name, language="en"), segments).segments
    assert ours == pytest.approx([row[tool][key][part] for row in known], abs=2e-5)


@pytest.mark.parametrize(
    ("name", "key"), [("cider_d", "cider_d"), ("cider", "cider_plain"), ("meteor", "nltk_meteor")]
)
def test_every_caption(data, name, key):
    known = [row["expected"] for row in texts.json_lines(data / "texts/thumb-coco/outputs.jsonl")]
    pairs = [
        (row, one[key]) for row, one in zip(texts.thumb(data), known, strict=True) if key in one
    ]
    segments, theirs = zip(*pairs, strict=True)
    ours = score(get_metric(name, pretokenized=True), segments).segments
    assert ours == pytest.approx(theirs, abs=1e-6)


lines = st.lists(st.lists(st.sampled_from("abcde"), max_size=9).map(" ".join), max_size=3)


@given(lines.map("\n".join), lines.map("\n".join))
def test_rouge_equals_rouge_score(output, reference):
    names = ["rouge1", "rouge2", "rougeL", "rougeLsum"]
    for name, theirs in RougeScorer(names).score(reference, output).items():
        assert get_metric(name).measure(Segment(output, (reference,))) == pytest.approx(theirs[2])


@pytest.mark.parametrize("seed", range(16))
def test_edits_equal_sacrebleu_where_its_beam_binds(seed):
    rng = random.Random(seed)
    reference = [str(rng.randrange(rng.choice([8, 200]))) for _ in range(rng.choice([1, 9, 70]))]
    first, second = sorted(rng.choices(range(len(reference) + 1), k=2))
    noise = ["x"] * rng.choice([0, 2, 40])
    output = rng.choice(
        [noise + reference[second:] + reference[:first], reference[second:] + noise]
    )
    assert count_edits(output, reference) == translation_edit_rate(output, reference)[0]
