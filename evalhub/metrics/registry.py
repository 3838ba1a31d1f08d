"""Finding a metric by name. A metric's module is imported only when it is asked for."""

import re
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.metrics.contract import Metric

ENTRY_POINT_GROUP = "evalhub.metrics"

_BUILT_IN = {
    "bleu": "bleu:Bleu",
    "bleu1": "bleu:Bleu1",
    "bleu2": "bleu:Bleu2",
    "bleu3": "bleu:Bleu3",
    "chrf": "bleu:Chrf",
    "chrf++": "bleu:ChrfPlusPlus",
    "ter": "ter:Ter",
    "nist": "nist:Nist",
    "meteor": "meteor:Meteor",
    "gtm": "overlap:Gtm",
    "ebleu": "bleu_kin:Ebleu",
    "amber": "bleu_kin:Amber",
    "queen": "qarla:Queen",
    "king": "qarla:King",
    "rouge1": "rouge:Rouge1",
    "rouge2": "rouge:Rouge2",
    "rougeL": "rouge:RougeL",
    "rougeLsum": "rouge:RougeLsum",
    "rougeW": "rouge:RougeW",
    "rougeS": "rouge:RougeS",
    "rougeSU": "rouge:RougeSU",
    "cider": "cider:Cider",
    "cider_d": "cider:CiderD",
    "sari": "sari:Sari",
    "exact_match": "overlap:ExactMatch",
    "token_f1": "overlap:TokenF1",
    "knowledge_precision": "overlap:KnowledgePrecision",
    "knowledge_recall": "overlap:KnowledgeRecall",
    "knowledge_f1": "overlap:KnowledgeF1",
    "squad_em": "reading:SquadEm",
    "squad_f1": "reading:SquadF1",
    "cmrc_em": "reading:CmrcEm",
    "cmrc_f1": "reading:CmrcF1",
    "accuracy": "labels:Accuracy",
    "macro_f1": "labels:MacroF1",
    "hits": "retrieval:Hits",
    "mrr": "retrieval:Mrr",
    "coselection": "retrieval:Coselection",
    "uas": "attachment:Uas",
    "las": "attachment:Las",
    "distinct1": "surface:Distinct1",
    "distinct2": "surface:Distinct2",
    "repetition": "surface:Repetition",
    "length": "surface:Length",
    "flesch_kincaid": "readability:FleschKincaid",
    "lsa": "lsa:Lsa",
    "relevance_correlation": "relevance:RelevanceCorrelation",
    "topic_depth": "topics:TopicDepth",
    "topic_breadth": "topics:TopicBreadth",
    "greedy_matching": "embeddings:GreedyMatching",
    "embedding_average": "embeddings:EmbeddingAverage",
    "vector_extrema": "embeddings:VectorExtrema",
    "wmd": "embeddings:WordMoversDistance",
    "bertscore": "embeddings:BertScore",
    "perplexity": "models:Perplexity",
    "prompt_ranking": "prompt_ranking:PromptRanking",
    "bleurt": "models:Regression",
    "ruber": "learned:Ruber",
    "ruber_referenced": "learned:RuberReferenced",
    "ruber_unreferenced": "learned:RuberUnreferenced",
    "adem": "learned:Adem",
    "discriminator": "learned:Discriminator",
    "adversarial_success": "adversarial:AdversarialSuccess",
    "quest": "quest:Quest",
    "blend": "learned:Blend",
}
# Only a colon that begins `OPTION=` separates, so that a value may be a Windows path.
_OPTION_START = re.compile(r":(?=\w+=)")
_TRUTH = {"yes": True, "true": True, "no": False, "false": False}


@cache
def _entries() -> dict[str, EntryPoint]:
    entries = {
        name: EntryPoint(name, f"evalhub.metrics.{target}", ENTRY_POINT_GROUP)
        for name, target in _BUILT_IN.items()
    }
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        entries.setdefault(entry.name, entry)
    return entries


def metric_names() -> list[str]:
    """The built-in metrics, then those that other packages add."""
    return list(_entries())


def metric_class(name: str) -> type[Metric]:
    """The class behind a name, which may carry options. Case does not matter."""
    bare = _OPTION_START.split(name)[0].strip()
    entries = {known.lower(): entry for known, entry in _entries().items()}
    if bare.lower() in entries:
        return entries[bare.lower()].load()
    message = _("There is no metric “%(name)s”.") % {"name": bare}
    if close := get_close_matches(bare.lower(), entries, n=1):
        hint = _("Did you mean “%(name)s”?") % {"name": entries[close[0]].name}
    else:
        hint = _("The metrics are: %(names)s.") % {"names": ", ".join(_entries())}
    raise InputError(f"{message} {hint}")


def inputs_of(names: Iterable[str]) -> set[str]:
    """What these metrics read beside the outputs. An unknown name is refused elsewhere."""
    inputs: set[str] = set()
    for name in names:
        with suppress(InputError):
            inputs.update(metric_class(name).needs)
    return inputs


def are_tests(names: Iterable[str]) -> bool:
    """Whether any of them checks right answers."""
    with suppress(InputError):
        return any(metric_class(name).is_a_test for name in names)
    return False


def get_metric(
    name: str, *, language: str = "", pretokenized: bool = False, **options: Any
) -> Metric:
    """A metric by its name, such as `chrf` or `bertscore:model=FOLDER:layer=9`.

    No model is loaded yet, so this is also how a name is checked.
    """
    kind = metric_class(name)
    written = dict(part.split("=", 1) for part in _OPTION_START.split(name)[1:])
    typed = {key: _typed(name, kind, key, value) for key, value in (options | written).items()}
    return kind(name, language=language, pretokenized=pretokenized, **typed)


def _typed(name: str, kind: type[Metric], option: str, value: Any) -> Any:
    if option not in kind.defaults:
        raise InputError(
            _("The metric “%(name)s” has no option “%(option)s”. Its options: %(known)s.")
            % {"name": name, "option": option, "known": ", ".join(kind.defaults) or _("none")}
        )
    default = kind.defaults[option]
    if option in kind.choices and value not in kind.choices[option]:
        raise InputError(
            _("In “%(name)s”, the option “%(option)s” must be one of: %(known)s.")
            % {"name": name, "option": option, "known": ", ".join(kind.choices[option])}
        )
    try:
        return _TRUTH[str(value).lower()] if isinstance(default, bool) else type(default)(value)
    except (KeyError, ValueError):
        raise InputError(
            _("In “%(name)s”, the option “%(option)s” needs a value like %(default)s.")
            % {"name": name, "option": option, "default": str(default).lower()}
        ) from None
