"""Undoes and redoes a person's steps, settles conflicts, and changes the taxonomy.

Each method names the step that it is for, and does nothing if that is no longer there. So a repeat is harmless.
"""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from ..dsl.errors import Diagnostic, InputError
from ..dsl.folder.settings import SETTINGS_FILE
from ..dsl.folder.taxonomy import TAXONOMY_FILE, taxonomy_text
from .bench import Bench, Written
from .editing import categories
from .editing.draft import Change
from .editing.edits import Edit


class Save(NamedTuple):
    """A step that wrote files."""

    id: str
    title: str
    written: Written
    changes: Sequence[Change]
    unsaved: set[str]
    """The ids of the changes that were left in the draft, and so are older."""


class History:
    """For one thread at a time. Raises InputError."""

    def __init__(self, bench: Bench) -> None:
        self._bench, self._saves, self._undone = bench, list[Save](), list[Change | Save]()

    @property
    def last(self) -> Change | Save | None:
        """What Undo would take back."""
        draft, save = self._bench.draft, self._saves[-1] if self._saves else None
        return draft[-1] if draft and not (save and draft[-1].id in save.unsaved) else save

    @property
    def last_undone(self) -> Change | Save | None:
        return self._undone[-1] if self._undone else None

    def undo(self, step: str) -> None:
        """Take back any unsaved change; or the last save, if its files are as it left them. That makes it unsaved."""
        with self._bench.drafting() as draft:
            if self._saves and (save := self._saves[-1]).id == step:
                self._bench.write(Written(*save.written[::-1]))
                self._undone.append(self._saves.pop())
                draft[:0] = save.changes
            self._undone += (each for each in draft if each.id == step)
            draft[:] = [each for each in draft if each.id != step]

    def redo(self, step: str) -> None:
        if not (self._undone and self._undone[-1].id == step):
            return
        with self._bench.drafting() as draft:
            if isinstance(undone := self._undone[-1], Save):
                self._bench.write(undone.written)
                self._saves.append(undone)
                draft[:] = [each for each in draft if each.id not in {change.id for change in undone.changes}]
            else:
                draft += [undone] * all(each.id != step for each in draft)
        self._undone.pop()

    def note(self, change: Change | None) -> Change | None:
        """After a new step, nothing that was undone can be redone."""
        if change:
            self._undone.clear()
        return change

    def save(self) -> None:
        with self._bench.drafting() as draft:
            before = list(draft)
        written = self._bench.save()
        saved = [each for each in before if each not in self._bench.draft]
        self._record(f"the save of {len(saved):,} change{'s' * (len(saved) != 1)}", written, saved)

    def in_its_place(self, edit: Edit, change: Change) -> str | None:
        """For an edit whose old rule is gone, the newer saved rule that most looks like another version of it."""
        akin = [code for code in self._bench.akin_to(edit) if code not in change.bystanders]
        return max(akin, key=lambda code: SequenceMatcher(None, code, edit.old or "").ratio(), default=None)

    def keep(self, step: str, theirs: list[str | None]) -> None:
        """Settle a conflict for one's own change. Beside its edits, `theirs` has the lines that they are to replace."""
        with self._bench.drafting() as draft:
            for place, change in enumerate(draft):
                if change.id == step and step in self._bench.conflicts:
                    edits = [edit._replace(old=old) for edit, old in zip(change.edits, theirs, strict=False)]
                    draft[place] = change._replace(edits=[edit for edit in edits if edit.old or edit.new])
            draft[:] = [change for change in draft if change.edits or change.corrections]

    def add_category(self, category: str, name: str, parent: str) -> None:
        text = categories.with_category(self._taxonomy_text(), self._bench.taxonomy, category, name, parent)
        self._write(f"adding {name}", {TAXONOMY_FILE: text})

    def rename_category(self, category: str, name: str) -> None:
        """Its id stays. Labels that give its old name keep their meaning."""
        text, taxonomy = self._taxonomy_text(), self._bench.taxonomy
        old = taxonomy.names[taxonomy.number[category]]
        files = {TAXONOMY_FILE: categories.with_name(text, category, name)}
        if old not in (name, category) and taxonomy.names.count(old) == 1 and old not in taxonomy.number:
            files[SETTINGS_FILE] = categories.with_former_name(self._bench.read(SETTINGS_FILE) or "", old, category)
        self._write(f"renaming {old} to {name}", files)

    def move_category(self, category: str, parents: list[str]) -> None:
        text, taxonomy = self._taxonomy_text(), self._bench.taxonomy
        files = {TAXONOMY_FILE: categories.with_parents(text, taxonomy, category, parents)}
        self._write(f"moving {taxonomy.names[taxonomy.number[category]]}", files)

    def _taxonomy_text(self) -> str:
        self._bench.refresh()
        return self._bench.read(TAXONOMY_FILE) or taxonomy_text(self._bench.taxonomy)

    def _write(self, title: str, files: dict[str, str]) -> None:
        """A change of the taxonomy must leave each of the corpus's labels its meaning."""
        bench, meanings = self._bench, self._bench.saved.truth.meanings
        if bench.faults:
            raise InputError(*bench.faults)
        before = {name: text for name in files if (text := bench.read(name)) != files[name]}
        bench.write(written := Written(before, {name: files[name] for name in before}))
        lost = [label for label, ids in meanings.items() if not ids <= bench.saved.truth.meanings[label]]
        of_labels = [Diagnostic("label", f'The label "{each}" would change its meaning') for each in lost]
        if faults := bench.faults or of_labels:
            bench.write(Written(*written[::-1]))
            raise InputError(replace(faults[0], fix="nothing was changed, since the corpus has that label"))
        self._record(title, written)

    def _record(self, title: str, written: Written, changes: Sequence[Change] = ()) -> None:
        if written.after:
            self._undone.clear()
            self._saves.append(Save(secrets.token_hex(8), title, written, changes, {e.id for e in self._bench.draft}))
