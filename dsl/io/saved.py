"""Reads files as people save them: gzipped or not, in any usual encoding, with any line ends."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import Any

from ..errors import input_error
from .files import unreadable

_BLOCK_BYTES, _TELLING_WORDS = 1 << 20, 10_000
_WESTERN, _WESTERN_LEAD = "Windows-1252", 0.02  # a stray symbol or two, such as ×, fit other scripts about as well
# Those that programs still save in. With all that chardet knows, a short file would too often fit another.
_CODE_PAGES = (_WESTERN, *(f"cp{page}" for page in (1250, 1251, *range(1253, 1258), 874, 932, 949)), "gb18030", "big5")
_CODE_PAGES += ("mac_roman", "koi8-r", "cp866", "cp850", "iso-8859-2", "euc_jp")
_TELLING = re.compile(rb"[\x80-\xff][A-Za-z\x80-\xff]|[A-Za-z][\x80-\xff]")  # a symbol beside a number tells nothing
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
        raise input_error("gzip", f"this file is damaged or cut short: {error}", name) from None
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
    """Whole lines in what a byte order mark announces, UTF-8, or a code page; with line feeds for line ends."""
    from bs4.dammit import UnicodeDammit

    seen, line = list[str](), 1
    with unzipped(path, str(path)) as file:
        while block := file.read(_BLOCK_BYTES):
            block += file.read() if b"\0" in block else file.readline()  # UTF-16 cannot be cut at a byte
            if b"\0" not in block and not _is_utf8(block):
                _refuse_mixture(block, "utf-8" in seen, path, line)
                seen = seen or [(path.is_file() and code_page_of(path)) or _likeliest(io.BytesIO(block))]
            decoded = UnicodeDammit(block, user_encodings=[*seen, "utf-8"])
            text = decoded.unicode_markup or ""
            seen = seen if block.isascii() else [decoded.original_encoding or "utf-8"]
            line += text.partition("\0")[0].count("\n")
            if "\0" in text:
                message = "this line has a NUL character, as in a binary file or in UTF-16 without a byte order mark"
                raise input_error("encoding", message, path, line, fix="delete it, or save the file as UTF-8")
            yield text.replace("\r\n", "\n").replace("\r", "\n")


def _refuse_mixture(block: bytes, has_utf8: bool, path: Path, line: int) -> None:
    """Read in a code page, a file that is mostly UTF-8 would have all its accents garbled."""
    text = block.decode(errors="surrogateescape")
    stray = _STRAY_BYTE.findall(text)
    is_mostly_utf8 = len(text) - len(text.encode("ascii", "ignore")) >= 2 * len(stray) > 0
    if has_utf8 or is_mostly_utf8 or block[:3] == codecs.BOM_UTF8:
        line += text.count("\n", 0, text.find(stray[0])) if stray else 0
        message, fix = "this file mixes UTF-8 with another encoding", "mend this line, and save the file as UTF-8"
        raise input_error("encoding", message, path, line, fix=fix)


def code_page_of(path: Path) -> str:
    """The likeliest encoding of a text file; or the empty string if it is in UTF-8, or has a byte order mark."""
    with unzipped(path, str(path)) as file:
        if file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
            return ""
        first = next(filterfalse(bytes.isascii, file), b"")
        return "" if _is_utf8(first) else _likeliest(chain([first], file))


def _likeliest(lines: Iterable[bytes]) -> str:
    import chardet

    words = (word for line in filterfalse(bytes.isascii, lines) for word in line.split() if _TELLING.search(word))
    if not (sample := b" ".join(islice(words, _TELLING_WORDS))):
        return _WESTERN
    found = chardet.detect_all(sample, True, include_encodings=_CODE_PAGES)
    best = max(found, key=lambda each: each["confidence"] + _WESTERN_LEAD * (each["encoding"] == _WESTERN))
    return best["encoding"] or _WESTERN


def _is_utf8(data: bytes) -> bool:
    return data.isascii() or not _STRAY_BYTE.search(data.decode(errors="surrogateescape"))
