"""Gives an earlier rule set the ids of a later one, so that a renamed category is compared with itself."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ...dsl.folder.rule_set import RuleSet
from ...dsl.folder.taxonomy import build_taxonomy
from ...dsl.native.arrays import Lists


def new_ids(old: RuleSet, new: RuleSet) -> dict[str, str]:
    """The later id for each earlier one that was only renamed. A merge is a real change, and is left out."""
    was, now = old.taxonomy.number, new.taxonomy.number
    moved = {a: b for a, b in new.settings.renamed.items() if a in was and a not in now and b in now and b not in was}
    sources = Counter(moved.values())
    return {former: present for former, present in moved.items() if sources[present] == 1}


def with_new_ids(old: RuleSet, moved: dict[str, str]) -> RuleSet:
    def present(category: str) -> str:
        return moved.get(category, category)

    edges = [e._replace(category=present(e.category), parent=present(e.parent)) for e in old.taxonomy.edges()]
    taxonomy, weights, neighbours = build_taxonomy(edges, ""), old.weights, old.neighbours
    numbers = np.array([taxonomy.number[present(each)] for each in old.taxonomy.ids], np.int32)
    order = np.argsort(numbers)
    return RuleSet(
        replace(old.settings, renamed={a: present(b) for a, b in old.settings.renamed.items()} | moved),
        taxonomy,
        [replace(block, category=present(block.category)) for block in old.blocks],
        weights
        and weights._replace(seen=weights.seen[order], table=weights.table[order], fitted=weights.fitted[order]),
        neighbours and neighbours._replace(labels=Lists(neighbours.labels.starts, numbers[neighbours.labels.items])),
    )
