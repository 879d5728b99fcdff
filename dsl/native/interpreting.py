"""Runs a kernel's own source in Python, for work that is too small to be worth waiting for the compiler.

The source is read as numba reads it: whole numbers wrap around at 64 bits, and arrays give plain numbers.
"""

import ast
import inspect
import math
from collections.abc import Callable, Iterator
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from . import intrinsics

_BITS = (1 << 64) - 1


def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that takes and gives what the compiled kernel would."""
    return lambda *given: _viewed(_translated(function)(*_viewed(given, _Array)), np.ndarray)


class Unheld:
    """What a kernel sees of held tables."""

    value: Any


class _Array(np.ndarray):
    def __getitem__(self, index: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        item = super().__getitem__(index)
        return item.item() if isinstance(item, np.generic) else item

    def __setitem__(self, index: Any, value: Any) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        super().__setitem__(index, np.int64(value).astype(self.dtype) if type(value) is int else value)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))


def _viewed(value: Any, kind: type) -> Any:
    if isinstance(value, np.ndarray):
        return value.view(kind)
    if isinstance(value, Unheld):
        return SimpleNamespace(value=_viewed(value.value, kind))
    return tuple.__new__(type(value), [_viewed(each, kind) for each in value]) if isinstance(value, tuple) else value


def _wrapped(value: Any) -> Any:
    return (value + (1 << 63) & _BITS) - (1 << 63) if type(value) is int else value


class _Wrapping(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        is_growing = isinstance(node.op, ast.Add | ast.Sub | ast.Mult | ast.LShift)
        return ast.Call(ast.Name("_wrapped", ast.Load()), [node], []) if is_growing else node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self.generic_visit(node)
        if not isinstance(node.target, ast.Name):
            return node
        return [node, *ast.parse(f"{node.target.id} = _wrapped({node.target.id})").body]


@cache
def _translated(function: Callable[..., Any]) -> Callable[..., Any]:
    tree = _Wrapping().visit(ast.parse(inspect.getsource(function)))
    tree.body[0].decorator_list = []
    source = f"from __future__ import annotations\n{ast.unparse(tree)}"
    used = function.__globals__.keys() & function.__code__.co_names
    names = {name: _stand_in(function.__globals__[name]) for name in used}
    names["_wrapped"] = _wrapped
    exec(compile(source, function.__code__.co_filename, "exec"), names)
    return names[function.__name__]


def _stand_in(value: Any) -> Any:
    """What a global name means to an interpreted kernel."""
    if hasattr(value, "py_func"):
        return lambda *given: _translated(value.py_func)(*given)
    return next((plain for native, plain in _STAND_INS if native is value), None) or _viewed(value, _Array)


def _word_byte_mask(data: Any, start: int) -> int:
    block = bytes(data[start : start + 64].data).decode("latin-1")
    digits = [True, *(each in "0123456789" or not each.isascii() for each in block), True]
    words = [is_digit or each.isalpha() for is_digit, each in zip(digits, f" {block} ", strict=True)]
    inner = ({"'": words, ".": digits, ",": digits}.get(each) for each in block)
    return _wrapped(sum((words[i + 1] or bool(of and of[i] and of[i + 2])) << i for i, of in enumerate(inner)))


def _masked_sixteen(data: Any, start: int, masks: Any, mask: int, bits: int) -> tuple[int, ...]:
    halves = (int.from_bytes(data[at : at + 8].data, "little", signed=True) for at in (start, start + 8))
    return tuple((half | ~half >> 2 & bits) & masks[mask + i] for i, half in enumerate(halves))


def _zeros(shape: Any, kind: Any = float) -> Any:
    return np.zeros(shape, kind).view(_Array)


_STAND_INS = [
    (np, SimpleNamespace(**vars(np) | {"zeros": _zeros, "empty": _zeros})),
    (math, SimpleNamespace(**vars(math) | {"exp": lambda power: math.exp(power) if power < 709.78 else math.inf})),
    (intrinsics.load_eight, lambda data, at: int.from_bytes(data[at : at + 8].data, "little", signed=True)),
    (intrinsics.masked_sixteen, _masked_sixteen),
    (intrinsics.part_of, lambda data, start, end: data[start:end]),
    (intrinsics.prefetch, lambda *_: 0),
    (intrinsics.word_byte_mask, _word_byte_mask),
    (intrinsics.trailing_zeros, lambda bits: (bits & -bits).bit_length() - 1 if bits & _BITS else 64),
    (intrinsics.popcount, lambda bits: (bits & _BITS).bit_count()),
    (intrinsics.high_product, lambda hashed, size: (hashed & _BITS) * size >> 64),
    (intrinsics.unsigned, int),
]
