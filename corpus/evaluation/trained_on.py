"""Tells which documents a rule set was trained on, by a sample of their hashes that stays small."""

import numpy as np

from ...dsl.native.arrays import Array

_WITNESSES = 100

MOST_REMEMBERED = 5000


def hashes_text(digests: Array) -> str:
    """The lowest hashes, which are a fair sample. A hash is the first half of a `text_digest`."""
    return " ".join(f"{each:x}" for each in np.unique(digests >> 32)[:MOST_REMEMBERED].tolist())


class TrainedOn:
    """`text` is a `hashes_text`."""

    def __init__(self, text: str) -> None:
        self._hashes = np.array([int(each, 16) for each in text.split()], np.uint64)
        self._highest = self._hashes.max() if len(self._hashes) == MOST_REMEMBERED else 1 << 32
        self._found = self._comparable = 0

    def has(self, digests: Array) -> Array:
        return np.isin(digests >> 32, self._hashes)

    def add(self, digests: Array) -> None:
        self._found += int(self.has(digests).sum())
        self._comparable += int(np.count_nonzero(digests >> 32 <= self._highest))

    @property
    def share(self) -> float | None:
        """About what share of the added documents were trained on; None if nothing tells."""
        return self._found / self._comparable if self._comparable and len(self._hashes) else None


def witnesses_of(checksums: Array) -> str:
    """The lowest of the documents' checksums. They are a fair sample, and one that more documents hardly change."""
    return " ".join(f"{each:x}" for each in np.unique(checksums)[:_WITNESSES].tolist())


def share_present(witnesses: str, checksums: Array) -> float:
    """About what share of a training's documents have one of these checksums; 0 without witnesses."""
    return float(np.isin([int(each, 16) for each in witnesses.split()], checksums).mean()) if witnesses else 0.0
