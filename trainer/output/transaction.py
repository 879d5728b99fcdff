"""Changes many files of a folder, all or none.

New files are written to a hidden folder first, and each old one is moved there before its successor
takes its place. A journal lets the next run undo a change that a crash cut short.
"""

import contextlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

import orjson

from ...dsl.errors import Diagnostic, InputError
from ...dsl.folder.layout import JOURNAL


def change_files(folder: Path, changes: Mapping[str, bytes | None]) -> None:
    """Give each path its contents, or delete it for None."""
    try:
        if folder.exists():
            _change_in_place(folder, changes)
        else:
            _create(folder, changes)
    except OSError as error:
        message = f"nothing was written: {error.strerror}"
        raise InputError(Diagnostic("unwritable", message, str(error.filename or folder))) from None


def undo_unfinished(folder: Path) -> None:
    """Put back what an unfinished change had replaced."""
    journal = folder / JOURNAL
    if journal.exists():
        for path, existed in orjson.loads(journal.read_bytes()).items():
            old, new = journal.parent / "old" / path, journal.parent / "new" / path
            if os.path.lexists(old):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                old.replace(folder / path)
            elif not existed and not new.exists():
                _delete(folder, path)
        journal.unlink()
    shutil.rmtree(journal.parent, ignore_errors=True)


def _create(folder: Path, changes: Mapping[str, bytes | None]) -> None:
    staged = folder.with_name(f".{folder.name}.{os.getpid()}")
    try:
        _write(staged, changes)
        staged.rename(folder)
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def _change_in_place(folder: Path, changes: Mapping[str, bytes | None]) -> None:
    journal = folder / JOURNAL
    work = journal.parent
    undo_unfinished(folder)
    try:
        _write(work / "new", changes)
        existing = {path: os.path.lexists(folder / path) for path in changes}
        _write(work, {"plan": orjson.dumps(existing)})
        (work / "plan").replace(journal)
        for path, text in changes.items():
            if existing[path]:
                (work / "old" / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).replace(work / "old" / path)
            if text is None:
                _delete(folder, path)
            else:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (work / "new" / path).replace(folder / path)
        journal.unlink()
    finally:
        undo_unfinished(folder)


def _write(folder: Path, files: Mapping[str, bytes | None]) -> None:
    for path, text in files.items():
        if text is not None:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            with (folder / path).open("wb") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())


def _delete(folder: Path, path: str) -> None:
    """Delete a file, and the folders that this leaves empty."""
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        (folder / path).unlink()
    with contextlib.suppress(OSError):
        for parent in Path(path).parents[:-1]:
            (folder / parent).rmdir()
