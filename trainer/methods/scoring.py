"""From held-out evidence to a scorer, its decision, its regions and perhaps a second level."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from ..options import Options
from ..running.workers import Workers
from .decisions import Decision, Judge
from .learned import Learned
from .regions import DEFAULT_BETA
from .sample import Sample, Split
from .second_level import BETAS, choose_second_level, neighbours_of
from .stacking import Fitted, fit_stack
from .trial import Trial

_MACRO_WEIGHT = 0.5  # of macro-F1, beside micro-F1, in the choice of thresholds
_COMMON = 100  # documents; thresholds rise with a category's size up to here
_NEVER_ALONE = 2.0  # a threshold that no score reaches


def with_scorer(
    learned: Learned,
    sample: Sample,
    splits: Sequence[Split],
    trials: Sequence[tuple[Trial, Fitted]],
    options: Options,
    workers: Workers,
    is_stacked: bool,
) -> Learned:
    weights_for = fit_stack(trials, workers, with_relatives=is_stacked)
    workers.report("Choosing thresholds", 0)
    judge = Judge([(trial, weights_for(each)) for trial, each in trials], workers)
    fitted, judged = Fitted.of(sample, learned.cues), sample.sizes > 1
    weights = weights_for(fitted)
    judge.calibrate(next(_decisions(fitted, options.decision)), weights)
    decision = judge.best(_decisions(fitted, options.decision), judged, _MACRO_WEIGHT)
    tally, beta = judge.tally(sample.sizes), options.beta or DEFAULT_BETA
    workers.report("Choosing thresholds", 1)
    if options.has_second_level:
        merit, betas = partial(judge.merit, decision, judged, _MACRO_WEIGHT), [options.beta] if options.beta else BETAS
        level = choose_second_level(judge, tally, splits, decision, merit, betas, workers)
        judge.scores, beta = level.scores, level.beta
        decision = judge.best(_decisions(fitted, decision.name), judged, _MACRO_WEIGHT)
        learned = learned._replace(neighbours=neighbours_of(sample, level))
    if options.min_precision:
        decision = judge.with_precision(decision, options.min_precision)
    lower, upper = tally.regions(beta)
    upper = np.maximum(upper, np.where(decision.thresholds <= 1, decision.thresholds, 0))  # for --min-precision
    weights.thresholds[:], weights.regions[:] = decision.thresholds, np.stack([lower, upper], axis=1)
    np.round(weights.stack, 2, out=weights.stack)
    return learned._replace(weights=weights, decision=decision.name, beta=beta)


def _decisions(fitted: Fitted, wanted: str | None) -> Iterator[Decision]:
    """Rare categories get lower thresholds: one threshold for all would cost them most of their recall."""
    commonness = np.minimum(1, np.log1p(fitted.sizes) / np.log(_COMMON))
    if wanted != "single":
        for common, rare in product((0.4, 0.45, 0.35, 0.5, 0.3), (0.2, 0.15, 0.3, 0.1, 0.05)):
            yield Decision(wanted or "flat", np.round(rare + (common - rare) * commonness, 2))
    if wanted in ("single", None):
        is_label = (fitted.shares > 0) | (fitted.sizes == 0)
        for common in (0, 0.05, 0.1, 0.2):
            yield Decision("single", np.where(is_label, np.round(common * commonness, 2), _NEVER_ALONE))
