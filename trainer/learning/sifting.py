"""Keeps as many of the drafted rules as held-out documents need, each in one category of its branch."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...corpus.parallel.workers import Workers
from ...dsl.native.arrays import Array
from ..indexing.sample import Sample, Split
from ..indexing.terms import Terms
from .drafts import NAME_WORTH, Draft, fired_on

# Of the tags that the cues would get right, those that may go without a rule to propose them. With a teacher, the rules
# that go first are accidents, and so more may go.
_LOST_SHARE = {False: 0.005, True: 0.01}
_FRAGMENT_TAGS = 3  # held-out tags that must need fragments of names, since those are often everyday words
_SPARE_WORTH = 0.02  # for each wrong match, and one more; with so much a rule stays for documents unlike any held out
_LEAST_MISSED = 20  # documents that no rule reaches, for which a category can get a catch-all; fewer may be chance
_BROAD_SHARE = 0.03  # of all documents. For a rarer category, a catch-all would nearly always be wrong.
_CHILDS_SHARE = 0.3  # of an ancestor's right matches, with which a rule belongs to the descendant


class Reach(NamedTuple):
    """What held-out documents need."""

    least_worth: float
    needs_fragments: bool  # of names, such as `(national)` for "national minority"
    needs_catch_all: Array  # bool, by category

    def relative_worths(self, draft: Draft) -> Array:
        """By rule: its worth, where 1 is just enough."""
        return draft.worths / np.minimum(self.least_worth, _SPARE_WORTH * (1 + draft.counts[:, 1]))


def reach_of(drafts: Sequence[list[Draft]], splits: Sequence[Split], workers: Workers, has_teacher: bool) -> Reach:
    def of_split(i: int) -> Array:
        """For each held-out label: its category, the best worth that reaches it with fragments and without, and the
        chance that its cues would tag it."""
        held_out, rows = splits[i].held_out, [np.zeros((0, 4))]
        for category, draft in enumerate(drafts[i]):
            if len(documents := held_out.labelled(category)):
                best = whole = sums = np.zeros(len(documents))
                if draft.rules:
                    fired, _, sums = fired_on(documents, draft.rules, draft.cues, held_out)
                    best, whole = ((each * draft.worths).max(axis=1) for each in (fired, fired & ~draft.is_fragment))
                chances = np.clip(sums + draft.cues.offset, 0, 1) * held_out.family_shares(documents)
                rows.append(np.c_[np.full(len(best), category), best, whole, chances])
        return np.concatenate(rows)

    categories, worths, whole, chances = np.concatenate(workers.map(of_split, range(len(splits)))).T
    affordable, order = _LOST_SHARE[has_teacher] * chances.sum(), np.argsort(worths, kind="stable")
    needed = worths[order][np.cumsum(chances[order] * (worths[order] > 0)) > affordable]
    least = float(needed.min(initial=NAME_WORTH))
    is_missed = worths < min(least, _SPARE_WORTH)
    needs_fragments = chances[(whole < min(least, _SPARE_WORTH)) & ~is_missed].sum() > _FRAGMENT_TAGS
    missed = np.bincount(categories.astype(np.int64), is_missed, len(drafts[0]))
    is_broad = missed >= max(_LEAST_MISSED, _BROAD_SHARE * sum(len(split.held_out) for split in splits))
    return Reach(least, bool(needs_fragments), is_broad)


def sift(
    drafts: list[Draft], confidences: list[Array], reach: Reach, least: float, most: int, sample: Sample
) -> list[Array]:
    """By category, the places of the rules that stay, the best first. `least` is a relative worth."""
    kept = [_worthwhile(draft, own, reach, least, sample.terms) for draft, own in zip(drafts, confidences, strict=True)]
    holders = defaultdict[frozenset[int], dict[int, int]](dict)
    for category, places in enumerate(kept):
        for i in places:
            holders[frozenset(literal for literal in drafts[category].rules[i] if literal >= 0)][category] = i
    lost = {pair for places in holders.values() if len(places) > 1 for pair in _repeats(places, drafts, sample)}
    return [np.array([i for i in places if (c, i) not in lost][:most], np.int64) for c, places in enumerate(kept)]


def _worthwhile(draft: Draft, confidences: Array, reach: Reach, least: float, terms: Terms) -> list[int]:
    """The rules with enough worth, less those that fire only where a single term with as much confidence does."""
    order = np.argsort(-draft.worths, kind="stable")
    is_worthwhile = (reach.relative_worths(draft) >= least) & (reach.needs_fragments | ~draft.is_fragment)
    places = order[is_worthwhile[order]].tolist()
    plain = {draft.rules[i][0]: i for i in places if len(draft.rules[i]) == 1}

    def is_overtaken(i: int) -> bool:
        wider = (plain[part] for term in draft.rules[i] for part in terms.within(term) if plain.get(part, i) != i)
        return any(confidences[j] >= confidences[i] for j in wider)

    return [i for i in places if not is_overtaken(i)]


def _repeats(places: dict[int, int], drafts: list[Draft], sample: Sample) -> set[tuple[int, int]]:
    """Where a category and its ancestors have one rule, those that give it up. `places` has its place in each."""
    taxonomy, lost = sample.taxonomy, set[int]()
    right = {category: drafts[category].counts[i, 0] for category, i in places.items()}
    is_name = {category: drafts[category].worths[i] == NAME_WORTH for category, i in places.items()}
    for category in sorted(places, key=lambda each: -taxonomy.levels[each]):
        above = taxonomy.with_ancestors(taxonomy.parents[category]) & places.keys() - lost
        rivals = [each for each in above if sample.own_sizes[each]]  # a parent that is no label needs no rule
        is_rightful = all(not is_name[each] and right[category] >= _CHILDS_SHARE * right[each] for each in rivals)
        if category not in lost:
            lost |= above if is_name[category] or is_rightful else {category}
    return {(category, places[category]) for category in lost}
