"""The `stacked` method: rules and cues for each category, weighed with the evidence for its relatives."""

from collections.abc import Sequence

import numpy as np

from ..options import Options
from .boollear import search_of
from .cues import MOST_CUES, cue_budgets, learn_all_cues
from .learned import Learned
from .readable_rules import SEARCH, draft_rules, finish_rules
from .sample import Sample, Split
from .scoring import with_scorer
from .stacking import Fitted
from .stages import Stages
from .trial import Trial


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
    learned = Learned(rules, confidence, cues)
    learned = with_scorer(learned, sample, splits, trials, options, workers, is_stacked=True)
    if options.min_precision:  # no threshold applies to a category without documents
        least = np.where(sample.sizes > 0, 0, options.min_precision).tolist()
        rules = [[rule for rule in each if rule.confidence >= floor] for each, floor in zip(rules, least, strict=True)]
    return learned._replace(rules=rules)
