"""The `stacked` method: a linear SVM for each category, behind rules that propose it, and a scorer on top."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...dsl.native.arrays import Array
from ..fitting.confidence import confidences_of
from ..fitting.decisions import MIN_PRECISION
from ..fitting.gated import fit_scorer
from ..fitting.grouped_fit import Fitted
from ..fitting.scoring import BETA, SECOND_LEVEL, VOTE, with_decision
from ..fitting.trial import Trial
from ..indexing.sample import Sample, Split
from ..learned import LOYALTY, NO_CUES, Learned, LearnedRule, written_confidence
from ..learning.accidents import with_teachers_doubts
from ..learning.boollear import Search
from ..learning.cues import MOST_CUES
from ..learning.drafts import LEAST_WORTH, Draft, draft_category, draft_of_json, tools_of
from ..learning.passes import Learner, Stages
from ..learning.rules import SEARCH_OPTIONS, search_of
from ..learning.sifting import Reach, reach_of, sift
from ..options import DECISION, SLIPS, TEACHER, Method, Option, Options

MAX_CUES = Option("max_cues", int, "The most cues of a category (1000); 0 for rules alone.", MOST_CUES)

# Stricter than the paper's search, since single terms and cues cover what it leaves. Three terms are easy to read.
_SEARCH = Search(g=15.0, support=1, longest=3)
_PATIENCE_WITHOUT_CUES = 20  # rules that do not raise F1; without cues, conjunctions are all that reads terms together


def _train(sample: Sample, splits: Sequence[Split], options: Options, stages: Stages) -> Learned:
    workers, samples, has_cues = stages.workers, [*(split.fitted for split in splits), sample], options[MAX_CUES] > 0
    search = search_of(options, _SEARCH._replace(patience=0 if has_cues else _PATIENCE_WITHOUT_CUES))
    learner = Learner(tools_of, partial(draft_category, search, options[MAX_CUES]), draft_of_json)
    names = [*(f"Learning for validation {i + 1}" for i in range(len(splits))), "Learning rules and cues"]
    drafts = [stages.learn(name, each, learner) for name, each in zip(names, samples, strict=True)]
    drafts = with_teachers_doubts(drafts, sample.terms, stages.teacher) if stages.teacher and has_cues else drafts
    workers.report("Sifting rules", 0)
    reach = reach_of(drafts, splits, workers, bool(stages.teacher))
    reach = reach if has_cues else reach._replace(least_worth=LEAST_WORTH)  # rules are then all the evidence
    confidences = confidences_of(drafts, samples, splits, workers)
    rules = list(map(partial(_rules, reach, 1, search.most), drafts, confidences, samples))
    reserves = _rules(reach, 1 / LOYALTY, search.most, drafts[-1], confidences[-1], sample)
    for category in np.flatnonzero(sample.sizes == 0).tolist():  # no document shows how often its tags are right
        for each in (rules[-1], reserves):
            each[category] = [rule for rule in each[category] if rule.confidence >= (options[MIN_PRECISION] or 0)]
    workers.report("Sifting rules", 1)
    cues = [[draft.cues if has_cues else NO_CUES for draft in each] for each in drafts]
    *fitted, final = map(Fitted.of, samples, cues)
    trials = list(map(Trial, rules, cues, (split.held_out for split in splits)))
    decision = options[DECISION] or "flat"
    weights, judged = fit_scorer(final, list(zip(trials, fitted, strict=True)), has_cues, decision, workers)
    spare = [[rule for rule in each if rule.worth < 1] for each in reserves]
    learned = Learned(rules[-1], None, cues[-1], weights, reserves=spare)
    return with_decision(learned, sample, splits, judged, options, stages)


def _rules(
    reach: Reach, least: float, most: int, drafts: list[Draft], confidences: list[Array], sample: Sample
) -> list[list[LearnedRule]]:
    """By category: the drafted rules that have enough worth, and a catch-all if it needs one."""
    rules, sifted = list[list[LearnedRule]](), sift(drafts, confidences, reach, least, most, sample)
    for draft, own, places in zip(drafts, confidences, sifted, strict=True):
        columns = places, draft.counts[places], own[places], reach.relative_worths(draft)[places]
        rows = zip(*(each.tolist() for each in columns), strict=True)
        rules.append([LearnedRule(draft.rules[i], *counts, *rest) for i, counts, *rest in rows])
    for category in np.flatnonzero(reach.needs_catch_all).tolist():
        size, guide = int(sample.sizes[category]), sample.guide(category)
        if size and not (guide.is_manual or guide.forbids(()) or len(guide.banned) or len(rules[category]) == most):
            confidence = written_confidence(size / len(sample))
            rules[category].append(LearnedRule((), size, len(sample) - size, confidence, np.inf))
    return rules


_OPTIONS = MAX_CUES, MIN_PRECISION, BETA, SECOND_LEVEL, VOTE, SLIPS, TEACHER, *SEARCH_OPTIONS.values()
METHOD = Method("stacked", _train, _OPTIONS, is_rules_first=True)
