"""Merges two branches' edits of a trained folder. Git cannot, since every retraining rewrites the measures."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ...dsl.errors import Diagnostic, InputError
from ...dsl.folder.generated import LEDGER_FILE
from ...dsl.folder.neighbours import NEIGHBOURS_FILE
from ...dsl.folder.weights import SCORER_FILE
from ...dsl.io.files import read_text
from .branches import carry_edits
from .edits import EditedFolder
from .git import checked_out, merge_parties
from .recovery import write_files, writing


def merge_branches(path: Path) -> tuple[int, int]:
    """During a git merge, leave our side's files with the other side's edits. Gives the lines added and removed."""
    sides = []
    for commit in merge_parties(path):
        with checked_out(commit, path) as copy:
            sides.append(EditedFolder(copy))
    base, ours, theirs = sides
    before = ours.rules.texts()
    counts = carry_edits(base, ours, theirs)
    texts = ours.rules.texts()
    generated = {LEDGER_FILE, SCORER_FILE, NEIGHBOURS_FILE, *(name for side in sides for name in side.cues.files)}
    names = generated | {name for side in sides for name in side.rules.files} | texts.keys()
    touched = (n for n in names if theirs.texts.get(n) != base.texts.get(n) or texts.get(n) != before.get(n))
    results = {name: ours.texts.get(name) if name in generated else texts.get(name) for name in touched}
    with writing(path):
        write_files(path, {name: text or None for name, text in results.items()}, _texts_now(path, results))
    lists = Counter(item.value.name for _, item in ours.rules.items() if item.kind == "list")
    for name in (name for name, count in lists.items() if count > 1):
        message = f"both branches changed ${name}, so it is now defined twice; all else is merged"
        raise InputError(Diagnostic("merge-conflict", message, str(path), fix="keep one, and retrain"))
    return counts


def _texts_now(folder: Path, names: Iterable[str]) -> dict[str, str]:
    return {name: read_text(folder / name) for name in names if (folder / name).exists()}
