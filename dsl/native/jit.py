"""How kernels are compiled and cached."""

import contextlib
import hashlib
import logging
import re
import sys
import time
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, cached_property
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher
from numba.experimental import structref
from numba.extending import intrinsic

from .interpreting import Unheld, interpreted
from .linking import KernelCompiler

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

_RELATIVE_IMPORT = re.compile(rb"^from (\.\S*) import", re.MULTILINE)
_COMMON: Any = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INTERNAL: Any = _COMMON | {"no_cpython_wrapper": True}
_COMPILING = "Compiling for this processor. Each part is compiled when it is first needed, and then cached."
_may_postpone = ContextVar("may_postpone", default=False)
_INLINE: Any = {"forceinline": True, "_nrt": False}


class _InterpreterBudget:
    """How long this process may still interpret kernels, before compiling them is the better bargain."""

    seconds = 2.0
    most_items = 40_000  # in the arrays of a call's first two arguments, which hold its work
    has_told = False


class _Postponed(Exception):
    """Stops a compilation, so that the call is interpreted."""


class _Compiler(KernelCompiler):
    """Is called only for a kernel that is not in the cache."""

    def compile_extra(self, func: Any) -> Any:
        if _may_postpone.get():
            raise _Postponed
        if not _InterpreterBudget.has_told:
            _InterpreterBudget.has_told = True
            logging.getLogger("taxorule").warning(_COMPILING)
        return super().compile_extra(func)


class _Kernel(CPUDispatcher):
    """A function that Python calls. Where another kernel calls it, it is a helper."""

    is_quick = False

    @cached_property
    def _numba_type_(self) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        self._as_helper = helper(self.py_func)  # numba's type does not keep it alive
        return numba.typeof(self._as_helper)

    def _compile_for_args(self, *args: Any, **kws: Any) -> Any:
        """Gives what numba then calls, for arguments that it has no code for."""
        may_wait = self.is_quick and _InterpreterBudget.seconds > 0
        token = _may_postpone.set(may_wait and _items(args[:2]) <= _InterpreterBudget.most_items)
        try:
            return cast(Any, super())._compile_for_args(*args, **kws)
        except _Postponed:
            return self._interpret
        finally:
            _may_postpone.reset(token)

    def _interpret(self, *given: Any) -> Any:
        started, result = time.perf_counter(), interpreted(self.py_func)(*given)
        _InterpreterBudget.seconds -= time.perf_counter() - started
        return result


def _items(value: Any) -> int:
    return sum(map(_items, value)) if isinstance(value, tuple) else getattr(value, "size", 0)


def kernel(function: F) -> F:
    """Compile a function on first use, to run without the GIL, and cache it where a folder is writable."""
    # numba names a cache file after the function and watches only the function's own source file.
    function.__qualname__ += "_" + _source_digest(function.__module__)
    options = {"nopython": True, "nogil": True, **_COMMON}
    compiled: Any = _Kernel(function, targetoptions=options, pipeline_class=_Compiler)
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
    return cast(F, compiled)


def quick_kernel(function: F) -> F:
    """A kernel that nobody waits for: until it is in the cache, the first small calls are interpreted."""
    compiled: Any = kernel(function)
    compiled.is_quick = True
    return compiled


def is_cached(function: Callable[..., Any]) -> bool:
    """Whether the cache has any machine code of a kernel, or could not keep it anyway."""
    folder = cast(Any, function).stats.cache_path
    return not folder or any(Path(folder).glob(f"*.{function.__qualname__}-*.nbc"))


def stop_interpreting() -> None:
    """Compile every kernel from now on, as a server or a training should."""
    _InterpreterBudget.seconds = 0


def helper(function: F) -> F:
    """Mark a function that only kernels call, and that is cached as a part of them."""
    return cast(F, numba.njit(**_INTERNAL)(function))


def inline(function: F) -> F:
    """Mark a helper that is compiled into its callers. It counts no references, so it must not allocate."""
    return cast(F, numba.njit(**_INTERNAL, **_INLINE)(function))


def subroutine(function: F) -> F:
    """Mark a helper that is large or seldom run, and so is called and not copied. It must not allocate."""
    return cast(F, numba.njit(**_INTERNAL | {"_nrt": False})(function))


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


structref.define_boxing(_HeldType, Held)


@intrinsic
def _new_held(typing: Any, value: Any) -> Any:
    kind, new = _HeldType([("value", value)]), typing.resolve_value_type(structref.new)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        signature = new.get_call_type(typing, (numba.types.TypeRef(kind),), {})
        held = context.get_function(new, signature)(builder, [context.get_dummy_value()])
        context.nrt.incref(builder, value, arguments[0])
        structref._Utils(context, builder, kind).get_data_struct(held).value = arguments[0]
        return held

    return kind(value), generate


hold = cast(Callable[[Any], Held[Any]], _new_held)
"""`hold(tables)` makes a Held, inside a kernel."""


class _HeldLater(Unheld):
    def __init__(self, value: Any, holder: Callable[[Any], Any]) -> None:
        self.value, self._holder = value, holder

    @cached_property
    def _numba_type_(self) -> Any:
        return _HeldType([("value", numba.typeof(self.value))])

    @cached_property
    def _meminfo(self) -> Any:
        """What numba reads of a Held when it passes one to a kernel."""
        return self._holder(self.value)._meminfo


def hold_later(value: T, holder: Callable[[T], Held[T]]) -> Held[T]:
    """Held tables for quick kernels. The kernel `holder` is called only once compiled code needs them."""
    return cast(Held[T], _HeldLater(value, holder))
