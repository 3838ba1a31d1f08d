"""The forward pass of BERT and RoBERTa encoders in numpy, from safetensors weights.

BERTScore reads an inner layer, which ONNX exports do not expose, and most models have no export.
This spares both cases a dependency on torch.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from scipy.special import erf, softmax

MODEL_TYPES = ("bert", "roberta", "xlm-roberta")


def first_position(config: dict[str, Any]) -> int:
    """RoBERTa's positions start after its padding token's."""
    return config["pad_token_id"] + 1 if "roberta" in config["model_type"] else 0


class Bert:
    def __init__(self, path: Path, config: dict[str, Any], layers: int) -> None:
        self._config = config
        self._layers = layers
        self._weights = {}
        with safe_open(path, framework="numpy") as stored:
            for key in stored.keys():  # noqa: SIM118 - not a mapping
                name = key.removeprefix("bert.").removeprefix("roberta.")
                # Early checkpoints have TensorFlow's names for a normalisation's parameters.
                name = name.replace(".gamma", ".weight").replace(".beta", ".bias")
                self._weights[name] = stored.get_tensor(key).astype(np.float32, copy=False)

    def __call__(self, ids: Sequence[int]) -> np.ndarray:
        """A vector for each token."""
        positions = first_position(self._config) + np.arange(len(ids))
        hidden = (
            self._weights["embeddings.word_embeddings.weight"][list(ids)]
            + self._weights["embeddings.position_embeddings.weight"][positions]
            + self._weights["embeddings.token_type_embeddings.weight"][0]
        )
        hidden = self._normalised("embeddings", hidden)
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._attention(f"{layer}.attention", hidden)
            hidden = self._normalised(f"{layer}.attention.output", hidden + attended)
            wide = self._linear(f"{layer}.intermediate.dense", hidden)
            wide *= (1 + erf(wide * 0.5**0.5)) / 2
            hidden += self._linear(f"{layer}.output.dense", wide)
            hidden = self._normalised(f"{layer}.output", hidden)
        return hidden

    def _attention(self, name: str, hidden: np.ndarray) -> np.ndarray:
        by_head = (len(hidden), self._config["num_attention_heads"], -1)
        query, key, value = (
            self._linear(f"{name}.self.{part}", hidden).reshape(by_head).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        weights = softmax(query @ key.swapaxes(1, 2) / query.shape[2] ** 0.5, axis=2)
        merged = (weights @ value).swapaxes(0, 1).reshape(hidden.shape)
        return self._linear(f"{name}.output.dense", merged)

    def _linear(self, name: str, hidden: np.ndarray) -> np.ndarray:
        return hidden @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalised(self, name: str, hidden: np.ndarray) -> np.ndarray:
        centred = hidden - hidden.mean(axis=1, keepdims=True)
        variance = (centred**2).mean(axis=1, keepdims=True)
        scaled = centred / np.sqrt(variance + self._config.get("layer_norm_eps", 1e-12))
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return scaled * weight + bias
