"""A rule folder in memory, whose rule files an editor can change without saving them."""

import os
from collections.abc import Collection, Container
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

from ..errors import Diagnostic, InputError, did_you_mean, input_error
from ..io.files import read_text
from ..language.lists import fill_in_lists
from ..language.parser import Parsed, Statement, blocks_of
from ..language.remembered import digest_of, outline_of, parse_once, remembered
from ..language.syntax import Block, Definition
from .generated import LEDGER_FILE, generated_faults, run_of
from .layout import JOURNAL, base_of, folder_of_file, refuse_incomplete, rule_files
from .placement import refuse_lost_files
from .rule_set import RuleSet
from .scorer_files import cue_faults, read_scorer
from .settings import SETTINGS_FILE, settings_in
from .taxonomy import TAXONOMY_FILE, Taxonomy, flat_taxonomy, read_taxonomy

_MOST_SUGGESTIONS = 20


class RuleFile:
    """A rule file's text, which is parsed when that is needed. Only saved texts go into the cache of parsed files."""

    def __init__(self, text: str, path: Path, language: str, is_saved: bool) -> None:
        self.text, self.run, self.digest = text, run_of(text), digest_of(text, language)
        self._path, self._language, self.is_saved = str(path), language, is_saved

    @cached_property
    def parsed(self) -> Parsed:
        return parse_once(self.text, self._path, self._language, self.is_saved)

    @cached_property
    def outline(self) -> Parsed:
        return remembered("outlines", self.digest, self._path, self.is_saved, lambda: outline_of(self.parsed))

    @property
    def statements(self) -> list[Statement]:
        """Those that are sound."""
        return self.parsed.statements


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
            raise input_error("half-written", message, path, fix=fix)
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
                self.edit(name, "")
                self.files[name].parsed = self.files[name].outline = Parsed([], list(error.diagnostics))

    def edit(self, name: str, text: str, is_saved: bool = False) -> None:
        """Give a rule file, old or new, this text."""
        self.files[name] = RuleFile(text, self.base / name, self.settings.language, is_saved)

    def definitions(self) -> list[Definition]:
        return [each for name, file in self.files.items() for each in blocks_of(file.outline.statements, name)[1]]

    def blocks_in(self, names: Collection[str]) -> dict[str, list[Block]]:
        """The blocks of each file by its name. Only these files are whole, and the others are outlines."""
        blocks = self._blocks(set(names))[0] if names else []
        return {name: list(own) for name, own in groupby(blocks, lambda block: block.file)}

    def rule_set(self, whole: Container[str] | None = None) -> RuleSet:
        """With `whole`, all other files give only their outlines. Raises InputError with the faults of all files."""
        if not self.files:
            raise input_error("no-rules", "there is no .rules file in this folder", self.path)
        rule_set, faults = self.sound_part(whole)
        if faults:
            raise InputError(*faults)
        return rule_set

    def sound_part(self, whole: Container[str] | None = None) -> tuple[RuleSet, list[Diagnostic]]:
        """The rule set without the statements that have faults, and those faults.

        Raises InputError if the generated files are damaged.
        """
        blocks, runs, faults = self._blocks(self.files if whole is None else whole)
        if self.path.is_dir() and (runs or self.settings.training or (self.path / LEDGER_FILE).exists()):
            refuse_incomplete(self.path, [SETTINGS_FILE, TAXONOMY_FILE])
            if (self.path / LEDGER_FILE).exists() and not (self.settings.training or self.settings.scorer):
                message, fix = "this file has lost the settings that the folder was trained with", "restore it"
                raise input_error("incomplete-folder", message, self.path / SETTINGS_FILE, fix=fix)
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

    def _blocks(self, whole: Container[str]) -> tuple[list[Block], dict[Path, str], list[Diagnostic]]:
        """The blocks of all files, the training run of each generated file, and the faults."""
        blocks, definitions, faults = list[Block](), list[Definition](), list[Diagnostic]()
        runs, generated, texts = dict[Path, str](), list[Block](), dict[Path, str]()
        for name, file in sorted(self.files.items(), key=lambda pair: pair[0].split("/")):
            statements, own_faults = file.parsed if name in whole else file.outline
            parsed, defined = blocks_of(statements, name)
            blocks += parsed
            definitions += defined
            faults += own_faults
            if run := file.run:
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
