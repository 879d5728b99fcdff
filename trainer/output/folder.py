"""Writes a training's files without destroying anything that a person wrote."""

from pathlib import Path

from ...dsl.errors import Diagnostic, InputError
from ...dsl.files import read_text
from ...dsl.folder.generated import LEDGER_FILE
from ...dsl.folder.layout import rule_files
from ...dsl.folder.settings import SETTINGS_FILE
from ...dsl.folder.taxonomy import TAXONOMY_FILE
from ...dsl.folder.tsv import tsv_rows
from ...dsl.folder.weights import SCORER_FILE
from ..training import Training
from .render import digest, render
from .transaction import change_files, undo_unfinished


def write_folder(training: Training, folder: Path) -> None:
    change_files(folder, dict.fromkeys(replaceable_files(folder)) | render(training))


def replaceable_files(folder: Path) -> list[str]:
    """The files that an earlier training wrote. Raises InputError if people have changed the folder since."""
    if not folder.exists():
        return []
    if not folder.is_dir():
        raise InputError(Diagnostic("not-a-folder", "this is a file", str(folder), fix="name a folder for --out"))
    undo_unfinished(folder)
    rows = tsv_rows(read_text(folder / LEDGER_FILE)) if (folder / LEDGER_FILE).exists() else ()
    written = {cells[1]: cells[2] for _, cells in rows if cells[0] == "file" and len(cells) == 3}
    files = [*rule_files(folder), *(folder / name for name in (SETTINGS_FILE, TAXONOMY_FILE, SCORER_FILE))]
    found = {file.relative_to(folder).as_posix(): digest(read_text(file)) for file in files if file.exists()}
    faults = [
        Diagnostic(
            "edited",
            f"this file was {'added' if path not in written else 'edited' if path in found else 'deleted'} by a "
            "person, and training would undo that",
            str(folder / path),
            fix="train into another folder, and carry the change over",
        )
        for path in sorted(written | found)
        if written.get(path) != found.get(path)
    ]
    if faults:
        raise InputError(*faults)
    return list(written)
