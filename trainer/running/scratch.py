"""Arrays in files that have no name, which the system can page out and removes when the process ends."""

import tempfile
from mmap import mmap
from typing import Any

import numpy as np

from ...dsl.arrays import Array

_BLOCK = 1 << 20


class Spool:
    """An array that is written a piece at a time."""

    def __init__(self, dtype: Any) -> None:
        self._dtype, self._length = dtype, 0
        self._file = tempfile.TemporaryFile()  # noqa: SIM115

    def append(self, piece: Array) -> None:
        self._file.write(np.ascontiguousarray(piece, self._dtype).data)
        self._length += len(piece)

    def mapped(self) -> Array:
        with self._file:
            self._file.write(b"\0")  # an empty file cannot be mapped
            self._file.flush()
            return np.frombuffer(mmap(self._file.fileno(), 0), self._dtype, self._length)


def mapped_zeros(length: int, dtype: Any) -> Array:
    """They are written out, so that a full disk is an error now and not a crash later."""
    spool, zeros = Spool(dtype), np.zeros(min(length, _BLOCK), dtype)
    for start in range(0, length, _BLOCK):
        spool.append(zeros[: length - start])
    return spool.mapped()
