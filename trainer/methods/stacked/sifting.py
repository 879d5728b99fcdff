"""Keeps the drafted rules that earn their line, each in one category of a branch."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....dsl.native.arrays import Array
from ...learners.tallies import FAMILIES, RIGHT, WRONG
from ...matrix.terms import Terms
from ...stages.learned import LearnedRule, Literals, written_confidence
from ...stages.sample import Sample
from .confidence import Expectations, Traits
from .drafts import least_support
from .reach import Reach

# A rule's yield is the share of its category's new documents that only it reaches, times the root of its confidence.
_LEAST_WORTH = 0.0015  # of the yield, times the root of the category's documents in tens
_WELL_FOUNDED, _LEAST_YIELD = 2.9, 0.004  # on fewer families, a rule may be an accident, and needs this yield
_SETTLING_ROUNDS = 3
_PARENTS_GAIN = 2  # documents that a parent's rule must add to those that its descendants reach
_LOYALTY = 3.0  # a folder's rule stays with so much less worth, and a newcomer needs so much more
_FEW_DOCUMENTS = 5  # with more, a name that none of them holds is no rule
_LEAST_NAME_CONFIDENCE = 0.02
_LEAST_UNSCORED_CONFIDENCE = 0.3  # for a category without documents, whose rules tag by themselves
_CLEARLY = 0.15  # the gain in precision for which a narrower rule may join a plainer one
_CHILDS_SHARE = 0.3  # of an ancestor's right matches, with which a rule belongs to the descendant


class Rules(NamedTuple):
    """One sample's rules, in the order of their categories."""

    literals: list[Literals]
    categories: Array
    counts: Array  # right and wrong matches
    confidences: Array
    traits: Array
    is_name: Array

    def take(self, places: Array) -> "Rules":
        return Rules([self.literals[i] for i in places.tolist()], *(column[places] for column in self[1:]))

    def by_category(self, count: int) -> list[list[LearnedRule]]:
        rules: list[list[LearnedRule]] = [[] for _ in range(count)]
        columns = self.categories.tolist(), self.counts.tolist(), self.confidences.tolist()
        for literals, category, (tp, fp), confidence in zip(self.literals, *columns, strict=True):
            rules[category].append(LearnedRule(literals, tp, fp, written_confidence(confidence)))
        return rules


def sift(traits: Traits, expected: Expectations, sample: Sample, most: int, is_final: bool, has_cues: bool) -> Rules:
    """Only the final sample's rules have to win their place from those that the folder has."""
    rules = Rules(
        traits.rules,
        traits.categories,
        traits.tallies[:, [RIGHT, WRONG]].astype(np.int64),
        expected.confidences(traits),
        traits.features(),
        traits.is_name,
    )
    (tp, fp), confidences, sizes = rules.counts.T, rules.confidences, sample.sizes[rules.categories]
    tenure = _tenure(rules, sample) if is_final else np.zeros(len(tp))
    bars = _LOYALTY ** -np.minimum(tenure, 1)
    yields = expected.reaches(traits) * np.sqrt(confidences) / bars
    worth = yields * np.sqrt(np.maximum(1, sizes / 10))
    is_label = sample.own_sizes[rules.categories] > 0
    support = np.array([least_support(size) for size in range(100)])[np.minimum(sizes, 99)] - (tenure > 0)
    is_kept = ((worth >= _LEAST_WORTH) | (not has_cues)) & (tp >= np.maximum(support, 1))
    is_founded = traits.tallies[:, FAMILIES] >= _WELL_FOUNDED - (tenure > 0)
    is_kept &= is_founded | (yields >= _LEAST_YIELD) | traits.is_akin | (not has_cues)
    is_borne_out = (tp > 0) | (sizes < _FEW_DOCUMENTS)
    is_kept |= traits.is_name & is_borne_out & (confidences >= _LEAST_NAME_CONFIDENCE * bars)
    is_kept &= (sizes > 0) | (fp == 0) | (confidences >= _LEAST_UNSCORED_CONFIDENCE * bars**0.3)
    is_kept |= tenure == _PINNED
    standing = tenure + traits.is_name * 0.5
    precisions = (tp + 0.5) / (tp + fp + 2) + 0.1 * standing + (tenure == _PINNED)
    is_kept &= ~needless(rules, is_kept, precisions - _CLEARLY * has_cues, precisions - 0.1 * standing, sample.terms)
    is_kept &= ~_loose_stems(rules, is_kept, tenure, sample.terms)
    is_doubted = ~(is_label | traits.is_name | (tenure == _PINNED))
    is_kept = _settled(rules, is_kept, is_doubted, tenure, sample)
    order = np.lexsort((-worth, tenure != _PINNED, rules.categories))
    order = order[is_kept[order]]
    ranks = np.arange(len(order)) - np.searchsorted(rules.categories[order], rules.categories[order])
    return rules.take(np.sort(order[ranks < most]))


_NEWCOMER, _STANDING, _PINNED = -1, 1, 2  # and 0 in a category that has no history


def _tenure(rules: Rules, sample: Sample) -> Array:
    tenures: dict[int, dict[frozenset[int], int]] = {
        category: dict.fromkeys(map(frozenset, guide.standing), _STANDING)
        | dict.fromkeys(map(frozenset, guide.pinned), _PINNED)
        for category, guide in sample.guides.items()
        if guide.has_history or guide.pinned
    }
    pairs = zip(rules.literals, rules.categories.tolist(), strict=True)
    return np.array(
        [tenures.get(c, {}).get(frozenset(rule), _NEWCOMER * sample.guide(c).has_history) for rule, c in pairs]
    )


def needless(rules: Rules, is_kept: Array, narrow_merits: Array, wide_merits: Array, terms: Terms) -> Array:
    """Which rules only fire where a plainer one of their category does, whose merit is at least as high."""
    found, places = np.zeros(len(is_kept), bool), np.flatnonzero(is_kept)
    for group in np.split(places, np.flatnonzero(np.diff(rules.categories[places])) + 1):
        stated = {i: set(rules.literals[i]) for i in group.tolist() if rules.literals[i]} if len(group) > 1 else {}
        for i, own in stated.items():
            if len(implied := own.union(*(_parts(term, terms) for term in own if term >= 0))) > 1:
                found[i] = any(j != i and stated[j] <= implied and wide_merits[j] >= narrow_merits[i] for j in stated)
    return found


def _parts(term: int, terms: Terms) -> Sequence[int]:
    starts, parts = terms.parts
    return [terms.base(term)] if terms.is_exact(term) else parts[starts[term] : starts[term + 1]].tolist()


def _loose_stems(rules: Rules, is_kept: Array, tenure: Array, terms: Terms) -> Array:
    """Which rules are a stem of which the category has an exact spelling, as `(lead)` is beside `(=lead)`."""
    keys = list(zip(rules.categories.tolist(), rules.literals, strict=True))
    exact = {
        (c, (terms.base(rule[0]),))
        for (c, rule), kept in zip(keys, is_kept, strict=True)
        if kept and terms.is_exact(rule[0])
    }
    return np.array([key in exact for key in keys], bool) & (tenure != _PINNED)


def _settled(rules: Rules, is_kept: Array, is_doubted: Array, tenure: Array, sample: Sample) -> Array:
    """Which rules stay when each is in one category of its branch, and a parent has none that adds nothing."""
    equals: dict[frozenset[int], list[int]] = defaultdict(list)
    for i in np.flatnonzero(is_kept).tolist():
        equals[frozenset(sample.terms.base(each) for each in rules.literals[i])].append(i)
    groups, reach = [each for each in equals.values() if len(each) > 1], Reach(sample, rules.literals, is_kept)
    repeats = _repeats(rules, groups, is_kept, tenure, sample)
    for _ in range(_SETTLING_ROUNDS):  # a descendant gets back an idle rule, which can leave another one idle
        gains = reach.gains(rules.categories, is_kept & ~repeats, is_doubted)
        if not (is_idle := is_doubted & (gains < _PARENTS_GAIN - tenure)).any():
            break
        is_kept = is_kept & ~is_idle
        repeats = _repeats(rules, groups, is_kept, tenure, sample)
    return is_kept & ~repeats


def _repeats(rules: Rules, groups: list[list[int]], is_kept: Array, tenure: Array, sample: Sample) -> Array:
    """Where a category and its ancestors have one rule, which of them give it up. A group lists equal rules."""
    taxonomy, owners, tp = sample.taxonomy, rules.categories.tolist(), rules.counts[:, 0]
    found = np.zeros(len(is_kept), bool)
    for places in ([i for i in group if is_kept[i]] for group in groups):
        place_of = {owners[i]: i for i in places}
        for i in sorted(places, key=lambda i: -taxonomy.levels[owners[i]]):
            lineage = () if found[i] else taxonomy.with_ancestors(taxonomy.parents[owners[i]])
            if above := [place_of[c] for c in lineage if c in place_of and not found[place_of[c]]]:
                lead = tenure[i] - tenure[above].max()
                is_rightful = rules.is_name[i] or tp[i] * _LOYALTY ** np.sign(lead) >= _CHILDS_SHARE * tp[above].max()
                stays = tenure[i] == _PINNED or (is_rightful and _PINNED not in tenure[above])
                found[above if stays else i] = True
    return found & (tenure != _PINNED)
