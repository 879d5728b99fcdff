"""Trains into a folder. An empty one is only the simplest case of one that people have edited."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import tomlkit

from ...dsl.errors import Diagnostic, InputError, did_you_mean
from ...dsl.folder.generated import CORRECTIONS_FILE, CUES_FOLDER, LEDGER_FILE, sealed, stamp
from ...dsl.folder.layout import RETIRED_FOLDER
from ...dsl.folder.neighbours import NEIGHBOURS_FILE, neighbours_text
from ...dsl.folder.reader import refuse_incomplete
from ...dsl.folder.settings import FORMAT, SETTINGS_FILE, line_of_key
from ...dsl.folder.taxonomy import TAXONOMY_FILE, Taxonomy, read_taxonomy
from ...dsl.folder.weights import RULES_FIRST, SCORER_FILE, kind_of, parse_weights, weights_text
from ..corpus.labels import ResolvedLabels
from ..corpus.spooled import Corpus
from ..options import Options
from ..running.workers import Workers
from ..training import Training, train
from .categories import Categories, former_ids, with_new_ids
from .corpus_change import refuse_partial_corpus, witnesses_of
from .edits import ATTRIBUTES_FILE, EditedFolder, read_texts
from .learned_lines import LearnedLines
from .ledger import digest, ledger_text
from .moves import bereft_categories, parents_of
from .recovery import write_files
from .splits import older_documents, record_splits

_TOP_LEVEL = ("language", "stemming", "synonyms", "html", "decision")
_THRESHOLD_STEP = 0.051
_ATTRIBUTES_NOTE = "# Code hosts fold the files that taxorule generates."


class Retraining:
    """`notes` gathers what a person should know of the run, and `counts` how many lines changed in each way.

    The caller has the folder open for `writing`.
    """

    def __init__(self, path: Path, given: dict[str, Any], renames: Mapping[str, str] | None = None) -> None:
        self._folder, self.notes = EditedFolder(path, renames), list[str]()
        if self._folder.ledger.run or self._folder.cues.files:
            refuse_incomplete(path, [SETTINGS_FILE])
        self._renames = renames or {}
        self._former = former_ids(self._folder.settings.renamed, self._renames)
        self.replaces_corpus, self.corrections = False, list[str]()
        """Whether the corpus may lack the earlier documents; and lines to add to the folder's corrections."""
        self.counts, self.without_rules = Counter[str](), list[str]()
        self._earlier = self._earlier_options()
        self.options = self._earlier.overridden(given)
        self._trained = set(self._folder.ledger.categories) | set(self._renames.values())
        for name, value in given.items() if SETTINGS_FILE in self._folder.texts else ():
            if value != (earlier := getattr(self._earlier, name)):
                self.notes.append(
                    f"{name} is now {value}; the folder had {'the default' if earlier is None else earlier}."
                )

    def run(self, corpus: Corpus, taxonomy: Taxonomy | None, workers: Workers, only: Sequence[str] = ()) -> Training:
        """Train, and write the folder."""
        folder = self._folder
        if folder.ledger.run and not taxonomy:
            refuse_incomplete(folder.path, [TAXONOMY_FILE])
        taxonomy = taxonomy and with_new_ids(taxonomy, self._former)
        known = taxonomy or (read_taxonomy(folder.path / TAXONOMY_FILE) if TAXONOMY_FILE in folder.texts else None)
        labels = ResolvedLabels(corpus, known and with_new_ids(known, self._former), self._former)
        if self.options.decision == "first-match" and (has_many := np.diff(labels.by_document.starts) > 1).any():
            place, fix = corpus.place(int(has_many.argmax())), "give each document one, or use --target binary"
            raise InputError(Diagnostic("multiclass", "this document has several labels", *place, fix=fix))
        categories = Categories(folder, taxonomy, labels.own_taxonomy, self._renames)
        if categories.retired:
            self.notes.append(
                f"Moved to {RETIRED_FOLDER}/, as they left the taxonomy: {', '.join(categories.retired)}."
            )
        scope = self._scope(categories.taxonomy, [*only, *self._renames.values()] if only else ())
        kept_index = self._index_to_keep(bool(only))
        numbered = labels.numbered(categories.taxonomy)
        if not self.replaces_corpus:
            refuse_partial_corpus(folder, corpus.checksums, numbered, categories.taxonomy)
        guidance, own_items = folder.guidance()
        record_splits(folder.ledger, self._trained, categories.taxonomy, numbered, corpus.checksums, self._renames)
        guidance.older.extend(older_documents(folder.ledger, corpus.checksums))
        afresh = bereft_categories(folder.ledger.parents, categories.taxonomy, self._renames)
        if self.options.method == "stacked" and folder.ledger.run:
            known = (
                (c, each)
                for c, each in enumerate(categories.taxonomy.ids)
                if each in self._trained or each in folder.rules.blocks
            )
            guidance.histories.extend(
                (each, folder.history(each, self._keeps_old and (each not in afresh or c not in scope), c not in scope))
                for c, each in known
            )
        options = replace(self.options, decision=folder.settings.decision) if only else self.options
        training = train(corpus, numbered, categories.taxonomy, options, workers, guidance)
        weights = training.learned.weights
        for category, _ in guidance.cues:
            if not (weights and weights.seen[categories.taxonomy.number[category]]):
                message = f'"{category}" has cues of people\'s, and no scorer would weigh them'
                raise InputError(Diagnostic("unscored-cue", message, fix="remove them, or use the stacked method"))
        workers.report("Writing", 0)
        lines = LearnedLines(folder, training, guidance, self._keeps_old, afresh)
        lines.update(scope, own_items)
        cues = lines.cue_texts(scope)
        self._keep_weights(training, scope, lines.changed)
        if not only:
            folder.ledger.documents = witnesses_of(corpus.checksums[: corpus.learned_from])
            folder.ledger.parents = parents_of(categories.taxonomy)
        self._write(training, categories, cues, kept_index)
        training.checkpoints.drop()
        self.counts, self.without_rules = lines.counts, sorted(lines.without_rules)
        return training

    @property
    def _keeps_old(self) -> bool:
        """Whether what the folder has was learned in the same way, and so may stay."""
        scorer = self._folder.texts.get(SCORER_FILE)
        is_outdated = (
            self.options.method == "stacked"
            and scorer
            and kind_of(scorer, self._folder.path / SCORER_FILE) != RULES_FIRST
        )
        return self.options == self._earlier and not is_outdated

    def _earlier_options(self) -> Options:
        folder, settings = self._folder, self._folder.settings
        is_chosen = settings.decision != (folder.ledger.decision or ("" if folder.ledger.run else "flat"))
        try:
            options = Options.of_settings(settings, settings.decision if is_chosen else None)
            is_turned_off = folder.ledger.neighbours and not settings.neighbours and options.has_second_level
            return replace(options, second_level=False) if is_turned_off else options
        except InputError as error:
            fault, line = (
                error.diagnostics[0],
                line_of_key(folder.texts[SETTINGS_FILE], error.diagnostics[0].message.split()[0]),
            )
            raise InputError(
                Diagnostic("setting", fault.message, str(folder.path / SETTINGS_FILE), line, fix=fault.fix)
            ) from None

    def _scope(self, taxonomy: Taxonomy, only: Sequence[str]) -> set[int]:
        if only and not (self._folder.ledger.run and self._keeps_old):
            message = "--only needs a trained folder, with the same options and kind of scorer"
            raise InputError(Diagnostic("only", message, fix="train all categories"))
        for category in set(only) - taxonomy.number.keys():
            fix = did_you_mean(category, taxonomy.ids, "give a category's id")
            raise InputError(Diagnostic("only", f'"{category}" is not in the taxonomy', fix=fix))
        subtrees = [taxonomy.with_descendants(taxonomy.number[category]) for category in only]
        return set().union(*subtrees) if only else set(range(len(taxonomy.ids)))

    def _index_to_keep(self, is_partial: bool) -> str:
        """All categories share the index, so --only leaves it. An edited one is not retired: it holds documents."""
        folder = self._folder
        index = folder.texts.get(NEIGHBOURS_FILE, "").partition("\n")[2] if self.options.has_second_level else ""
        if self.options.has_second_level and not index and (folder.path / NEIGHBOURS_FILE).exists():
            message, fix = "training did not write this file, and needs its name", "move it away"
            raise InputError(Diagnostic("exists", message, str(folder.path / NEIGHBOURS_FILE), fix=fix))
        if is_partial and not self._renames:
            return index
        if index and digest(index) != folder.ledger.neighbours:
            message, fix = (
                "this was edited, and training would undo that",
                "make the change in the corpus, and delete this",
            )
            raise InputError(Diagnostic("edited-index", message, str(folder.path / NEIGHBOURS_FILE), fix=fix))
        return ""

    def _keep_weights(self, training: Training, scope: set[int], changed: set[int]) -> None:
        """Those outside the scope stay, and so do those of a category whose rules, cues and threshold have."""
        folder, weights, text = self._folder, training.learned.weights, self._folder.texts.get(SCORER_FILE, "")
        if not weights:
            return
        is_kept = ~np.isin(np.arange(len(weights.seen)), list(scope))
        is_steady = self._keeps_old and weights.is_rules_first and not self.options.min_precision
        is_steady &= training.learned.decision == folder.settings.decision
        is_steady &= digest(text.partition("\n")[2]) == folder.ledger.scorer
        if not (is_steady or is_kept.any()):
            return
        old = parse_weights(text, folder.path / SCORER_FILE, training.sample.taxonomy)
        if not old.has_regions:
            old.regions[:] = weights.regions
        is_same = (old.seen == weights.seen) & ((old.shares > 0) == (weights.shares > 0))
        is_same &= np.abs(old.thresholds - weights.thresholds) < _THRESHOLD_STEP
        is_kept |= is_steady & is_same & ~np.isin(np.arange(len(is_kept)), list(changed))
        weights.seen[is_kept], weights.table[is_kept] = old.seen[is_kept], old.table[is_kept]

    def _write(self, training: Training, categories: Categories, cues: dict[str, str], kept_index: str) -> None:
        folder, ledger, learned = self._folder, self._folder.ledger, training.learned
        files = folder.rules.texts() | folder.retired.texts()
        files = {name: text for name, text in files.items() if text.strip() or text == folder.texts.get(name)}
        files |= {SETTINGS_FILE: self._settings_text(training), TAXONOMY_FILE: categories.text()}
        files[ATTRIBUTES_FILE] = _with_attributes(folder.texts.get(ATTRIBUTES_FILE, ""))
        if (old := folder.texts.get(SCORER_FILE)) and digest(old.partition("\n")[2]) != ledger.scorer:
            files[copy := f"{RETIRED_FOLDER}/scorer-{digest(old)}.tsv"] = old
            self.notes.append(f"{SCORER_FILE} had been edited, and is fitted afresh. The edited file is now {copy}.")
        if not (index := kept_index):
            index = neighbours_text(learned.neighbours, categories.taxonomy) if learned.neighbours else ""
            ledger.neighbours = index and digest(index)
        scorer = weights_text(learned.weights, categories.taxonomy) if learned.weights else ""
        ledger.decision, ledger.scorer = "" if self.options.decision else learned.decision, scorer and digest(scorer)
        record = ledger_text(ledger, self.options.analysis)
        run = digest(record)
        files |= {name: sealed(run, text) for name, text in cues.items()} | {LEDGER_FILE: stamp(run) + record}
        if self.corrections or CORRECTIONS_FILE in folder.texts:
            lines = [*filter(None, folder.texts.get(CORRECTIONS_FILE, "").split("\n")), *self.corrections]
            files[CORRECTIONS_FILE] = "".join(f"{line}\n" for line in lines)
        if learned.weights:
            files[SCORER_FILE] = stamp(run, len(cues), int(learned.weights.seen.sum())) + scorer
        if index:
            files[NEIGHBOURS_FILE] = stamp(run) + index
        if read_texts(folder.path) != folder.texts:
            message = "this folder changed during training, so nothing was written"
            raise InputError(Diagnostic("changed", message, str(folder.path), fix="train again"))
        changed = {name: text for name, text in files.items() if text != folder.texts.get(name)}
        write_files(folder.path, dict.fromkeys(sorted(folder.texts.keys() - files.keys())) | changed, folder.texts)

    def _settings_text(self, training: Training) -> str:
        """Comments and layout stay."""
        document: Any = tomlkit.parse(self._folder.texts.get(SETTINGS_FILE, ""))
        options = self.options.stated() | {"decision": training.learned.decision}
        top = {"format": FORMAT} | {name: options.pop(name, None) for name in _TOP_LEVEL}
        top["html"] = top["html"] or None
        top["scorer"] = SCORER_FILE if training.learned.weights else None
        _update(document, top | {"neighbours": NEIGHBOURS_FILE if training.learned.neighbours else None})
        if self._former != self._folder.settings.renamed:
            document.setdefault("renamed", {})
            _update(document["renamed"], dict.fromkeys(document["renamed"]) | self._former)
        document.setdefault("training", {})
        _update(document["training"], dict.fromkeys(document["training"]) | options)
        return tomlkit.dumps(document)


def _with_attributes(text: str) -> str:
    """People may change the lines that follow the note."""
    if _ATTRIBUTES_NOTE in text:
        return text
    generated = (f"{CUES_FOLDER}/*.rules", SCORER_FILE, LEDGER_FILE, NEIGHBOURS_FILE)
    lines = [_ATTRIBUTES_NOTE, *(f"/{name} linguist-generated gitlab-generated" for name in generated)]
    lines.append(f"/{CORRECTIONS_FILE} merge=union")
    return "".join(f"{line}\n" for line in (*text.splitlines(), *lines))


def _update(table: Any, values: dict[str, Any]) -> None:
    for key, value in values.items():
        if value is None:
            table.pop(key, None)
        elif table.get(key) != value:
            table[key] = value
