"""Reads files as people save them: gzipped or not, in any usual encoding, with any line ends."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from .errors import Diagnostic, InputError
from .files import unreadable

_BLOCK_BYTES = 1 << 20


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def unzipped(source: Any, name: str) -> Iterator[Any]:
    """The contents of a Path or of a buffered stream. Faults in reading them become InputErrors."""
    try:
        with source.open("rb") if isinstance(source, Path) else nullcontext(source) as raw:
            yield gzip.open(raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw  # noqa: SIM115
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(Diagnostic("gzip", f"this file is damaged or cut short: {error}", name)) from None
    except OSError as error:
        raise unreadable(name, error) from None


def read_data(path: Path) -> bytes:
    with unzipped(path, str(path)) as file:
        return file.read()


def read_saved_text(path: Path) -> str:
    return "".join(_blocks(path)) or "\n"


def saved_lines(path: Path) -> Iterator[str]:
    """Each with its line feed, if it has one."""
    for block in _blocks(path):
        yield from io.StringIO(block)


def _blocks(path: Path) -> Iterator[str]:
    """Whole lines in what a byte order mark announces, UTF-8, or Windows-1252; with line feeds for line ends."""
    from bs4.dammit import UnicodeDammit

    encodings = ["utf-8", "windows-1252"]
    with unzipped(path, str(path)) as file:
        while block := file.read(_BLOCK_BYTES):
            block += file.read() if b"\0" in block else file.readline()  # UTF-16 cannot be cut at a byte
            decoded = UnicodeDammit(block, user_encodings=encodings)
            text, encodings = decoded.unicode_markup or "", [decoded.original_encoding or "utf-8", "windows-1252"]
            if "\0" in text:
                message = "this is not text, or is UTF-16 without a byte order mark"
                raise InputError(Diagnostic("encoding", message, str(path), fix="save it as UTF-8"))
            yield text.replace("\r\n", "\n").replace("\r", "\n")
