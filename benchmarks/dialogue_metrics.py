"""How metrics correlate with people's overall ratings on USR Topical-Chat."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks import texts
from evalhub.metrics import get_metric, score
from evalhub.stats.correlation import correlate

EMBEDDING = ("bertscore", "greedy_matching", "embedding_average", "vector_extrema", "wmd")
ON_VECTORS = ("ruber_referenced", "ruber_unreferenced", "ruber", "adem")
MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.dialogue_metrics", description=__doc__
    )
    parser.add_argument("data", type=Path, help="the folder that holds texts/")
    replies = texts.with_blend_inputs(texts.topical_chat(parser.parse_args().data))
    ratings, items = [row.rating for row in replies], np.array([row.item for row in replies])
    pretrained = [f"{name}:model={MODEL}" for name in (*EMBEDDING, *ON_VECTORS)]
    print("| Metric | Pearson | Spearman |\n|---|--:|--:|")
    for name in ("bleu", "length", *pretrained, *ON_VECTORS, "discriminator", "blend"):
        metric = get_metric(name, language="en")
        scores = np.array(score(metric, replies).segments) * (1 if metric.higher_is_better else -1)
        found = (correlate(scores, ratings, one, items) for one in ("pearson", "spearman"))
        cells = " | ".join(f"{one.value:.2f} [{one.low:.2f}, {one.high:.2f}]" for one in found)
        print(f"| `{name.replace(MODEL, '…')}` | {cells} |", flush=True)


if __name__ == "__main__":
    main()
