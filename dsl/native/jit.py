"""How kernels are compiled and cached."""

import contextlib
import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import numba
from numba.experimental import structref

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

_RELATIVE_IMPORT = re.compile(rb"^from (\.\S*) import", re.MULTILINE)
_COMMON: Any = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INTERNAL: Any = _COMMON | {"no_cpython_wrapper": True}
_INLINE: Any = {"forceinline": True, "_nrt": False}


def kernel(function: F) -> F:
    """Compile a function on first use, to run without the GIL, and cache it where a folder is writable."""
    # numba names a cache file after the function and watches only the function's own source file.
    function.__qualname__ += "_" + _source_digest(function.__module__)
    compiled: Any = numba.njit(nogil=True, **_COMMON)(function)
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
    return cast(F, compiled)


def helper(function: F) -> F:
    """Mark a function that only kernels call, and that is cached as a part of them."""
    return cast(F, numba.njit(**_INTERNAL)(function))


def inline(function: F) -> F:
    """Mark a helper that is compiled into its callers. It counts no references, so it must not allocate."""
    return cast(F, numba.njit(**_INTERNAL, **_INLINE)(function))


def view(function: F) -> F:
    """Mark a helper that returns part of an array, which `inline` cannot."""
    return cast(F, numba.njit(inline="always")(function))


@cache
def _source_digest(module: str) -> str:
    """A hash of a module's source and of all that it imports of ours, since kernels compile constants in."""
    loaded = sys.modules[module]
    source = Path(loaded.__file__ or "").read_bytes()
    digest = hashlib.sha256(source)
    for relative in _RELATIVE_IMPORT.findall(source):
        digest.update(_source_digest(resolve_name(relative.decode(), loaded.__package__)).encode())
    return digest.hexdigest()[:10]


@structref.register
class _HeldType(numba.types.StructRef):
    pass


class Held(structref.StructRefProxy, Generic[T]):
    """Tables that are already in a kernel's form. Passing them afresh costs a microsecond for every few arrays.

    Each kind has a kernel of its own that makes it: a shared one's cache would import all kinds' modules.
    """

    value: T  # readable in kernels only


structref.define_proxy(Held, _HeldType, ["value"])
