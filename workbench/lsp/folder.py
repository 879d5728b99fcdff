"""What an editor can ask about one rule folder, with its unsaved texts. Lines and columns count from 1."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...dsl.errors import Diagnostic
from ...dsl.folder.layout import source_files
from ...dsl.folder.project import Project, RuleFile
from ...dsl.folder.taxonomy import TAXONOMY_FILE
from ...dsl.io.files import file_stamp, read_text
from ...dsl.language.calls import fault_in_calls
from ...dsl.language.parser import Statement
from ...dsl.language.printer import NOTATIONS, category_text
from ...dsl.tools.check import check
from ...dsl.tools.formatter import formatted
from ..advice.search import measures
from ..bench import Bench


class Place(NamedTuple):
    file: Path
    line: int


def stamps_of(rules: Path) -> dict[Path, Any]:
    return {file: file_stamp(file) for file in source_files(rules)}


class Folder:
    """A rule folder, or a rule file that is in none. Its methods raise InputError."""

    def __init__(self, path: Path, corpora: Sequence[Path]) -> None:
        self._path, self._corpora, self._stamps, self._bench = path, corpora, None, None

    def read(self, unsaved: Mapping[Path, str]) -> None:
        """Take in the saved files, if they have changed, and then the texts that the editor has open."""
        stamps = stamps_of(self._path), set(unsaved)
        if stamps != self._stamps:
            self._project, self._stamps = Project(self._path), stamps
        for file, text in unsaved.items():
            if (name := self._name(file)) not in self._project.files or self._project.files[name].text != text:
                self._project.edit(name, text)

    def file(self, file: Path) -> RuleFile:
        return self._project.files[self._name(file)]

    def findings(self) -> list[Diagnostic]:
        return check(self._project)

    def formatted(self, file: Path) -> str:
        text = self.file(file).text
        return formatted(text, str(file), NOTATIONS[self._project.settings.notation])

    def completions(self, before: str) -> tuple[int, dict[str, str]]:
        """For the start of a line: how many of its last characters to replace, and each choice with what it is."""
        if typed := re.fullmatch(r"\s*category\s+(.*)", before, re.IGNORECASE):
            taxonomy = self._project.taxonomy or self._project.sound_part()[0].taxonomy
            return len(typed[1]), dict(zip(map(category_text, taxonomy.ids), taxonomy.names, strict=True))
        if typed := re.search(r"\$[\w-]*$", before):
            return len(typed[0]), {f"${name}": place.file.name for name, place in self._lists().items()}
        return 0, {}

    def definition(self, file: Path, line: int, column: int) -> Place | None:
        """That of the list whose name is at a place, or the taxonomy's row for a `category` line."""
        statement, _ = self._statement(file, line)
        if statement and statement.kind == "category" and self._project.taxonomy and self._path.is_dir():
            rows = read_text(table := self._path / TAXONOMY_FILE).split("\n")
            lines = (i for i, row in enumerate(rows, 1) if row.partition("\t")[0] == statement.value)
            return Place(table, next(lines, 1))
        for found in re.finditer(r"\$([\w-]+)", "".join(self.file(file).text.split("\n")[line - 1 : line])):
            if found.start() < column <= found.end() + 1:
                return self._lists().get(found[1])
        return None

    def about(self, file: Path, line: int) -> str | None:
        """A category's path; or, where a corpus is set, a rule's measures."""
        (statement, category), taxonomy = self._statement(file, line), self._project.taxonomy
        if statement and statement.kind == "category" and taxonomy and category in taxonomy.number:
            return " > ".join(taxonomy.named_path(taxonomy.number[category]))
        if not (statement and statement.kind == "rule" and self._corpora):
            return None
        bench = self._bench = self._bench or Bench(self._path, self._corpora)
        bench.refresh()
        rules = [statement.value]
        if "$" in statement.value.text:  # its lists may be unsaved too
            blocks = (each for each in self._project.sound_part()[0].blocks if each.file == self._name(file))
            rules = [rule for block in blocks for rule in block.rules if rule.line == statement.value.line]
        if not rules or fault_in_calls(rules[0].expression):
            return None
        found = bench.index.matches(rules[0].expression)
        figures = measures(bench, found, bench.taxonomy.number.get(category))
        judged = " Precision {precision:.3f} ({right:,} in the category, {wrong:,} not), recall {recall:.3f}."
        said = f"Matches {len(found):,} of {len(bench.index):,} documents."
        return said if not (figures["right"] or figures["wrong"]) else said + judged.format(**figures)

    def _name(self, file: Path) -> str:
        return file.relative_to(self._project.base).as_posix()

    def _statement(self, file: Path, line: int) -> tuple[Statement | None, str]:
        """The sound statement on a line, and the category of its block."""
        category = ""
        for statement in self.file(file).statements:
            category = statement.value if statement.kind == "category" else category
            if statement.extent.line <= line <= statement.extent.last_line:
                return statement, category
        return None, ""

    def _lists(self) -> dict[str, Place]:
        return {each.name: Place(self._project.base / each.file, each.line) for each in self._project.definitions()}
