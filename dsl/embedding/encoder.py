"""Runs a sentence-embedding model on the processor, with ONNX Runtime."""

import hashlib
import io
import logging
import shutil
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from ..io.extras import needs
from ..native.arrays import Array
from .bert import bert_graph
from .models import TOKENIZER, ModelFiles, unsuitable
from .recipe import ACTIVATIONS, POOLINGS, SAFETENSORS, Layer, Recipe

MOST_TOKENS = 128
"""Of each text, from its start."""

LIBRARIES = ("onnxruntime", "tokenizers", "onnx", "safetensors", "huggingface_hub")
"""The first two run a model, and the others fetch and round it."""

_MOST_REMEMBERED = 1 << 15


class Encoder:
    """It holds the whole model, so the workers of a cluster download nothing. It is thread-safe."""

    def __init__(self, graph: bytes, tokenizer: str, recipe: Recipe, layers: list[dict[str, Array]]) -> None:
        """`layers` has the weights of each of the recipe's."""
        self._model, self._starting, self._started = (graph, tokenizer, recipe, layers), threading.Lock(), None
        self._latest = dict[bytes, Array]()

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder, self._model

    def packed(self) -> bytes:
        graph, tokenizer, recipe, layers = self._model
        parts = {"graph": graph, "tokenizer": tokenizer.encode(), "recipe": orjson.dumps(recipe._asdict(), list)}
        arrays: dict[str, Any] = {name: np.frombuffer(part, np.uint8) for name, part in parts.items()}
        arrays |= {f"{i} {name}": each for i, layer in enumerate(layers) for name, each in layer.items()}
        np.savez(file := io.BytesIO(), **arrays)
        return file.getvalue()

    @classmethod
    def unpacked(cls, packed: Array, name: str) -> "Encoder":
        """An encoder that has run once. Raises InputError."""
        for library in LIBRARIES[:2]:
            needs(library, "meaning")
        try:
            arrays = dict(np.load(io.BytesIO(packed.data), allow_pickle=False))
            graph, tokenizer, steps = (arrays.pop(each).tobytes() for each in ("graph", "tokenizer", "recipe"))
            recipe = Recipe(**orjson.loads(steps))
            recipe = recipe._replace(layers=tuple(Layer(*each) for each in recipe.layers))
            layers = [dict[str, Array]() for _ in recipe.layers]
            for key, weights in arrays.items():
                layers[int(key.split()[0])][key.split()[1]] = weights
            (encoder := cls(graph, tokenizer.decode(), recipe, layers)).encode(["a trial"])
        except Exception as error:  # each of the libraries has errors of its own
            raise unsuitable(name, f"this model cannot be run: {str(error)[:200]}") from None
        return encoder

    def remembered(self, text: str) -> Array:
        """One text's vector. Those of the latest texts are kept, since the workbench tags them after every edit."""
        key = hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=16).digest()
        if (vector := self._latest.get(key)) is None:
            if len(self._latest) >= _MOST_REMEMBERED:
                self._latest = {}
            vector = self._latest[key] = self.encode([text])[0]
        return vector

    def encode(self, texts: Sequence[str]) -> Array:
        """A float16 vector of length 1 for each text. Each is run alone, so its vector never depends on the others."""
        (session, tokenizer), recipe, vectors = self._start(), self._model[2], []

        def tokens_of(text: str) -> list[int]:
            return tokenizer.encode(text.lower() if recipe.lowercases else text).ids

        # The prompt's tokens are all that it shares with a text that starts with it. The rest is its closing mark.
        prompted = () if recipe.pools_prompt or not recipe.prompt else (recipe.prompt, f"{recipe.prompt} a")
        skipped = sum(a == b for a, b in zip(*map(tokens_of, prompted), strict=False))
        for text in texts:
            ids = np.array([tokens_of(recipe.prompt + text)], np.int64)
            places = np.arange(ids.size, dtype=np.int64)[None]
            known = {"input_ids": ids, "position_ids": places, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            found = session.run(None, {each.name: known[each.name] for each in session.get_inputs()})[0][0]
            vectors.append(found if found.ndim == 1 else self._pooled(found[skipped:], places[0, skipped:]))
        return (np.array(vectors) / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)

    def _pooled(self, tokens: Array, places: Array) -> Array:
        _, _, recipe, layers = self._model
        vector = np.concatenate([POOLINGS[mode](tokens, places) for mode in recipe.poolings])
        for layer, weights in zip(recipe.layers, layers, strict=True):
            if layer.file:
                vector = weights["linear.weight"] @ vector + weights.get("linear.bias", 0)
                vector = ACTIVATIONS[layer.activation](vector)
            else:
                vector = vector / np.linalg.norm(vector)
        return vector[: recipe.dimensions]

    def _start(self) -> tuple[Any, Any]:
        with self._starting:
            if not self._started:
                runtime, tokenizers = needs("onnxruntime", "teacher"), needs("tokenizers", "teacher")
                runtime.disable_telemetry_events()
                options, tokenizer = runtime.SessionOptions(), tokenizers.Tokenizer.from_str(self._model[1])
                options.intra_op_num_threads, options.log_severity_level = 1, 4
                most = int(min(MOST_TOKENS, self._model[2].most_tokens or MOST_TOKENS))
                tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(most)
                session = runtime.InferenceSession(self._model[0], options, ["CPUExecutionProvider"])
                self._started = session, tokenizer.compile()
            return self._started


def load_encoder(files: ModelFiles) -> Encoder:
    """Its weights are rounded to 8 bits, which halves its time and quarters its size. Raises InputError."""
    modules = ("onnx", "onnxruntime.quantization", "safetensors.numpy")
    onnx, quantization, safetensors = (needs(each, "teacher") for each in modules)
    root = logging.getLogger()
    root.addFilter(_is_error)  # the rounding gives advice that is not for our users
    root.addHandler(quiet := logging.NullHandler())  # or that advice would set up logging for the whole process
    try:
        with tempfile.TemporaryDirectory() as scratch:
            if files.weights == [SAFETENSORS]:
                graph = bert_graph(files.config, safetensors.load_file(files.folder / SAFETENSORS))
            else:  # onnx follows no link to a file of tensors, and the Hub's cache is made of links
                graph = Path(scratch, files.weights[0])
                for name in files.weights:
                    Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(files.folder / name, Path(scratch, name))
            rounded, extra = Path(scratch, "rounded.onnx"), {"DefaultTensorType": onnx.TensorProto.FLOAT}
            quantization.quantize_dynamic(graph, rounded, ["MatMul", "Gather"], True, True, extra_options=extra)
            layers = [
                safetensors.load_file(files.folder / each.file) if each.file else {} for each in files.recipe.layers
            ]
            encoder = Encoder(rounded.read_bytes(), (files.folder / TOKENIZER).read_text("utf-8"), files.recipe, layers)
        encoder.encode(["a trial"])
    except Exception as error:  # each of the libraries has errors of its own for a damaged or strange model
        raise unsuitable(files.name, f"this model cannot be run: {str(error)[:200]}") from None
    finally:
        root.removeFilter(_is_error)
        root.removeHandler(quiet)
    return encoder


def _is_error(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.ERROR
