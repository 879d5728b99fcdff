"""Rules and a corpus, side by side. Every face of the workbench works through a Bench."""

import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from ..corpus.documents.columns import Columns
from ..corpus.documents.corrections import correction_of, with_corrections
from ..corpus.documents.resolving import category_named
from ..dsl.editing.recovery import write_files, writing
from ..dsl.errors import Diagnostic, InputError, input_error
from ..dsl.folder.generated import CORRECTIONS_FILE, run_of
from ..dsl.folder.layout import JOURNAL, base_of, is_rule_file, source_files
from ..dsl.folder.taxonomy import Taxonomy
from ..dsl.io.files import file_stamp, read_text
from ..dsl.language.remembered import parse_once
from ..dsl.language.syntax import Rule, terms_of
from ..dsl.native.arrays import list_of
from .editing.draft import Change, Drafts
from .editing.edits import Edit, RuleText, code_of, read_rule
from .editing.standing import Standing
from .editing.versions import Compiled, NeedsCompiling, Version
from .indexed.index import Index
from .indexed.store import open_store
from .indexed.truth import Truth

_NO_COLUMNS = Columns()


class Written(NamedTuple):
    """The texts of the files that one step changes. None is for a file that is not there."""

    before: Mapping[str, str | None]
    after: Mapping[str, str | None]


class Bench:
    """`saved` is how the files on disk stand, and `now` how they do with the draft. For one thread at a time.

    Without `with_draft`, the folder's unsaved changes are left aside. Raises InputError.
    """

    def __init__(
        self,
        rules: Path,
        corpora: Sequence[Path],
        columns: Columns = _NO_COLUMNS,
        tell: Callable[[str], None] = lambda _: None,
        with_draft: bool = False,
    ) -> None:
        self.path, self.corpora, self.columns, self._tell = rules, corpora, columns, tell
        self._drafts = Drafts(base_of(rules)) if with_draft else None
        if self._drafts and (self._drafts.is_saving or (rules / JOURNAL).exists()):
            with self._drafts.held(), writing(rules):
                self._end_saving()
        for file in self._drafts.adopt() if self._drafts else ():
            tell(f"Another branch has unsaved changes. To take them over, rename {file} as this branch is named.")
        self.draft, self.faults = list[Change](), list[Diagnostic]()
        self.conflicts = dict[str, Diagnostic]()
        """By the ids of the changes that no longer apply. All others do."""
        self.edition = secrets.randbits(40)
        """Changes whenever anything that a view shows may have, also from one run to the next."""
        self._stamps = self._stamp_files()
        self._compile()

    @property
    def taxonomy(self) -> Taxonomy:
        return self.compiled.rule_set.taxonomy

    def category(self, name: str) -> int:
        """The category with this id, name or path. Raises InputError."""
        return category_named(self.taxonomy, name, self.compiled.rule_set.settings.renamed)

    def rule(self, code: str) -> Rule:
        """A typed rule, with its lists filled in. Raises InputError."""
        return self.compiled.filled(read_rule(code, self.now.version.language))

    def refresh(self) -> None:
        """Take in what other programs have changed. While the files have faults, the last sound state stays."""
        stamps = self._stamp_files()
        changed = {file for file in {*stamps, *self._stamps} if stamps.get(file) != self._stamps.get(file)}
        if not changed:
            return
        self._stamps, self.edition, files = stamps, self.edition + 1, dict(self.saved.version.files)
        try:
            try:
                for file in (each for each in changed if each.suffix not in (".json", ".jsonl")):
                    name = Path(os.path.relpath(file, self.compiled.folder)).as_posix()
                    is_peoples = name in files or (is_rule_file(file) and name not in self.compiled.generated)
                    if self.faults or not is_peoples or not file.exists() or run_of(text := read_text(file)):
                        raise NeedsCompiling
                    if text != files.get(name, RuleText()).text or name not in files:
                        files[name] = RuleText.of(text, parse_once(text, name, self.now.version.language).statements)
                self._stand(Version(self.compiled, files), relabel=any(not is_rule_file(file) for file in changed))
            except NeedsCompiling:
                self._compile()
            self.faults = []
        except InputError as error:
            self.faults = list(error.diagnostics)

    @contextmanager
    def drafting(self) -> Iterator[list[Change]]:
        """Gives the latest draft, to be changed in place. It is written only once it is known to apply."""
        with self._drafts.held() if self._drafts else nullcontext():
            self._read_draft()
            yield (draft := list(self.draft))
            if draft != self.draft:
                self._redraft(draft)

    def change(self, edits: Sequence[Edit]) -> Change | None:
        """Add edits of rules to the draft, unless the rules are as they ask already."""
        with self.drafting() as draft:
            edits = [edit for edit in edits if edit.new or not self.now.version.lacks(edit)]
            if self.now.version.edited(edits).files == self.now.version.files:
                return None
            akin = [code for edit in edits for code in self.akin_to(edit) if not self._is_version(code, edit)]
            draft.append(Change(edits, [], [], secrets.token_hex(8), akin))
        return draft[-1]

    def akin_to(self, edit: Edit) -> list[str]:
        """The saved rules that share a term with the one that an edit replaces."""
        try:
            own, old = self.saved.version.rules(self.category(edit.category)), self.rule(edit.old or "")
        except InputError:
            return []
        return [code_of(rule) for rule in own if {*terms_of(rule.expression)} & {*terms_of(old.expression)}]

    def _is_version(self, code: str, edit: Edit) -> bool:
        return self.rule(code).expression == self.rule(edit.old or "").expression

    def relabel(self, number: int, categories: Sequence[int], confirms: bool = False) -> Change | None:
        """Correct a document's labels in the draft. Going back to the saved ones withdraws the correction."""
        ids, folder = self.taxonomy.ids, self.compiled.folder
        row = correction_of(self.index.store.document(number), [ids[each] for each in categories], folder)
        with self.drafting() as draft:
            now, saved = (each.truth for each in (self.now, self.saved))
            is_as_now = now.is_real[number] and {*list_of(now.given, number)} == {*categories}
            is_as_saved = saved.is_real[number] and {*list_of(saved.given, number)} == {*categories}
            if is_as_now and (number in now.corrected or not confirms):
                return None
            if is_as_saved and not confirms:
                draft[:] = [c for c in draft if [each | {"labels": row["labels"]} for each in c.corrections] != [row]]
                return None
            draft.append(Change([], [row], [[ids[each] for each in list_of(now.given, number)]], secrets.token_hex(8)))
        return draft[-1]

    def save(self) -> Written:
        """Write the draft into the rule files and the corrections. Changes that are in conflict stay in it."""
        with self.drafting() as draft, writing(self.compiled.folder):
            self.refresh()
            if self.faults:
                raise InputError(*self.faults)
            changes = [c for c in draft if c.id not in self.conflicts]
            old, new = (self.saved.version, self.now.version)
            files = {name: file.text for name, file in new.files.items() if file != old.files.get(name)}
            before = {name: old.files[name].text if name in old.files else None for name in files}
            if rows := _corrections(changes):
                before[CORRECTIONS_FILE] = self.read(CORRECTIONS_FILE)
                files[CORRECTIONS_FILE] = with_corrections(before[CORRECTIONS_FILE] or "", rows)
            self._refuse_outside(files)
            if self._drafts:
                self._drafts.start_saving(changes, files)
            write_files(self.compiled.folder, files, {name: text for name, text in before.items() if text is not None})
            self.draft = draft[:] = [each for each in draft if each.id in self.conflicts]
            if self._drafts:
                self._drafts.write(draft)
                self._end_saving()
            self.edition += 1
            self._stand(new, relabel=bool(rows))
        self.refresh()
        return Written(before, files)

    def read(self, name: str) -> str | None:
        return read_text(file) if (file := self.compiled.folder / name).exists() else None

    def write(self, files: Written) -> None:
        """Change files at once, beside the draft, unless another program has changed them."""
        with writing(self.compiled.folder):
            for name in (name for name, text in files.before.items() if self.read(name) != text):
                message, fix = f"{name} has changed since then", "edit it by hand, or use git"
                raise input_error("changed", message, fix=fix)
            self._refuse_outside(files.after)
            write_files(self.compiled.folder, files.after, {n: t for n, t in files.before.items() if t is not None})
        self.refresh()

    def _read_draft(self) -> None:
        """Take in another workbench's steps. While training writes the folder, the rules wait."""
        if self._drafts and self._drafts.is_saving:
            with writing(self.compiled.folder):
                self._end_saving()
        if not (self.compiled.folder / JOURNAL).exists():
            self.refresh()
        if self._drafts and (draft := self._drafts.read()) != self.draft:
            self.draft, self.edition = draft, self.edition + 1
            self._stand_draft(relabel=True)

    def _end_saving(self) -> None:
        if self._drafts and self._drafts.is_saving:
            self._drafts.end_saving()

    def _refuse_outside(self, names: Iterable[str]) -> None:
        for file in (self.compiled.folder / name for name in names):
            if self._drafts and not file.resolve().is_relative_to(self.compiled.folder.resolve()):
                message, fix = "this is a link out of the folder, where the workbench never writes", "edit it by hand"
                raise input_error("outside", message, file, fix=fix)

    def _redraft(self, draft: list[Change]) -> None:
        former, self.draft, self.edition = self.draft, draft, self.edition + 1
        try:
            self._stand_draft(relabel=_corrections(former) != _corrections(draft))
            if self._drafts:
                self._refuse_outside([os.path.relpath(file := self._drafts.file, self.compiled.folder)])
                self._drafts.write(draft)
                self._stamps |= {file: file_stamp(file)}
        except (InputError, NeedsCompiling):
            self.draft = former
            self._stand_draft(relabel=True)
            raise

    def _drafted(self) -> Version:
        """The saved rules with the draft's edits. A category, a list or a rule may have changed meanwhile."""
        renamed, files, self.conflicts = self.compiled.rule_set.settings.renamed, self.saved.version.files, {}
        for change in self.draft:
            edits = [each._replace(category=renamed.get(each.category, each.category)) for each in change.edits]
            try:
                for edit in edits:
                    self.category(edit.category)
                    if edit.new and not edit.new.startswith("test "):
                        self.rule(edit.new)
                files = self.compiled.with_edits(files, edits)
            except InputError as error:
                self.conflicts[change.id] = error.diagnostics[0]
        return self.saved.version if files is self.saved.version.files else Version(self.compiled, files)

    def _stamp_files(self) -> dict[Path, Any]:
        more = [self.path / CORRECTIONS_FILE] * self.path.is_dir() + ([self._drafts.file] if self._drafts else [])
        return {file: file_stamp(file) for file in (*source_files(self.path), *more)}

    def _compile(self) -> None:
        compiled = Compiled(self.path)
        settings = compiled.rule_set.settings
        store, names = open_store(self.corpora, self.columns, settings.analysis, self._tell)
        self.compiled, self._names, self.index = compiled, names, Index(store, names, settings)
        self._stand(Version(compiled, compiled.files), relabel=True)

    def _stand(self, version: Version, relabel: bool) -> None:
        before: Standing | None = getattr(self, "now", None)
        self.saved = self.now = Standing(version, self.index, self._truth([]) if relabel else self.saved.truth, before)
        self.draft = self._drafts.read() if self._drafts else self.draft
        self._stand_draft(relabel=True)

    def _stand_draft(self, relabel: bool) -> None:
        version, rows = self._drafted(), _corrections(self.draft)
        truth = self.saved.truth if not rows else self._truth(rows) if relabel else self.now.truth
        if self.draft and self._drafts:
            _ = self.saved.scores  # the page shows both, and the second is then quick
        self.now = Standing(version, self.index, truth, self.now) if self.draft else self.saved

    def _truth(self, unsaved: list[dict[str, Any]]) -> Truth:
        return Truth(self.index.store, self._names, self.compiled.rule_set, self.compiled.folder, unsaved)


def _corrections(changes: Sequence[Change]) -> list[dict[str, Any]]:
    return [row for change in changes for row in change.corrections]
