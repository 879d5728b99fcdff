"""Labels the documents that nobody has labelled, once with all that is known and once for each split."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_matrix, vstack

from ...dsl.folder.weights import Weights
from ...dsl.native.arrays import Array, Lists, lists_of
from ..corpus.labels import Labels, with_ancestors
from ..fitting.decisions import notable
from ..fitting.trial import Trial
from ..running.workers import Workers
from ..stages.learned import Learned
from ..stages.sample import Sample, Split
from .ballot import Ballot, Knowledge
from .lessons import Ruling, labels_of
from .material import matrix_of
from .teacher import Vectors
from .vote import chances_of

_STAGE = "Labelling the documents"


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

    parts = [
        *((fitted, np.intersect1d(held_out.members, sample.members)) for fitted, held_out in splits),
        (sample, judged),
    ]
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
    ballot, samples, parents = Ballot(whole, vectors, votes), [], lists_of(whole.taxonomy.parents)
    for vote, chances in zip(votes, chances_of(ballot, votes, lambda done: workers.report(_STAGE, done)), strict=True):
        new = labels_of(ballot, chances, is_open, rulings)
        is_member = votes[-1].seen | (np.diff(new.indptr) > 0) | (ballot.strangers(vote) & is_open)
        both = csr_matrix(new + matrix_of(whole.labels.given, len(parents.starts) - 1)).sorted_indices()
        given = Lists(both.indptr.astype(np.int64), both.indices.astype(np.int32))
        labels = Labels(given, with_ancestors(given, parents))
        samples.append(replace(whole, members=np.flatnonzero(is_member).astype(np.int32), labels=labels))
    return samples
