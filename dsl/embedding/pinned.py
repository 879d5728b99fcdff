"""Gives the very model that a rule set was trained with: from its bundle, from the cache, or from its source."""

import logging
from dataclasses import replace
from weakref import WeakValueDictionary

import numpy as np

from ..errors import InputError, input_error
from ..io.cache import Shelf
from ..native.arrays import Array
from .encoder import Encoder, load_encoder
from .models import ModelFiles, find_model

_running = WeakValueDictionary[str, Encoder]()  # by digest, so that a reload does not start its model again


def rounded_model(files: ModelFiles, digest: str) -> Array:
    """The bytes of an Encoder."""
    if (packed := _cached(digest)) is None:
        packed = np.frombuffer(load_encoder(files).packed(), np.uint8)
        Shelf("encoders").put_arrays(digest, {"packed": packed})
    return packed


def pinned_model(name: str, digest: str) -> Array:
    """The bytes of an Encoder. Raises InputError."""
    if (packed := _cached(digest)) is not None:
        return packed
    try:
        files = find_model(name, logging.getLogger("taxorule").warning)
    except InputError as error:
        fix = "these rules vote with it; use a bundle, compiled where the model is at hand"
        raise InputError(replace(error.diagnostics[0], fix=fix)) from None
    if files.digest() != digest:
        message = f"the rules were trained with the model {digest}, and this one is {files.digest()}"
        fix = "use a bundle, which holds its model; or train again"
        raise input_error("other-model", message, name, fix=fix)
    return rounded_model(files, digest)


def pinned_encoder(name: str, digest: str, packed: Array) -> Encoder:
    """An encoder that is known to run. `packed` is empty, unless a bundle has it. Raises InputError."""
    if not (encoder := _running.get(digest)):
        _running[digest] = encoder = Encoder.unpacked(packed if len(packed) else pinned_model(name, digest), name)
    return encoder


def _cached(digest: str) -> Array | None:
    return (Shelf("encoders").get_arrays(digest) or {}).get("packed")
