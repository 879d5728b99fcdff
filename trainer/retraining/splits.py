"""Remembers the documents that were labelled before a category was split, and so say nothing of its new children."""

from collections.abc import Mapping

import numpy as np

from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.native.arrays import Array, row_of_each
from ..corpus.labels import Labels
from .ledger import Ledger


def record_splits(
    ledger: Ledger, trained: set[str], taxonomy: Taxonomy, labels: Labels, checksums: Array, renames: Mapping[str, str]
) -> None:
    """Give each category that is not among the `trained` the documents that are labelled with its parent."""
    older = {renames.get(category, category): each for category, each in ledger.older.items()}
    ledger.older = {category: each for category, each in older.items() if category in taxonomy.number}
    new = [c for c in taxonomy.top_down if taxonomy.ids[c] not in trained and taxonomy.parents[c]] if ledger.run else []
    if not new:
        return
    owners, split, texts = row_of_each(labels.given.starts), dict[int, frozenset[int]](), dict[frozenset[int], str]()
    for category in new:
        parents = split[category] = frozenset().union(*(split.get(p, [p]) for p in taxonomy.parents[category]))
        if parents not in texts:
            known = [parent for parent in parents if taxonomy.ids[parent] in trained]
            found = np.unique(checksums[owners[np.isin(labels.given.items, known)]])
            texts[parents] = " ".join(f"{each:x}" for each in found.tolist())
        if texts[parents]:
            ledger.older[taxonomy.ids[category]] = texts[parents]


def older_documents(ledger: Ledger, checksums: Array) -> list[tuple[str, Array]]:
    """For each category that was added by a split, the numbers of the documents from before it."""
    numbers = {
        text: np.flatnonzero(np.isin(checksums, [int(each, 16) for each in text.split()])).astype(np.int32)
        for text in set(ledger.older.values())
    }
    return [(category, numbers[text]) for category, text in sorted(ledger.older.items())]
