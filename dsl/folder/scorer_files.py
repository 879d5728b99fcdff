"""Reads a folder's scorer and its neighbour index, and sees to it that they belong with the folder's cues."""

from pathlib import Path

from ..errors import Diagnostic, input_error
from ..io.files import unreadable
from ..io.tsv import tsv_rows
from ..language.syntax import Block
from .generated import LEDGER_FILE, cue_files_of, rows_of, run_of
from .neighbours import Neighbours, parse_neighbours
from .settings import Settings, read_named
from .taxonomy import Taxonomy
from .weights import GATED, Weights, parse_weights

_SCORER_HEAD_ROWS = 2  # its kind and its header


def cue_faults(blocks: list[Block], taxonomy: Taxonomy, weights: Weights | None, base: Path) -> list[Diagnostic]:
    """A fault for each cue that the scorer would pass over."""
    faults = list[Diagnostic]()
    for block in blocks:
        if block.cues and (weights is None or not weights.seen[taxonomy.number[block.category]]):
            message = f'no scorer weighs the cues of "{block.category}"'
            fix = "write a rule instead, or train with --method stacked"
            faults.append(Diagnostic("unscored-cue", message, str(base / block.file), block.cues[0].line, fix=fix))
    for block in () if faults or (weights and weights.is_rules_first) else blocks:
        message, fix = "only a rules-first scorer reads a cue in brackets", "remove the brackets, or train again"
        tied = (cue for cue in block.cues if cue.is_tied)
        faults += (Diagnostic("tied-cue", message, str(base / block.file), cue.line, fix=fix) for cue in tied)
    return faults


def read_scorer(
    folder: Path, settings: Settings, taxonomy: Taxonomy, runs: dict[Path, str]
) -> tuple[Weights, Neighbours | None]:
    """`runs` has the training run of each generated file of cues. Raises InputError."""
    name = settings.scorer
    path, text = folder / name, read_named(folder, "scorer", name)
    if len(runs) < cue_files_of(text):
        message = f"this scorer needs {cue_files_of(text)} generated files of cues, and there are {len(runs)}"
        raise input_error("missing-cues", message, path, 1, fix="restore them, or train again")
    if (ledger := folder / LEDGER_FILE).exists():
        try:
            with ledger.open(encoding="utf-8-sig", errors="replace") as lines:
                runs = runs | {ledger: run_of(lines.readline())}
        except OSError as error:
            raise unreadable(ledger, error) from None
    if index := settings.neighbours and read_named(folder, "neighbours", settings.neighbours):
        runs = runs | {folder / settings.neighbours: run_of(index)}
    for file, run in runs.items():
        if run != run_of(text):
            message = f"this file and {name} come from different training runs"
            fix = "restore the generated files from one commit, or train again"
            raise input_error("mixed-runs", message, file, 1, fix=fix)
    neighbours = parse_neighbours(index, folder / settings.neighbours, taxonomy) if settings.neighbours else None
    weights = parse_weights(text, path, taxonomy)
    if neighbours and neighbours.meaning and weights.kind != GATED:
        message = "a vote by meaning needs the scorer that was trained with it"
        raise input_error("neighbours", message, path, 1, fix="train again")
    rows = sum(cells[0][:1] != "#" or cells[0] in taxonomy.number for _, cells in tsv_rows(text))
    if rows_of(text) and rows < rows_of(text) + _SCORER_HEAD_ROWS:
        message = f"this scorer was written for {rows_of(text):,} categories, and has lost some of its lines"
        raise input_error("missing-rows", message, path, 1, fix="restore it, or train again")
    return weights, neighbours
