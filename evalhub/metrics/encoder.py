"""Contextual token vectors from a pretrained encoder. This module needs the `embeddings` extra."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer
from tokenizers.pre_tokenizers import ByteLevel

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.metrics import bert
from evalhub.metrics.hub import model_file

Network = Callable[[Sequence[int]], np.ndarray]

_MOST_UNKNOWN = 1 / 3


class Encoder:
    """`layer` counts from 1; 0 is the last."""

    def __init__(self, model: str, layer: int) -> None:
        config = json.loads(model_file(model, "config.json").read_text("utf-8"))
        self._tokenizer = Tokenizer.from_file(str(model_file(model, "tokenizer.json")))
        # Many tokenisers come set to cut texts at 128 tokens.
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        if isinstance(self._tokenizer.pre_tokenizer, ByteLevel):
            # As in bert-score: without it, RoBERTa splits a first word unlike any later one.
            self._tokenizer.pre_tokenizer.add_prefix_space = True
        self._unknown = {self._tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
        self._window = config.get("max_position_embeddings", 512) - bert.first_position(config)
        self._network = _network(model, config, layer)
        self.encode = lru_cache(maxsize=512)(self._encode)

    def can_read(self, text: str) -> bool:
        """False for an empty text, or one with many unknown tokens, which would all look alike."""
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        return sum(token in self._unknown for token in ids) < _MOST_UNKNOWN * len(ids)

    def _encode(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """Each token's vector, and which tokens are the text's own rather than markers.

        A text that is longer than the model's window is read window by window.
        """
        whole = self._tokenizer.encode(text.strip(), add_special_tokens=False)
        whole.truncate(self._window - self._tokenizer.num_special_tokens_to_add(False))
        marked = self._tokenizer.post_process(whole)
        windows = [marked, *marked.overflowing]
        vectors = np.concatenate([self._network(window.ids) for window in windows])
        return vectors, np.concatenate([window.special_tokens_mask for window in windows]) == 0

    def word_vectors(self, text: str) -> np.ndarray:
        vectors, is_own = self.encode(text)
        return vectors[is_own]


@lru_cache(maxsize=2)
def encoder(model: str, layer: int) -> Encoder:
    """One loaded model for all the metrics that name it."""
    return Encoder(model, layer)


def _network(model: str, config: dict, layer: int) -> Network:
    exports = ("onnx/model.onnx", "model.onnx")
    is_bert = config["model_type"] in bert.MODEL_TYPES and config.get("hidden_act") == "gelu"
    path = model_file(model, *(["model.safetensors"] if is_bert else []), *exports)
    layers = config.get("num_hidden_layers", 0)
    is_export = path.suffix == ".onnx"
    if layer not in ((0, layers) if is_export else range(layers + 1)):
        raise InputError(
            _("The model “%(model)s” does not offer layer %(layer)s. `layer=0` is its last.")
            % {"model": model, "layer": layer}
        )
    return _onnx(path) if is_export else bert.Bert(path, config, layer or layers)


def _onnx(path: Path) -> Network:
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])

    def run(ids: Sequence[int]) -> np.ndarray:
        row = np.array([ids], dtype=np.int64)
        known = {"input_ids": row, "attention_mask": row * 0 + 1, "token_type_ids": row * 0}
        wanted = {given.name: known[given.name] for given in session.get_inputs()}
        return session.run(None, wanted)[0][0]

    return run
