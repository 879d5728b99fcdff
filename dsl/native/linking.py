"""Spares numba from optimising the same code again and again.

numba turns every function, its own too, into optimised machine code, and then does so once more inside each caller.
Only a kernel is ever run by itself. So here all else stays plain LLVM code, which is optimised once, within the kernel.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags


class _KernelLibrary(JITCodeLibrary):
    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout


class _LinkedLibrary(_KernelLibrary):
    """Code that is linked into its callers, and never loaded by itself."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return _Unloaded(self._codegen)


class _Unloaded:
    """numba's code generator, for a library that has no address at which to store its environment."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def set_env(self, *_: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)


_FLAGS_HASH = hash(Flags())  # which is the same for all


class KernelCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        """numba holds its global lock meanwhile, so no other compilation meets the changed generator."""
        state: Any = self.state
        codegen = state.targetctx.codegen()
        state.library = _KernelLibrary(codegen, func.__qualname__)
        state.library.enable_object_caching()
        codegen._library_class = _LinkedLibrary
        # numba compares its flags several times for each index into an array, and that takes a sixth of its time.
        flags: Any = Flags
        flags.__eq__, flags.__hash__ = lambda a, b: a._values == getattr(b, "_values", None), lambda _: _FLAGS_HASH
        try:
            return super().compile_extra(func)
        finally:
            del codegen._library_class, flags.__eq__, flags.__hash__
