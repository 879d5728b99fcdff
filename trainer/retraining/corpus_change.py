"""Notices a retraining on a corpus that lacks most of the documents that the folder was trained on."""

import numpy as np

from ...dsl.errors import Diagnostic, InputError
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.native.arrays import Array
from ..corpus.labels import Labels
from .edits import LEARNED, PINNED, EditedFolder
from .figures import MEASURES

_WITNESSES = 100


def witnesses_of(checksums: Array) -> str:
    """The lowest of the documents' checksums. They are a fair sample, and one that more documents hardly change."""
    return " ".join(f"{each:x}" for each in np.unique(checksums)[:_WITNESSES].tolist())


def share_present(witnesses: str, checksums: Array) -> float:
    """About what share of a training's documents have one of these checksums; 0 without witnesses."""
    return float(np.isin([int(each, 16) for each in witnesses.split()], checksums).mean()) if witnesses else 0.0


def refuse_partial_corpus(folder: EditedFolder, checksums: Array, labels: Labels, taxonomy: Taxonomy) -> None:
    """Raises InputError if fewer than half of the folder's earlier documents seem to be there."""
    if folder.ledger.documents:
        share = share_present(folder.ledger.documents, checksums)
    else:
        share = _share_by_support(folder, labels, taxonomy)
    if share < 0.5:
        message = f"about {1 - share:.0%} of the documents that this folder was trained on are missing from the corpus"
        fix = "name the earlier files as well as the new ones; or, to forget what they taught, add --replace-corpus"
        raise InputError(Diagnostic("partial-corpus", message, str(folder.path), fix=fix))


def _share_by_support(folder: EditedFolder, labels: Labels, taxonomy: Taxonomy) -> float:
    """Format 1 records no documents, but a category had at least as many as its best rule's support."""
    sizes, supports = np.bincount(labels.true.items, minlength=len(taxonomy.ids)), np.zeros(len(taxonomy.ids))
    for _, item in folder.rules.items():
        found, category = MEASURES.match(item.comment), taxonomy.number.get(item.category)
        if item.role in (LEARNED, PINNED) and found and category is not None:
            supports[category] = max(supports[category], int(found["support"]))
    return np.minimum(sizes, supports).sum() / supports.sum() if supports.any() else 1.0
