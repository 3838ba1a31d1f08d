"""Metrics that run a pretrained model. These need the `embeddings` and `models` extras."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import texts
from benchmarks.validation import Row, expected
from benchmarks.validation.metrics import corpus
from evalhub.metrics import Segment, get_metric, score

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SMALL_LANGUAGE_MODEL = "distilbert/distilgpt2"


def rows(data: Path) -> Iterator[Row]:
    folder = data / "texts/usr-topicalchat"
    known, replies = expected(folder)["neural"], texts.topical_chat(data)
    pooled = [Segment(reply.output, reply.references) for reply in replies]
    ours = corpus(f"bertscore:model={SMALL_ENCODER}", pooled, "")
    theirs = known["bertscore_mean_prf"][2]
    yield Row(folder.name, "`bertscore`, all-MiniLM-L6-v2", "bert-score 0.3.13", theirs, ours)
    ours = corpus(f"perplexity:model={SMALL_LANGUAGE_MODEL}", pooled[:50], "")
    theirs = known["perplexity"]["token_weighted"]
    yield Row(folder.name, "`perplexity`, distilgpt2", "transformers", theirs, ours, 2)
    for name in ("greedy_matching", "embedding_average", "vector_extrema", "wmd"):
        ours = score(get_metric(name, model=SMALL_ENCODER), pooled[:50]).systems[""]
        yield Row(folder.name, f"`{name}`, all-MiniLM-L6-v2", "", None, ours, 3)
    yield Row(folder.name, "`bleurt`", "", None, "tested with a stand-in checkpoint")

    folder = data / "texts/wmt23-en-zh"
    ours = corpus("bertscore", texts.line_aligned(folder, 50), "HW-TSC", language="zh")
    theirs = expected(folder)["bertscore"]["mean_f"]
    yield Row(folder.name, "`bertscore`, HW-TSC, 50 lines", "bert-score 0.3.12", theirs, ours)
