"""Stores named tuples of arrays and of plain values as the sections of a container."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import orjson


def sections_of(fields: Mapping[str, Any]) -> dict[str, bytes]:
    leaves = [each for name, value in fields.items() for each in _leaves(name, value)]
    arrays = {name: leaf for name, leaf in leaves if isinstance(leaf, np.ndarray)}
    return {"values": orjson.dumps({name: leaf for name, leaf in leaves if name not in arrays})} | {
        name: array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes() for name, array in arrays.items()
    }


def fields_in(sections: dict[str, memoryview], like: Mapping[str, Any]) -> dict[str, Any]:
    """The sections give only the contents of arrays, which are views of them. The types come from `like`."""
    values = orjson.loads(sections["values"])
    return {name: _rebuilt(name, value, values, sections) for name, value in like.items()}


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, tuple):
        for field, part in zip(getattr(value, "_fields", ()), value, strict=True):
            yield from _leaves(f"{name}.{field}", part)
    else:
        yield name, value


def _rebuilt(name: str, like: Any, values: dict[str, Any], sections: dict[str, memoryview]) -> Any:
    if isinstance(like, np.ndarray):
        array = np.frombuffer(sections[name], like.dtype.newbyteorder("<")).reshape(-1, *like.shape[1:])
        return np.require(array, like.dtype, "A")
    if isinstance(like, tuple):
        fields = zip(getattr(like, "_fields", ()), like, strict=True)
        return type(like)(*(_rebuilt(f"{name}.{field}", part, values, sections) for field, part in fields))
    if type(values[name]) is not type(like):
        raise TypeError(name)
    return values[name]
