"""Rules and a corpus, side by side. Every face of the workbench works through a Bench."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..dsl.errors import Diagnostic, InputError
from ..dsl.folder.generated import CORRECTIONS_FILE, run_of
from ..dsl.folder.layout import base_of, is_rule_file, source_files
from ..dsl.folder.taxonomy import Taxonomy
from ..dsl.io.files import file_stamp, read_text
from ..dsl.language.syntax import Rule
from ..dsl.native.arrays import list_of
from ..trainer.corpus.columns import Columns
from ..trainer.corpus.corrections import correction_of, with_corrections
from ..trainer.corpus.document import Document
from ..trainer.corpus.resolving import category_named
from ..trainer.retraining.recovery import write_files, writing
from .corpus.index import Index
from .corpus.store import open_store
from .corpus.truth import Truth
from .editing.draft import Change, Drafts
from .editing.edits import Edit, read_rule
from .editing.standing import Standing
from .editing.versions import Compiled, NeedsCompiling, Version

_NO_COLUMNS = Columns()


class _Save(NamedTuple):
    """The texts of the files that one save changed. A file that it made was None before."""

    before: dict[str, str | None]
    after: dict[str, str]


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
        for file in self._drafts.adopt() if self._drafts else ():
            tell(f"Another branch has unsaved changes. To take them over, rename {file} as this branch is named.")
        self.draft, self._saves, self.faults = list[Change](), list[_Save](), list[Diagnostic]()
        self.edition = 0
        """Rises whenever anything that a view shows may have changed."""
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
        self._stamps, self.edition, texts = stamps, self.edition + 1, dict(self.saved.version.texts)
        try:
            try:
                for file in (each for each in changed if each.suffix not in (".json", ".jsonl")):
                    name = Path(os.path.relpath(file, self.compiled.folder)).as_posix()
                    is_peoples = name in texts or (is_rule_file(file) and name not in self.compiled.generated)
                    if self.faults or not is_peoples or not file.exists() or run_of(text := read_text(file)):
                        raise NeedsCompiling
                    texts[name] = text
                self._stand(Version(self.compiled, texts), relabel=any(not is_rule_file(file) for file in changed))
            except NeedsCompiling:
                self._compile()
            self.faults = []
        except InputError as error:
            self.faults = list(error.diagnostics)

    def change(self, edits: Sequence[Edit] = (), labels: Mapping[int, Sequence[int]] | None = None) -> None:
        """Add to the draft: edits of rules, and new labels for some documents."""
        labels, ids = labels or {}, self.taxonomy.ids
        corrections = [self._correction(self.index.store.document(number), each) for number, each in labels.items()]
        former = [[ids[each] for each in list_of(self.now.truth.given, number)] for number in labels]
        if self.now.version.edited(edits).texts != self.now.version.texts or corrections:
            self._redraft([*self.draft, Change(list(edits), corrections, former)])

    @property
    def can_undo(self) -> bool:
        return bool(self.draft or self._saves)

    def undo(self) -> None:
        """Take back the last unsaved change; or, without one, the last save, if its files are as it left them."""
        if self.draft:
            self._redraft(self.draft[:-1])
        elif self._saves:
            (before, after), folder = self._saves[-1], self.compiled.folder
            with writing(folder):
                for name in (
                    n for n, text in after.items() if not (folder / n).exists() or read_text(folder / n) != text
                ):
                    message, fix = f"{name} has changed since the last save", "edit the rule back, or use git"
                    raise InputError(Diagnostic("changed", message, fix=fix))
                self._refuse_outside(before)
                write_files(folder, before, after)
            self._saves.pop()
            self.refresh()

    def discard(self, place: int) -> None:
        self._redraft(self.draft[:place] + self.draft[place + 1 :])

    def save(self) -> None:
        """Write the draft into the rule files and the corrections."""
        folder = self.compiled.folder
        with writing(folder):
            self.refresh()
            if self.faults:
                raise InputError(*self.faults)
            base, texts = dict(self.saved.version.texts), dict(self._drafted().texts)
            if rows := _corrections(self.draft):
                base |= {CORRECTIONS_FILE: read_text(file)} if (file := folder / CORRECTIONS_FILE).exists() else {}
                texts[CORRECTIONS_FILE] = with_corrections(base.get(CORRECTIONS_FILE, ""), rows)
            files = {name: text for name, text in texts.items() if text != base.get(name)}
            self._refuse_outside(files)
            write_files(folder, files, base)
        self._saves += [_Save({name: base.get(name) for name in files}, files)] * bool(files)
        self._redraft([])
        self.refresh()

    def _refuse_outside(self, names: Iterable[str]) -> None:
        for file in (self.compiled.folder / name for name in names):
            if self._drafts and not file.resolve().is_relative_to(self.compiled.folder.resolve()):
                message, fix = "this is a link out of the folder, where the workbench never writes", "edit it by hand"
                raise InputError(Diagnostic("outside", message, str(file), fix=fix))

    def _correction(self, document: Document, categories: Sequence[int]) -> dict[str, Any]:
        return correction_of(document, [self.taxonomy.ids[each] for each in categories], self.compiled.folder)

    def _redraft(self, draft: list[Change]) -> None:
        """The draft is written only once it is known to apply."""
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
        renamed = self.compiled.rule_set.settings.renamed
        edits = [e._replace(category=renamed.get(e.category, e.category)) for each in self.draft for e in each.edits]
        try:
            for edit in edits:
                self.category(edit.category)
                if edit.new and not edit.new.startswith("test "):
                    self.rule(edit.new)
            return self.saved.version.edited(edits)
        except InputError as error:
            message = f"an unsaved change no longer applies: {error.diagnostics[0].message}. Discard it under Changes"
            raise InputError(Diagnostic("draft", message)) from None

    def _stamp_files(self) -> dict[Path, Any]:
        more = [self.path / CORRECTIONS_FILE] * self.path.is_dir() + ([self._drafts.file] if self._drafts else [])
        return {file: file_stamp(file) for file in (*source_files(self.path), *more)}

    def _compile(self) -> None:
        compiled = Compiled(self.path)
        settings = compiled.rule_set.settings
        store, names = open_store(self.corpora, self.columns, settings.analysis, self._tell)
        self.compiled, self._names, self.index = compiled, names, Index(store, names, settings)
        self._stand(Version(compiled, compiled.texts), relabel=True)

    def _stand(self, version: Version, relabel: bool) -> None:
        before: Standing | None = getattr(self, "now", None)
        self.saved = self.now = Standing(version, self.index, self._truth([]) if relabel else self.saved.truth, before)
        self.draft = self._drafts.read() if self._drafts else self.draft
        self._stand_draft(relabel=True)

    def _stand_draft(self, relabel: bool) -> None:
        try:
            version, self.draft_fault = self._drafted(), ""
        except InputError as error:
            version, self.draft_fault = self.saved.version, error.diagnostics[0].message
        rows = _corrections(self.draft)
        truth = self.saved.truth if not rows else self._truth(rows) if relabel else self.now.truth
        if self.draft and self._drafts:
            _ = self.saved.scores  # the page shows both, and the second is then quick
        self.now = Standing(version, self.index, truth, self.now) if self.draft else self.saved

    def _truth(self, unsaved: list[dict[str, Any]]) -> Truth:
        return Truth(self.index.store, self._names, self.compiled.rule_set, self.compiled.folder, unsaved)


def _corrections(changes: Sequence[Change]) -> list[dict[str, Any]]:
    return [row for change in changes for row in change.corrections]
