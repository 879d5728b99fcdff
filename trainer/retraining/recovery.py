"""Opens a folder for writing, and rescues the edits that a change of its files overtook."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ...dsl.errors import Diagnostic, InputError
from ...dsl.folder.generated import CORRECTIONS_FILE, LEDGER_FILE
from ...dsl.folder.layout import RETIRED_FOLDER, is_rule_file
from ...dsl.folder.lock import locked
from ...dsl.folder.neighbours import NEIGHBOURS_FILE
from ...dsl.folder.weights import SCORER_FILE
from ...dsl.io.files import encoded_like, write_atomically
from .branches import carry_edits
from .edits import EditedFolder, read_texts
from .ledger import digest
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
    if of_rules:
        base = now | dict(overtaken.base)
        ours = EditedFolder(folder, texts=now)
        before = ours.rules.texts()
        carry_edits(_side(folder, base, overtaken), ours, _side(folder, base | of_rules, overtaken))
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
            results[name] = text
    if read_texts(folder) != now:
        raise InputError(Diagnostic("changed", "this folder is being edited", str(folder), fix="run the command again"))
    for name, text in results.items():
        write_atomically(folder / name, encoded_like(folder / name, text))


def _side(folder: Path, texts: Texts, overtaken: Overtaken) -> EditedFolder:
    """A fault is reported in the held file, since that is the one to mend."""
    try:
        return EditedFolder(folder, texts={name: text for name, text in texts.items() if text is not None})
    except InputError as error:
        held = {str(folder / name): str(overtaken.held[name]) for name in overtaken.edited}
        raise InputError(*(replace(each, file=held.get(each.file, each.file)) for each in error.diagnostics)) from None
