"""Remembers the documents that were labelled before a category was split, and so say nothing of its new children."""

from collections.abc import Mapping

import numpy as np

from ...corpus.documents.labels import Labels
from ...dsl.folder.ledger import Ledger
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.native.arrays import Array, row_of_each


def splits_in(
    ledger: Ledger, taxonomy: Taxonomy, labels: Labels, checksums: Array, renames: Mapping[str, str]
) -> dict[str, str]:
    """The ledger's `older`, in which each new category has the documents that are labelled with its parent."""
    older = {renames.get(category, category): each for category, each in ledger.older.items()}
    older = {category: each for category, each in older.items() if category in taxonomy.number}
    trained = {*ledger.categories, *renames.values()}
    new = [c for c in taxonomy.top_down if taxonomy.ids[c] not in trained and taxonomy.parents[c]] if ledger.run else []
    owners, split, texts = row_of_each(labels.given.starts), dict[int, frozenset[int]](), dict[frozenset[int], str]()
    for category in new:
        parents = split[category] = frozenset().union(*(split.get(p, [p]) for p in taxonomy.parents[category]))
        if parents not in texts:
            known = [parent for parent in parents if taxonomy.ids[parent] in trained]
            found = np.unique(checksums[owners[np.isin(labels.given.items, known)]])
            texts[parents] = " ".join(f"{each:x}" for each in found.tolist())
        if texts[parents]:
            older[taxonomy.ids[category]] = texts[parents]
    return older


def older_documents(older: Mapping[str, str], checksums: Array) -> list[tuple[str, Array]]:
    """For each category that was added by a split, the numbers of the documents from before it."""
    numbers = {
        text: np.flatnonzero(np.isin(checksums, [int(each, 16) for each in text.split()])).astype(np.int32)
        for text in set(older.values())
    }
    return [(category, numbers[text]) for category, text in sorted(older.items())]
