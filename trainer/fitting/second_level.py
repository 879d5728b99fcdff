"""Chooses β, k and the weight of the vote on held-out documents, and gathers the neighbour index."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ...corpus.parallel.workers import PerThread, Workers
from ...dsl.compiler.neighbours import compile_neighbours
from ...dsl.engine.decide import Decider
from ...dsl.engine.decisions import SINGLE
from ...dsl.engine.neighbours import search_scratch
from ...dsl.engine.regions import Placement
from ...dsl.engine.scores import Scores
from ...dsl.engine.second_level import count_votes, find_voters, revise
from ...dsl.folder.neighbours import Neighbours
from ...dsl.native.arrays import Array, Lists, read_only, starts_of, take_lists
from ..indexing.sample import Sample, Split
from .decisions import Decision, Judge
from .regions import Tally

BETAS, KS, VOTE_WEIGHTS = (0.7, 0.8, 0.9, 0.95), (5, 15, 45), (0.25, 0.5, 0.75, 1.0)

PRICE_OF_DOUBT = 0.03  # in merit, of sending every document to the second level
_SLICE = 256
_STAGE = "Trying the second level"


class SecondLevel(NamedTuple):
    beta: float
    k: int
    vote_weight: float
    scores: Scores
    """The held-out ones, as it revises them."""


def choose_second_level(
    judge: Judge,
    tally: Tally,
    splits: Sequence[Split],
    decision: Decision,
    merit: Callable[[Scores], float],
    betas: Sequence[float],
    workers: Workers,
) -> SecondLevel:
    workers.report(_STAGE, 0)
    decider = judge.decider(decision)
    firsts = starts_of(np.array([len(split.held_out) for split in splits])).tolist()
    voters = [_Voting(split, judge, first, decider) for split, first in zip(splits, firsts, strict=False)]

    def best_at(beta: float) -> tuple[float, SecondLevel]:
        regions = read_only(tally.regions(beta))
        placed, settings = judge.placed(decision, regions), list(product(range(len(KS)), VOTE_WEIGHTS))
        votes = np.concatenate([part for each in voters for part in each.votes(placed, workers)], axis=1)

        def revised(i: int) -> Scores:
            return revise(judge.scores, placed, votes[settings[i][0]], settings[i][1], decider, regions)

        merits = workers.map(lambda i: merit(revised(i)), range(len(settings)))
        k, weight = settings[best := int(np.argmax(merits))]
        workers.report(_STAGE, (betas.index(beta) + 1) / len(betas))
        level = SecondLevel(beta, KS[k], weight, revised(best))
        return merits[best] - PRICE_OF_DOUBT * placed.is_doubtful.mean(), level

    return max(map(best_at, betas), key=lambda pair: pair[0])[1]


class _Voting:
    """The documents that a split learned from, as voters on those that it holds out: the judge's from `first` on."""

    def __init__(self, split: Split, judge: Judge, first: int, decider: Decider) -> None:
        (fitted, self._held_out), self._judge, self._first, self._decider = split, judge, first, decider
        neighbours, terms = _documents(fitted, KS[-1], 1.0)
        is_single = decider.decision == SINGLE
        self._index = read_only(compile_neighbours(neighbours, terms, len(fitted.terms), fitted.taxonomy, is_single)[0])

    def votes(self, placed: Placement, workers: Workers) -> list[Array]:
        """For each slice of the documents, a row of votes for each of KS."""
        sample, (starts, categories, scores) = self._held_out, self._judge.scores

        searches = PerThread(lambda: search_scratch(self._index))

        def vote(start: int) -> Array:
            terms, values, _, lengths = sample.matrix.take(sample.members[start : start + _SLICE])
            first = self._first + start
            bounds = starts[first : first + len(lengths) + 1]
            rows = slice(bounds[0], bounds[-1])
            own = Scores(bounds - bounds[0], categories[rows], scores[rows])
            where = Placement(placed.regions[rows], placed.is_doubtful[first : first + len(lengths)])
            tables = self._decider, self._judge.hierarchy.parents, self._index
            voters = find_voters(terms, values.astype(np.float64), own, where, *tables, searches.get())
            return np.stack([count_votes(voters, k) for k in KS])

        return workers.map(vote, range(0, len(sample), _SLICE))


def neighbours_of(sample: Sample, level: SecondLevel) -> Neighbours:
    """The sample's documents as a neighbour index, with their numbers as ids."""
    return _documents(sample, level.k, level.vote_weight)[0]


def _documents(sample: Sample, k: int, vote_weight: float) -> tuple[Neighbours, Array]:
    """An index of the words, and pairs of unspaced characters, that several documents hold; and their numbers."""
    (spelled, _), _, is_unspaced, *_ = sample.terms.vocabulary
    (starts, terms), values, _, _ = sample.matrix.take(sample.members)
    is_shared = (np.bincount(terms, minlength=len(is_unspaced)) > 1) & sample.terms.vocabulary.is_rule
    is_short = np.diff(spelled) <= 1 + is_unspaced
    kept = (is_shared & is_short & (np.arange(len(is_shared)) < sample.terms.learnable))[terms]
    used, places = np.unique(terms[kept], return_inverse=True)
    words = [" ".join(sample.terms[term].words) for term in used.tolist()]
    rows, hundredths = Lists(starts_of(kept)[starts], places), np.ceil(100 * values[kept]).astype(np.int32)
    ids, labels = list(map(str, sample.members.tolist())), take_lists(sample.labels.given, sample.members)
    return Neighbours(k, vote_weight, ids, labels, words, rows, hundredths), used
