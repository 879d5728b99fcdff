"""Undoes and redoes a person's steps, settles conflicts, and changes the taxonomy.

Each method names the step that it is for, and does nothing if that is no longer there. So a repeat is harmless.
"""

import secrets
from difflib import SequenceMatcher
from typing import NamedTuple

from ..dsl.errors import InputError
from ..dsl.folder.settings import SETTINGS_FILE
from ..dsl.folder.taxonomy import TAXONOMY_FILE, taxonomy_text
from ..dsl.language.syntax import terms_of
from .bench import Bench, Written
from .editing import categories
from .editing.draft import Change
from .editing.edits import Edit, code_of


class Save(NamedTuple):
    """A step that wrote files."""

    id: str
    title: str
    written: Written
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
        """Take back any unsaved change; or the last save, if its files are as it left them."""
        if self._saves and self._saves[-1].id == step:
            self._bench.write(Written(*self._saves[-1].written[::-1]))
            self._undone.append(self._saves.pop())
            return
        with self._bench.drafting() as draft:
            self._undone += (each for each in draft if each.id == step)
            draft[:] = [each for each in draft if each.id != step]

    def redo(self, step: str) -> None:
        if not (self._undone and self._undone[-1].id == step):
            return
        if isinstance(undone := self._undone[-1], Save):
            self._bench.write(undone.written)
            self._saves.append(undone)
        else:
            with self._bench.drafting() as draft:
                draft += [undone] * all(each.id != step for each in draft)
        self._undone.pop()

    def save(self) -> None:
        before = len(self._bench.draft)
        written = self._bench.save()
        count = before - len(self._bench.draft)
        self._record(f"the save of {count:,} change{'s' * (count != 1)}", written)

    def in_its_place(self, edit: Edit) -> str | None:
        """For an edit whose old rule is gone, the saved rule that most looks like another version of it."""
        bench = self._bench
        try:
            own, old = bench.saved.version.rules(bench.category(edit.category)), bench.rule(edit.old or "")
        except InputError:
            return None
        akin = [code_of(rule) for rule in own if {*terms_of(rule.expression)} & {*terms_of(old.expression)}]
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
        old, files = (
            taxonomy.names[taxonomy.number[category]],
            {TAXONOMY_FILE: categories.with_name(text, category, name)},
        )
        if old not in (name, category) and taxonomy.names.count(old) == 1 and old not in taxonomy.number:
            files[SETTINGS_FILE] = categories.with_former_name(self._bench.read(SETTINGS_FILE) or "", old, category)
        self._write(f"renaming {old} to {name}", files)

    def move_category(self, category: str, old: str, new: str) -> None:
        text, taxonomy = self._taxonomy_text(), self._bench.taxonomy
        files = {TAXONOMY_FILE: categories.with_parent(text, taxonomy, category, old, new)}
        self._write(f"moving {taxonomy.names[taxonomy.number[category]]}", files)

    def _taxonomy_text(self) -> str:
        self._bench.refresh()
        return self._bench.read(TAXONOMY_FILE) or taxonomy_text(self._bench.taxonomy)

    def _write(self, title: str, files: dict[str, str]) -> None:
        before = {name: text for name in files if (text := self._bench.read(name)) != files[name]}
        self._bench.write(written := Written(before, {name: files[name] for name in before}))
        self._record(title, written)

    def _record(self, title: str, written: Written) -> None:
        if written.after:
            self._saves.append(Save(secrets.token_hex(8), title, written, {each.id for each in self._bench.draft}))
