"""Opens a folder for writing, and rescues the edits that a change of its files overtook."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from ..errors import InputError, input_error
from ..folder.generated import CORRECTIONS_FILE, LEDGER_FILE
from ..folder.layout import RETIRED_FOLDER, is_rule_file
from ..folder.lock import locked
from ..folder.neighbours import NEIGHBOURS_FILE
from ..folder.settings import SETTINGS_FILE, parse_settings
from ..folder.taxonomy import TAXONOMY_FILE
from ..folder.weights import SCORER_FILE
from ..io.cache import digest
from ..io.files import encoded_like, write_atomically
from ..io.tsv import tsv_rows, tsv_text
from .branches import carry_edits, edits_of
from .edited import EditedFolder, read_texts
from .transaction import Overtaken, Texts, change_files, complete_change


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Hold the folder's lock, after completing any change that a crash cut short."""
    with locked(folder):
        complete_change(folder, _rescue)
        yield


def write_files(folder: Path, changes: Texts, base: Texts) -> None:
    """Change the files of a folder that is open for `writing`. `base` has their texts as they were read."""
    change_files(folder, changes, base, _rescue)


def _rescue(folder: Path, overtaken: Overtaken) -> None:
    """Edits of rules and cues are merged as a branch's are. Of any other file, the person's version wins."""
    now, results = read_texts(folder), dict[str, str]()
    of_rules = {name: text for name, text in overtaken.edited.items() if is_rule_file(Path(name))}
    base = now | dict(overtaken.base)
    texts = (each.get(SETTINGS_FILE) or "" for each in (base, now))
    earlier, later = (parse_settings(text, folder / SETTINGS_FILE).renamed for text in texts)
    renames = {old: new for old, new in later.items() if old not in earlier}
    if of_rules:
        ours = EditedFolder(folder, texts=now)
        before = ours.rules.texts()
        sides = _side(folder, base, overtaken), _side(folder, base | of_rules, overtaken)
        for side, (old, new) in product(sides, renames.items()):
            side.rename(old, new)
        carry_edits(edits_of(sides[0]), ours, edits_of(sides[1]))
        results = {name: text for name, text in ours.rules.texts().items() if text != before.get(name)}
    for name, text in overtaken.edited.items():
        if text is None or (name in of_rules and not name.startswith(f"{RETIRED_FOLDER}/")):
            continue
        if name == CORRECTIONS_FILE:
            lines = (*now.get(name, "").splitlines(), *text.splitlines())
            results[name] = "".join(f"{line}\n" for line in dict.fromkeys(lines))
        elif name in (*of_rules, SCORER_FILE, NEIGHBOURS_FILE, LEDGER_FILE):
            results[f"{RETIRED_FOLDER}/{digest(text)}-{Path(name).name}.txt"] = text
        else:
            results[name] = _with_renames(name, text, renames) if renames else text
    if read_texts(folder) != now:
        raise input_error("changed", "this folder is being edited", folder, fix="run the command again")
    for name, text in results.items():
        write_atomically(folder / name, encoded_like(folder / name, text))


def _with_renames(name: str, text: str, renames: dict[str, str]) -> str:
    """A person's version of a file, with the new ids that the change gave out."""
    if name == SETTINGS_FILE:
        with suppress(TOMLKitError):
            document = tomlkit.parse(text)
            document.setdefault("renamed", {}).update(renames)
            return tomlkit.dumps(document)
    if name != TAXONOMY_FILE or not text.strip():
        return text
    header, *rows = (dict(enumerate(cells)) for _, cells in tsv_rows(text))
    places = {title.casefold(): i for i, title in header.items() if title.casefold() in ("id", "parent")}
    ids = {row.get(places.get("id", 0)) for row in rows}
    rows = [row for row in rows if renames.get(row.get(places.get("id", 0), ""), "\t") not in ids]  # those were merged
    renamed = ([renames.get(cell, cell) if i in places.values() else cell for i, cell in row.items()] for row in rows)
    return tsv_text([list(header.values()), *renamed])


def _side(folder: Path, texts: Texts, overtaken: Overtaken) -> EditedFolder:
    try:
        return EditedFolder(folder, texts={name: text for name, text in texts.items() if text is not None})
    except InputError:
        overtaken.put_back()
        raise
