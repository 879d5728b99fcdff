"""Chooses the decision and the thresholds that do best on held-out scores."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from ...corpus.evaluation.coding import TOP, Coding
from ...corpus.evaluation.measures import Outcomes, are_true, count_outcomes, wilson
from ...corpus.parallel.workers import Workers
from ...dsl.compiler.tables import compile_decider
from ...dsl.engine.census import DOCUMENTS, SCORE_SUM, UNCODED, take_census
from ...dsl.engine.decide import Decider, Selection, Tags, decide, deciding_with
from ...dsl.engine.evidence import Overrides
from ...dsl.engine.hierarchy import walk_scratch
from ...dsl.engine.ranking import label_shares, rank
from ...dsl.engine.regions import Placement, Regions, place_scores
from ...dsl.engine.scores import Scores, joined_scores
from ...dsl.engine.stack import FEATURES
from ...dsl.errors import input_error
from ...dsl.folder.record import MOST_ROOTS, Baseline
from ...dsl.folder.weights import Weights
from ...dsl.native.arrays import Array, Lists, joined_lists, read_only, starts_of, take_lists, take_rows
from ...dsl.text.scanner import Words
from ..learned import HeldOut
from ..options import Option
from .logistic import fit_logistic
from .regions import Tally, groups_of, surely_precise_from
from .trial import Trial

MIN_PRECISION = Option("min_precision", float, "Give up recall until tags are this often right.", most=1)

_LEAST_SCORE = 0.02  # lower scores are not kept; they hardly ever make a tag
_SUREST = 1 - 1e-12  # a score of 1 has no logit
_FEWEST_ERRORS = 3  # that tags must be enough to expect, for their precision to be judged by itself
_COMMON = 100  # documents; thresholds rise with a category's size up to here
_FLOORS = (*np.arange(0, 0.95, 0.02).round(2).tolist(), 0.95, 0.96, 0.97, 0.98, 0.99, 0.995, 0.999, 0.9999)


class Decision(NamedTuple):
    name: str
    thresholds: Array


def usual_thresholds(sizes: Array, common: float = 0.4, rare: float = 0.2) -> Array:
    """Rare categories get lower thresholds: one threshold for all would cost them most of their recall."""
    return np.round(rare + (common - rare) * np.minimum(1, np.log1p(sizes) / np.log(_COMMON)), 2)


class Judge:
    """Decides held-out documents as a Tagger would."""

    def __init__(
        self, trials: Sequence[tuple[Trial, Weights]], final: Weights, decision: str, workers: Workers
    ) -> None:
        """`final` is the scorer that the thresholds are for."""
        self._workers, self._final, self.seen = workers, final, final.seen
        seen = [
            (part, weights.seen)
            for trial, weights in trials
            for part in trial.scored(workers, weights, lambda scored: notable(scored.scores), decision)
        ]
        parts = [part for part, _ in seen]
        self._is_seen = np.concatenate([is_seen[part.categories] for part, is_seen in seen])
        self.scores = joined_scores(parts)
        labels = [take_lists(trial.held_out.labels.true, trial.held_out.members) for trial, _ in trials]
        self._true = joined_lists(*labels)
        self._is_real = np.concatenate([trial.held_out.is_real[trial.held_out.members] for trial, _ in trials])
        self._checksums = np.concatenate([trial.held_out.checksums[trial.held_out.members] for trial, _ in trials])
        tables, self._count = trials[0][0].tables(final, decision), len(final.seen)
        self.hierarchy = read_only(tables.hierarchy._replace(gates=np.ones(self._count, np.uint8)))
        self._decider = tables.decider
        self.shares = label_shares(np.where(final.seen, final.shares, 0), self.hierarchy.parents)
        none = Lists(np.zeros(len(self._true.starts), np.int64), np.zeros(0, np.int32))
        self._overrides = Overrides(none, none)

    def with_scores(self, scores: Scores) -> "Judge":
        """A judge of the same documents, as a second level has scored them."""
        other = copy(self)
        other.scores = scores
        return other

    def first_answers(self) -> float:
        """The share of the documents whose likeliest label is right."""
        return np.count_nonzero(self._are_true(self._ranked(1))) / max(len(self._is_real), 1)

    def _ranked(self, top: int) -> Scores:
        deciding = deciding_with(self._decider, self.hierarchy)
        return rank(self.scores, self.scores, self._overrides, self.shares, top, deciding)

    def _are_true(self, rows: Scores | Tags) -> Array:
        return are_true(Lists(rows.starts, rows.categories), self._true)

    def of_real_labels(self) -> "Judge":
        """A judge of only those documents that people labelled."""
        return self if self._is_real.all() else self._of(np.flatnonzero(self._is_real))

    def of_distinct_texts(self) -> "Judge":
        """A judge for promises. Copies of a text err together, and the commonest texts are the easiest."""
        return self._of(np.sort(np.unique(self._checksums, return_index=True)[1]))

    def _of(self, documents: Array) -> "Judge":
        other, (starts, places) = copy(self), take_rows(self.scores.starts, documents)
        other.scores = Scores(starts, *(each[places] for each in self.scores[1:]))
        other._checksums = self._checksums[documents]
        other._true, other._is_real = take_lists(self._true, documents), self._is_real[documents]
        other._overrides = Overrides(*(take_lists(each, documents) for each in self._overrides))
        return other

    def held_out(self, decision: Decision) -> HeldOut:
        outcomes = self.outcomes(decision)
        return HeldOut(len(self._is_real), outcomes.micro().f1, outcomes.macro().f1)

    def decider(self, decision: Decision) -> Decider:
        return compile_decider(self._final, decision.thresholds, decision.name, self.hierarchy)

    def _tags(self, decision: Decision, scores: Scores | None = None, most_specific: bool = False) -> Tags:
        deciding = deciding_with(self.decider(decision), self.hierarchy)
        selection = Selection(most_specific=most_specific, by_score=False)
        return decide(scores or self.scores, self._overrides, selection, deciding)

    def placed(self, decision: Decision, regions: Regions) -> Placement:
        deciding = deciding_with(self.decider(decision), self.hierarchy)
        return place_scores(self.scores, self._overrides, read_only(regions), deciding)

    def tally(self, sizes: Array) -> Tally:
        """`sizes` are the categories' numbers of training documents."""
        positives = np.bincount(self._true.items, minlength=self._count)
        return Tally(
            self.scores.categories,
            self.scores.scores,
            self._are_true(self.scores),
            positives,
            groups_of(positives, sizes),
        )

    def least_certain(self, decision: Decision, beta: float) -> Array:
        """By category, the score from which a document's most specific tags have a precision of β.

        Labels are judged apart from the ancestors that stand in where no label is sure enough, which are easier.
        """
        tags, is_label = self._tags(decision, most_specific=True), self.shares > 0
        is_true, of_labels = self._are_true(tags), is_label[tags.categories]
        labels, others = (surely_precise_from(tags.scores[e], is_true[e], beta) for e in (of_labels, ~of_labels))
        return np.where(is_label | (np.count_nonzero(~of_labels) * (1 - beta) < _FEWEST_ERRORS), labels, others)

    def baseline(self, decision: Decision, ids: Sequence[str]) -> Baseline:
        """Its share of unknown words is left to the caller, who has the words."""
        coding, none = Coding(), Words(*self._overrides.never)
        coding.add(self._ranked(TOP), self._true)
        tables = self.shares, self.hierarchy.parents, walk_scratch(self._count)
        counts, roots = take_census(none, none.numbers, self.scores, self._tags(decision), *tables)
        shares = (np.append(counts, np.bincount(roots)) / max(counts[DOCUMENTS], 1)).round(4).tolist()
        commonest = sorted(zip(ids, shares[len(counts) :], strict=False), key=lambda pair: -pair[1])[:MOST_ROOTS]
        found = {root: share for root, share in commonest if share}
        f1 = {kind: round(each, 4) for kind, each in zip(("micro", "macro"), self.held_out(decision)[1:], strict=True)}
        return Baseline(len(self._is_real), shares[UNCODED], 0, shares[SCORE_SUM], found, coding.figures(), f1)

    def merit(self, decision: Decision, judged: Array, macro_weight: float, scores: Scores | None = None) -> float:
        """The sum of micro-F1 and, weighted, the macro-F1 of the judged categories."""
        outcomes = self.outcomes(decision, scores)
        return outcomes.micro().f1 + macro_weight * outcomes.of(judged).macro().f1

    def outcomes(self, decision: Decision, scores: Scores | None = None) -> Outcomes:
        tags = self._tags(decision, scores)
        return count_outcomes(Lists(tags.starts, tags.categories), self._true, self._count)

    def calibration(self, decision: Decision) -> tuple[float, float]:
        """The shift and the scale of log-odds with which tags are right as often as they claim.

        An ancestor takes the highest of several scores, which makes even well-fitted ones too confident.
        """
        tags = self._tags(decision)
        features = np.stack([np.ones(len(tags.scores)), logit(np.minimum(tags.scores, _SUREST))], axis=1)
        is_true, ones = self._are_true(tags), np.ones(len(features))
        shift, scale = fit_logistic(features, is_true, ones, np.array([0.0, 1.0]), 100.0, workers=self._workers)
        return shift, max(scale, 0.5)

    def calibrate(self, decision: Decision, weights: Weights) -> None:
        """Apply the calibration to these scores, and to an additive scorer's weights."""
        (shift, scale), scores = self.calibration(decision), self.scores.scores
        scores[self._is_seen] = expit(shift + scale * logit(np.minimum(scores[self._is_seen], _SUREST)))
        weights.stack[:] *= scale
        weights.stack[:, FEATURES.index("bias")] += shift

    def best(self, decisions: Iterable[Decision], judged: Array, macro_weight: float) -> Decision:
        """The first with the highest merit."""
        listed = list(decisions)
        merits = self._workers.map(lambda decision: self.merit(decision, judged, macro_weight), listed)
        return listed[int(np.argmax(merits))]

    def with_precision(self, decision: Decision, wanted: float) -> Decision:
        """Raise the thresholds until precision, less its standard error, is as wanted.

        It must be so for all tags, for the most specific ones, and for those of the categories that are labels.
        """
        if not len(self._is_real):
            message, fix = "a precision can be promised only from labels that people gave", "label some documents"
            raise input_error("precision", message, fix=f"{fix}; `taxorule pick` chooses them")
        best = 0.0
        for floor in _FLOORS:
            raised = decision._replace(thresholds=np.maximum(decision.thresholds, floor))
            tags = self._tags(raised, most_specific=True)
            specific = count_outcomes(Lists(tags.starts, tags.categories), self._true, self._count)
            kinds = self.outcomes(raised), specific, specific.of(self.shares > 0)
            best = max(best, min(map(self._least_precision, kinds)))
            if best >= wanted:
                return raised
        message = f"no threshold gives a precision of {wanted:g} on held-out documents"
        raise input_error("precision", message, fix=f"the most that can be promised is {best // 0.001 / 1000:g}")

    def _least_precision(self, outcomes: Outcomes) -> float:
        cases = max(1, min(int(outcomes.tagged.sum()), len(self._true.starts) - 1))  # a document's tags err together
        return wilson(outcomes.micro().precision * cases, cases, 1)[0]


def notable(scores: Scores) -> Scores:
    kept = scores.scores >= _LEAST_SCORE
    return Scores(starts_of(kept)[scores.starts], scores.categories[kept], scores.scores[kept])
