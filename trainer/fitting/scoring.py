"""From held-out scores to a decision, its regions and perhaps a second level."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from ...dsl.engine.decisions import HIGHEST_SCORE, OUT_OF_REACH
from ...dsl.folder.weights import Weights
from ..indexing.sample import Sample, Split
from ..learned import Learned
from ..learning.passes import Stages
from ..options import DECISION, Option, Options
from .decisions import MIN_PRECISION, Decision, Judge, usual_thresholds
from .meaning import choose_meaning
from .regions import DEFAULT_BETA
from .second_level import BETAS, choose_second_level, neighbours_of
from .trial import Trial

BETA = Option("beta", float, "The precision of the certain region (0.95, or chosen).", least=0.5, most=1)
SECOND_LEVEL = Option(
    "second_level", bool, "Let neighbours vote on doubtful documents. The folder then holds their terms."
)
VOTE = Option(
    "vote",
    str,
    "Choose a second level's neighbours by their words, or by the teacher's meaning.",
    choices=("words", "meaning"),
)

_MACRO_WEIGHT = 0.5  # of macro-F1, beside micro-F1, in the choice of thresholds
_DOUBTED_BESIDE_A_MODEL = 3  # tags; its scores are too sure, and the real labels are few and seldom a fair sample
_LAST_RESORT = 0.4  # the threshold, under the single decision, of a parent that is no label


def votes_by_meaning(options: Options) -> bool:
    return bool(options[SECOND_LEVEL]) and options[VOTE] == "meaning"


def votes_by_words(options: Options) -> bool:
    return bool(options[SECOND_LEVEL]) and options[VOTE] != "meaning"


def with_decision(
    learned: Learned,
    sample: Sample,
    splits: Sequence[Split],
    trials: Sequence[tuple[Trial, Weights]],
    options: Options,
    stages: Stages,
) -> Learned:
    workers, teacher = stages.workers, stages.teacher
    workers.report("Choosing thresholds", 0)
    weights, judged = learned.weights, sample.sizes > 1
    assert weights, "there is a scorer to decide on"
    judge = Judge(trials, weights, options[DECISION] or "flat", workers)
    decisions = partial(_decisions, sample, weights)
    if not weights.is_rules_first:
        judge.calibrate(next(decisions(options[DECISION])), weights)
    decision = judge.best(decisions(options[DECISION]), judged, _MACRO_WEIGHT)
    workers.report("Choosing thresholds", 1)
    if votes_by_meaning(options) and teacher and len(sample.of_real_labels()):

        def worth(voted: Judge) -> float:
            real = voted.of_real_labels()
            return real.merit(decision, judged, _MACRO_WEIGHT) + real.first_answers()

        vote = choose_meaning(judge, sample, list(zip(splits, trials, strict=True)), decision, worth, teacher, workers)
        judge, learned = judge.with_scores(vote.scores), learned._replace(neighbours=vote.neighbours, note=vote.note)
        decision = judge.best(decisions(options[DECISION]), judged, _MACRO_WEIGHT)
    tally, beta = judge.of_real_labels().tally(sample.sizes), options[BETA] or DEFAULT_BETA
    if votes_by_words(options):
        merit = partial(judge.merit, decision, judged, _MACRO_WEIGHT)
        betas = [options[BETA]] if options[BETA] else BETAS
        level = choose_second_level(judge, tally, splits, decision, merit, betas, workers)
        judge.scores, beta = level.scores, level.beta
        decision = judge.best(decisions(decision.name), judged, _MACRO_WEIGHT)
        learned = learned._replace(neighbours=neighbours_of(sample, level))
    if options[MIN_PRECISION]:
        decision = judge.of_real_labels().of_distinct_texts().with_precision(decision, options[MIN_PRECISION])
    lower, upper = tally.regions(beta, 0 if sample.is_real[sample.members].all() else _DOUBTED_BESIDE_A_MODEL)
    real = judge.of_real_labels()
    if not votes_by_words(options):
        upper = np.maximum(upper, real.of_distinct_texts().least_certain(decision, beta))
    # --min-precision can raise a threshold above the certain region's.
    upper = np.maximum(upper, np.where(decision.thresholds <= HIGHEST_SCORE, decision.thresholds, 0))
    weights.thresholds[:], weights.regions[:] = decision.thresholds, np.stack([lower, upper], axis=1)
    np.round(weights.stack, 2, out=weights.stack)
    baseline = real.baseline(decision, sample.taxonomy.ids) if len(sample.of_real_labels()) else None
    learned = learned._replace(decision=decision.name, beta=beta, trials=trials)
    return learned._replace(real=real.held_out(decision), baseline=baseline)


def _has_one_leaf_each(sample: Sample) -> bool:
    """Whether people's labels say so. A teacher seldom gives a second label, even where one is due."""
    is_parent, real = np.array(list(map(bool, sample.taxonomy.children)), bool), sample.of_real_labels()
    return np.diff(sample.labels.given.starts)[real.members].max(initial=0) == 1 and not real.own_sizes[is_parent].any()


def _decisions(sample: Sample, weights: Weights, wanted: str | None) -> Iterator[Decision]:
    is_label = weights.shares > 0 if weights.is_rules_first else (sample.own_sizes > 0) | (sample.sizes == 0)
    # Held-out documents cannot show what a high threshold costs the categories that have only one document.
    for_rare = (0.2, 0.15, 0.1, 0.05) if weights.is_rules_first else (0.2, 0.15, 0.3, 0.1, 0.05)
    if wanted != "single":
        for common, rare in product((0.4, 0.45, 0.35, 0.5, 0.3), for_rare):
            yield Decision(wanted or "flat", usual_thresholds(sample.sizes, common, rare))
    if weights.is_rules_first and (wanted == "single" or (not wanted and _has_one_leaf_each(sample))):
        for threshold in (0.2, 0.25, 0.3, 0.35, 0.4, 0.15):  # one for all labels, so that the likeliest one is the tag
            yield Decision("single", np.where(is_label, threshold, _LAST_RESORT))
    elif wanted in ("single", None) and not weights.is_rules_first:
        for common in (0, 0.05, 0.1, 0.2):
            yield Decision("single", np.where(is_label, usual_thresholds(sample.sizes, common, 0), OUT_OF_REACH))
