"""English synonyms from WordNet's database files.

NLTK's reader wants its own download; this reads what `wordnet-base` and Princeton's archive hold.
"""

import os
from collections import defaultdict
from functools import cache
from pathlib import Path

from evalhub.core.i18n import _
from evalhub.errors import InputError

# The endings that WordNet's morphy(7) detaches, and what replaces them.
_ENDINGS = {
    "noun": "s: ses:s ves:f xes:x zes:z ches:ch shes:sh men:man ies:y",
    "verb": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "adj": "er: est: er:e est:e",
    "adv": "",
}


class _WordClass:
    def __init__(self, folder: Path, name: str) -> None:
        self._endings = [rule.split(":") for rule in _ENDINGS[name].split()]
        self._irregular = {
            form: bases for form, *bases in map(str.split, _lines(folder / f"{name}.exc"))
        }
        self._synsets = defaultdict(list)
        for line in _lines(folder / f"data.{name}"):
            _offset, _file, _kind, count, rest = line.split(" ", 4)
            size = 2 * int(count, 16)
            # Adjectives may carry a marker of their position, as in `galore(ip)`.
            lemmas = [word.partition("(")[0] for word in rest.split(" ", size)[:size:2]]
            for lemma in lemmas:
                self._synsets[lemma.lower()].append(lemmas)

    def synonyms(self, word: str) -> set[str]:
        bases = self._irregular.get(word) or [
            word.removesuffix(ending) + base
            for ending, base in self._endings
            if word.endswith(ending)
        ]
        synsets = (synset for form in (word, *bases) for synset in self._synsets.get(form, ()))
        return {lemma for synset in synsets for lemma in synset if "_" not in lemma}


class WordNet:
    def __init__(self, folder: Path) -> None:
        self._classes = [_WordClass(folder, name) for name in _ENDINGS]

    def synonyms(self, word: str) -> set[str]:
        """The single words that share a sense with a word or its base form."""
        return set().union(*(word_class.synonyms(word) for word_class in self._classes))


def installed_wordnet() -> WordNet:
    folder = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
    if not (folder / "data.noun").is_file():
        raise InputError(
            _(
                "It needs WordNet for synonyms. Install it (`apt install wordnet-base`), or set "
                "WNSEARCHDIR to its `dict` folder, or go without: `meteor:synonyms=none`."
            )
        )
    return _read(folder)


_read = cache(WordNet)


def _lines(path: Path) -> list[str]:
    # The licence at the top of a file is indented.
    return [line for line in path.read_text("utf-8").splitlines() if line[:1].strip()]
