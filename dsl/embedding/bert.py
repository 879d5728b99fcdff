"""Describes a BERT encoder to ONNX Runtime, for a model whose publisher offers only its weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..io.extras import needs
from ..native.arrays import Array

_RUNTIMES_OWN = "com.microsoft"


def bert_graph(config: Mapping[str, Any], stored: Mapping[str, Array]) -> Any:
    """An ONNX model that takes one text without padding, and gives a vector for each token."""
    onnx, nodes, constants = needs("onnx", "teacher"), list[Any](), list[Any]()
    names = (name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias") for name in stored)
    weights = {name: each.astype(np.float32, copy=False) for name, each in zip(names, stored.values(), strict=True)}

    def name_of(operand: str | Array) -> str:
        if isinstance(operand, str):
            return operand
        constants.append(onnx.numpy_helper.from_array(np.ascontiguousarray(operand), f"constant{len(constants)}"))
        return constants[-1].name

    def apply(operator: str, *operands: str | Array, **attributes: Any) -> str:
        nodes.append(onnx.helper.make_node(operator, list(map(name_of, operands)), [f"v{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def dense(values: str, name: str) -> str:
        return apply("Add", apply("MatMul", values, weights[f"{name}.weight"].T), weights[f"{name}.bias"])

    def normed_sum(first: str, second: str, name: str) -> str:
        scale, bias = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
        return apply("LayerNormalization", apply("Add", first, second), scale, bias, epsilon=config["layer_norm_eps"])

    tables = ("word", "position", "token_type")
    words, places, kinds = (weights[f"embeddings.{each}_embeddings.weight"] for each in tables)
    of_words = apply("Gather", words, "input_ids")
    tokens = normed_sum(of_words, apply("Gather", places + kinds[0], "position_ids"), "embeddings")
    for layer in (f"encoder.layer.{i}" for i in range(config["num_hidden_layers"])):
        asked = (dense(tokens, f"{layer}.attention.self.{each}") for each in ("query", "key", "value"))
        attended = apply("MultiHeadAttention", *asked, domain=_RUNTIMES_OWN, num_heads=config["num_attention_heads"])
        tokens = normed_sum(dense(attended, f"{layer}.attention.output.dense"), tokens, f"{layer}.attention.output")
        widened = apply("Gelu", dense(tokens, f"{layer}.intermediate.dense"))
        tokens = normed_sum(dense(widened, f"{layer}.output.dense"), tokens, f"{layer}.output")
    value, types = onnx.helper.make_tensor_value_info, onnx.TensorProto
    inputs = [value(name, types.INT64, [1, "tokens"]) for name in ("input_ids", "position_ids")]
    graph = onnx.helper.make_graph(nodes, "bert", inputs, [value(tokens, types.FLOAT, [1, "tokens", None])], constants)
    operators = [onnx.helper.make_opsetid("", 20), onnx.helper.make_opsetid(_RUNTIMES_OWN, 1)]
    return onnx.helper.make_model(graph, ir_version=9, opset_imports=operators)
