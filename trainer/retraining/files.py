"""Puts together the files of a trained folder, and keeps what a training must not change in the generated ones."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from ...dsl.errors import Diagnostic, InputError
from ...dsl.folder.generated import CORRECTIONS_FILE, CUES_FOLDER, LEDGER_FILE, sealed, stamp
from ...dsl.folder.neighbours import NEIGHBOURS_FILE, neighbours_text
from ...dsl.folder.settings import FORMAT, SETTINGS_FILE, WORDS_FILE
from ...dsl.folder.taxonomy import TAXONOMY_FILE, Taxonomy
from ...dsl.folder.weights import GATED, SCORER_FILE, Weights, fitted_cell, parse_weights, weights_text
from ..fitting.scoring import SECOND_LEVEL
from ..options import SETTINGS, Options
from ..training.run import Training
from .categories import Categories
from .edits import ATTRIBUTES_FILE, EditedFolder
from .figures import is_model_labelled
from .ledger import digest, ledger_text
from .rulings import Rulings
from .steadying import Steadied

_WORDS_NOTE = (
    "# Training writes the lines that have a number. Add a word alone on a line, and it is never read as a slip.\n"
)
_ATTRIBUTES_NOTE = "# Code hosts fold the files that taxorule generates."


def index_to_keep(folder: EditedFolder, options: Options, is_kept: bool) -> str:
    """All categories share the index, so --only leaves it. An edited one is not retired: it holds documents."""
    index = folder.texts.get(NEIGHBOURS_FILE, "").partition("\n")[2] if options[SECOND_LEVEL] else ""
    if options[SECOND_LEVEL] and not index and (folder.path / NEIGHBOURS_FILE).exists():
        message, fix = "training did not write this file, and needs its name", "move it away"
        raise InputError(Diagnostic("exists", message, str(folder.path / NEIGHBOURS_FILE), fix=fix))
    if is_kept:
        return index
    if index and digest(index) != folder.ledger.neighbours:
        message = "this was edited, and training would undo that"
        fix = "make the change in the corpus, and delete this"
        raise InputError(Diagnostic("edited-index", message, str(folder.path / NEIGHBOURS_FILE), fix=fix))
    return ""


def with_fitted_rules(folder: EditedFolder, steadied: Steadied, rulings: Rulings, taxonomy: Taxonomy) -> Weights | None:
    """The scorer, which knows the learned rules as they now stand in the folder if it is gated."""
    weights, text, path = steadied.weights, folder.texts.get(SCORER_FILE, ""), folder.path / SCORER_FILE
    if not weights or weights.kind != GATED:
        return weights
    is_sound = digest(text.partition("\n")[2]) == folder.ledger.scorer or len(steadied.rules) < len(taxonomy.ids)
    cells = parse_weights(text, path, taxonomy).fitted if is_sound else weights.fitted.copy()
    for category in steadied.rules:
        learned, cues = folder.ledger.rules[taxonomy.ids[category]], steadied.cues[category]
        speaking = (term for term, weight in cues if weight > 0)
        cells[category] = fitted_cell(rulings.fitted(category, learned, cells[category], speaking))
    return weights._replace(fitted=cells)


def folder_files(
    folder: EditedFolder,
    training: Training,
    categories: Categories,
    cues: dict[str, str],
    kept_index: str,
    former: Mapping[str, str],
) -> dict[str, str]:
    """The text of every file of the trained folder, by name. `former` gives the present id for each former one."""
    ledger, learned = folder.ledger, training.learned
    files = folder.rules.texts() | folder.retired.texts()
    files = {name: text for name, text in files.items() if text.strip() or text == folder.texts.get(name)}
    files |= {
        SETTINGS_FILE: _settings_text(folder, training, former, bool(kept_index or learned.neighbours)),
        TAXONOMY_FILE: categories.text(),
    }
    files |= _words_file(folder, training)
    files[ATTRIBUTES_FILE] = _with_attributes(folder.texts.get(ATTRIBUTES_FILE, ""))
    if not (index := kept_index):
        index = neighbours_text(learned.neighbours, categories.taxonomy) if learned.neighbours else ""
        ledger.neighbours = index and digest(index)
    scorer = weights_text(learned.weights, categories.taxonomy) if learned.weights else ""
    ledger.scorer = scorer and digest(scorer)
    record = ledger_text(ledger, training.options.analysis)
    run = digest(record)
    files |= {name: sealed(run, text) for name, text in cues.items()} | {LEDGER_FILE: stamp(run) + record}
    if learned.weights:
        files[SCORER_FILE] = stamp(run, len(cues), int(learned.weights.seen.sum())) + scorer
    if index:
        files[NEIGHBOURS_FILE] = stamp(run) + index
    return files


def _words_file(folder: EditedFolder, training: Training) -> dict[str, str]:
    """People's lines stay, even where slips are no longer read."""
    old = folder.texts.get(WORDS_FILE, "")
    if old and training.known_words and not (old.startswith(_WORDS_NOTE) or folder.settings.slips):
        message, fix = "training did not write this file, and needs its name", "move it away"
        raise InputError(Diagnostic("exists", message, str(folder.path / WORDS_FILE), fix=fix))
    if not training.known_words:
        return {WORDS_FILE: old} if WORDS_FILE in folder.texts else {}
    own = (f"{line}\n" for line in old.removeprefix(_WORDS_NOTE).splitlines() if not line.partition("\t")[2].strip())
    return {WORDS_FILE: "".join([_WORDS_NOTE, *own, training.known_words])}


def _settings_text(folder: EditedFolder, training: Training, former: Mapping[str, str], has_index: bool) -> str:
    """Comments and layout stay."""
    document: Any = tomlkit.parse(folder.texts.get(SETTINGS_FILE, ""))
    options = training.options.stated() | {"decision": training.learned.decision}
    top = {"format": FORMAT} | {each.name: options.pop(each.name, None) for each in SETTINGS}
    top["model_labelled"] = (
        bool(training.model_labelled) or any(is_model_labelled(item) for _, item in folder.rules.items()) or None
    )
    top["scorer"] = SCORER_FILE if training.learned.weights else None
    top["slips"] = WORDS_FILE if training.known_words else None
    _update(document, top | {"neighbours": NEIGHBOURS_FILE if has_index else None})
    if dict(former) != folder.settings.renamed:
        document.setdefault("renamed", {})
        _update(document["renamed"], dict.fromkeys(document["renamed"]) | dict(former))
    document.setdefault("training", {})
    _update(document["training"], dict.fromkeys(document["training"]) | options)
    return tomlkit.dumps(document)


def _with_attributes(text: str) -> str:
    """People may change the lines that follow the note."""
    if _ATTRIBUTES_NOTE in text:  # a union would let either of two branches' corrections of one document win
        return text.replace(f"/{CORRECTIONS_FILE} merge=union\n", "")
    generated = (f"{CUES_FOLDER}/*.rules", SCORER_FILE, LEDGER_FILE, NEIGHBOURS_FILE, WORDS_FILE)
    lines = [_ATTRIBUTES_NOTE, *(f"/{name} linguist-generated gitlab-generated" for name in generated)]
    return "".join(f"{line}\n" for line in (*text.splitlines(), *lines))


def _update(table: Any, values: dict[str, Any]) -> None:
    for key, value in values.items():
        if value is None:
            table.pop(key, None)
        elif table.get(key) != value:
            table[key] = value
