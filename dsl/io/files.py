"""Reading the text files that people edit, and writing files whole."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, NoReturn

import webencodings

from ..errors import InputError, input_error


def read_text(path: Path) -> str:
    """Read UTF-8, or what a byte order mark announces, with every kind of line end as a line feed."""
    try:
        text, _ = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")
    except OSError as error:
        raise unreadable(path, error) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = f"byte 0x{error.object[error.start]:02X} is not valid {error.encoding.upper()}"
        raise input_error("encoding", message, path, line, fix="save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def files_under(folder: Path, is_entered: Callable[[Path], bool], each_once: bool = True) -> list[Path]:
    """The files at any depth, sorted, without hidden ones. Links to folders are followed, but never in a circle.

    With `each_once`, a folder that several links lead to is read only through the first.
    """

    def refuse(error: OSError) -> NoReturn:
        raise unreadable(error.filename, error)

    found: list[Path] = []
    visited: dict[Path, Path] = {}
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        here = Path(parent)
        if (earlier := visited.get(here.resolve())) and (each_once or earlier in here.parents):
            folders.clear()
            continue
        visited[here.resolve()] = here
        folders[:] = sorted(name for name in folders if name[0] != "." and is_entered(here / name))
        found += (here / name for name in names if name[0] != ".")
    return sorted(found, key=lambda path: path.parts)


def file_stamp(path: Path) -> object:
    """A value that changes when the file is written, replaced, added, removed or linked anew."""
    try:
        stat = path.stat()
    except (OSError, ValueError) as error:
        return type(error)
    return stat.st_dev, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def encoded_like(path: Path, text: str) -> bytes:
    """UTF-8, with the line ends that the file has now, so that a diff shows only what changed."""
    try:
        has_crlf = b"\r\n" in path.read_bytes()
    except OSError:
        has_crlf = False
    return (text.replace("\n", "\r\n") if has_crlf else text).encode()


def unreadable(path: Path | str, error: OSError) -> InputError:
    return input_error("unreadable", error.strerror or str(error), path)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Readers see the old file or the new one, never a part. A link is written through."""
    target = Path(os.path.realpath(path))
    staged = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with staged.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, staged)
        staged.replace(target)
    except OSError as error:
        raise input_error("unwritable", f"nothing was written: {error.strerror}", path) from None
    finally:
        with contextlib.suppress(OSError):
            staged.unlink()
