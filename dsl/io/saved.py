"""Reads files as people save them: gzipped or not, in any usual encoding, with any line ends."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from ..errors import Diagnostic, InputError
from .files import unreadable

_BLOCK_BYTES = 1 << 20
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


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

    seen, line = list[str](), 1
    with unzipped(path, str(path)) as file:
        while block := file.read(_BLOCK_BYTES):
            block += file.read() if b"\0" in block else file.readline()  # UTF-16 cannot be cut at a byte
            decoded = UnicodeDammit(block, user_encodings=[*seen, "utf-8", "windows-1252"])
            text = decoded.unicode_markup or ""
            if b"\0" not in block and not block.isascii() and decoded.original_encoding != "utf-8":
                _refuse_mixture(block, "utf-8" in seen, path, line)
            seen = seen if block.isascii() else [decoded.original_encoding or "utf-8"]
            line += text.count("\n")
            if "\0" in text:
                message = "this is not text, or is UTF-16 without a byte order mark"
                raise InputError(Diagnostic("encoding", message, str(path), fix="save it as UTF-8"))
            yield text.replace("\r\n", "\n").replace("\r", "\n")


def _refuse_mixture(block: bytes, has_utf8: bool, path: Path, line: int) -> None:
    """Read as Windows-1252, a file that is mostly UTF-8 would have all its accents garbled."""
    text = block.decode(errors="surrogateescape")
    stray = _STRAY_BYTE.findall(text)
    if (
        has_utf8
        or len(text) - len(text.encode("ascii", "ignore")) >= 2 * len(stray) > 0
        or block[:3] == codecs.BOM_UTF8
    ):
        line += text.count("\n", 0, text.find(stray[0])) if stray else 0
        message, fix = "this file mixes UTF-8 with another encoding", "mend this line, and save the file as UTF-8"
        raise InputError(Diagnostic("encoding", message, str(path), line, fix=fix))


def is_utf8_or_marked(path: Path) -> bool:
    """Whether a text file says what its encoding is. Any other is taken for Windows-1252."""
    with unzipped(path, str(path)) as file:
        if file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
            return True
        first = next((line for line in file if not line.isascii()), b"")
    return not _STRAY_BYTE.search(first.decode(errors="surrogateescape"))
