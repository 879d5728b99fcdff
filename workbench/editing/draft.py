"""The changes that have not been saved yet. A hidden subfolder keeps them, so that nothing loses them."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import orjson

from ...corpus.documents.corrections import is_correction
from ...dsl.errors import InputError, input_error
from ...dsl.folder.formats import FORMER_DRAFT_FILE, migrated_draft
from ...dsl.folder.lock import locked
from ...dsl.io.cache import digest
from ...dsl.io.files import read_text, write_atomically
from ...dsl.merging.git import head_file
from .edits import Edit

_DRAFTS_FOLDER, _SAVING = ".taxorule-drafts", ".saving"
_TRIES, _PAUSE = 600, 0.05  # for the lock, and the seconds between them
_NO_BRANCH, _DETACHED = "no branch", "detached head"  # which no branch can be named


class Change(NamedTuple):
    """What one action of a person's did, and so what one undo takes back."""

    edits: list[Edit]
    corrections: list[dict[str, Any]]
    """Lines for the folder's corrections.jsonl."""
    former: list[list[str]]
    """Beside the corrections: the labels that each document had."""
    id: str
    bystanders: Sequence[str] = ()
    """The other rules that were like the edited ones already, and so are nobody's later version of them."""


class Drafts:
    """Each git branch has a draft of its own. They can hold pasted texts, so git is told to pass them over."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._unbound = folder / _DRAFTS_FOLDER, folder / FORMER_DRAFT_FILE
        self._head = head_file(folder)

    @property
    def file(self) -> Path:
        """That of the branch which is checked out now."""
        head = read_text(self._head).strip() if self._head and self._head.exists() else ""
        branch = head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head and _DETACHED
        return self._folder / f"{quote(branch, safe=' ')[-200:] or _NO_BRANCH}.json"

    def adopt(self) -> list[Path]:
        """Take over the changes that were made outside git. Gives the drafts of other branches."""
        for file in (self._unbound, self._folder / f"{_NO_BRANCH}.json"):
            if file.exists() and file != self.file:
                self.write(self.read() + _changes_in(file))
                file.unlink()
        return [file for file in sorted(self._folder.glob("*.json")) if file != self.file]

    def read(self) -> list[Change]:
        return _changes_in(file) if (file := self.file).exists() else []

    def write(self, changes: list[Change]) -> None:
        if changes:
            write_atomically(self._folder / ".gitignore", b"*\n")
            write_atomically(self.file, orjson.dumps(changes, list, orjson.OPT_INDENT_2))
            return
        self.file.unlink(missing_ok=True)
        if not any(self._folder.glob("*.json")):
            (self._folder / ".gitignore").unlink(missing_ok=True)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Wait for any other workbench on the folder to finish its step."""
        with ExitStack() as stack:
            for tries_left in reversed(range(_TRIES)):
                try:
                    stack.enter_context(locked(self._folder))
                    break
                except InputError as error:
                    is_passing = error.diagnostics[0].code == "locked" or os.access(self._folder.parent, os.W_OK)
                    if not (tries_left and is_passing):
                        raise
                    time.sleep(_PAUSE)
            yield
        with suppress(OSError):
            self._folder.rmdir()

    @property
    def is_saving(self) -> bool:
        return self.file.with_suffix(_SAVING).exists()

    def start_saving(self, changes: list[Change], files: dict[str, str]) -> None:
        """Note what the files are to become, so that after a crash it is known whether the changes are in them."""
        note = [each.id for each in changes], {name: digest(text) for name, text in files.items()}
        write_atomically(self.file.with_suffix(_SAVING), orjson.dumps(note))

    def end_saving(self) -> None:
        """Drop the changes that the noted save has written."""
        ids, digests = orjson.loads(read_text(note := self.file.with_suffix(_SAVING)))
        files = {self._folder.parent / name: each for name, each in digests.items()}
        if all(file.exists() and digest(read_text(file)) == each for file, each in files.items()):
            self.write([each for each in self.read() if each.id not in ids])
        note.unlink()


def _changes_in(file: Path) -> list[Change]:
    try:
        rows = orjson.loads(read_text(file))
        rows = migrated_draft(rows) if file.name == FORMER_DRAFT_FILE else rows
        changes = [Change([Edit(*each) for each in edits], *rest) for edits, *rest in rows]
        if all(map(_is_sound, changes)):
            return changes
    except InputError:
        raise
    except (ValueError, TypeError):
        pass
    message, fix = "this is not the workbench's list of unsaved changes", "move it away"
    raise input_error("draft", message, file, fix=fix)


def _is_sound(change: Change) -> bool:
    texts = [change.id, *change.bystanders, *chain(*change.edits), *chain(*change.former)]
    return (
        all(isinstance(text, str | None) for text in texts)
        and all(edit.category and (edit.old or edit.new) for edit in change.edits)
        and all(isinstance(each, list) for each in (change.corrections, change.former, *change.former))
        and all(isinstance(row, dict) and is_correction(row) for row in change.corrections)
        and len(change.former) == len(change.corrections)
    )
