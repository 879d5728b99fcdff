"""Arrays in files that have no name, which the system can page out and removes when the process ends."""

import tempfile
import weakref
from mmap import mmap
from typing import Any

import numpy as np

from ...dsl.errors import input_error
from ...dsl.native.arrays import Array

_BLOCK = 1 << 20


class ScratchFile:
    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, self.file.close)

    def append(self, data: Any) -> None:
        rest = memoryview(data).cast("B") if len(data) else b""
        try:
            while rest:
                rest = rest[self.file.write(rest) :]
        except OSError as error:
            fix = "set TMPDIR to a folder with more room"
            raise input_error("scratch", error.strerror or "", tempfile.gettempdir(), fix=fix) from None


class Spool:
    """An array that is written a piece at a time."""

    def __init__(self, dtype: Any) -> None:
        self._dtype, self._length, self._scratch = dtype, 0, ScratchFile()

    def append(self, piece: Array) -> None:
        self._scratch.append(np.ascontiguousarray(piece, self._dtype))
        self._length += len(piece)

    def mapped(self) -> Array:
        self._scratch.append(b"\0")  # an empty file cannot be mapped
        return np.frombuffer(mmap(self._scratch.file.fileno(), 0), self._dtype, self._length)


def mapped_zeros(length: int, dtype: Any) -> Array:
    """An array on disk. Its bytes are written out, so that a full disk is an error now and not a crash later."""
    spool, zeros = Spool(dtype), np.zeros(min(length, _BLOCK), dtype)
    for start in range(0, length, _BLOCK):
        spool.append(zeros[: length - start])
    return spool.mapped()
