"""What a training has learned so far, kept until its folder is written."""

import hashlib
import secrets
import time
from collections.abc import Iterable
from typing import Any

from ...dsl.io.cache import Shelf

_SECONDS_BETWEEN_SAVES = 2


class Checkpoints:
    """The finished categories of one training, kept so that it can resume. `facts` decide what it learns."""

    def __init__(self, facts: Iterable[Any]) -> None:
        digest = hashlib.sha256()
        for fact in facts:
            digest.update(hashlib.sha256(fact).digest())
        self._shelf, self._name = Shelf("training"), digest.hexdigest()[:32]
        self._unsaved: list[tuple[int, Any]] = []
        self._stages, self._saved_at = 0, time.monotonic()

    def next_stage(self) -> dict[int, Any]:
        """By category, the results that an earlier run left of it, as JSON."""
        self._stages += 1
        return dict(pair for key in self._shelf.keys(self._prefix) for pair in self._shelf.get(key) or ())

    def add(self, results: dict[int, Any]) -> None:
        self._unsaved += results.items()
        if time.monotonic() > self._saved_at + _SECONDS_BETWEEN_SAVES:
            self.save()

    def save(self) -> None:
        if self._unsaved:
            self._shelf.put(self._prefix + secrets.token_hex(8), self._unsaved)
        self._unsaved, self._saved_at = [], time.monotonic()

    def drop(self) -> None:
        self._shelf.drop(self._name)

    @property
    def _prefix(self) -> str:
        return f"{self._name}-{self._stages}-"
