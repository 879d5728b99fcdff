"""Changes many files of a folder as one step, without losing an edit that someone makes meanwhile.

Each new file is staged beside the one that it replaces, under a hidden name. Writing the journal then commits the
change, and after a crash the next run completes it. Every replaced file is held on to until the end, which shows
whether someone had edited it since it was read. Callers hold the folder's lock.
"""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import orjson

from ..errors import InputError, input_error
from ..folder.layout import JOURNAL
from ..io.files import encoded_like, read_text, write_atomically

Texts = Mapping[str, str | None]
"""By path within the folder: a file's text, or None for no file."""


class Overtaken(NamedTuple):
    """The files that someone edited after they were read, and before they were replaced."""

    base: Texts
    """Every file of the change, as it was read."""
    edited: Texts
    """The edited ones, as that person left them."""
    put_back: Callable[[], None]
    """Returns those to their places, for a person to mend. The change is then still to be completed."""


Rescue = Callable[[Path, Overtaken], None]
"""Carries such edits into the folder. After a crash, it is called again with the same ones."""


class _Swap(NamedTuple):
    """The replacement or the deletion of one file."""

    name: str
    target: Path
    """The file itself, where its name is a link. A deletion takes away only the link."""
    is_deletion: bool

    @property
    def staged(self) -> Path:
        return self.target.with_name(f".{self.target.name}.new")

    @property
    def held(self) -> Path:
        return self.target.with_name(f".{self.target.name}.old")

    def make(self) -> None:
        """Do the swap, unless it has been done. A file that is replaced is never missing."""
        if not self.staged.exists():
            return
        if self.is_deletion:
            if os.path.lexists(self.target) and not os.path.lexists(self.held):
                self.target.replace(self.held)
            self.staged.unlink()
            return
        self.held.unlink(missing_ok=True)
        if self.target.exists():
            shutil.copymode(self.target, self.staged)
            _second_name(self.target, self.held)
        self.staged.replace(self.target)

    def unmake(self) -> None:
        """Take the swap back, in such steps that `make` can still follow a crash."""
        if self.staged.exists():
            if not self.is_deletion:
                return
        elif self.is_deletion:
            self.staged.touch()
        else:
            _second_name(self.target, self.staged)
        if os.path.lexists(self.held):
            self.held.replace(self.target)
        elif not self.is_deletion:
            self.target.unlink()


def change_files(folder: Path, changes: Texts, base: Texts, rescue: Rescue) -> None:
    """Give each path its text, or delete it for None. `base` has the texts that the changes were made from."""
    journal, plan = folder / JOURNAL, {name: (text is None, base.get(name)) for name, text in changes.items()}
    swaps = _swaps(folder, plan)
    with _writing(folder, "nothing was written"):
        try:
            write_atomically(journal.with_name("plan"), orjson.dumps(plan))
            for swap in swaps:
                _stage(swap, changes[swap.name] or "")
            journal.with_name("plan").replace(journal)
            for swap in swaps:
                swap.make()
        except (OSError, InputError):
            _unmake(swaps if journal.exists() else [])
            _clear(folder, swaps)
            raise
    complete_change(folder, rescue)


def complete_change(folder: Path, rescue: Rescue) -> None:
    """Complete a change that was committed, or clear away one that was not."""
    journal = folder / JOURNAL
    with _writing(folder, "a change of this folder could not be completed"):
        record = next((each for each in (journal, journal.with_name("plan")) if each.exists()), None)
        try:
            plan = orjson.loads(record.read_bytes()) if record else {}
            swaps = _swaps(folder, plan)
        except (ValueError, TypeError, AttributeError):
            message = "this is not the journal of a change to this folder, as this taxorule writes it"
            fix = f"restore the folder from version control, and delete {journal.parent.name}"
            raise input_error("journal", message, str(record), fix=fix) from None
        if record == journal:
            for swap in swaps:
                swap.make()
            base = {name: text for name, (_, text) in plan.items()}
            found = {swap.name: read_text(swap.held) if swap.held.exists() else None for swap in swaps}
            if edited := {name: text for name, text in found.items() if text != base[name]}:
                rescue(folder, Overtaken(base, edited, partial(_unmake, [s for s in swaps if s.name in edited])))
        _clear(folder, swaps)


def _swaps(folder: Path, plan: Mapping[str, tuple[bool, str | None]]) -> list[_Swap]:
    if any(Path(name).is_absolute() or ".." in Path(name).parts for name in plan):
        raise ValueError
    return [
        _Swap(name, folder / name if is_deletion else Path(os.path.realpath(folder / name)), is_deletion)
        for name, (is_deletion, _) in plan.items()
    ]


def _unmake(swaps: list[_Swap]) -> None:
    for swap in swaps:
        swap.unmake()


def _stage(swap: _Swap, text: str) -> None:
    """For a deletion, the staged file only marks that it is still to be done."""
    swap.target.parent.mkdir(parents=True, exist_ok=True)
    swap.held.unlink(missing_ok=True)
    with swap.staged.open("wb") as file:
        if swap.target.exists():
            shutil.copymode(swap.target, swap.staged)
        file.write(encoded_like(swap.target, text))
        file.flush()
        os.fsync(file.fileno())


def _second_name(file: Path, name: Path) -> None:
    """A hard link also shows what is written to the file later. Some file systems have none."""
    try:
        name.hardlink_to(file)
    except OSError:
        shutil.copy(file, name)


def _clear(folder: Path, swaps: list[_Swap]) -> None:
    """Remove the traces of a change, and the folders that it leaves empty."""
    journal = folder / JOURNAL
    if journal.exists():
        journal.replace(journal.with_name("plan"))
    for swap in swaps:
        for file in (swap.staged, swap.held):
            with contextlib.suppress(OSError):
                file.unlink()
        with contextlib.suppress(OSError):
            for parent in Path(swap.name).parents[:-1]:
                (folder / parent).rmdir()
    shutil.rmtree(journal.parent, ignore_errors=True)


@contextlib.contextmanager
def _writing(folder: Path, outcome: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"{outcome}: {error.strerror}"
        raise input_error("unwritable", message, str(error.filename or folder)) from None
