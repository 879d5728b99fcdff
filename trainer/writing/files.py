"""Puts together the files of a trained folder, and keeps what a training must not change in the generated ones."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import tomlkit

from ...corpus.documents.corrections import Corrections, with_corrections
from ...dsl.editing.edited import ATTRIBUTES_FILE, EditedFolder, learned_rules, read_texts
from ...dsl.editing.figures import is_model_labelled
from ...dsl.editing.recovery import write_files
from ...dsl.errors import input_error
from ...dsl.folder.formats import FORMAT
from ...dsl.folder.generated import CORRECTIONS_FILE, CUES_FOLDER, LEDGER_FILE, sealed, stamp
from ...dsl.folder.layout import RETIRED_FOLDER
from ...dsl.folder.ledger import Ledger, ledger_text
from ...dsl.folder.neighbours import NEIGHBOURS_FILE, neighbours_text
from ...dsl.folder.settings import SETTINGS_FILE, WORDS_FILE, WORDS_NOTE
from ...dsl.folder.taxonomy import TAXONOMY_FILE, Taxonomy
from ...dsl.folder.weights import GATED, SCORER_FILE, Weights, fitted_cell, parse_weights, weights_text
from ...dsl.io.cache import digest
from ..fitting.scoring import SECOND_LEVEL
from ..methods.training import Training
from ..options import SETTINGS, Job, Options
from ..reading.settling import Settled
from ..steadying.rulings import Rulings
from ..steadying.steady import Steadied

_ATTRIBUTES_NOTE = "# Code hosts fold the files that taxorule generates."


def index_to_keep(folder: EditedFolder, options: Options, is_kept: bool) -> str:
    """All categories share the index, so --only leaves it. An edited one is not retired: it holds documents."""
    index = folder.texts.get(NEIGHBOURS_FILE, "").partition("\n")[2] if options[SECOND_LEVEL] else ""
    if options[SECOND_LEVEL] and not index and (folder.path / NEIGHBOURS_FILE).exists():
        message, fix = "training did not write this file, and needs its name", "move it away"
        raise input_error("exists", message, folder.path / NEIGHBOURS_FILE, fix=fix)
    if is_kept:
        return index
    if index and digest(index) != folder.ledger.neighbours:
        message = "this was edited, and training would undo that"
        fix = "make the change in the corpus, and delete this"
        raise input_error("edited-index", message, folder.path / NEIGHBOURS_FILE, fix=fix)
    return ""


def with_fitted_rules(folder: EditedFolder, steadied: Steadied, rulings: Rulings, taxonomy: Taxonomy) -> Weights | None:
    """The scorer, which knows the learned rules as they now stand in the folder if it is gated."""
    weights, text, path = steadied.weights, folder.texts.get(SCORER_FILE, ""), folder.path / SCORER_FILE
    if not weights or weights.kind != GATED:
        return weights
    is_sound = folder.is_scorer_as_written or len(steadied.rules) < len(taxonomy.ids)
    cells = parse_weights(text, path, taxonomy).fitted if is_sound else weights.fitted.copy()
    for category in steadied.rules:
        learned, cues = learned_rules(folder.rules, taxonomy.ids[category]), steadied.cues[category]
        speaking = (term for term, weight in cues if weight > 0)
        cells[category] = fitted_cell(rulings.fitted(category, learned, cells[category], speaking))
    return weights._replace(fitted=cells)


def folder_files(
    folder: EditedFolder, settled: Settled, training: Training, ledger: Ledger, cues: dict[str, str], kept_index: str
) -> dict[str, str]:
    """The text of each file that training writes, by name."""
    weights, neighbours, taxonomy = training.learned.weights, training.learned.neighbours, settled.taxonomy
    files = folder.rules.texts() | folder.retired.texts()
    files = {name: text for name, text in files.items() if text.strip() or text == folder.texts.get(name)}
    files |= settled.releases.files | _words_file(folder, training)
    files[SETTINGS_FILE] = _settings_text(folder, training, settled.former, bool(kept_index or neighbours))
    files[TAXONOMY_FILE] = settled.categories.text()
    files[ATTRIBUTES_FILE] = _with_attributes(folder.texts.get(ATTRIBUTES_FILE, ""))
    if not (index := kept_index):
        index = neighbours_text(neighbours, taxonomy) if neighbours else ""
        ledger = replace(ledger, neighbours=index and digest(index))
    scorer = weights_text(weights, taxonomy) if weights else ""
    record = ledger_text(replace(ledger, scorer=scorer and digest(scorer)), training.options.analysis)
    run = digest(record)
    files |= {name: sealed(run, text) for name, text in cues.items()} | {LEDGER_FILE: stamp(run) + record}
    if weights:
        files[SCORER_FILE] = stamp(run, len(cues), int(weights.seen.sum())) + scorer
    if index:
        files[NEIGHBOURS_FILE] = stamp(run) + index
    return files


def write_folder(job: Job, folder: EditedFolder, files: dict[str, str], corrections: Corrections) -> None:
    """Add the corrections, and a copy of a scorer that a person has edited. All other files of training's go."""
    if (rows := corrections.new_rows()) or CORRECTIONS_FILE in folder.texts:
        stored = folder.texts.get(CORRECTIONS_FILE, "")
        files[CORRECTIONS_FILE] = with_corrections(stored, rows, corrections.fingerprints())
    if (old := folder.texts.get(SCORER_FILE)) and not folder.is_scorer_as_written:
        files[copy := f"{RETIRED_FOLDER}/scorer-{digest(old)}.tsv"] = old
        fate = f"is fitted afresh. The old file is now {copy}."
        job.notes.append(f"{SCORER_FILE} is not as {LEDGER_FILE} records it, and {fate}")
    if read_texts(folder.path) != folder.texts:
        message = "this folder changed during training, so nothing was written"
        raise input_error("changed", message, folder.path, fix="train again")
    changed = {name: text for name, text in files.items() if text != folder.texts.get(name)}
    write_files(folder.path, dict.fromkeys(sorted(folder.texts.keys() - files.keys())) | changed, folder.texts)


def _words_file(folder: EditedFolder, training: Training) -> dict[str, str]:
    """People's lines stay, even where slips are no longer read."""
    old = folder.texts.get(WORDS_FILE, "")
    if old and training.known_words and not (old.startswith(WORDS_NOTE) or folder.settings.slips):
        message, fix = "training did not write this file, and needs its name", "move it away"
        raise input_error("exists", message, folder.path / WORDS_FILE, fix=fix)
    if not training.known_words:
        return {WORDS_FILE: old} if WORDS_FILE in folder.texts else {}
    own = (f"{line}\n" for line in old.removeprefix(WORDS_NOTE).splitlines() if not line.partition("\t")[2].strip())
    return {WORDS_FILE: "".join([WORDS_NOTE, *own, training.known_words])}


def _settings_text(folder: EditedFolder, training: Training, former: Mapping[str, str], has_index: bool) -> str:
    """Comments and layout stay."""
    document: Any = tomlkit.parse(folder.texts.get(SETTINGS_FILE, ""))
    options = training.options.stated() | {"decision": training.learned.decision}
    top = {"format": FORMAT} | {each.name: options.pop(each.name, None) for each in SETTINGS}
    has_model_labelled = any(is_model_labelled(item) for _, item in folder.rules.items())
    top["model_labelled"] = bool(training.sample.model_labelled) or has_model_labelled or None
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
