"""A rule folder in memory, whose rule files an editor can change without saving them."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..errors import Diagnostic, InputError, did_you_mean
from ..io.files import read_text
from ..language.lists import fill_in_lists
from ..language.parser import Statement, blocks_of
from ..language.remembered import parse_once
from ..language.syntax import Block, Definition
from .generated import LEDGER_FILE, generated_faults, run_of
from .layout import JOURNAL, base_of, folder_of_file, refuse_incomplete, rule_files
from .placement import refuse_lost_files
from .rule_set import RuleSet
from .scorer_files import cue_faults, read_scorer
from .settings import SETTINGS_FILE, settings_in
from .taxonomy import TAXONOMY_FILE, Taxonomy, flat_taxonomy, read_taxonomy

_MOST_SUGGESTIONS = 20


class RuleFile(NamedTuple):
    """A rule file's text, the statements in it that are sound, and the faults of the others."""

    text: str
    statements: list[Statement]
    faults: list[Diagnostic]


class Project:
    """A rule folder, or a single rule file. Raises InputError if its settings or its taxonomy cannot be read."""

    def __init__(self, path: Path) -> None:
        self.path, self.base = path, base_of(path)
        if not path.is_dir():
            folder, files = folder_of_file(path), [path]
            # The scorer's weights suppose the evidence of the whole folder.
            self.settings = replace(settings_in(folder), scorer="", neighbours="", record={})
        elif (path / JOURNAL).exists():
            message, fix = "training is writing this folder, or was cut short", "wait for it, or train again"
            raise InputError(Diagnostic("half-written", message, str(path), fix=fix))
        else:
            folder, files, self.settings = path, rule_files(path), settings_in(path)
        has_taxonomy = folder and os.path.lexists(folder / TAXONOMY_FILE)
        self.taxonomy = read_taxonomy(folder / TAXONOMY_FILE) if folder and has_taxonomy else None
        self.files: dict[str, RuleFile] = {}
        """By their names from `base`."""
        for file in files:
            name = file.relative_to(self.base).as_posix()
            try:
                self.edit(name, read_text(file), is_saved=True)
            except InputError as error:
                self.files[name] = RuleFile("", [], list(error.diagnostics))

    def edit(self, name: str, text: str, is_saved: bool = False) -> None:
        """Give a rule file, old or new, this text. Only saved texts go into the cache of parsed files."""
        self.files[name] = RuleFile(text, *parse_once(text, str(self.base / name), self.settings.language, is_saved))

    def rule_set(self) -> RuleSet:
        """Raises InputError with the faults of all rule files."""
        if not self.files:
            raise InputError(Diagnostic("no-rules", "there is no .rules file in this folder", str(self.path)))
        rule_set, faults = self.sound_part()
        if faults:
            raise InputError(*faults)
        return rule_set

    def sound_part(self) -> tuple[RuleSet, list[Diagnostic]]:
        """The rule set without the statements that have faults, and those faults.

        Raises InputError if the generated files are damaged.
        """
        blocks, runs, faults = self._blocks()
        if self.path.is_dir() and (runs or self.settings.training or (self.path / LEDGER_FILE).exists()):
            refuse_incomplete(self.path, [SETTINGS_FILE, TAXONOMY_FILE])
            if (self.path / LEDGER_FILE).exists() and not (self.settings.training or self.settings.scorer):
                message, fix = "this file has lost the settings that the folder was trained with", "restore it"
                raise InputError(Diagnostic("incomplete-folder", message, str(self.path / SETTINGS_FILE), fix=fix))
            if self.taxonomy and not faults:
                refuse_lost_files(self.path, self.taxonomy, {b.category for b in blocks if not b.is_generated})
        taxonomy = self.taxonomy or flat_taxonomy(block.category for block in blocks)
        faults += self._unknown_categories(blocks, taxonomy)
        blocks = [block for block in blocks if block.category in taxonomy.number]
        weights, index = read_scorer(self.base, self.settings, taxonomy, runs) if self.settings.scorer else (None, None)
        if weights:
            weights.seen[[taxonomy.number[block.category] for block in blocks if block.is_manual]] = False
        faults += cue_faults(blocks, taxonomy, weights, self.base)
        return RuleSet(self.settings, taxonomy, blocks, weights, index), faults

    def _blocks(self) -> tuple[list[Block], dict[Path, str], list[Diagnostic]]:
        """The blocks of all files, the training run of each generated file, and the faults."""
        blocks, definitions, faults = list[Block](), list[Definition](), list[Diagnostic]()
        runs, generated, texts = dict[Path, str](), list[Block](), dict[Path, str]()
        for name, file in sorted(self.files.items(), key=lambda pair: pair[0].split("/")):
            parsed, defined = blocks_of(file.statements, name)
            blocks += parsed
            definitions += defined
            faults += file.faults
            if run := run_of(file.text):
                runs[self.base / name], texts[self.base / name] = run, file.text
                generated += parsed
        manual = {block.category for block in blocks if block.is_manual}
        for block in generated:
            block.is_generated = True
            if block.category in manual or not self.settings.scorer:
                block.cues = []
        list_faults = fill_in_lists(blocks, definitions, self.base)
        # A list that did not parse would be reported again wherever it is used.
        return blocks, runs, faults or generated_faults(texts) or list_faults

    def _unknown_categories(self, blocks: list[Block], taxonomy: Taxonomy) -> list[Diagnostic]:
        faults = []
        for block in (each for each in blocks if each.category not in taxonomy.number):
            known = taxonomy.ids if len(faults) < _MOST_SUGGESTIONS else ()
            fix = did_you_mean(block.category, known, f"add it to {TAXONOMY_FILE}")
            message = f'"{block.category}" is not in the taxonomy'
            faults.append(Diagnostic("unknown-category", message, str(self.base / block.file), block.line, 1, fix))
        return faults
