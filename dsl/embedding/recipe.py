"""How a model makes one vector of a text, as the files that sentence-transformers saves say it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from ..native.arrays import Array

MODULES, SAFETENSORS = "modules.json", "model.safetensors"

POOLINGS: dict[str, Callable[[Array, Array], Array]] = {
    "cls": lambda tokens, _: tokens[0],
    "max": lambda tokens, _: tokens.max(axis=0),
    "mean": lambda tokens, _: tokens.mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens, _: tokens.sum(axis=0) / len(tokens) ** 0.5,
    "weightedmean": lambda tokens, places: np.average(tokens, axis=0, weights=places + 1),
    "lasttoken": lambda tokens, _: tokens[-1],
}
"""Each takes the tokens' vectors and their places."""
_FLAGS = ("cls_token", "max_tokens", "mean_tokens", "mean_sqrt_len_tokens", "weightedmean_tokens", "lasttoken")
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "Identity": lambda vector: vector,
    "Tanh": np.tanh,
    "ReLU": lambda vector: np.maximum(vector, 0),
}

Fetch = Callable[[str], Path | None]
"""Gives the place of one of a model's files, if the model has it."""


class Layer(NamedTuple):
    """A Dense layer. One without a file scales the vector to a length of 1."""

    file: str = ""
    activation: str = "Identity"


class Recipe(NamedTuple):
    prompt: str
    pools_prompt: bool
    lowercases: bool
    most_tokens: int | None
    poolings: tuple[str, ...]
    layers: tuple[Layer, ...]
    dimensions: int | None


def json_in(fetch: Fetch, name: str) -> Any:
    """What an optional file says."""
    return orjson.loads(file.read_bytes()) if (file := fetch(name)) else {}


def read_recipe(fetch: Fetch, usual_prompt: str) -> Recipe:
    """It fetches no weights. Raises ValueError, with the reason, for a model whose steps cannot be followed."""
    listed = [(each["type"].rpartition(".")[2], each["path"]) for each in json_in(fetch, MODULES)]
    first, (second, pooled), *rest = listed + [("Transformer", ""), ("Pooling", "1_Pooling")] * (not listed)
    if first != ("Transformer", "") or second != "Pooling":
        raise ValueError("its first steps are not a Transformer at the top of its folder, and a Pooling")
    pooling = json_in(fetch, f"{pooled}/config.json")
    if listed and not pooling:
        raise ValueError(f"it has no {pooled}/config.json")
    flagged = [mode for mode, flag in zip(POOLINGS, _FLAGS, strict=True) if pooling.get(f"pooling_mode_{flag}")]
    modes = pooling.get("pooling_mode") or flagged or "mean"
    modes = (modes,) if isinstance(modes, str) else tuple(modes)
    if unknown := set(modes) - POOLINGS.keys():
        raise ValueError(f"it pools by {min(unknown)}")
    settings, reading = json_in(fetch, "config_sentence_transformers.json"), json_in(fetch, "sentence_bert_config.json")
    if (kind := settings.get("model_type", "SentenceTransformer")) != "SentenceTransformer":
        raise ValueError(f"it is a {kind}")
    return Recipe(
        (settings.get("prompts") or {}).get(settings.get("default_prompt_name")) or usual_prompt,
        pooling.get("include_prompt", True),
        bool(reading.get("do_lower_case")),
        reading.get("max_seq_length") or json_in(fetch, "tokenizer_config.json").get("model_max_length"),
        modes,
        tuple(_layer(fetch, *each) for each in rest if each[0] != "Dropout"),
        settings.get("truncate_dim"),
    )


def _layer(fetch: Fetch, kind: str, folder: str) -> Layer:
    if kind == "Normalize":
        return Layer()
    if kind != "Dense":
        raise ValueError(f"it has a step of the kind {kind}")
    config = json_in(fetch, f"{folder}/config.json")
    activation = (config.get("activation_function") or "Tanh").rpartition(".")[2]
    is_plain = not config.get("use_residual") and config.get("module_input_name") in (None, "sentence_embedding")
    if not (config and is_plain and activation in ACTIVATIONS):
        raise ValueError(f"its layer {folder} is not a plain one, with one of the activations {', '.join(ACTIVATIONS)}")
    return Layer(f"{folder}/{SAFETENSORS}", activation)
