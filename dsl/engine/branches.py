"""Confines tagging to one branch of the taxonomy, for a caller who knows that a document belongs there."""

from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, take_lists, transposed
from .evidence import NEVER, Sources


class Branch(NamedTuple):
    """By category."""

    is_inside: Array  # the branch's top, and all below it
    may_score: Array  # those, and the categories above its top

    def rules(self, fired: Lists, sources: Sources) -> Lists:
        """Without the rules of other categories, which then are no rivals. A `never` rule holds wherever it stands."""
        is_kept = self.is_inside[sources.rule_category[fired.items]] | (sources.rule_kind[fired.items] == NEVER)
        return fired.where(is_kept)


def branch_under(top: int, parents: Lists) -> Branch:
    is_inside = _reached(top, transposed(parents, len(parents.starts) - 1))
    return Branch(is_inside, is_inside | _reached(top, parents))


def _reached(start: int, links: Lists) -> Array:
    is_reached, latest = np.zeros(len(links.starts) - 1, bool), np.array([start])
    while len(latest):
        is_reached[latest] = True
        latest = np.unique(take_lists(links, latest).items)
    return is_reached
