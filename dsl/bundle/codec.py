"""Turns a rule set into a bundle's bytes, and those into a model. Neither lark nor pickle is involved."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from mmap import mmap
from typing import Any

import numpy as np
import orjson

from ..compiler.compile import compile_rule_set
from ..compiler.model import Model
from ..embedding.pinned import pinned_model
from ..errors import Diagnostic, InputError
from ..folder.rule_set import RuleSet
from ..folder.settings import Settings
from ..folder.taxonomy import flat_taxonomy
from .container import BadBundle, pack, unpack
from .soundness import check_model
from .source import dump_source, load_source, settings_json

ENGINE = 9
"""Raise this whenever the tables change shape or meaning: older bundles are then compiled from their source."""

_FIELDS = (
    "categories",
    "names",
    "stems",
    "patterns",
    "files",
    "rules",
    "cues",
    "tables",
    "positional",
    "fields",
    "neighbour_ids",
    "meaning",
    "encoder",
)


def dump_bundle(rule_set: RuleSet) -> bytes:
    model = compile_rule_set(rule_set)
    if (pin := model.encoder).digest and not len(pin.packed):
        model = replace(model, encoder=pin._replace(packed=pinned_model(pin.name, pin.digest)))
    arrays, values = {}, {}
    for field in _FIELDS:
        for name, leaf in _leaves(field, getattr(model, field)):
            if isinstance(leaf, np.ndarray):
                arrays[name] = leaf.astype(leaf.dtype.newbyteorder("<")).tobytes()
            else:
                values[name] = leaf
    header = {
        "revision": model.revision,
        "settings": settings_json(model.settings),
        "made_with": _maker(model.settings),
    }
    return pack(header, {"source": dump_source(rule_set), "values": orjson.dumps(values), **arrays})


def load_bundle(data: bytes | mmap, name: str) -> Model:
    """The model's arrays are views of `data`, unless it had to be compiled afresh."""
    return open_bundle(data, name)[0]


def open_bundle(data: bytes | mmap, name: str, afresh: bool = False) -> tuple[Model, RuleSet | None]:
    """The model and, if the bundle's own tables were not used, the source that it came from."""
    try:
        header, sections = unpack(data)
        settings = Settings(**header["settings"])
        if header["made_with"] == _maker(settings) and not afresh:
            values, source = orjson.loads(sections["values"]), None
            parts = {field: _rebuilt(field, getattr(_template(), field), values, sections) for field in _FIELDS}
            model = Model(header["revision"], settings, **parts)
        else:
            source = load_source(sections["source"], np.frombuffer(sections.get("encoder.packed", b""), np.uint8))
            model = compile_rule_set(source)
        check_model(model)
    except BadBundle as refusal:
        code, message, fix = refusal.args
        raise InputError(Diagnostic(code, message, name, fix=fix)) from None
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError, zlib.error) as error:
        message = f"this bundle was altered: its contents are unsound ({error})"
        raise InputError(Diagnostic("altered-bundle", message, name, fix="compile it again")) from None
    return model, source


def _maker(settings: Settings) -> str:
    return f"engine {ENGINE}, {settings.analysis.fingerprint}"


@cache
def _template() -> Model:
    """An empty model. A file gives only the contents of arrays; their types come from here."""
    return compile_rule_set(RuleSet(Settings(), flat_taxonomy([]), []))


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
