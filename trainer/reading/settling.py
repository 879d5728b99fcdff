"""Settles which categories a training has, and which of them each document is labelled with."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...corpus.documents.labels import Labels, ResolvedLabels
from ...corpus.documents.spooled import NOBODY, Corpus
from ...dsl.editing.edited import EditedFolder
from ...dsl.errors import input_error
from ...dsl.folder.layout import RETIRED_FOLDER, refuse_incomplete
from ...dsl.folder.placement import refuse_lost_files
from ...dsl.folder.taxonomy import TAXONOMY_FILE, Taxonomy
from ..options import DECISION, Job, Options
from ..releases.release import Releases
from .categories import Categories, with_new_ids
from .folder import refuse_partial_corpus
from .splits import splits_in


class Settled(NamedTuple):
    categories: Categories
    labels: Labels
    releases: Releases
    former: dict[str, str]
    """The present id for each former one."""
    splits: dict[str, str]
    """By category: the checksums of its parent's documents from before it existed."""

    @property
    def taxonomy(self) -> Taxonomy:
        return self.categories.taxonomy


def settle(job: Job, folder: EditedFolder, given: Taxonomy | None, corpus: Corpus, options: Options) -> Settled:
    """Renames, moves and retirements change the folder's lines in memory. Raises InputError."""
    if folder.ledger.run and not given:
        refuse_incomplete(folder.path, [TAXONOMY_FILE])
    former, releases = _former_ids(folder.settings.renamed, job.renames), Releases(folder)
    if job.crosswalk and given:  # a new release may give a former id out again
        former = {old: new for old, new in former.items() if old not in given.number}
    given = given and with_new_ids(given, former)
    known = given or folder.taxonomy
    if job.crosswalk and given:
        releases.read(job.crosswalk, corpus, given)
    labels = ResolvedLabels(corpus, known and with_new_ids(known, former), former, releases.old_codes)
    _refuse_lost_files(folder, None if job.crosswalk else given, job.renames)
    if job.crosswalk and given:
        job.notes.extend(releases.move(job.crosswalk, given))
        former = releases.former_ids(former, given)
    if known:
        job.notes.extend(releases.relabel(labels, corpus, known, former, options.analysis))
    if options[DECISION] == "first-match" and (has_many := np.diff(labels.by_document.starts) > 1).any():
        place, fix = corpus.place(int(has_many.argmax())), "give each document one, or use --target binary"
        raise input_error("multiclass", "this document has several labels", *place, fix=fix)
    categories = Categories(folder, given, labels.own_taxonomy, job.renames, releases)
    job.notes.extend(releases.unplaced(categories.retired, categories.unplaced))
    if categories.retired and not releases.moved:
        job.notes.append(f"Moved to {RETIRED_FOLDER}/, as they left the taxonomy: {', '.join(categories.retired)}.")
    numbered = labels.numbered(categories.taxonomy)
    if not job.replaces_corpus:
        refuse_partial_corpus(folder, corpus.checksums, numbered, categories.taxonomy)
    if not categories.taxonomy.ids and (corpus.origins == NOBODY).any():
        raise input_error("no-labels", "there are no categories", fix="name them with --taxonomy")
    splits = splits_in(folder.ledger, categories.taxonomy, numbered, corpus.checksums, job.renames)
    return Settled(categories, numbered, releases, former, splits)


def _refuse_lost_files(folder: EditedFolder, given: Taxonomy | None, renames: Mapping[str, str]) -> None:
    """A file may be gone if its categories leave with the `given` taxonomy."""
    if own := folder.taxonomy:
        leaving = own.number.keys() - {*given.ids, *renames} if given else ()
        stated = (c for files in (folder.rules, folder.retired) for c, blocks in files.blocks.items() if blocks)
        refuse_lost_files(folder.path, own, {*stated, *leaving})


def _former_ids(remembered: Mapping[str, str], renames: Mapping[str, str]) -> dict[str, str]:
    """The present id for each former one, after these renames. An id that is given out again is no former one."""
    for new in (new for new in renames.values() if renames.get(new, new) != new):
        message = f'"{new}" is both renamed and given out as a new id'
        fix = "rename in two trainings, through a spare id"
        raise input_error("rename", message, fix=fix)
    chained = {old: renames.get(new, new) for old, new in remembered.items()} | dict(renames)
    return {old: new for old, new in chained.items() if old not in renames.values()}
