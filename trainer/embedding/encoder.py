"""Runs a sentence-embedding model on the processor, with ONNX Runtime."""

import logging
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...dsl.io.extras import needs
from ...dsl.native.arrays import Array
from .bert import bert_graph
from .models import CONFIG, POOLING, SAFETENSORS, TOKENIZER, ModelFiles, unsuitable

MOST_TOKENS = 128
"""Of each text, from its start."""

LIBRARIES = ("onnxruntime", "onnx", "tokenizers", "safetensors", "huggingface_hub")


class Encoder:
    """It holds the whole model, so the workers of a cluster download nothing. It is thread-safe."""

    def __init__(self, graph: bytes, tokenizer: str, takes_first_token: bool) -> None:
        self._model, self._starting, self._started = (graph, tokenizer, takes_first_token), threading.Lock(), None

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder, self._model

    def encode(self, texts: Sequence[str]) -> Array:
        """A float16 vector of length 1 for each text. Each is run alone, so its vector never depends on the others."""
        (session, tokenizer), vectors = self._start(), []
        for text in texts:
            ids = np.array([tokenizer.encode(text).ids], np.int64)
            places = np.arange(ids.size, dtype=np.int64)[None]
            known = {"input_ids": ids, "position_ids": places, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            tokens = session.run(None, {each.name: known[each.name] for each in session.get_inputs()})[0][0]
            vectors.append(tokens[0] if self._model[2] else np.atleast_2d(tokens).mean(axis=0))
        return (np.array(vectors) / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)

    def _start(self) -> tuple[Any, Any]:
        with self._starting:
            if not self._started:
                runtime, tokenizers = needs("onnxruntime", "teacher"), needs("tokenizers", "teacher")
                runtime.disable_telemetry_events()
                options, tokenizer = runtime.SessionOptions(), tokenizers.Tokenizer.from_str(self._model[1])
                options.intra_op_num_threads, options.log_severity_level = 1, 4
                tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(MOST_TOKENS)
                session = runtime.InferenceSession(self._model[0], options, ["CPUExecutionProvider"])
                self._started = session, tokenizer.compile()
            return self._started


def load_encoder(files: ModelFiles) -> Encoder:
    """The weights are rounded to 8 bits, which makes the model about 1.7 times as fast. Raises InputError."""
    onnx, quantization, safetensors = (
        needs(each, "teacher") for each in ("onnx", "onnxruntime.quantization", "safetensors.numpy")
    )
    config, weights, root = files.json(CONFIG), files.folder / files.weights, logging.getLogger()
    if files.weights == SAFETENSORS and (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise unsuitable(files.name, "this model is no BERT, and has no export to ONNX")
    root.addFilter(_is_error)  # the rounding gives advice that is not for our users
    root.addHandler(quiet := logging.NullHandler())  # or that advice would set up logging for the whole process
    try:
        graph = (
            bert_graph(config, safetensors.load_file(weights))
            if files.weights == SAFETENSORS
            else onnx.load(weights, load_external_data=False)
        )
        with tempfile.TemporaryDirectory() as scratch:
            rounded, extra = Path(scratch, "model.onnx"), {"DefaultTensorType": onnx.TensorProto.FLOAT}
            quantization.quantize_dynamic(graph, rounded, ["MatMul"], True, True, extra_options=extra)
            tokenizer = (files.folder / TOKENIZER).read_text("utf-8")
            encoder = Encoder(rounded.read_bytes(), tokenizer, bool(files.json(POOLING).get("pooling_mode_cls_token")))
        encoder.encode(["a trial"])
    except Exception as error:  # each of the libraries has errors of its own for a damaged or strange model
        raise unsuitable(files.name, f"this model cannot be run: {str(error)[:200]}") from None
    finally:
        root.removeFilter(_is_error)
        root.removeHandler(quiet)
    return encoder


def _is_error(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.ERROR
