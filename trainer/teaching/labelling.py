"""Labels the documents that nobody has labelled, once with all that is known and once for each split."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, vstack

from ...corpus.documents.labels import Labels, with_ancestors
from ...corpus.parallel.workers import Workers
from ...dsl.folder.weights import Weights
from ...dsl.native.arrays import Array, Lists, matrix_of
from ..fitting.decisions import notable
from ..fitting.trial import Trial
from ..indexing.sample import Sample, Split
from ..learned import Learned
from .ballot import Ballot, Knowledge
from .material import Vectors
from .vote import chances_of

_LIKELY, _LEAST_BEST = 0.35, 0.12  # the chance that makes a label, and that which a document's best category needs
_RARE, _FAVOUR = 30, 0.3  # a category that expects fewer documents has its chances raised, by this power
# A category also gets its likeliest documents, unless they are far likelier elsewhere.
_MOST_FIRSTS, _FIRSTS_EACH, _LEAST_CHANCE, _LEAST_OF_BEST = 20, 1.5, 0.04, 0.25
_CONFIDENT = 0.8

_STAGE = "Labelling the documents"


class Ruling(NamedTuple):
    """The documents on which a rule of people's fires, and the categories that it gives or forbids."""

    documents: Array
    categories: Sequence[int]
    strength: float
    """0 for a `never` rule."""


def votes_of(
    whole: Sample, is_open: Array, known: tuple[Sample, Sequence[Split], Learned] | None, workers: Workers
) -> list[Knowledge]:
    """One vote for each split of the known documents, and then one for all of them."""
    everyone, judged = np.arange(len(is_open)), np.flatnonzero(is_open)
    if not known:
        return [Knowledge(np.zeros(len(is_open), bool), judged, None)]
    sample, splits, learned = known

    def scores(trial: Trial, weights: Weights) -> csr_matrix:
        parts = trial.on(whole).scored(workers, weights, lambda scored: notable(scored.scores), learned.decision)
        return csr_matrix(vstack([matrix_of(Lists(*each[:2]), len(weights.seen), each.scores) for each in parts]))

    parts = [(fitted, np.intersect1d(held_out.members, sample.members)) for fitted, held_out in splits]
    parts.append((sample, judged))
    trials = [*learned.trials, (Trial(learned.rules, learned.cues, whole), learned.weights)]
    return [
        Knowledge(np.isin(everyone, seen.members), documents, scores(*trial))
        for (seen, documents), trial in zip(parts, trials, strict=True)
    ]


def labelled(
    whole: Sample, is_open: Array, vectors: Vectors, votes: list[Knowledge], rulings: Sequence[Ruling], workers: Workers
) -> list[Sample]:
    """For each vote: the known documents, and the open ones that it could label or found to belong nowhere."""
    workers.report(_STAGE, 0)
    ballot, samples = Ballot(whole, vectors, votes), []
    for vote, chances in zip(votes, chances_of(ballot, votes, lambda done: workers.report(_STAGE, done)), strict=True):
        new = labels_of(ballot, chances, is_open, rulings)
        is_member = votes[-1].seen | (np.diff(new.indptr) > 0) | (ballot.out_of_scope(vote) & is_open)
        both = csr_matrix(new + matrix_of(whole.labels.given, len(whole.taxonomy.ids))).sorted_indices()
        given = Lists(both.indptr.astype(np.int64), both.indices.astype(np.int32))
        labels = Labels(given, with_ancestors(given, whole.taxonomy))
        samples.append(replace(whole, members=np.flatnonzero(is_member).astype(np.int32), labels=labels))
    return samples


def labels_of(ballot: Ballot, chances: Array, is_open: Array, rulings: Sequence[Ruling]) -> csr_matrix:
    """By document and category. People's confident rules have the last word."""
    chances = chances * is_open[ballot.documents]
    expected = np.bincount(ballot.categories, chances)[ballot.categories]
    chances = chances * np.maximum(1, _RARE / (expected + 3)) ** _FAVOUR
    best, ranks = ballot.most(chances), np.empty(len(chances))
    firsts = np.searchsorted(ballot.categories, ballot.categories)
    ranks[np.lexsort((-chances, ballot.categories))] = np.arange(len(ranks)) - firsts
    is_label = (chances > _LIKELY) | ((chances == best) & (chances > _LEAST_BEST))
    is_first = ranks < np.minimum(_MOST_FIRSTS, _FIRSTS_EACH * expected)
    is_label |= is_first & (chances > np.maximum(_LEAST_CHANCE, _LEAST_OF_BEST * best))
    labels = ballot.matrix(is_label * 1.0)
    confident = [(each, 1) for each in rulings if each.strength >= _CONFIDENT]
    signed = confident + [(each, -1e9) for each in rulings if not each.strength]
    pairs = [(d[is_open[d]], category, sign) for (d, categories, _), sign in signed for category in categories]
    if pairs:
        documents, *others = zip(*pairs, strict=True)
        categories, signs = (np.repeat(each, list(map(len, documents))) for each in others)
        labels = labels + csr_matrix((signs, (np.concatenate(documents), categories)), labels.shape)
    return csr_matrix(labels > 0, dtype=np.float32)
