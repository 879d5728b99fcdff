"""How kernels are compiled and cached."""

import contextlib
import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import numba
from numba.experimental import structref

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")


def kernel(function: F) -> F:
    """Compile a function on first use, to run without the GIL, and cache it where a folder is writable."""
    # numba names a cache file after the function and watches only the function's own source file.
    function.__qualname__ += "_" + _source_digest(function.__module__)
    compiled: Any = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
    return cast(F, compiled)


def inline(function: F) -> F:
    """Mark a helper that is compiled into its callers. It counts no references, so it must not allocate."""
    options: Any = {"forceinline": True, "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, numba.njit(error_model="numpy", **options)(function))


def view(function: F) -> F:
    """Mark a helper that returns part of an array, which `inline` cannot."""
    return cast(F, numba.njit(inline="always")(function))


@cache
def _source_digest(module: str) -> str:
    """A hash of a module's source and of the taxorule modules whose names it has imported."""
    namespace = vars(sys.modules[module])
    digest = hashlib.sha256(Path(namespace["__file__"]).read_bytes())
    origins = {getattr(value, "__module__", None) or "" for value in list(namespace.values())}
    for origin in sorted(origins - {module}):
        if origin.startswith("taxorule."):
            digest.update(_source_digest(origin).encode())
    return digest.hexdigest()[:10]


@structref.register
class _HeldType(numba.types.StructRef):
    pass


class Held(structref.StructRefProxy, Generic[T]):
    """Tables that are already in a kernel's form. Passing them afresh costs a microsecond for every few arrays."""

    value: T  # readable in kernels only


structref.define_proxy(Held, _HeldType, ["value"])


@kernel
def hold(value: T) -> Held[T]:
    return Held(value)
