"""Chooses on held-out documents how many are put to the vote by meaning, and what it weighs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...corpus.parallel.workers import Workers
from ...dsl.compiler.meaning import compile_meaning
from ...dsl.engine.decisions import DECISIONS
from ...dsl.engine.meaning import FEATURES, NEAREST, Likeness, doubts_of, features_of, revised, rounded, search
from ...dsl.engine.proposals import CLAIM
from ...dsl.engine.scores import Scores
from ...dsl.folder.neighbours import Meaning, Neighbours
from ...dsl.folder.weights import Weights
from ...dsl.native.arrays import Array, joined_lists, lists_of, row_of_each, starts_of, take_lists
from ...dsl.text.fields import checksum_of
from ..indexing.sample import Sample, Split
from ..indexing.teacher import Teacher
from .decisions import Decision, Judge, notable
from .grouped_fit import thinned
from .logistic import FREE, NOT_NEGATIVE, fit_logistic
from .second_level import PRICE_OF_DOUBT
from .trial import Scored, Trial

MOST_EXAMPLES = 50_000
"""Documents in the index. It also has one example for the name of each category that is a label."""

_SHARES = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.8, 1.0)  # of the documents, that may be put to the vote
# About what real corpora give. They stand where a corpus has few held-out documents.
_PRIOR, _L2_STRENGTH = {"bias": 0.0, "first_level": 0.6, "centres": 0.2, "neighbours": 1.5, "log_neighbours": 0.2}, 10.0
_PLAIN = 0.02  # a wrong proposal with a lower score teaches little, so a sample of those will do
_STAGE = "Trying the vote by meaning"


class Vote(NamedTuple):
    """`neighbours` is None where it gains nothing."""

    neighbours: Neighbours | None
    scores: Scores
    """The held-out ones, as it revises them."""
    note: str


class _HeldOut(NamedTuple):
    """A row for each score of some held-out documents."""

    counts: Array  # by document: its rows
    doubts: Array  # by document
    categories: Array
    scores: Array
    claims: Array
    is_true: Array
    is_real: Array
    features: Array


def choose_meaning(
    judge: Judge,
    sample: Sample,
    trials: Sequence[tuple[Split, tuple[Trial, Weights]]],
    decision: Decision,
    merit: Callable[[Judge], float],
    teacher: Teacher,
    workers: Workers,
) -> Vote:
    examples = _Examples(sample, [split.held_out for split, _ in trials], judge.shares > 0, teacher)
    workers.report(_STAGE, 0)
    parts = [part for each in trials for part in _held_out(examples, *each, judge.shares, decision.name, workers)]
    held = _HeldOut(*map(np.concatenate, zip(*parts, strict=True)))
    scores, seen = Scores(starts_of(held.counts), held.categories, held.scores), judge.seen
    kept, counts = thinned(~held.is_true & (held.scores < _PLAIN), len(held.counts))
    counts = counts * (held.is_real[kept] & (held.scores[kept] > 0))
    prior = np.array([_PRIOR.get(name, 0.0) for name in FEATURES])
    bounds = np.array([FREE if name in ("bias", "log_size") else NOT_NEGATIVE for name in FEATURES])

    def tried(least_doubt: float) -> tuple[float, float, Array, Scores]:
        is_asked = (held.doubts >= least_doubt)[row_of_each(scores.starts)]
        rows, fitted = np.flatnonzero(is_asked), kept[is_asked[kept]]
        totals, truth = counts[is_asked[kept]], held.is_true[fitted]
        weights = fit_logistic(held.features[fitted], truth * totals, totals, prior, _L2_STRENGTH, bounds)
        voted = notable(revised(scores, held.claims, seen, rows, held.features[rows], weights.round(3)))
        price = PRICE_OF_DOUBT * float(np.mean(held.doubts >= least_doubt))
        return merit(judge.with_scores(voted)) - price, least_doubt, weights.round(3), voted

    limits = np.unique(np.quantile(held.doubts, 1 - np.array(_SHARES)).round(3).clip(0.001))[::-1].tolist()
    best, least_doubt, weights, voted = max(workers.map(tried, limits), key=lambda each: each[0])
    workers.report(_STAGE, 1)
    if best <= merit(judge):
        return Vote(None, judge.scores, "The vote by meaning gains nothing on held-out documents, so it has no say.")
    before, after = (each.of_real_labels() for each in (judge, judge.with_scores(voted)))
    note = (
        f"The vote by meaning reads the {np.mean(held.doubts >= least_doubt):.0%} of held-out documents that are most"
        " doubtful, which takes from 2 to 50 ms each. Over all documents, it takes first answers"
        f" from {before.first_answers():.3f} to {after.first_answers():.3f},"
        f" and micro-F1 from {before.held_out(decision).micro_f1:.3f} to"
        f" {after.held_out(decision).micro_f1:.3f}."
    )
    return Vote(examples.among(sample, least_doubt, weights), voted, note)


class _Examples:
    """The documents that the index will hold, and the vectors of those and of the held-out ones."""

    def __init__(self, sample: Sample, held_out: list[Sample], is_label: Array, teacher: Teacher) -> None:
        self._chosen, is_wanted = _chosen(sample.of_real_labels()), np.zeros(len(sample.checksums), bool)
        is_wanted[np.concatenate([self._chosen, *(each.members for each in held_out)])] = True
        self._vectors, self._place = teacher.documents(is_wanted), np.cumsum(is_wanted) - 1
        self._checksums = np.fromiter(map(checksum_of, teacher.passages(is_wanted)), np.int64)
        self._teacher, self._named = teacher, np.flatnonzero(is_label)

    def vectors(self, documents: Array) -> Array:
        return self._vectors[self._place[documents]]

    def among(self, sample: Sample, least_doubt: float = 0, weights: Array | None = None) -> Neighbours:
        """An index of the names, and of the examples that a sample has. A document's id is its number."""
        documents, named, embedder = np.intersect1d(self._chosen, sample.members), self._named, self._teacher.embedder
        vectors = np.concatenate([self.vectors(documents), self._teacher.categories[named]])
        mean = vectors.mean(axis=0, dtype=np.float64).round(4)
        labels = joined_lists(take_lists(sample.labels.given, documents), lists_of(list(named[:, None])))
        ids = [*map(str, documents.tolist()), *(f"the name of {sample.taxonomy.ids[each]}" for each in named)]
        checksums = np.append(self._checksums[self._place[documents]], np.full(len(named), -1))
        weights = np.zeros(len(FEATURES)) if weights is None else weights
        stored = mean, rounded(vectors - mean), checksums
        meaning = Meaning(embedder.name, embedder.digest, least_doubt, weights, *stored)
        return Neighbours(NEAREST, 0.0, ids, labels, [], lists_of([]), np.zeros(0, np.int32), meaning)


def _chosen(sample: Sample) -> Array:
    """One copy of each text. Past the cap, every label gets its first example before any gets its second, and so on."""
    documents = sample.members[np.unique(sample.checksums[sample.members], return_index=True)[1]]
    starts, labels = take_lists(sample.labels.given, documents)
    order, turns = np.argsort(labels, kind="stable"), np.full(len(documents), np.inf)
    np.minimum.at(turns, row_of_each(starts)[order], np.arange(len(order)) - labels[order].searchsorted(labels[order]))
    is_bare = np.isinf(turns)  # documents without a label take turns as one more label
    turns[is_bare] = np.arange(np.count_nonzero(is_bare))
    return np.sort(documents[np.argsort(turns, kind="stable")[:MOST_EXAMPLES]])


def _held_out(
    examples: _Examples, split: Split, tried: tuple[Trial, Weights], shares: Array, decision: str, workers: Workers
) -> list[_HeldOut]:
    index, (trial, weights) = compile_meaning(examples.among(split.fitted), split.fitted.taxonomy), tried

    def of_slice(scored: Scored) -> _HeldOut:
        scores, claims = scored.scores, scored.evidence[:, CLAIM].copy()
        likeness = Likeness(np.arange(len(scored.documents)), *search(examples.vectors(scored.documents), index))
        by_document = np.diff(scores.starts), doubts_of(scores, claims, shares, DECISIONS[decision])
        features = features_of(scores, likeness, index)[1].astype(np.float32)
        return _HeldOut(*by_document, *scores[1:], claims, scored.is_true, scored.is_real, features)

    return trial.scored(workers, weights, of_slice, decision)
