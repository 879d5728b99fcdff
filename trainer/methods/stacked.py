"""The `stacked` method: rules and cues for each category, weighed with the evidence for its relatives."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from ..options import Options
from .boollear import search_of
from .cues import MOST_CUES, cue_budgets, learn_all_cues
from .decisions import Decision, Judge
from .learned import Learned
from .readable_rules import SEARCH, draft_rules, finish_rules
from .sample import Sample, Split
from .stacking import Fitted, fit_stack
from .stages import Stages
from .trial import Trial

_MACRO_WEIGHT = 0.5  # of macro-F1, beside micro-F1, in the choice of thresholds
_COMMON = 100  # documents; thresholds rise with a category's size up to here
_NEVER_ALONE = 2.0  # a threshold that no score reaches


def train_stacked(sample: Sample, splits: Sequence[Split], options: Options, stages: Stages) -> Learned:
    workers = stages.workers
    drafts = draft_rules(sample, splits, search_of(options, SEARCH), stages)
    finished = workers.aside(lambda: finish_rules(drafts, sample, splits))
    budgets = cue_budgets(sample, MOST_CUES if options.max_cues is None else options.max_cues)
    split_cues = [
        learn_all_cues(split.fitted, budgets, stages, f"Learning cues for validation {i}")
        for i, split in enumerate(splits, 1)
    ]
    rules, split_rules, confidence = finished()
    each_split = list(zip(splits, split_rules, split_cues, strict=True))
    compiled = workers.aside(
        lambda: [(Trial(r, c, split.held_out), Fitted.of(split.fitted, c)) for split, r, c in each_split]
    )
    cues, trials = learn_all_cues(sample, budgets, stages, "Learning cues"), compiled()
    weights_for = fit_stack(trials, workers)
    workers.report("Choosing thresholds", 0)
    judge, fitted = Judge([(trial, weights_for(each)) for trial, each in trials], workers), Fitted.of(sample, cues)
    weights = weights_for(fitted)
    judge.calibrate(next(_decisions(fitted, options.decision)), weights)
    decision = judge.best(_decisions(fitted, options.decision), sample.sizes > 1, _MACRO_WEIGHT)
    if options.min_precision:
        decision = judge.with_precision(decision, options.min_precision)
        # No threshold applies to a category without documents.
        least = np.where(sample.sizes > 0, 0, options.min_precision).tolist()
        rules = [[rule for rule in each if rule.confidence >= floor] for each, floor in zip(rules, least, strict=True)]
    weights.thresholds[:] = decision.thresholds
    np.round(weights.stack, 2, out=weights.stack)
    return Learned(rules, confidence, cues, weights, decision.name)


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
