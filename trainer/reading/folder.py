"""Opens a folder for training, and refuses one that has lost a part, or a corpus that lacks its earlier documents."""

import numpy as np

from ...corpus.documents.labels import Labels
from ...corpus.evaluation.trained_on import share_present
from ...dsl.editing.edited import LEARNED, MEASURED, PINNED, EditedFolder
from ...dsl.editing.figures import MEASURES
from ...dsl.errors import input_error
from ...dsl.folder.generated import LEDGER_FILE
from ...dsl.folder.layout import refuse_incomplete
from ...dsl.folder.settings import SETTINGS_FILE
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.native.arrays import Array
from ..options import Job


def open_folder(job: Job) -> EditedFolder:
    folder, fix = EditedFolder(job.folder, job.renames), "restore it from version control"
    if folder.ledger.run or folder.cues.files:
        refuse_incomplete(job.folder, [SETTINGS_FILE])
    has_measures = any(item.role == MEASURED for _, item in folder.rules.items())
    if has_measures and folder.settings.training and LEDGER_FILE not in folder.texts:
        message = "this file is missing, and without it the rules that people deleted would be learned again"
        fix += "; or leave an empty file of that name, to accept that"
    elif folder.has_lost_records():
        message = "this record has lost some of its lines"
    else:
        return folder
    raise input_error("incomplete-folder", message, job.folder / LEDGER_FILE, fix=fix)


def refuse_partial_corpus(folder: EditedFolder, checksums: Array, labels: Labels, taxonomy: Taxonomy) -> None:
    """Raises InputError if fewer than half of the folder's earlier documents seem to be there."""
    if folder.ledger.documents:
        share = share_present(folder.ledger.documents, checksums)
    else:
        share = _share_by_support(folder, labels, taxonomy)
    if share < 0.5:
        message = f"about {1 - share:.0%} of the documents that this folder was trained on are missing from the corpus"
        fix = "name the earlier files as well as the new ones; or, to forget what they taught, add --replace-corpus"
        raise input_error("partial-corpus", message, folder.path, fix=fix)


def _share_by_support(folder: EditedFolder, labels: Labels, taxonomy: Taxonomy) -> float:
    """Where the ledger names no documents, a category had at least as many as its best rule's support."""
    sizes, supports = np.bincount(labels.true.items, minlength=len(taxonomy.ids)), np.zeros(len(taxonomy.ids))
    for _, item in folder.rules.items():
        found, category = MEASURES.match(item.comment), taxonomy.number.get(item.category)
        if item.role in (LEARNED, PINNED) and found and category is not None:
            supports[category] = max(supports[category], int(found["support"]))
    return np.minimum(sizes, supports).sum() / supports.sum() if supports.any() else 1.0
