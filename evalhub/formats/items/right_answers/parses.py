"""CoNLL-U. An item is a sentence of the gold, and a parser's file is cut where those end."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from rapidfuzz.distance import Prefix

from evalhub.core.i18n import _
from evalhub.errors import InputError, Setting
from evalhub.formats.items.reader import Candidate, Fields, Reader
from evalhub.formats.text import TextFile, suffix_of
from evalhub.metrics.conllu import ELSEWHERE, Sentence, Word, sentences_in

SUFFIX = ".conllu"


def read_sentences(path: Path) -> list[Sentence]:
    try:
        sentences = list(sentences_in(TextFile(path).lines()))
    except InputError as error:
        raise InputError(error.message, file=path, line=error.line) from None
    for sentence in sentences:
        _check_tree(sentence, path)
    return sentences


def _check_tree(sentence: Sentence, path: Path) -> None:
    words = sentence.words
    for word in words:
        if word.head is None or word.head > len(words):
            message = _("A word's head must be 0 or the number of a word in its sentence.")
            raise InputError(message, file=path, line=word.line)
    children: dict[int | None, list[int]] = {}
    for number, word in enumerate(words, 1):
        children.setdefault(word.head, []).append(number)
    reached = children.get(0, [])[:1]
    for number in reached:
        reached += children.get(number, [])
    if len(reached) < len(words):
        message = _("This sentence is no tree. It needs one root, and no cycle.")
        raise InputError(message, file=path, line=sentence.line)


def cut_like(gold: Sequence[str], path: Path) -> list[str]:
    """A parser's file as one text for each of these sentences, which are given without spaces.

    An error quotes the parser's words alone.
    """
    sentences, ends = read_sentences(path), list(accumulate(map(len, gold)))
    starts = [0, *accumulate(len(one.characters) for one in sentences)]
    ours, theirs = "".join(one.characters for one in sentences), "".join(gold)
    if ours != theirs:
        same = Prefix.similarity(ours, theirs)
        placed = zip(starts, sentences, strict=False)
        later = (word for start, one in placed for word in one.words if start + word.end > same)
        if not (word := next(later, None)):
            raise InputError(_("The file ends before the test's text does."), file=path)
        message = _("At “%(word)s” the words no longer spell the test's text. Change no letter.")
        raise InputError(message % {"word": word.token or word.form}, file=path, line=word.line)
    pieces: list[list[tuple[int, int, Word]]] = [[] for _sentence in gold]
    for start, sentence in zip(starts, sentences, strict=False):
        for number, word in enumerate(sentence.words, 1):
            place = min(bisect_right(ends, start + word.start), len(gold) - 1)
            pieces[place].append((start, number, word))
    return [_written(piece, begin) for piece, begin in zip(pieces, [0, *ends], strict=False)]


def _written(piece: Sequence[tuple[int, int, Word]], begin: int = 0) -> str:
    """Words, each with its own sentence's start and its number there, as one sentence."""
    numbers = {(start, old): str(new) for new, (start, old, _word) in enumerate(piece, 1)}
    offset = piece[0][0] + piece[0][2].start - begin if piece else 0
    lines = [f"# offset = {offset}"] if offset else []
    places = [start + word.start for start, _old, word in piece]
    for new, (start, _old, word) in enumerate(piece, 1):
        if word.token and places.index(places[new - 1]) == new - 1:
            span = f"{new}-{new + places.count(places[new - 1]) - 1}"
            lines.append("\t".join([span, word.token, *"________"]))
        head = numbers.get((start, word.head), ELSEWHERE) if word.head else "0"
        lines.append("\t".join([str(new), *word.columns[1:6], head, word.columns[7], *"__"]))
    return "\n".join(lines)


def _rows(file: Candidate) -> list[Fields]:
    if file.role != "output":
        return list(_gold_rows(file.path))
    if not (file.key and suffix_of(file.key) == SUFFIX):
        message = _("A parse is read beside its gold, which must be a .conllu file too.")
        raise InputError(message, file=file.path, settings=[Setting("reference")])
    texts = cut_like([one.characters for one in read_sentences(file.key)], file.path)
    return [{"item": number, "output": text} for number, text in enumerate(texts, 1)]


def _gold_rows(path: Path) -> Iterator[Fields]:
    for number, sentence in enumerate(read_sentences(path), 1):
        words = sentence.words
        tokens = {word.start: word.token or word.form for word in words}
        yield {
            "item": number,
            "source": sentence.comments.get("text") or " ".join(tokens.values()),
            "reference": [_written([(0, n, word) for n, word in enumerate(words, 1)])],
            "line": sentence.line,
        }


READER = Reader("CoNLL-U", lambda file: file.suffix == SUFFIX, _rows)
