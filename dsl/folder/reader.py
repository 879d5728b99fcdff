"""Reads a rule folder, or a single rule file."""

import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from ..errors import Diagnostic, InputError, did_you_mean
from ..files import read_text, unreadable
from ..language.lists import fill_in_lists
from ..language.parser import blocks_of
from ..language.remembered import parse_once
from ..language.syntax import Block, Definition
from .generated import LEDGER_FILE, copy_faults, cue_files_of, rows_of, run_of
from .layout import JOURNAL, folder_of_file, rule_files
from .neighbours import Neighbours, parse_neighbours
from .rule_set import RuleSet
from .settings import SETTINGS_FILE, Settings, line_of_key, read_settings
from .taxonomy import TAXONOMY_FILE, Taxonomy, flat_taxonomy, read_taxonomy
from .tsv import tsv_rows
from .weights import Weights, parse_weights

_MOST_SUGGESTIONS = 20
_SCORER_HEAD_ROWS = 2  # its kind and its header


def read_rule_set(path: Path) -> RuleSet:
    """Raises InputError with the faults of all rule files."""
    if path.is_dir():
        if (path / JOURNAL).exists():
            message, fix = "training is writing this folder, or was cut short", "wait for it, or train again"
            raise InputError(Diagnostic("half-written", message, str(path), fix=fix))
        folder, files = path, rule_files(path)
        if not files:
            raise InputError(Diagnostic("no-rules", "there is no .rules file in this folder", str(path)))
        settings = settings_in(folder)
    else:
        folder, files = folder_of_file(path), [path]
        # The scorer's weights suppose the evidence of the whole folder.
        settings = replace(settings_in(folder), scorer="", neighbours="")
    base = base_of(path)
    blocks, runs = _read_blocks(files, base, settings)
    if path.is_dir() and (runs or settings.training or (path / LEDGER_FILE).exists()):
        refuse_incomplete(path, [SETTINGS_FILE, TAXONOMY_FILE])
    if folder and os.path.lexists(folder / TAXONOMY_FILE):
        taxonomy = read_taxonomy(folder / TAXONOMY_FILE)
    else:
        taxonomy = flat_taxonomy(block.category for block in blocks)
    _check_categories(blocks, taxonomy, base)
    weights, neighbours = _read_scorer(base, settings, taxonomy, runs) if settings.scorer else (None, None)
    if weights:
        weights.seen[[taxonomy.number[block.category] for block in blocks if block.is_manual]] = False
    _check_cues(blocks, taxonomy, weights, base)
    return RuleSet(settings, taxonomy, blocks, weights, neighbours)


def refuse_incomplete(folder: Path, names: list[str]) -> None:
    """Raises InputError if a trained folder lacks one of these files."""
    message, fix = "this file is missing, and the folder was trained with it", "restore it from version control"
    missing = (folder / name for name in names if not os.path.lexists(folder / name))
    if faults := [Diagnostic("incomplete-folder", message, str(file), fix=fix) for file in missing]:
        raise InputError(*faults)


def base_of(path: Path) -> Path:
    """The folder from which a rule set's files are named."""
    return path if path.is_dir() else path.parent


def settings_in(folder: Path | None) -> Settings:
    return read_settings(folder / SETTINGS_FILE) if folder and os.path.lexists(folder / SETTINGS_FILE) else Settings()


def _read_blocks(files: list[Path], base: Path, settings: Settings) -> tuple[list[Block], dict[Path, str]]:
    """Also gives the run of each generated file. Those hold cues, which only a scorer reads."""
    blocks: list[Block] = []
    generated: list[Block] = []
    definitions: list[Definition] = []
    runs: dict[Path, str] = {}
    faults: list[Diagnostic] = []
    for file in files:
        try:
            text = read_text(file)
            statements = parse_once(text, str(file), settings.language)
        except InputError as error:
            faults += error.diagnostics
            continue
        name, run = file.relative_to(base).as_posix(), run_of(text)
        parsed, defined = blocks_of(statements, name)
        definitions += defined
        if run:
            runs[file] = run
            generated += parsed
        blocks += parsed
    files_of = defaultdict(list)
    for block in generated:
        files_of[block.category].append(base / block.file)
    if faults := faults or copy_faults(files_of):
        raise InputError(*faults)
    manual = {block.category for block in blocks if block.is_manual}
    for block in generated:
        if block.category in manual or not settings.scorer:
            block.cues = []
    fill_in_lists(blocks, definitions, base)
    return blocks, runs


def _check_categories(blocks: list[Block], taxonomy: Taxonomy, base: Path) -> None:
    faults = []
    for block in blocks:
        if block.category not in taxonomy.number:
            known = taxonomy.ids if len(faults) < _MOST_SUGGESTIONS else ()
            fix = did_you_mean(block.category, known, f"add it to {TAXONOMY_FILE}")
            message = f'"{block.category}" is not in the taxonomy'
            faults.append(Diagnostic("unknown-category", message, str(base / block.file), block.line, 1, fix))
    if faults:
        raise InputError(*faults)


def _check_cues(blocks: list[Block], taxonomy: Taxonomy, weights: Weights | None, base: Path) -> None:
    faults = [
        Diagnostic(
            "unscored-cue",
            f'no scorer weighs the cues of "{block.category}"',
            str(base / block.file),
            block.cues[0].line,
            fix="write a rule instead, or train with --method stacked",
        )
        for block in blocks
        if block.cues and (weights is None or not weights.seen[taxonomy.number[block.category]])
    ]
    for block in () if faults or (weights and weights.is_rules_first) else blocks:
        message, fix = "only a rules-first scorer reads a cue in brackets", "remove the brackets, or train again"
        tied = (cue for cue in block.cues if cue.is_tied)
        faults += (Diagnostic("tied-cue", message, str(base / block.file), cue.line, fix=fix) for cue in tied)
    if faults:
        raise InputError(*faults)


def _read_named(folder: Path, key: str, name: str) -> str:
    if not (folder / name).is_file():
        line = line_of_key(read_text(folder / SETTINGS_FILE), key)
        message, fix = f"the {key} file {name} is missing", "restore it, or train again"
        raise InputError(Diagnostic(f"missing-{key}", message, str(folder / SETTINGS_FILE), line, fix=fix))
    return read_text(folder / name)


def _read_scorer(
    folder: Path, settings: Settings, taxonomy: Taxonomy, runs: dict[Path, str]
) -> tuple[Weights, Neighbours | None]:
    name = settings.scorer
    path, text = folder / name, _read_named(folder, "scorer", name)
    if len(runs) < cue_files_of(text):
        message = f"this scorer needs {cue_files_of(text)} generated files of cues, and there are {len(runs)}"
        raise InputError(Diagnostic("missing-cues", message, str(path), 1, fix="restore them, or train again"))
    if (ledger := folder / LEDGER_FILE).exists():
        try:
            with ledger.open(encoding="utf-8-sig", errors="replace") as lines:
                runs = runs | {ledger: run_of(lines.readline())}
        except OSError as error:
            raise unreadable(ledger, error) from None
    if index := settings.neighbours and _read_named(folder, "neighbours", settings.neighbours):
        runs = runs | {folder / settings.neighbours: run_of(index)}
    for file, run in runs.items():
        if run != run_of(text):
            message = f"this file and {name} come from different training runs"
            fix = "restore the generated files from one commit, or train again"
            raise InputError(Diagnostic("mixed-runs", message, str(file), 1, fix=fix))
    neighbours = parse_neighbours(index, folder / settings.neighbours, taxonomy) if settings.neighbours else None
    weights = parse_weights(text, path, taxonomy)
    rows = sum(cells[0][:1] != "#" or cells[0] in taxonomy.number for _, cells in tsv_rows(text))
    if rows_of(text) and rows < rows_of(text) + _SCORER_HEAD_ROWS:
        message = f"this scorer was written for {rows_of(text):,} categories, and has lost some of its lines"
        raise InputError(Diagnostic("missing-rows", message, str(path), 1, fix="restore it, or train again"))
    return weights, neighbours
