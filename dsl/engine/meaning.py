"""The vote by meaning: the examples, and the centres of categories, whose vectors are nearest to a doubtful document's.

A logistic regression then weighs a category's share of either kind of voter against its first-level score.
"""

from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, row_of_each, starts_of, take_lists, take_rows
from ..native.jit import inline, kernel
from .decisions import FLAT, TOP_DOWN
from .scores import Scores
from .second_level import Voters

FEATURES = ("bias", "first_level", "centres", "neighbours", "log_neighbours", "log_size")
NEAREST = 40

_SHARPNESS = 22  # a voter counts e times as much for each 1 / 22 of cosine
_LEAST_CENTRES, _LEAST_NEIGHBOURS, _LEAST_SCORE = 1e-4, 1e-2, 1e-5  # which keep the logarithms finite
_SETTLING_CLAIM = 0.8
_NAMED_IN_REASONS = 5
_FAR = -9.0  # the similarity that fills the places of missing voters


class Points(NamedTuple):
    """Examples, or centres."""

    vectors: Array  # int8: one after another
    scales: Array  # float32: what gives each a length of 1
    labels: Lists  # those that it was given, and then their ancestors


class MeaningIndex(NamedTuple):
    least_doubt: float  # from which a document is put to the vote
    weights: Array  # float64, beside FEATURES
    mean: Array  # float32: what is taken off every vector. It is empty where there is no such vote.
    examples: Points
    centres: Points
    sizes: Array  # float64, by category: its examples, with those of its descendants
    checksums: Array  # int64: those of the examples' texts, sorted


class Nearest(NamedTuple):
    """A row for each document, the nearest first."""

    points: Array  # int32
    similarities: Array  # float32


class Likeness(NamedTuple):
    """What the second level found for some documents of a slice."""

    documents: Array  # sorted
    examples: Nearest
    centres: Nearest


@kernel
def doubts_of(scores: Scores, claims: Array, shares: Array, decision: int) -> Array:
    """By document: the chance that its best label is wrong, or that another one's score misleads, if that is higher.

    `claims` is beside the scores. Where one tag can bar another, a winner with a confident rule's claim
    leaves no doubt.
    """
    doubts = np.empty(len(scores.starts) - 1)
    for d in range(len(doubts)):
        best = closest = claim = 0.0
        for row in range(scores.starts[d], scores.starts[d + 1]):
            score = scores.scores[row] * (shares[scores.categories[row]] > 0)
            if decision == TOP_DOWN or score > best:
                claim = max(claims[row], claim * (decision == TOP_DOWN))
            best, closest = max(best, score), max(closest, min(score, 1 - score))
        doubts[d] = 0.0 if decision != FLAT and claim >= _SETTLING_CLAIM else max(1 - best, closest)
    return doubts


def rounded(vectors: Array) -> Array:
    """Rows of int8 with the same directions."""
    largest = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-9)
    return np.round(127 * vectors / largest).astype(np.int8)


def scales_of(vectors: Array) -> Array:
    return (1 / np.sqrt(np.maximum(np.einsum("ij,ij->i", vectors, vectors, dtype=np.int32), 1))).astype(np.float32)


def search(vectors: Array, index: MeaningIndex, is_inside: Array | None = None) -> tuple[Nearest, Nearest]:
    """The nearest examples and centres. `is_inside` says by category whose points may vote."""
    queries = rounded(vectors.astype(np.float32) - index.mean)

    def among(points: Points) -> Nearest:
        count, (starts, labels) = len(points.scales), points.labels
        may_vote = np.ones(count, bool) if is_inside is None else np.diff(starts_of(is_inside[labels])[starts]) > 0
        table = points.vectors.reshape(count, len(index.mean))
        return Nearest(*_nearest(queries.astype(np.int16), scales_of(queries), table, points.scales, may_vote))

    return among(index.examples), among(index.centres)


@kernel
def _nearest(queries: Array, lengths: Array, vectors: Array, scales: Array, may_vote: Array) -> tuple[Array, Array]:
    """Sums of whole numbers are exact, so no result depends on the processor. Of equals, the earlier point counts."""
    points = np.zeros((len(queries), NEAREST), np.int32)
    similarities = np.full((len(queries), NEAREST), _FAR, np.float32)
    for point in range(len(vectors)):
        for q in range(len(queries) * may_vote[point]):
            similarity = np.float32(_dot(queries[q], vectors[point])) * scales[point] * lengths[q]
            if similarity > similarities[q, NEAREST - 1]:
                place = NEAREST - 1
                while place and similarities[q, place - 1] < similarity:
                    points[q, place], similarities[q, place] = points[q, place - 1], similarities[q, place - 1]
                    place -= 1
                points[q, place], similarities[q, place] = point, similarity
    return points, similarities


@inline
def _dot(query: Array, vector: Array) -> int:
    total = np.int32(0)
    for i in range(len(vector)):
        total = np.int32(total + np.int32(query[i]) * np.int32(vector[i]))
    return int(total)


def features_of(scores: Scores, likeness: Likeness, index: MeaningIndex) -> tuple[Array, Array]:
    """The rows of the scores that belong to the documents of `likeness`, and the FEATURES of each."""
    from scipy.special import logit

    starts, rows = take_rows(scores.starts, likeness.documents)
    categories, first = scores.categories[rows], np.clip(scores.scores[rows], _LEAST_SCORE, 1 - _LEAST_SCORE)
    keys = row_of_each(starts).astype(np.int64) << 32 | categories
    centres = _shares(likeness.centres, index.centres, keys)
    neighbours = _shares(likeness.examples, index.examples, keys)
    columns = logit(first), np.log(centres + _LEAST_CENTRES), neighbours
    columns += np.log(neighbours + _LEAST_NEIGHBOURS), np.log(index.sizes[categories] + 1)
    return rows, np.stack([np.ones(len(rows)), *columns], axis=1)


def _votes(nearest: Nearest, points: Points) -> tuple[Array, Array]:
    """Each vote's document and category as one number, and the place in `nearest` of the point that casts it."""
    starts, categories = take_lists(points.labels, nearest.points.ravel())
    places = row_of_each(starts).astype(np.int64)
    return places // nearest.points.shape[1] << 32 | categories, places


def _shares(nearest: Nearest, points: Points, keys: Array) -> Array:
    """For each pair of a document and a category, the category's share of the votes."""
    weights = np.exp(_SHARPNESS * nearest.similarities.astype(np.float64)) * (nearest.similarities > _FAR)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    votes, places = _votes(nearest, points)
    pairs, found = np.unique(np.append(keys, votes), return_inverse=True)
    return np.bincount(found[len(keys) :], weights.ravel()[places], len(pairs))[found[: len(keys)]]


def revised(scores: Scores, claims: Array, seen: Array, rows: Array, features: Array, weights: Array) -> Scores:
    """No score falls below what a rule claims. One of 0 stays, and so does that of a category that was never fitted."""
    from scipy.special import expit

    first, values = scores.scores[rows], scores.scores.copy()
    voted = expit((features * weights).sum(axis=1).clip(-50, 50))
    is_open = (first > 0) & (seen[scores.categories[rows]] > 0)
    values[rows] = np.where(is_open, np.maximum(voted, np.minimum(first, claims[rows])), first)
    return Scores(scores.starts, scores.categories, values)


def voters_of(scores: Scores, likeness: Likeness, index: MeaningIndex) -> Voters:
    """The nearest few examples, beside each score of the documents that were put to the vote."""
    named = Nearest(*(each[:, :_NAMED_IN_REASONS] for each in likeness.examples))
    starts, rows = take_rows(scores.starts, likeness.documents)
    owners = row_of_each(starts).astype(np.int64)
    at, ranks = np.nonzero(named.similarities[owners] > _FAR)
    votes, places = _votes(named, index.examples)
    members = places << 32 | votes & 0xFFFFFFFF
    are_members = np.isin((owners[at] * _NAMED_IN_REASONS + ranks) << 32 | scores.categories[rows[at]], members)
    bounds = starts_of(np.bincount(rows[at], minlength=len(scores.scores)))
    return Voters(bounds, named.points[owners[at], ranks], named.similarities[owners[at], ranks], are_members)


def with_nearest_centres(categories: Lists, likeness: Likeness, index: MeaningIndex, count: int) -> Lists:
    """Add to each document's list the categories of its `count` nearest centres."""
    points, similarities = (each[:, :count] for each in likeness.centres)
    asked, ranks = np.nonzero(similarities > _FAR)
    starts, labels = index.centres.labels
    owners = np.append(row_of_each(categories.starts), likeness.documents[asked])
    items = np.append(categories.items, labels[starts[points[asked, ranks]]])[np.argsort(owners, kind="stable")]
    return Lists(starts_of(np.bincount(owners, minlength=len(categories.starts) - 1)), items)
