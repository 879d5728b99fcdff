"""Which file a category's learned rules go to."""

from collections.abc import Container
from pathlib import Path

from ..errors import Diagnostic, InputError, printable
from ..io.files import read_text
from ..io.tsv import tsv_cells
from ..text.words import split_words
from .generated import LEDGER_FILE
from .taxonomy import Taxonomy

RULES_FOLDER = "rules"

_CATEGORIES_A_FILE = 200
_LONGEST_NAME_BYTES = 80
_RESERVED_ON_WINDOWS = {"con", "prn", "aux", "nul", *(f"{port}{i}" for port in ("com", "lpt") for i in range(10))}


def file_names(taxonomy: Taxonomy) -> dict[int, str]:
    """A name, without folder or suffix, for each category in the order of an outline.

    A subtree of moderate size shares a file that is named after its top. Equal names share a file too.
    """
    children = [[c for c in each if taxonomy.parents[c][0] == parent] for parent, each in enumerate(taxonomy.children)]
    sizes = [1] * len(children)
    for category in reversed(taxonomy.top_down):
        sizes[category] += sum(sizes[child] for child in children[category])
    roots = [category for category, parents in enumerate(taxonomy.parents) if not parents]
    is_long_list = sum(sizes[root] == 1 for root in roots) > _CATEGORIES_A_FILE
    names: dict[int, str] = {}
    waiting = roots[::-1]
    while waiting:
        category = waiting.pop()
        waiting += children[category][::-1]
        parents = taxonomy.parents[category]
        if parents and (sizes[parents[0]] <= _CATEGORIES_A_FILE or sizes[category] < _CATEGORIES_A_FILE // 20):
            names[category] = names[parents[0]]
        else:
            slug = _slug(taxonomy.names[category])
            names[category] = slug[:2] if is_long_list and sizes[category] == 1 else slug
    return names


def refuse_lost_files(folder: Path, taxonomy: Taxonomy, stated: Container[str]) -> None:
    """Raises InputError if a file of learned rules is gone, unless its categories are `stated` in other files."""
    lacking = {category for category, identifier in enumerate(taxonomy.ids) if identifier not in stated}
    if not (lacking and (ledger := folder / LEDGER_FILE).exists()):
        return
    files = {c: folder / RULES_FOLDER / f"{name}.rules" for c, name in file_names(taxonomy).items() if c in lacking}
    if not (gone := {file for file in set(files.values()) if not file.exists()}):
        return
    learned = {tsv_cells(row)[1] for row in read_text(ledger).split("\n") if row.startswith("rule\t")}
    message = "this file of learned rules is missing"
    fix = "restore it from version control; or, to delete all its rules, leave an empty file of that name"
    if lost := sorted({file for c, file in files.items() if file in gone and taxonomy.ids[c] in learned}):
        raise InputError(*(Diagnostic("incomplete-folder", message, str(file), fix=fix) for file in lost))


def _slug(name: str) -> str:
    words = split_words(name)
    slug = "".join(word if len(word) == 1 and not word.isascii() else f"-{word}-" for word in words)
    slug = slug.replace("--", "-").strip("-").encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
    return f"{slug}-category".lstrip("-") if not slug or slug in _RESERVED_ON_WINDOWS else slug


def path_comment(taxonomy: Taxonomy, category: int) -> str:
    """What follows a category's id on its heading."""
    path = " > ".join(taxonomy.named_path(category))
    return "" if path == taxonomy.ids[category] else f"# {printable(path)}".rstrip()
