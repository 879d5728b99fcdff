"""Gives texts their vectors: from the cache, or else from the model, on all cores or on a cluster."""

import hashlib
import secrets
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import numpy as np

from ...corpus.parallel.workers import Workers
from ...dsl.embedding.encoder import LIBRARIES, MOST_TOKENS, Encoder
from ...dsl.embedding.models import find_model
from ...dsl.embedding.passages import MOST_CHARACTERS
from ...dsl.embedding.pinned import pinned_encoder, rounded_model
from ...dsl.io.cache import Shelf
from ...dsl.io.extras import needs
from ...dsl.native.arrays import Array

_TASK, _CACHE_ENTRY = 32, 2048  # texts


class Embedder:
    """`model` is a name on the Hugging Face Hub, or a folder. Raises InputError."""

    def __init__(self, model: str, say: Callable[[str], None]) -> None:
        for library in LIBRARIES:
            needs(library, "teacher")
        self._files, self._shelf = find_model(model, say), Shelf("vectors")
        self.name, self.digest = model, self._files.digest()
        self._prefix = f"{self.digest}-{MOST_TOKENS}-"

    @cached_property
    def _encoder(self) -> Encoder:
        return pinned_encoder(self.name, self.digest, rounded_model(self._files, self.digest))

    def vectors(self, texts: Callable[[], Iterable[str]], workers: Workers, stage: str) -> Array:
        """A float16 row for each text. `texts` is called twice, so that they need not be in memory."""
        keys, firsts, places = np.unique(np.fromiter(map(_key, texts()), np.uint64), True, True)
        entries = list(self._cached(keys))
        is_left = np.ones(len(keys), bool)
        for found, _ in entries:
            is_left[np.searchsorted(keys, found)] = False
        if is_left.any():
            wanted = set(firsts[is_left].tolist())
            entries += self._encoded((t for i, t in enumerate(texts()) if i in wanted), len(wanted), workers, stage)
        vectors = np.zeros((len(keys), entries[0][1].shape[1] if entries else 0), np.float16)
        for found, rows in entries:
            vectors[np.searchsorted(keys, found)] = rows
        return vectors[places]

    def _cached(self, keys: Array) -> Iterator[tuple[Array, Array]]:
        for name in self._shelf.keys(self._prefix) if len(keys) else ():
            if entry := self._shelf.get_arrays(name):
                is_wanted = keys.take(np.searchsorted(keys, entry["keys"]), mode="clip") == entry["keys"]
                yield entry["keys"][is_wanted], entry["vectors"][is_wanted]

    def _encoded(self, texts: Iterator[str], count: int, workers: Workers, stage: str) -> list[tuple[Array, Array]]:
        """What is finished goes to the cache as it comes, so an interrupted run loses little."""
        parts, saved = list[tuple[Array, Array]](), 0

        def save() -> None:
            nonlocal saved
            if new := parts[saved:]:
                keys, vectors = map(np.concatenate, zip(*new, strict=True))
                self._shelf.put_arrays(self._prefix + secrets.token_hex(8), {"keys": keys, "vectors": vectors})
                saved += len(new)

        def use(part: tuple[Array, Array]) -> None:
            parts.append(part)
            workers.report(stage, min(1, len(parts) * _TASK / count))
            if (len(parts) - saved) * _TASK >= _CACHE_ENTRY:
                save()

        workers.report(stage, 0)
        tasks = iter(lambda: [text[:MOST_CHARACTERS] for _, text in zip(range(_TASK), texts, strict=False)], [])
        try:
            workers.stream(_encode, [self._encoder], tasks, use)
        finally:
            save()
        return parts


def _encode(encoder: Encoder, texts: list[str]) -> tuple[Array, Array]:
    return np.fromiter(map(_key, texts), np.uint64), encoder.encode(texts)


def _key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text[:MOST_CHARACTERS].encode("utf-8", "replace"), digest_size=8).digest())
