"""Automatic metrics that need no model, against the tools that defined them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import texts
from benchmarks.validation import Row, command_json, expected
from evalhub.formats.text import read_lines
from evalhub.metrics import Segment, get_metric, hter, score

UNCHECKED = (
    "gtm",
    "exact_match",
    "token_f1",
    "knowledge_precision",
    "knowledge_recall",
    "knowledge_f1",
    "distinct1",
    "distinct2",
    "repetition",
    "length",
    "ruber",
    "ruber_referenced",
    "ruber_unreferenced",
    "adem",
    "discriminator",
    "lsa",
    "blend",
)
PERL_NAMES = {
    "rouge1": "1",
    "rouge2": "2",
    "rougeLsum": "L",
    "rougeW": "W-1.2",
    "rougeS": "S4",
    "rougeSU": "SU4",
}


def corpus(name: str, segments: Sequence[Segment], system: str, **settings: object) -> float:
    own = [segment for segment in segments if segment.system == system]
    return score(get_metric(name, **settings), own).systems[system]


def translation(data: Path) -> Iterator[Row]:
    for language, system, lines in (("de", "ONLINE-W", 200), ("zh", "HW-TSC", 500)):
        folder = data / f"texts/wmt23-en-{language}"
        known = expected(folder)
        ours = command_json(
            *("score", folder / f"systems/{system}.{language}.txt", "--language", language),
            *("--metric", "bleu,chrf,chrf++", "--reference", folder / f"refA.{language}.txt"),
        )["systems"][f"{system}.{language}"]
        for name, figure in ours.items():
            theirs = known["sacrebleu"]["corpus"][system][name]
            yield Row(folder.name, f"`{name}`, {system}", "sacrebleu 2.6", theirs, figure["score"])
        ter = corpus("ter", texts.line_aligned(folder, lines), system, language=language)
        theirs = known["ter"]["corpus"][system]["ter"]
        yield Row(folder.name, f"`ter`, {system}, {lines} lines", "sacrebleu 2.6", theirs, ter)

    folder = data / "texts/wmt23-en-de"
    for system, known in expected(folder)["nist"]["corpus"].items():
        nist = corpus("nist", texts.line_aligned(folder), system)
        yield Row(folder.name, f"`nist`, {system}", "mteval-v13a", known["nist"], nist)

    folder = data / "texts/wmt23-en-zh"
    for name, theirs in expected(folder)["rouge"]["mean_f"].items():
        rouge = corpus(name, texts.line_aligned(folder, 500), "HW-TSC", language="zh")
        yield Row(folder.name, f"`{name}`, HW-TSC", "rouge-score on characters", theirs, rouge, 6)


def post_editing(data: Path) -> Iterator[Row]:
    folder = data / "texts/mlqe-pe-en-de"
    lines = (read_lines(folder / name) for name in ("mt.txt", "postedit.txt", "official_hter.txt"))
    equal = 0
    for output, edit, official in zip(*lines, strict=True):
        edits, length = hter(output, edit, "de", pretokenized=True)
        equal += abs(min(1, edits / length) - float(official)) < 1e-6
    yield Row(folder.name, "HTER, lines equal", "official", expected(folder)["lines"], equal, 0)


def summaries(data: Path) -> Iterator[Row]:
    known, segments = expected(data / "texts/realsumm")["mean_f"], texts.realsumm(data)
    system = "abs/bart_out"
    for name, perl_name in PERL_NAMES.items():
        ours = corpus(name, segments, system, language="en")
        yield Row(
            "realsumm",
            f"`{name}`, {system}",
            "ROUGE-1.5.5",
            known["perl"][system][perl_name],
            ours,
            5,
        )
    for name, tool in (("rougeL", "rouge_score"), ("rouge2:stem=yes", "rouge_score_stem")):
        theirs = known[tool][system][name.partition(":")[0]]
        ours = corpus(name, segments, system, language="en")
        yield Row("realsumm", f"`{name}`, {system}", "rouge-score 0.1.2", theirs, ours, 5)


def captions(data: Path) -> Iterator[Row]:
    system = "VinVL-large"
    known = expected(data / "texts/thumb-coco")["corpus"][system]
    tokenised, raw = texts.thumb(data), texts.thumb(data, "")
    for name, key, tool in (
        ("cider_d", "cider_d", "pycocoevalcap 1.2"),
        ("cider", "cider_plain", "the authors' code"),
        ("meteor", "nltk_meteor_mean", "NLTK 3.10"),
    ):
        ours = corpus(name, tokenised, system, pretokenized=True)
        yield Row("thumb-coco", f"`{name}`, {system}", tool, known[key], ours, 6)
    for name, theirs in known["mteval_v13a_case_sensitive"].items():
        ours = corpus(name, raw, system) / (100 if name == "bleu" else 1)
        yield Row("thumb-coco", f"`{name}`, four references", "mteval-v13a", theirs, ours)


def simplification(data: Path) -> Iterator[Row]:
    folder = data / "texts/asset"
    known, segments = expected(folder), texts.line_aligned(folder)
    for name, key in (("sari", "sari"), ("sari:deletion=precision", "sari_deletion_precision")):
        theirs = known["corpus"]["ACCESS"][key]
        yield Row("asset", f"`{name}`, ACCESS", "EASSE", theirs, corpus(name, segments, "ACCESS"))
    yield Row(
        "asset",
        "`flesch_kincaid`, ACCESS",
        "textstat 0.7, with another edition of the dictionary",
        known["fkgl"]["values"]["ACCESS"]["textstat_fkgl"],
        corpus("flesch_kincaid", segments, "ACCESS"),
        digits=2,
        tolerance=0.1,
    )


def unchecked(data: Path) -> Iterator[Row]:
    """Values for the record; unit tests check these metrics on cases worked by hand."""
    segments = texts.with_blend_inputs(texts.topical_chat(data))
    for name in UNCHECKED:
        ours = score(get_metric(name), segments).systems["Argmax Decoding"]
        yield Row("usr-topicalchat", f"`{name}`, Argmax Decoding", "", None, ours, 3)


def rows(data: Path) -> Iterator[Row]:
    for part in (translation, post_editing, summaries, captions, simplification, unchecked):
        yield from part(data)
