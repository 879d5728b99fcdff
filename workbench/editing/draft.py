"""The changes that have not been saved yet. A hidden file of the folder keeps them, so that nothing loses them."""

from pathlib import Path
from typing import Any, NamedTuple

import orjson

from ...dsl.errors import Diagnostic, InputError
from ...dsl.io.files import read_text, write_atomically
from .edits import Edit

DRAFT_FILE = ".taxorule-draft.json"


class Change(NamedTuple):
    """What one action of a person's did, and so what one undo takes back."""

    edits: list[Edit]
    corrections: list[dict[str, Any]]
    """Lines for the folder's corrections.jsonl."""
    former: list[list[str]]
    """Beside the corrections: the labels that each document had."""


def read_draft(folder: Path) -> list[Change]:
    if not (path := folder / DRAFT_FILE).exists():
        return []
    try:
        return [Change([Edit(*edit) for edit in edits], *rest) for edits, *rest in orjson.loads(read_text(path))]
    except (orjson.JSONDecodeError, TypeError):
        message, fix = "this is not the workbench's list of unsaved changes", "move it away"
        raise InputError(Diagnostic("draft", message, str(path), fix=fix)) from None


def write_draft(folder: Path, changes: list[Change]) -> None:
    if changes:
        write_atomically(folder / DRAFT_FILE, orjson.dumps(changes, list, orjson.OPT_INDENT_2))
    else:
        (folder / DRAFT_FILE).unlink(missing_ok=True)
