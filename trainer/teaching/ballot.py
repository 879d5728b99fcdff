"""The pairs of a document and a category that are put to the vote, and what each voter says of them.

The voters are the teacher, the categories' names, and the labelled documents: both directly, and through the rules that
were learned from them alone. Later rounds add the documents that the vote has placed so far.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, vstack

from ...dsl.native.arrays import Array, lists_by, lists_of, matrix_of
from ..indexing.sample import Sample
from ..indexing.teacher import centred, unit
from .likeness import dense_likeness, fits, likeness, nearest, out_of_scope
from .material import Vectors, ancestry, blocks_of, highest, mentions, values_at, weighted_terms

Features = dict[str, Array]

_NEAREST = 12  # categories, that the teacher puts forward for a document; other voters add half as many each
_LEAST_AKIN, _MOST_AKIN = 0.15, 50  # the cosine from which a word speaks for a category, and for how many it may
_LEAST_SCORE, _CLAIM = 0.03, 0.6
_UNRELATED = 0.2  # the cosine of two names
_BREADTHS = (0.15, 0.4)  # what corpora of one subject a document reach, and what those of four do
_REAL_WEIGHT = 4  # of a labelled document, beside one that the vote is sure of


class Knowledge(NamedTuple):
    """What one vote may know of the labels."""

    seen: Array
    """By document: whether its labels are known."""
    judged: Array
    """The documents for which this vote puts categories forward."""
    scores: csr_matrix | None
    """By document and category: the score from the rules that the seen documents gave."""


class Ballot:
    """The pairs are in the order of their categories. Several votes share them, each with a Knowledge of its own."""

    def __init__(self, sample: Sample, vectors: Vectors, votes: Sequence[Knowledge]) -> None:
        taxonomy, self._count = sample.taxonomy, len(sample.taxonomy.ids)
        self._vectors, self._terms, self._above = vectors, weighted_terms(sample), ancestry(taxonomy)
        self._centred, self._names = centred(vectors.documents), centred(vectors.categories)
        self._shares = 1 / np.bincount(sample.families)[sample.families]
        self._labels = matrix_of(sample.labels.given, self._count)
        self._children = matrix_of(lists_of(taxonomy.children), self._count)
        self._is_inner = np.diff(self._children.indptr) > 0
        self._named = mentions(sample, [(c, rule) for c, names in enumerate(sample.names) for rule in names.rules])
        self._akin, self._neighbours = _akin_words(vectors), nearest(self._centred)
        self._fits = fits(vectors, self._neighbours)
        blocks = (part for vote in votes for part in self._pairs(vote))
        parts = list(map(np.concatenate, zip(*blocks, strict=True)))
        order = np.lexsort(parts[:2])
        self.documents, self.categories, self.is_put_forward, *said = (each[order] for each in parts)
        self.is_label = self._at(self._labels) > 0
        self._lists = lists_by(self.categories, self.documents, self._count)
        self._fixed = self._fixed_features(said[0], said[1], np.array([not parents for parents in taxonomy.parents]))

    def _pairs(self, vote: Knowledge) -> Iterator[tuple[Array, ...]]:
        """For blocks of documents: the pairs, whether a voter put each forward, and what the teacher says of it."""
        (documents, categories, words, word_terms), seen = self._vectors, self._labels[vote.seen]
        sizes = np.bincount(seen.indices, minlength=self._count)
        middle = words.mean(axis=0)
        spread = np.cov(words.T, bias=True)
        is_possible = ~self._is_inner | (sizes > 0) | (self._inner_share(sizes) > 0.02)
        examples, commonest = unit(seen.T @ self._centred[vote.seen]), highest(sizes[None], 3)[0] & (sizes > 0)
        for block in blocks_of(vote.judged, self._count):
            own = documents[block]
            cosines, akin = own @ categories.T, np.sqrt((self._terms[block][:, word_terms] @ self._akin).toarray())
            is_chosen = highest(np.where(is_possible, cosines, -1), _NEAREST) | (self._named[block].toarray() > 0)
            is_chosen |= highest(akin * is_possible, _NEAREST // 2) & (akin > 0)
            if vote.scores is not None:
                is_chosen |= highest(self._centred[block] @ examples.T - (sizes == 0), _NEAREST // 2) | commonest
                is_chosen |= vote.scores[block].toarray() > _LEAST_SCORE
            is_chosen &= is_possible
            rows, columns = np.nonzero(is_chosen | (self._labels[block].toarray() > 0))
            # How far a name stands out among all the corpus's words is the same measure for any teacher.
            deviations = np.sqrt(np.maximum(((own @ spread) * own).sum(axis=1), 1e-9))
            standing = (cosines[rows, columns] - (own @ middle)[rows]) / deviations[rows]
            yield block[rows], columns, is_chosen[rows, columns], standing, akin[rows, columns]

    def _fixed_features(self, standing: Array, akin: Array, is_root: Array) -> Features:
        gap, prominence = self._gap(standing), self._at(self._named)
        is_named, akin = prominence > 0, akin / max(self.most(akin).mean(), 1e-9)
        # A name that the teacher seldom agrees with, where it occurs, has another sense in this corpus.
        agreeing, named = (np.bincount(self.categories, is_named * each, self._count) for each in (np.exp(gap), 1))
        return {
            "bias": np.ones(len(gap)),
            "teacher": standing - 3,
            "teacher's gap": gap,
            "teacher's doubt": np.log(np.bincount(self.documents, np.exp(2 * gap))[self.documents] + 1e-9) / 2,
            "akin words": akin,
            "akin words' gap": self._gap(akin),
            "name": is_named,
            "name's prominence": prominence,
            "name's sense": is_named * np.log((agreeing + 0.3) / (named + 1))[self.categories],
            "name, teacher's gap": is_named * gap,
            "descendant's name": self._at(self._named @ self._above) > 0,
            "root": (is_root & self._is_inner)[self.categories],
        }

    def first_features(self, vote: Knowledge) -> Features:
        sizes = np.bincount(self._labels[vote.seen].indices, minlength=self._count)
        own, total = sizes[self.categories], max(sizes.sum(), 1)
        inner = self._is_inner[self.categories] * (own == 0) * np.log(self._inner_share(sizes))
        features = self._fixed | {"inner": inner}
        if vote.scores is None:
            return features
        scores, weights = self._at(vote.scores), (self.is_label & vote.seen[self.documents]) * 1.0
        examples = 5 * dense_likeness(self._centred, self._lists, weights)
        return features | {
            "rules": np.log(np.maximum(scores, 0.01) / (1.01 - scores)),
            "rules' gap": self._gap(scores),
            "children's rules": np.minimum(self._at(vote.scores @ self._children.T), 1),
            "examples": examples,
            "examples' gap": self._gap(examples),
            "examples' terms": 3 * np.sqrt(likeness(self._terms, self._lists, weights)),
            "no example": own == 0,
            "share of unseen": (own == 0) * np.log(max(0.02, np.count_nonzero(sizes == 1) / total)),
            "number of examples": np.log((own + 0.5) * max(np.count_nonzero(sizes), 1) / total),
            "labels a document": np.full(len(own), np.log(total / max(vote.seen.sum(), 1))),
        }

    def later_features(self, vote: Knowledge, chances: Array) -> Features:
        """What the other documents say of each pair, after a round that gave these chances."""
        is_seen = vote.seen[self.documents]
        chances = np.where(is_seen, 0, chances * self.is_put_forward)
        around = self._neighbours @ self.matrix(np.where(is_seen, self.is_label, chances))
        of_vote = (chances > 0.05) * chances**2 * self._shares[self.documents]
        weights = np.where(is_seen, _REAL_WEIGHT * self.is_label, of_vote)
        alike = 5 * dense_likeness(self._centred, self._lists, weights)
        alike_terms = 3 * np.sqrt(likeness(self._terms, self._lists, weights))

        def of_others(keys: Array, values: Array) -> Array:
            return np.maximum(np.bincount(keys, values)[keys] - values, 0)

        is_best, rivals = (chances == self.most(chances)) & (chances > 0), np.log1p(of_others(self.documents, chances))
        leaders = np.zeros(len(self._shares), np.int64)
        leaders[self.documents[is_best]] = self.categories[is_best]
        is_also_named = self._fixed["name"] & self.is_put_forward & ~is_best
        breadth = self._breadth(is_also_named, is_best, leaders, alike)
        return {
            "peers": alike,
            "peers' gap": self._gap(alike),
            "peers' terms": alike_terms,
            "peers' terms' gap": self._gap(alike_terms),
            "few peers": 1 / (1 + of_others(self.categories, weights)),
            "share of peers": np.log((of_others(self.categories, chances) + 0.5) / len(vote.seen)) + 5,
            "rivals": rivals,
            "rivals, breadth": rivals * breadth,
            "other name, breadth": is_also_named * breadth,
            "best": is_best,
            "second subject": 5 * self._second_subjects(is_best, leaders),
            "neighbours": np.sqrt(self._at(around)),
            "neighbours' siblings": np.sqrt(np.minimum(self._at(around @ self._children.T @ self._children), 1)),
        }

    def _breadth(self, is_also_named: Array, is_best: Array, leaders: Array, alike: Array) -> float:
        """From 0 to 1, how far the corpus's documents have several subjects. `leaders` has the best category of each.

        They do if they name categories that are unlike their best one, and also resemble those categories' documents.
        """
        pairs, names = np.flatnonzero(is_also_named), self._names
        parts = blocks_of(pairs, names.shape[1])
        kinships = (np.einsum("ij,ij->i", names[leaders[self.documents[p]]], names[self.categories[p]]) for p in parts)
        total = sum(float(alike[p][each < _UNRELATED].sum()) for p, each in zip(parts, kinships, strict=True))
        return float(np.interp(total / max(float(alike[is_best].sum()), 1), _BREADTHS, (0, 1)))

    def _second_subjects(self, is_best: Array, leaders: Array) -> Array:
        """How near a category is to the part of a document that its best category's documents do not share.

        That tells a second subject from a category that merely resembles the first.
        """
        middles = unit(self.matrix(is_best * 1.0).T @ self._centred)[leaders]
        rests = unit(self._centred - np.einsum("ij,ij->i", self._centred, middles)[:, None] * middles)
        names, cosines = self._names, np.zeros(len(is_best))
        for pairs in blocks_of(np.flatnonzero(~is_best), names.shape[1]):
            cosines[pairs] = np.einsum("ij,ij->i", rests[self.documents[pairs]], names[self.categories[pairs]])
        return np.maximum(cosines, 0)

    def out_of_scope(self, vote: Knowledge) -> Array:
        """Which documents belong nowhere. One that names a category, or that the rules are sure of, never does."""
        is_far = out_of_scope(self._fits, vote.seen & (np.diff(self._labels.indptr) > 0))
        for claims in (each for each in (self._named, vote.scores) if each is not None):
            is_far &= claims.max(axis=1).toarray().ravel() < _CLAIM
        return is_far

    def matrix(self, values: Array) -> csr_matrix:
        """A value for each pair, by document and category."""
        return csr_matrix((values, (self.documents, self.categories)), self._labels.shape)

    def _at(self, matrix: csr_matrix) -> Array:
        return values_at(matrix, self.documents, self.categories)

    def most(self, values: Array) -> Array:
        """For each pair, the highest value among its document's pairs that were put forward."""
        most = np.full(len(self._shares), values.min(initial=0))
        np.maximum.at(most, self.documents[self.is_put_forward], values[self.is_put_forward])
        return most[self.documents]

    def _gap(self, values: Array) -> Array:
        return np.minimum(values - self.most(values), 0)

    def _inner_share(self, sizes: Array) -> float:
        """About the share of labels that are parents."""
        return (sizes[self._is_inner].sum() + 0.1) / (sizes.sum() + 1)


def _akin_words(vectors: Vectors) -> csr_matrix:
    """By word and category: by how much the word is more like the category than most are."""
    words, categories = centred(vectors.words), centred(vectors.categories)
    blocks = (each @ categories.T - _LEAST_AKIN for each in blocks_of(words, len(categories)))
    return csr_matrix(vstack([csr_matrix(each * ((each > 0) & highest(each, _MOST_AKIN))) for each in blocks]))
