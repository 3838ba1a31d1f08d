"""Metrics that run a whole pretrained model: perplexity, and BLEURT-style regression."""

import math
from functools import lru_cache
from typing import Any

from evalhub.core.i18n import _, gettext_noop
from evalhub.errors import InputError
from evalhub.metrics.contract import Metric, Segment, Statistics
from evalhub.metrics.hub import model_missing, needing_extra

_LONGEST_WINDOW = 1024


@lru_cache(maxsize=2)
def _pretrained(kind: str, name: str) -> tuple[Any, Any]:
    """A tokeniser and a model. Code that a model brings along is never run."""
    with needing_extra("models"):
        import torch
        import transformers

    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model, loading = getattr(transformers, kind).from_pretrained(
            name, trust_remote_code=False, dtype=torch.float32, output_loading_info=True
        )
    except (OSError, ValueError) as error:
        raise model_missing(name, str(error).partition("\n")[0]) from error
    if loading["missing_keys"]:
        # transformers would fill them at random, and the scores would be noise.
        raise InputError(
            _("The model “%(model)s” was not trained for this task: it lacks %(weights)s.")
            % {"model": name, "weights": min(loading["missing_keys"])}
        )
    return tokenizer, model.eval().requires_grad_(False)


class Perplexity(Metric):
    description = gettext_noop("A language model's surprise at each token; weighted by tokens")
    pooled = True
    higher_is_better = False
    needs = ()
    extra = "models"
    defaults = {"model": "openai-community/gpt2"}
    gives_logprob = True
    unscored = gettext_noop("They are empty.")

    def load(self) -> None:
        name = self.options["model"]
        if name == self.defaults["model"] and self.language not in ("", "en"):
            raise InputError(
                _("Its default model knows only English. Name another: `perplexity:model=NAME`.")
            )
        self._tokenizer, self._model = _pretrained("AutoModelForCausalLM", name)
        starts = (self._tokenizer.bos_token_id, self._tokenizer.eos_token_id)
        self._start = next((token for token in starts if token is not None), None)
        if self._start is None:
            message = _("The model “%(model)s” does not predict text from left to right.")
            raise InputError(message % {"model": name})

    def measure(self, segment: Segment) -> Statistics:
        return [self.logprob(segment.output), len(self._ids(segment.output))]

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer(text, add_special_tokens=False, verbose=False).input_ids

    def logprob(self, text: str, prompt: str = "") -> float:
        import torch

        before, own = self._ids(prompt), self._ids(text)
        ids = torch.tensor([self._start, *before, *own])
        limit = getattr(self._model.config, "max_position_embeddings", _LONGEST_WINDOW)
        window = min(limit, _LONGEST_WINDOW)
        logprob, done = 0.0, 1 + len(before)
        while done < len(ids):
            # Past the first window, each token is predicted from half a window or more.
            piece = ids[max(0, done - window // 2) :][:window]
            known = min(done, window // 2)
            logits = self._model(piece[None]).logits[0, known - 1 : -1]
            logprob -= float(
                torch.nn.functional.cross_entropy(logits, piece[known:], reduction="sum")
            )
            done += len(piece) - known
        return logprob

    def segment_score(self, statistics: Statistics) -> float | None:
        logprob, length = statistics
        return math.exp(-logprob / length) if length else None

    def settings(self) -> dict[str, Any]:
        return self.options | {"bos": True}


class Regression(Metric):
    description = gettext_noop("A BLEURT-style checkpoint's estimate of a human score")
    extra = "models"
    defaults = {"model": ""}

    def load(self) -> None:
        name = self.options["model"]
        if not name:
            raise InputError(_("It needs a checkpoint. Name one: `bleurt:model=NAME`."))
        self._tokenizer, self._model = _pretrained("AutoModelForSequenceClassification", name)
        if self._model.config.num_labels != 1:
            message = _("The model “%(model)s” is a classifier. Name one with a single output.")
            raise InputError(message % {"model": name})

    def measure(self, segment: Segment) -> float:
        pairs = self._tokenizer(
            list(segment.references),
            [segment.output] * len(segment.references),
            padding=True,
            truncation=True,
            max_length=min(self._tokenizer.model_max_length, 512),
            return_tensors="pt",
        )
        return float(self._model(**pairs).logits.max())

    def settings(self) -> dict[str, Any]:
        return self.options | {"multi": "best"}
