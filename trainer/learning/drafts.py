"""Learns one category: its cues, and the rules that could propose it.

The cues are a linear SVM. Each term that speaks for the category is drafted as a rule, beside the category's names and
BOOLLEAR's conjunctions. A rule's *worth* grows with the evidence that its terms give the category's own texts.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...dsl.native.arrays import Array, lists_of
from ...dsl.native.jit import Held
from ..indexing.rows import values_in
from ..indexing.sample import Sample
from ..learned import NO_CUES, LearnedCues, Literals, cues_of_json
from .boollear import Search, count_matches
from .cues import MOST_CUES, cue_problems, fit_cues
from .qualifiers import CLEARLY, MOST_OF_THEM, MOST_VIEWED, exact_spelling, with_exceptions
from .rules import Searcher, search_category, searchers_of
from .svm import CueProblem

NAME_WORTH = 1e9  # a name is always a rule
LEAST_WORTH = 0.002  # no corpus that we know loses reach below this, and each rule costs time in tagging
_PRECISION_POWER = 0.75  # a rule that is often wrong proposes its category for many documents, and they all cost time
_SIZE_POWER = 0.4  # a large category gets more rules than a small one, but not in proportion
_LIFT = 2  # a rule must be so much oftener right than a guess, unless a guess is often right too
_LEAST_CONJUNCTION = 5  # documents; on fewer, a search through pairs of terms finds accidents
_SPARE_PHRASE = 0.05  # new matches that a phrase or number is credited with; a word, which recurs oftener, has one
_UNEXPLAINED = 0.5  # a document whose cues sum to less gets no tag from them
_MOST_QUALIFIED = 5  # of a category's best rules; reading the others' documents would take longer than all else


class Draft(NamedTuple):
    """A category's cues, and its rules, each with a row in every array."""

    cues: LearnedCues
    rules: list[Literals]
    counts: Array  # its right and its wrong matches
    families: Array  # its right matches, where a family of near copies counts as one
    weights: Array  # what the cues give its terms
    worths: Array  # NAME_WORTH for a name

    @property
    def is_fragment(self) -> Array:
        """By rule: whether it is only part of a name, and no document bears it out."""
        return (self.counts[:, 0] == 0) & (self.worths < NAME_WORTH)


NO_DRAFT = Draft(NO_CUES, [], np.zeros((0, 2), np.int64), *np.zeros((3, 0)))


def draft_of_json(draft: list[Any]) -> Draft:
    cues, rules, counts, *columns = draft
    counts = np.array(counts, np.int64).reshape(-1, 2)
    return Draft(cues_of_json(cues), list(map(tuple, rules)), counts, *map(np.array, columns))


class Tools(NamedTuple):
    """What one thread needs."""

    searcher: Searcher
    cue_problem: Held[CueProblem]


def tools_of(sample: Sample) -> Callable[[], Tools]:
    searchers, cue_problem = searchers_of(sample), cue_problems(sample)
    return lambda: Tools(searchers(), cue_problem())


def draft_category(search: Search, most_cues: int, tools: Tools, sample: Sample, category: int) -> Draft:
    """All cues guide the rules, however few are kept. With `most_cues` of 0, a rule needs no matches of its own."""
    if (guide := sample.guide(category)).is_manual:
        return NO_DRAFT
    cues, names = fit_cues(max(most_cues, MOST_CUES), tools.cue_problem, sample, category), sample.names[category]
    kept = fit_cues(most_cues, tools.cue_problem, sample, category) if 0 < most_cues < len(cues.terms) else cues
    rules = [rule for rule in names.rules if not guide.forbids(rule)]
    named = len(rules)
    if sample.own_sizes[category] or not sample.taxonomy.children[category]:
        terms = cues.terms[(cues.weights > 0) & sample.terms.vocabulary.is_rule[cues.terms]].tolist()
        found = [*((term,) for term in terms), *_conjunctions(search, tools.searcher, sample, category)]
        known = set(map(frozenset, rules))
        rules += (rule for rule in found if frozenset(rule) not in known and not guide.forbids(rule))
    if not rules:
        return NO_DRAFT._replace(cues=kept)
    weight_of = dict(zip(cues.terms.tolist(), cues.weights.tolist(), strict=True))
    weights = np.array([sum(weight_of.get(term, 0.0) for term in rule) for rule in rules])
    counts = counts_of(rules, tools.searcher, sample, category)
    for i in np.argsort(-counts[:, 0] * weights, kind="stable")[:_MOST_QUALIFIED].tolist():
        better = exact_spelling(rules[i], counts[i], tools.searcher, sample, category)
        better = better or with_exceptions(rules[i], counts[i], cues, tools.searcher, sample, category)
        if better:
            rules[i], counts[i] = better, counts_of([better], tools.searcher, sample, category)[0]
    draft = _measured(Draft(cues, rules, counts, *[weights] * 3), named, most_cues > 0, sample, category)
    return _without_needless(draft._replace(cues=kept), search, sample, category)


def counts_of(rules: Sequence[Literals], searcher: Searcher, sample: Sample, category: int) -> Array:
    """Each rule's right and wrong matches. A document that is older than the category is neither."""
    positives, unknown, listed = sample.positives(category), sample.guide(category).unknown, lists_of(rules)
    counts = count_matches(searcher.problems[0], positives, *listed)
    if len(unknown):
        counts[:, 1] = count_matches(searcher.problems[0], np.append(positives, unknown), *listed)[:, 1]
    return counts


def background_of(rules: Sequence[Literals], sample: Sample) -> Array:
    """Each rule's matches in general text, which are at most those of its rarest term."""
    starts, literals = lists_of(rules)
    matches = np.where(literals >= 0, sample.terms.background[np.maximum(literals, 0)], np.inf)
    return np.minimum.reduceat(matches, starts[:-1])


def fired_on(rows: Array, rules: Sequence[Literals], cues: LearnedCues, sample: Sample) -> tuple[Array, Array, Array]:
    """By row and rule, whether it fires and what the cues on its terms add up to; and by row, the sum of all cues."""
    starts, literals = lists_of(rules)
    weighed = [sample.terms.weighed_as(max(literal, ~literal)) for literal in literals.tolist()]
    terms, places = np.unique(np.r_[np.maximum(literals, ~literals), weighed, cues.terms], return_inverse=True)
    of_rules, of_weights, of_cues = np.split(places, [len(literals), 2 * len(literals)])
    values, weights = values_in(sample.matrix, rows, terms), np.zeros(len(terms))
    weights[of_cues], own = cues.weights, values[:, of_rules]
    fired = np.logical_and.reduceat((own > 0) == (literals >= 0), starts[:-1], axis=1)
    sums = np.add.reduceat(own * weights[of_weights], starts[:-1], axis=1)
    return fired, sums * fired, (values * weights).sum(axis=1)


def _measured(draft: Draft, named: int, needs_novelty: bool, sample: Sample, category: int) -> Draft:
    """Fill in families and worths. The first `named` rules are names, and a person's test counts as a document."""
    cues, rules, counts, _, weights, _ = draft
    positives, (names, tests) = sample.positives(category), sample.own_examples(category)
    step = len(positives) // MOST_VIEWED + 1
    rows = np.array([*names, *tests, *positives[::step]], np.int32)
    shares = np.append(np.ones(len(names) + len(tests)), step * sample.family_shares(positives)[::step])[:, None]
    fired, evidence, sums = fired_on(rows, rules, cues, sample)
    # Words that mean something only together get no cues. Their rule is then worth what the cues leave unexplained.
    is_conjunction = np.array([sum(literal >= 0 for literal in rule) > 1 for rule in rules])
    evidence = np.maximum(evidence, np.outer(_UNEXPLAINED - sums - cues.offset, is_conjunction) * fired)
    supports, of_tests = (shares * fired).sum(axis=0), slice(len(names), len(names) + len(tests))
    precisions = supports / (supports + counts[:, 1] + 1 + background_of(rules, sample))
    worths = (shares * evidence).sum(axis=0) * precisions**_PRECISION_POWER / shares.sum() ** _SIZE_POWER
    worths[:named] = NAME_WORTH
    is_word = sample.terms.is_word[[rule[0] for rule in rules]]
    worths[named:] *= _novelty(fired, precisions, worths, is_word)[named:] if needs_novelty else 1
    worths[evidence[of_tests].argmax(axis=1)] += 1  # so that each test keeps its best rule
    counts[:, 0] += fired[of_tests].sum(axis=0)
    families = supports - fired[: len(names)].sum(axis=0)
    return Draft(cues, rules, counts, families, weights, np.minimum(worths, NAME_WORTH))


def _novelty(fired: Array, precisions: Array, worths: Array, is_word: Array) -> Array:
    """For each rule, the share of its matches that no worthier rule is expected to make.

    Boilerplate nearly always stands beside a better term, and so has hardly any. A word also counts those matches where
    it is clearly the more precise.
    """
    order, novelty = np.argsort(-worths, kind="stable"), np.empty(len(worths))
    best, bars = np.maximum.accumulate((fired * precisions)[:, order], axis=1), (precisions - CLEARLY) * is_word
    is_new = fired[:, order] & (np.pad(best[:, :-1], ((0, 0), (1, 0))) <= np.maximum(bars[order], 0))
    novelty[order] = is_new.sum(axis=0)
    return (novelty + np.where(is_word, 1, _SPARE_PHRASE)) / (fired.sum(axis=0) + 1)


def _without_needless(draft: Draft, search: Search, sample: Sample, category: int) -> Draft:
    """Drop the rules that are little better than chance, or than a plainer one.

    The plainer one goes instead if the other has all its right matches. The rule that stays inherits the worth.
    """
    terms, (right, wrong), worths = sample.terms, draft.counts.T, draft.worths.copy()
    share, is_name = sample.sizes[category] / max(len(sample), 1), worths == NAME_WORTH
    is_kept = right + 1 >= min(_LIFT * share, share + CLEARLY * (1 - share)) * (right + wrong + 1)
    is_kept &= worths >= LEAST_WORTH
    is_kept &= (right >= search.support) | (search.support <= 1)
    is_plain = [max(rule[1:], default=-1) < 0 for rule in draft.rules]
    place_of = {rule[0]: i for i, rule in enumerate(draft.rules) if is_plain[i] and (is_kept[i] or is_name[i])}
    precisions, shadowed = ((right + 0.5) / (right + wrong + 2)).tolist(), sample.names[category].shadowed
    order, best_parts = np.argsort(-worths, kind="stable"), dict[int, int]()
    for i in order[(is_kept & ~is_name)[order]].tolist():
        rule = draft.rules[i]
        for j in {place_of.get(part, i) for term in rule for part in terms.within(term)} - {i}:
            if precisions[i] < precisions[j] + CLEARLY:
                is_kept[i], worths[j] = False, max(worths[j], worths[i])
            elif right[i] == right[j] >= _LEAST_CONJUNCTION and not is_name[j]:
                is_kept[j], worths[i] = False, max(worths[j], worths[i])
        # Of a word and its parts, one is usually enough.
        if (head := terms.head(rule[0])) not in (-1, terms.weighed_as(rule[0])):
            j = place_of.get(head, i)
            j = j if j != i and right[j] >= MOST_OF_THEM * right[i] else best_parts.setdefault(head, i)
            is_kept[i], worths[j] = is_kept[i] and j == i, max(worths[j], worths[i])
        is_kept[i] &= right[i] > 0 or rule[0] not in shadowed
    kept = np.flatnonzero((is_kept | is_name) & ~np.array(list(map(sample.guide(category).forbids, draft.rules))))
    rules = [draft.rules[i] for i in kept.tolist()]
    return Draft(draft.cues, rules, draft.counts[kept], draft.families[kept], draft.weights[kept], worths[kept])


def _conjunctions(search: Search, searcher: Searcher, sample: Sample, category: int) -> list[Literals]:
    """Those of BOOLLEAR's rules that are clearly more precise than with any one of their terms left out."""
    if sample.sizes[category] < _LEAST_CONJUNCTION:
        return []
    search = search._replace(support=max(search.support, _LEAST_CONJUNCTION))
    found, kept = search_category(searcher, sample, category, search), []
    for rule in (each for each in found if sum(literal >= 0 for literal in each) > 1):
        counts = counts_of([rule, *(rule[:i] + rule[i + 1 :] for i in range(len(rule)))], searcher, sample, category)
        precisions = counts[:, 0] / (counts.sum(axis=1) + 1)
        kept += [rule] * bool(precisions[0] >= precisions[1:].max() + CLEARLY)
    return kept
