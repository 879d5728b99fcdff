"""The lock that every command takes before it writes to a rule folder."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from filelock import lock_descriptor

from ..errors import input_error
from ..io.extras import refuse_windows

_LOCK_FILE = ".taxorule-lock"


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Lock a folder, or raise InputError if another command has. A new folder stays only if it gets a file.

    The lock ends with its process. It is on a file, since one on a folder would not reach other clients of NFS.
    """
    refuse_windows("write to a rule folder")
    if folder.exists() and not folder.is_dir():
        raise input_error("not-a-folder", "this is a file", folder, fix="name a folder for --out")
    new = [each for each in (folder, *folder.parents) if not each.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(file := folder / _LOCK_FILE, os.O_RDWR | os.O_CREAT, 0o666)
    except OSError as error:
        raise input_error("unwritable", f"nothing was written: {error.strerror}", folder) from None
    try:
        if not (lock_descriptor(descriptor, blocking=False) and _is_at(descriptor, file)):
            message, fix = "another taxorule command is writing this folder", "run this one again when that has ended"
            raise input_error("locked", message, folder, fix=fix)
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                file.unlink()
                for each in new:
                    each.rmdir()
    finally:
        os.close(descriptor)


def _is_at(descriptor: int, file: Path) -> bool:
    """The last holder removes the file, and may have done so since it was opened."""
    with contextlib.suppress(FileNotFoundError):
        return os.path.samestat(os.fstat(descriptor), file.stat())
    return False
