"""The `boollear` method: the paper's rules for every category."""

from collections.abc import Sequence

from ..indexing.sample import Sample, Split
from ..learned import Learned
from ..learning.boollear import Search
from ..learning.passes import Stages
from ..learning.rules import SEARCH_OPTIONS, estimated_precision, learn_rules, search_of
from ..options import DECISION, Method, Options


def _train(sample: Sample, _: Sequence[Split], options: Options, stages: Stages) -> Learned:
    search = search_of(options, Search())
    rules = learn_rules(sample, search, stages, "Learning rules")
    if options[DECISION] == "first-match":  # an ancestor's rules would take the documents of its descendants
        rules = [each if wanted else [] for each, wanted in zip(rules, sample.own_sizes.tolist(), strict=True)]
    return Learned(rules, estimated_precision(search.m, len(sample)), decision=options[DECISION] or "flat")


METHOD = Method("boollear", _train, tuple(SEARCH_OPTIONS.values()), has_scorer=False)
