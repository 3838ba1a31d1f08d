"""CPU time of our metrics beside sacrebleu and rouge-score, for the same values."""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.tokenizers import tokenizer_13a, tokenizer_re, tokenizer_ter

from benchmarks import texts
from evalhub.metrics import Segment, get_metric, score

ROUGE = ["rouge1", "rouge2", "rougeL", "rougeLsum"]
SACREBLEU = {
    "bleu": (BLEU(effective_order=True), BLEU()),
    "chrf": (CHRF(), CHRF()),
    "ter": (TER(), TER()),
}


def ours(names: Sequence[str], segments: Sequence[Segment], language: str) -> list[float]:
    results = [score(get_metric(name, language=language), segments) for name in names]
    return [value for one in results for value in (*one.segments, *one.systems.values())]


def by_system(segments: Sequence[Segment]) -> list[list[int]]:
    places = defaultdict(list)
    for place, segment in enumerate(segments):
        places[segment.system].append(place)
    return list(places.values())


def with_sacrebleu(name: str, segments: Sequence[Segment]) -> list[float]:
    sentence, corpus = SACREBLEU[name]
    values = [sentence.sentence_score(row.output, row.references).score for row in segments]
    for places in by_system(segments):
        outputs, references = (
            [getattr(segments[i], f) for i in places] for f in ("output", "references")
        )
        values.append(corpus.corpus_score(outputs, list(zip(*references, strict=True))).score)
    return values


def with_rouge_score(segments: Sequence[Segment]) -> list[float]:
    scorer = RougeScorer(ROUGE)
    results = [scorer.score(row.references[0], row.output) for row in segments]
    values = []
    for name in ROUGE:
        each = [result[name].fmeasure for result in results]
        values += [*each, *(fmean(each[i] for i in places) for places in by_system(segments))]
    return values


def timed(work: Callable[..., list[float]], *arguments: object) -> tuple[float, list[float]]:
    # Both sides use these tokenisers, and neither may inherit the other's cache.
    for tokenizer in (
        tokenizer_13a.Tokenizer13a,
        tokenizer_re.TokenizerRegexp,
        tokenizer_ter.TercomTokenizer,
    ):
        tokenizer.__call__.cache_clear()
    started = time.process_time()
    values = work(*arguments)
    return time.process_time() - started, values


def show(name: str, count: int, own: tuple[float, list], peer: tuple[float, list]) -> None:
    gap = np.abs(np.subtract(own[1], peer[1])).max()
    cells = [
        name,
        f"{count:,}",
        f"{own[0]:.2f}",
        f"{peer[0]:.2f}",
        f"{peer[0] / own[0]:.1f}×",
        f"{gap:.0e}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.metric_speed", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds texts/")
    parser.add_argument("--ter-lines", type=int, help="TER on each system's first lines only")
    args = parser.parse_args()
    print("| Metric | Outputs | Ours, s | Peer, s | Ratio | Largest difference |")
    print("|---|--:|--:|--:|--:|--:|")
    summaries = texts.realsumm(args.data)
    ours([*ROUGE, *SACREBLEU], summaries[:1], "en")  # Imports are not what is compared.
    own, peer = timed(ours, ROUGE, summaries, "en"), timed(with_rouge_score, summaries)
    show("ROUGE-1, 2, L and Lsum", len(summaries), own, peer)
    for name in SACREBLEU:
        lines = args.ter_lines if name == "ter" else None
        segments = texts.line_aligned(args.data / "texts/wmt23-en-de", lines)
        own, peer = timed(ours, [name], segments, "de"), timed(with_sacrebleu, name, segments)
        show(f"`{name}`", len(segments), own, peer)


if __name__ == "__main__":
    main()
