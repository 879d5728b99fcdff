"""What is at stake in each rule: the documents whose tag of its category would change if it were deleted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...dsl.language.syntax import Rule
from ...dsl.native.arrays import Array, row_of_each
from .standing import Standing

_MOST_OPEN = 64  # groups, of which each has a mask over the documents


class _Group(NamedTuple):
    """Rules that can be deleted together, since none fires on a document that another is tried on."""

    places: list[int]
    is_matched: Array
    is_tried: Array


def stakes_of(standing: Standing, rules: Sequence[tuple[int, Rule]]) -> list[Array]:
    """For each rule, after its category: the documents that need it for their tag, or that it bars from the tag."""
    tried, groups, stakes = list[Array](), list[_Group](), [np.zeros(0, np.int64)] * len(rules)

    def measure(group: _Group) -> None:
        documents = np.flatnonzero(group.is_tried)
        version = standing.version.without([rules[place] for place in group.places])
        starts, categories, _ = standing.tag(version, documents)
        pairs = np.append(documents[row_of_each(starts)] << 32 | categories, np.iinfo(np.int64).max)  # sorted
        for place in group.places:
            category, rule = rules[place]
            own = tried[place].astype(np.int64) << 32 | category
            stakes[place] = tried[place][(pairs[pairs.searchsorted(own)] == own) == rule.never]

    for place, (category, rule) in enumerate(rules):
        matches = standing.index.matches(rule.expression)
        tried.append(matches[np.isin(matches, standing.tagged(category)) != rule.never])
        if not len(tried[-1]):
            continue
        free = (each for each in groups if not (each.is_tried[matches].any() or each.is_matched[tried[-1]].any()))
        if not (group := next(free, None)):
            groups.append(group := _Group([], *np.zeros((2, len(standing.index)), bool)))
        group.places.append(place)
        group.is_matched[matches] = group.is_tried[tried[-1]] = True
        if len(groups) > _MOST_OPEN:
            measure(groups.pop(0))
    for group in groups:
        measure(group)
    return stakes
