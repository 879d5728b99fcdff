"""Which files of a folder are rule files."""

import os
from pathlib import Path
from typing import NoReturn

from ..files import unreadable

RETIRED_FOLDER = "retired"
JOURNAL = ".taxorule-writing/journal"  # exists only while the trainer is swapping files


def is_rule_file(path: Path) -> bool:
    return path.suffix.lower() == ".rules"


def rule_files(folder: Path) -> list[Path]:
    """The rule files at any depth, sorted. Links are followed, each to a folder once."""

    def refuse(error: OSError) -> NoReturn:
        raise unreadable(error.filename, error)

    found: list[Path] = []
    visited: set[Path] = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        here = Path(parent)
        if here.resolve() in visited:
            folders.clear()
            continue
        visited.add(here.resolve())
        folders[:] = sorted(name for name in folders if name[0] != "." and here / name != folder / RETIRED_FOLDER)
        found += (here / name for name in names if name[0] != "." and is_rule_file(Path(name)))
    return sorted(found, key=lambda path: path.parts)
