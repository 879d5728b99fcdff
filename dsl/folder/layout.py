"""Which files a rule set is read from."""

import contextlib
import os
from pathlib import Path

from ..errors import Diagnostic, InputError
from ..io.files import files_under
from .generated import CORRECTIONS_FILE, CROSSWALK_FILE, LEDGER_FILE
from .settings import SETTINGS_FILE, WORDS_FILE, read_settings
from .taxonomy import TAXONOMY_FILE

RETIRED_FOLDER = "retired"
JOURNAL = ".taxorule-writing/journal"  # exists only while the trainer is swapping files


def is_rule_file(path: Path) -> bool:
    return path.suffix.lower() == ".rules"


def rule_files(folder: Path) -> list[Path]:
    """The rule files at any depth, sorted. Links are followed, each to a folder once."""
    return list(filter(is_rule_file, files_under(folder, lambda each: each != folder / RETIRED_FOLDER)))


def folder_of_file(path: Path) -> Path | None:
    """The nearest folder above a single rule file that has settings."""
    above = Path(os.path.abspath(path)).parents  # noqa: PTH100 (a link's own place counts, not its target's)
    return next((folder for folder in above if (folder / SETTINGS_FILE).exists()), None)


def source_files(rules: Path) -> list[Path]:
    """Every file that loading RULES may read, or would if it were there."""
    if not rules.is_dir():
        folder = folder_of_file(rules) if is_rule_file(rules) else None
        return [rules, *(folder / name for name in (SETTINGS_FILE, TAXONOMY_FILE, WORDS_FILE) if folder)]
    named = [SETTINGS_FILE, TAXONOMY_FILE, LEDGER_FILE, JOURNAL]
    with contextlib.suppress(InputError):
        settings = read_settings(rules / SETTINGS_FILE)
        named += filter(None, [settings.scorer, settings.neighbours, settings.slips])
    return [*rule_files(rules), *(rules / name for name in named)]


def is_part_of(rules: Path, file: Path) -> bool:
    """Whether a file belongs to RULES, or would if it were there."""
    if is_rule_file(file) and rules.resolve() in file.resolve().parents:
        return True
    own = [*source_files(rules), base_of(rules) / CORRECTIONS_FILE, base_of(rules) / CROSSWALK_FILE]
    return any(e.samefile(file) if e.exists() and file.exists() else e.resolve() == file.resolve() for e in own)


def refuse_incomplete(folder: Path, names: list[str]) -> None:
    """Raises InputError if a trained folder lacks one of these files."""
    message, fix = "this file is missing, and the folder was trained with it", "restore it from version control"
    missing = (folder / name for name in names if not os.path.lexists(folder / name))
    if faults := [Diagnostic("incomplete-folder", message, str(file), fix=fix) for file in missing]:
        raise InputError(*faults)


def base_of(path: Path) -> Path:
    """The folder from which a rule set's files are named."""
    return path if path.is_dir() else path.parent
