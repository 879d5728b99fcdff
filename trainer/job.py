"""A whole training, from documents to a written rule folder.

The command line and the estimator both start here. An empty folder is only the simplest case of an edited one.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from ..dsl.embedding.models import default_model
from ..dsl.errors import Diagnostic, InputError
from ..dsl.folder.generated import CORRECTIONS_FILE, LEDGER_FILE
from ..dsl.folder.layout import RETIRED_FOLDER, refuse_incomplete
from ..dsl.folder.placement import refuse_lost_files
from ..dsl.folder.project import Project
from ..dsl.folder.settings import SETTINGS_FILE, WORDS_FILE, line_of_key
from ..dsl.folder.taxonomy import TAXONOMY_FILE, Taxonomy, read_taxonomy
from ..dsl.folder.weights import GATED, SCORER_FILE, kind_of
from ..dsl.native.jit import stop_interpreting
from ..dsl.tools.examples import run_examples
from .corpus.corrections import Corrections, with_corrections
from .corpus.document import Document
from .corpus.gathering import Gathering
from .corpus.labels import ResolvedLabels
from .corpus.resolving import category_named
from .corpus.spooled import NOBODY, PEOPLE, Corpus
from .embedding.embedder import Embedder
from .fitting.scoring import SECOND_LEVEL, votes_by_meaning, votes_by_words
from .fitting.warming import compiling_ahead
from .methods.registry import options_in, overridden
from .options import DECISION, LONGEST_PHRASE, MIN_DOCUMENTS, SLIPS, TEACHER, Options
from .releases.release import Releases
from .retraining.categories import Categories, former_ids, with_new_ids
from .retraining.corpus_change import refuse_partial_corpus, witnesses_of
from .retraining.edits import MEASURED, EditedFolder, read_texts
from .retraining.examples import record_examples
from .retraining.files import folder_files, index_to_keep, with_fitted_rules
from .retraining.learned_lines import LearnedLines
from .retraining.ledger import digest
from .retraining.moves import bereft_categories, parents_of
from .retraining.recovery import write_files
from .retraining.rulings import Rulings
from .retraining.splits import older_documents, record_splits
from .retraining.steadying import Steadying
from .running.workers import Workers
from .training.run import Training, train


class Job:
    """One training of one folder, which the caller has open for `writing`. Call `read`, and then `run`.

    `notes` gathers what a person should know of the run, and `counts` how many lines changed in each way.
    """

    def __init__(self, path: Path, given: dict[str, Any], renames: Mapping[str, str] | None = None) -> None:
        self._folder, self.notes = EditedFolder(path, renames), list[str]()
        if self._folder.ledger.run or self._folder.cues.files:
            refuse_incomplete(path, [SETTINGS_FILE])
        if (
            any(item.role == MEASURED for _, item in self._folder.rules.items())
            and self._folder.settings.training
            and LEDGER_FILE not in self._folder.texts
        ):
            message = "this file is missing, and without it the rules that people deleted would be learned again"
            fix = "restore it from version control; or leave an empty file of that name, to accept that"
            raise InputError(Diagnostic("incomplete-folder", message, str(path / LEDGER_FILE), fix=fix))
        if self._folder.has_lost_records():
            message, fix = "this record has lost some of its lines", "restore it from version control"
            raise InputError(Diagnostic("incomplete-folder", message, str(path / LEDGER_FILE), fix=fix))
        self._renames = renames or {}
        self._former = former_ids(self._folder.settings.renamed, self._renames)
        self._corrections, self._fingerprints = list[dict[str, Any]](), dict[int, dict[str, Any]]()
        self.counts, self.without_rules = Counter[str](), list[str]()
        self._earlier = self._earlier_options()
        self.options = overridden(self._earlier, given)
        self._trained = set(self._folder.ledger.categories) | set(self._renames.values())
        for name, value in given.items() if SETTINGS_FILE in self._folder.texts else ():
            if value != (earlier := self._earlier.stated().get(name)):
                self.notes.append(
                    f"{name} is now {value}; the folder had {'the default' if earlier is None else earlier}."
                )

    def read(
        self,
        documents: Iterable[Document],
        validation: Iterable[Document] | None = None,
        corrections: Sequence[Path] = (),
        unlabelled: Iterable[Document] | None = None,
    ) -> Corpus:
        """The documents, with the folder's corrections and any new ones applied.

        Those without labels are for the teacher, if the options name one or `unlabelled` is given.
        """
        if validation is not None and not self.options.method.has_scorer:
            raise InputError(Diagnostic("option", f"{self.options.method.name} has no scorer to fit on --validation"))
        if unlabelled is not None:
            teacher = self.options[TEACHER] or default_model(self.options.analysis.language)
            self.options = overridden(self.options, {TEACHER.name: teacher})
        corrector = Corrections(self._folder.path / CORRECTIONS_FILE, corrections)
        parts = [
            self._gathered(
                corrector.apply(chain(documents, self._hidden(unlabelled or ()))), bool(self.options[TEACHER])
            )
        ]
        parts += [] if validation is None else [self._gathered(corrector.apply(validation), False)]
        corpus = Corpus(*parts)
        self._corrections, self._fingerprints = corrector.new_rows(), corrector.fingerprints()
        if (corpus.origins != PEOPLE).any() and (
            votes_by_words(self.options) or not self.options.method.is_rules_first
        ):
            message = "only the stacked method, without a vote by words, can learn from a model's labels"
            raise InputError(Diagnostic("option", message))
        if corrector.applied or corrector.idle:
            idle = f" Corrections that found no document: {corrector.idle:,}." * bool(corrector.idle)
            self.notes.append(f"Documents with labels from {CORRECTIONS_FILE}: {corrector.applied:,}.{idle}")
        if corpus.has_bags:
            self.options = overridden(self.options, {LONGEST_PHRASE.name: 1})
        return corpus

    def _gathered(self, documents: Iterable[Document], has_teacher: bool) -> Iterator[Document]:
        gathering = Gathering(has_teacher)
        yield from gathering.of(documents)
        if has_teacher and not (gathering.labelled or gathering.passed_on):
            raise InputError(Diagnostic("no-text", "no document has any text", gathering.file))
        if not (gathering.labelled or has_teacher):
            fix = "for a table, try --label-column; to start without labels, give the file to --unlabelled"
            raise InputError(Diagnostic("no-labels", 'no document has "labels"', gathering.file, fix=fix))
        self.notes += gathering.notes

    def _hidden(self, documents: Iterable[Document]) -> Iterator[Document]:
        count = 0
        for document in documents:
            count += bool(document.labels)
            yield document._replace(labels=None)
        self.notes += [f"The labels of {count:,} documents in --unlabelled were not used."] * bool(count)

    def run(
        self,
        corpus: Corpus,
        taxonomy: Taxonomy | None,
        workers: Workers,
        only: Sequence[str] = (),
        replaces_corpus: bool = False,
        say: Callable[[str], None] = lambda line: print(line, file=sys.stderr),
        crosswalk: Path | None = None,
    ) -> Training:
        """Train, and write the folder. With `replaces_corpus`, the corpus may lack the earlier documents.

        `say` is told of a download before it starts. `crosswalk` leads from the old codes to those of `taxonomy`.
        """
        folder = self._folder
        stop_interpreting()
        if folder.ledger.run and not taxonomy:
            refuse_incomplete(folder.path, [TAXONOMY_FILE])
        if crosswalk and taxonomy:  # a new release may give a former id out again
            self._former = {old: new for old, new in self._former.items() if old not in taxonomy.number}
        taxonomy = taxonomy and with_new_ids(taxonomy, self._former)
        known = taxonomy or (read_taxonomy(folder.path / TAXONOMY_FILE) if TAXONOMY_FILE in folder.texts else None)
        releases = Releases(folder)
        if crosswalk and taxonomy:
            releases.read(crosswalk, corpus, taxonomy)
        labels = ResolvedLabels(corpus, known and with_new_ids(known, self._former), self._former, releases.old_codes)
        self._refuse_lost_files(None if crosswalk else taxonomy)
        if crosswalk and taxonomy:
            self.notes += releases.move(crosswalk, taxonomy)
            self._former = releases.former_ids(self._former, taxonomy)
        self.notes += releases.relabel(labels, corpus, known, self._former, self.options.analysis) if known else ()
        if self.options[DECISION] == "first-match" and (has_many := np.diff(labels.by_document.starts) > 1).any():
            place, fix = corpus.place(int(has_many.argmax())), "give each document one, or use --target binary"
            raise InputError(Diagnostic("multiclass", "this document has several labels", *place, fix=fix))
        categories = Categories(folder, taxonomy, labels.own_taxonomy, self._renames, releases.moved)
        self.notes += releases.unplaced(categories.retired, categories.unplaced)
        if categories.retired and not releases.moved:
            self.notes.append(
                f"Moved to {RETIRED_FOLDER}/, as they left the taxonomy: {', '.join(categories.retired)}."
            )
        scope = self._scope(categories.taxonomy, [*only, *self._renames.values()] if only else ())
        kept_index = index_to_keep(folder, self.options, bool(only) and not self._renames)
        numbered = labels.numbered(categories.taxonomy)
        if not replaces_corpus:
            refuse_partial_corpus(folder, corpus.checksums, numbered, categories.taxonomy)
        guidance, own_items = folder.guidance()
        record_splits(folder.ledger, self._trained, categories.taxonomy, numbered, corpus.checksums, self._renames)
        guidance.older.extend(older_documents(folder.ledger, corpus.checksums))
        afresh = bereft_categories(folder.ledger.parents, categories.taxonomy, self._renames)
        # Training never takes away a folder's freedom to give several tags, unless it starts afresh.
        stays = only or (self._keeps_old and folder.ledger.decision == folder.settings.decision == "flat")
        options = overridden(self.options, {DECISION.name: folder.settings.decision}) if stays else self.options
        if not categories.taxonomy.ids and (corpus.origins == NOBODY).any():
            raise InputError(Diagnostic("no-labels", "there are no categories", fix="name them with --taxonomy"))
        model = options[TEACHER] or (votes_by_meaning(options) and default_model(options.analysis.language))
        teacher = Embedder(model, say) if model else None
        with compiling_ahead(workers.jobs if options.method.is_rules_first else 1):
            training = train(corpus, numbered, categories.taxonomy, options, workers, guidance, teacher)
        self.notes += training.notes
        weights = training.learned.weights
        for category, _ in guidance.cues:
            if not (weights and weights.seen[categories.taxonomy.number[category]]):
                message = f'"{category}" has cues of people\'s, and no scorer would weigh them'
                raise InputError(Diagnostic("unscored-cue", message, fix="remove them, or use the stacked method"))
        workers.report("Writing", 0)
        rulings, ids = Rulings(guidance, training), categories.taxonomy.ids
        known = (
            (self._trained | folder.rules.blocks.keys()) - afresh
            if self._keeps_old and folder.ledger.run and not releases.moved
            else ()
        )
        steadied = Steadying(folder, training, rulings, scope, {c for c in scope if ids[c] in known}).result()
        lines = LearnedLines(folder, training, rulings.forms)
        lines.update(steadied.rules, own_items)
        cues, weights = (
            lines.cue_texts(steadied.cues),
            with_fitted_rules(folder, steadied, rulings, categories.taxonomy),
        )
        training = training._replace(learned=training.learned._replace(weights=weights))
        if not only:
            folder.ledger.documents = witnesses_of(corpus.checksums[: corpus.learned_from])
            baseline = training.learned.baseline
            folder.ledger.held_out = orjson.dumps(baseline._asdict()).decode() if baseline else ""
            record_examples(folder.ledger, corpus, training.sample)
            folder.ledger.parents = parents_of(categories.taxonomy)
        if folder.ledger.decision not in ("", training.learned.decision) and not self.options[DECISION]:
            now, before = training.learned.decision, folder.ledger.decision
            given = "one label" if now == "single" else "several labels"
            self.notes.append(f"The decision is now {now}, and was {before}. A document can now get {given}.")
        folder.ledger.decision = "" if self.options[DECISION] else training.learned.decision
        retired = self._retired_scorer() | releases.files
        self._write(
            retired | folder_files(folder, training, categories, cues, kept_index, self._former), self._corrections
        )
        for each in training.checkpoints:
            each.drop()
        if guidance.tests:
            self.notes += _failed_tests(folder.path)
        self.counts, self.without_rules = lines.counts, sorted(lines.without_rules)
        return training

    @property
    def _keeps_old(self) -> bool:
        """Whether what the folder has was learned in the same way, and so may stay."""
        scorer = self._folder.texts.get(SCORER_FILE)
        is_outdated = (
            self.options.method.is_rules_first and scorer and kind_of(scorer, self._folder.path / SCORER_FILE) != GATED
        )
        return self.options == self._earlier and not is_outdated

    def _earlier_options(self) -> Options:
        folder, settings = self._folder, self._folder.settings
        is_chosen = settings.decision != (folder.ledger.decision or ("" if folder.ledger.run else "flat"))
        try:
            options = options_in(settings, settings.decision if is_chosen else None)
            if settings.format < 3 and options.method.is_rules_first and options[MIN_DOCUMENTS] == 2:
                options = options.without(MIN_DOCUMENTS)  # earlier formats stated it though nobody had chosen it
            if WORDS_FILE in folder.texts and folder.ledger.run and settings.format >= 3 and not settings.slips:
                options = overridden(options, {SLIPS.name: False}) if options[SLIPS] else options
            is_turned_off = folder.ledger.neighbours and not settings.neighbours and options[SECOND_LEVEL]
            return overridden(options, {SECOND_LEVEL.name: False}) if is_turned_off else options
        except InputError as error:
            fault = error.diagnostics[0]
            line = line_of_key(folder.texts[SETTINGS_FILE], error.diagnostics[0].message.split()[0])
            raise InputError(
                Diagnostic("setting", fault.message, str(folder.path / SETTINGS_FILE), line, fix=fault.fix)
            ) from None

    def _refuse_lost_files(self, given: Taxonomy | None) -> None:
        """A file may be gone if its categories leave with the `given` taxonomy."""
        folder = self._folder
        if TAXONOMY_FILE in folder.texts:
            own = read_taxonomy(folder.path / TAXONOMY_FILE)
            leaving = own.number.keys() - {*given.ids, *self._renames} if given else ()
            stated = (c for files in (folder.rules, folder.retired) for c, blocks in files.blocks.items() if blocks)
            refuse_lost_files(folder.path, own, {*stated, *leaving})

    def _scope(self, taxonomy: Taxonomy, only: Sequence[str]) -> set[int]:
        if only and not (self._folder.ledger.run and self._keeps_old):
            message = "--only needs a trained folder, with the same options and kind of scorer"
            raise InputError(Diagnostic("only", message, fix="train all categories"))
        subtrees = [taxonomy.with_descendants(category_named(taxonomy, category)) for category in only]
        return set().union(*subtrees) if only else set(range(len(taxonomy.ids)))

    def _write(self, files: dict[str, str], corrections: list[dict[str, Any]]) -> None:
        folder = self._folder
        if corrections or CORRECTIONS_FILE in folder.texts:
            files[CORRECTIONS_FILE] = with_corrections(
                folder.texts.get(CORRECTIONS_FILE, ""), corrections, self._fingerprints
            )
        if read_texts(folder.path) != folder.texts:
            message = "this folder changed during training, so nothing was written"
            raise InputError(Diagnostic("changed", message, str(folder.path), fix="train again"))
        changed = {name: text for name, text in files.items() if text != folder.texts.get(name)}
        write_files(folder.path, dict.fromkeys(sorted(folder.texts.keys() - files.keys())) | changed, folder.texts)

    def _retired_scorer(self) -> dict[str, str]:
        """A copy of the scorer's file, if a person has edited it."""
        old = self._folder.texts.get(SCORER_FILE)
        if not old or digest(old.partition("\n")[2]) == self._folder.ledger.scorer:
            return {}
        copy = f"{RETIRED_FOLDER}/scorer-{digest(old)}.tsv"
        self.notes.append(
            f"{SCORER_FILE} is not as {LEDGER_FILE} records it, and is fitted afresh. The old file is now {copy}."
        )
        return {copy: old}


def _failed_tests(path: Path) -> list[str]:
    """A note for each of a folder's tests that fails."""
    return [f"A test fails: {each.file}:{each.line}: {each.message}." for each in run_examples(Project(path))[1]]
