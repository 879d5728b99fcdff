"""The `vprsvm-rknn` method: a linear SVM for each category, written as its cues, and a second level."""

from collections.abc import Sequence

from ..fitting.additive import fit_additive
from ..fitting.decisions import MIN_PRECISION
from ..fitting.grouped_fit import Fitted
from ..fitting.scoring import BETA, SECOND_LEVEL, VOTE, with_decision
from ..fitting.trial import Trial
from ..indexing.sample import Sample, Split
from ..learned import Learned, LearnedRule
from ..learning.boollear import Search
from ..learning.cues import learn_all_cues
from ..learning.passes import Stages
from ..learning.rules import estimated_precision
from ..options import Method, Options


def _train(sample: Sample, splits: Sequence[Split], options: Options, stages: Stages) -> Learned:
    no_rules = [list[LearnedRule]() for _ in sample.sizes]
    trials = []
    for i, (fitted, held_out) in enumerate(splits, 1):
        cues = learn_all_cues(fitted, stages, f"Learning SVMs for validation {i}")
        trials.append((Trial(no_rules, cues, held_out), Fitted.of(fitted, cues)))
    cues = learn_all_cues(sample, stages, "Learning SVMs")
    weights_for = fit_additive(trials, stages.workers)
    weights = weights_for(Fitted.of(sample, cues))
    learned = Learned(no_rules, estimated_precision(Search().m, len(sample)), cues, weights)
    judged = [(trial, weights_for(fitted)) for trial, fitted in trials]
    return with_decision(learned, sample, splits, judged, options, stages)


_OPTIONS = MIN_PRECISION, BETA, SECOND_LEVEL._replace(default=True), VOTE
METHOD = Method("vprsvm-rknn", _train, _OPTIONS, learns_rules=False)
