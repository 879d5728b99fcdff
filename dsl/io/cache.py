"""Keeps work between runs, in the user's cache folder. A missing, damaged or unwritable entry only costs time."""

import contextlib
import hashlib
import os
import secrets
import time
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

import numpy as np
import orjson
from platformdirs import user_cache_dir

MOST_BYTES, MOST_DAYS = 4 << 30, 30

_SUFFIX = ".taxorule-cache"


def digest(text: str, length: int = 12) -> str:
    """The start of a text's SHA-256, in hexadecimal."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]


@cache
def code_digest(package: Path) -> str:
    """A hash of a package's source, so that no version trusts what another worked out."""
    files = sorted(file for file in package.rglob("*") if file.suffix in (".py", ".lark", ".txt"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:16]


class Shelf:
    """A folder of JSON values, of bytes, or of arrays."""

    def __init__(self, name: str) -> None:
        self._root = Path(os.environ.get("TAXORULE_CACHE") or user_cache_dir("taxorule"))
        self._folder = self._root / name

    def keys(self, prefix: str) -> list[str]:
        return sorted(file.stem for file in self._folder.glob(f"{prefix}*{_SUFFIX}"))

    def get(self, key: str) -> Any:
        with contextlib.suppress(zlib.error, orjson.JSONDecodeError):
            return orjson.loads(zlib.decompress(self.get_bytes(key)))

    def put(self, key: str, value: Any) -> None:
        self.put_bytes(key, zlib.compress(plain_json(value), 1))

    def get_bytes(self, key: str) -> bytes:
        """A missing entry is empty."""
        path, data = self._folder / (key + _SUFFIX), b""
        with contextlib.suppress(OSError):
            data = path.read_bytes()
            path.touch()
        return data

    def put_bytes(self, key: str, data: bytes) -> None:
        self._write(key, lambda file: file.write(data))

    def get_arrays(self, key: str) -> dict[str, Any] | None:
        path = self._folder / (key + _SUFFIX)
        try:
            with np.load(path, allow_pickle=False) as stored:
                arrays = dict(stored)
            path.touch()
        except (OSError, ValueError, EOFError, BadZipFile):
            return None
        return arrays

    def put_arrays(self, key: str, arrays: dict[str, Any]) -> None:
        self._write(key, lambda file: np.savez(file, **arrays))

    def _write(self, key: str, fill: Callable[[IO[bytes]], object]) -> None:
        staged = self._folder / f"new-{secrets.token_hex(8)}{_SUFFIX}"
        with contextlib.suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            _prune(self._root, int(time.time()) // 3600)
            try:
                with staged.open("wb") as file:
                    fill(file)
                staged.replace(self._folder / (key + _SUFFIX))
            finally:
                staged.unlink(missing_ok=True)

    def drop(self, prefix: str) -> None:
        with contextlib.suppress(OSError):
            for key in self.keys(prefix):
                (self._folder / (key + _SUFFIX)).unlink(missing_ok=True)


def plain_json(value: Any) -> bytes:
    """Named tuples and arrays become lists."""
    return orjson.dumps(value, list, orjson.OPT_SERIALIZE_NUMPY)


@cache
def _prune(root: Path, _hour: int) -> None:
    """Drop the entries that were used longest ago, at most once an hour."""
    room, oldest = MOST_BYTES, time.time() - MOST_DAYS * 86400
    with contextlib.suppress(OSError):
        entries = [(file.stat(), file) for file in root.glob(f"*/*{_SUFFIX}")]
        for stat, file in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            if (room := room - stat.st_size) < 0 or stat.st_mtime < oldest:
                file.unlink(missing_ok=True)
