"""Weighs what the voters say into a chance for each pair of a document and a category."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit

from ...dsl.io.tsv import tsv_rows
from ...dsl.native.arrays import Array
from ..fitting.logistic import fit_logistic
from .ballot import Ballot, Features, Knowledge

ROUNDS = 3

_L2_STRENGTH = 30.0  # toward the usual weights
_SKEWS = (0.25, 10)  # the least and the most that a labelled document counts for


def chances_of(ballot: Ballot, votes: Sequence[Knowledge], report: Callable[[float], None]) -> list[Array]:
    """For each vote, the chance of each pair. The last vote sees all labels, and each other one all but a fold.

    The usual weights move toward those that fit the labels which a vote has not seen. So a voter that real labels
    contradict loses its say.
    """
    firsts, chances = [_table(ballot.first_features(vote)) for vote in votes], list[Array]()
    is_known = votes[-1].seen[ballot.documents] & ballot.is_put_forward
    unseen = [is_known & ~vote.seen[ballot.documents] for vote in votes]
    counted = [ballot.is_put_forward & ~ballot.out_of_scope(vote)[ballot.documents] for vote in votes]
    for turn in range(ROUNDS):
        report(turn / ROUNDS)
        later = [_table(ballot.later_features(*pair)) for pair in zip(votes, chances, strict=False)]
        tables = [first | more for first, more in zip(firsts, later, strict=True)] if turn else firsts
        weights = usual_weights(votes[-1].scores is not None, turn)
        if is_known.any():
            importances = _importance_weights(ballot, votes[-1].seen, weighed(tables[-1], weights) * counted[-1])
            pairs = zip(tables, unseen, strict=True)
            rows = np.concatenate([np.stack([table[name][mask] for name in weights], axis=1) for table, mask in pairs])
            truth, totals = (np.concatenate([each[mask] for mask in unseen]) for each in (ballot.is_label, importances))
            fitted = fit_logistic(rows, truth * totals, totals, np.array([*weights.values()]), _L2_STRENGTH)
            weights = dict(zip(weights, fitted.tolist(), strict=True))
        chances = [weighed(table, weights) * mask for table, mask in zip(tables, counted, strict=True)]
    report(1)
    return chances


def weighed(features: Features, weights: Mapping[str, float]) -> Array:
    return expit(sum((weight * features[name] for name, weight in weights.items()), np.zeros(len(features["bias"]))))


def _importance_weights(ballot: Ballot, is_seen: Array, chances: Array) -> Array:
    """By pair: how many documents of the corpus its labelled one stands for. People seldom label a fair sample."""
    is_example = ballot.is_label & is_seen[ballot.documents]
    examples = np.bincount(ballot.categories, is_example)
    expected = np.bincount(ballot.categories, chances * ~is_seen[ballot.documents])
    skews = (expected * examples.sum() / max(expected.sum(), 1) + 1) / (examples + 1)
    sums, counts = (np.bincount(ballot.documents, each * is_example) for each in (skews[ballot.categories], 1))
    return np.clip(np.where(counts, sums / np.maximum(counts, 1), 1), *_SKEWS)[ballot.documents]


def _table(features: Features) -> Features:
    return {name: column.astype(np.float32) for name, column in features.items()}


def usual_weights(has_labels: bool, turn: int) -> dict[str, float]:
    """By feature. The table has a column for each round without labels, and then for each with some.

    `python -m benchmarks.voters` fits it on training splits.
    """
    rows = [cells for _, cells in tsv_rows(Path(__file__).with_name("weights.txt").read_text("utf-8"))][1:]
    column = 1 + ROUNDS * has_labels + turn
    return {cells[0]: float(cells[column]) for cells in rows if cells[column] != "-"}
