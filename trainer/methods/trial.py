"""Runs what was learned on held-out documents, through the engine's own kernels."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from ...dsl.arrays import Array, Lists, grouped, read_only, row_of_each, starts_of, take_lists
from ...dsl.compiler.programs import compile_programs
from ...dsl.compiler.scorer import compile_hierarchy, compile_scorer
from ...dsl.engine.evaluate import evaluate, evaluate_scratch
from ...dsl.engine.evidence import EVIDENCE, Evidence, Sources, evidence_scratch, gather
from ...dsl.engine.hierarchy import walk_scratch
from ...dsl.engine.stack import Scores, stack, stack_scratch
from ...dsl.folder.weights import Weights
from ..evaluation import are_true
from ..running.workers import PerThread, Workers
from .learned import LearnedCues, LearnedRule
from .sample import Sample

R = TypeVar("R")

_SLICE = 128


class Scored(NamedTuple):
    scores: Scores
    features: Array
    is_true: Array
    """For each row of `scores`, whether the document is in the category."""


class Trial:
    """Rules and cues, and documents that they were not learned from."""

    def __init__(self, rules: Sequence[list[LearnedRule]], cues: Sequence[LearnedCues], held_out: Sample) -> None:
        self.held_out, terms = held_out, held_out.terms
        guides = list(map(held_out.guide, range(len(rules))))
        rules = [[*guide.rules, *each] for guide, each in zip(guides, rules, strict=True)]
        cues = [guide.with_cues(each) for guide, each in zip(guides, cues, strict=False)]
        flat = [rule for each in rules for rule in each]
        used = {max(literal, ~literal) for rule in flat for literal in rule.literals}
        expressions = [rule.expression(terms) for rule in flat]
        self._programs = read_only(compile_programs(expressions, {terms[term]: term for term in used}, len(terms)))
        cue_terms, cue_weights = (np.concatenate([np.zeros(0), *(each[i] for each in cues)]) for i in (0, 1))
        cue_starts, order = grouped(cue_terms.astype(np.int32), len(terms))
        sources = Sources(
            np.full(len(flat), EVIDENCE, np.uint8),
            _owners([len(each) for each in rules]),
            np.array([rule.confidence for rule in flat], np.float64),
            Lists(cue_starts, _owners([len(each.terms) for each in cues])[order]),
            cue_weights[order].astype(np.float32),
        )
        self._sources = read_only(sources)

    def evidence(self, workers: Workers, use: Callable[[Evidence, Lists], R]) -> list[R]:
        """Apply `use` to the evidence and the true categories of each slice of the documents."""
        return self._map(workers, lambda: use)

    def scored(self, workers: Workers, weights: Weights, use: Callable[[Scored], R]) -> list[R]:
        """Apply `use` to the scores of each slice of the documents."""
        taxonomy, count = self.held_out.taxonomy, len(weights.seen)
        scorer, hierarchy = read_only((compile_scorer(weights, taxonomy), compile_hierarchy(taxonomy, weights.seen)))

        def prepare() -> Callable[[Evidence, Lists], R]:
            scratch = stack_scratch(count), walk_scratch(count)

            def score(evidence: Evidence, true: Lists) -> R:
                scores, features = stack(evidence, no_lists(len(true.starts) - 1), scorer, hierarchy, *scratch, True)
                return use(Scored(scores, features, are_true(Lists(scores.starts, scores.categories), true)))

            return score

        return self._map(workers, prepare)

    def _map(self, workers: Workers, prepare: Callable[[], Callable[[Evidence, Lists], R]]) -> list[R]:
        sample = self.held_out

        count = len(sample.taxonomy.ids)
        state = PerThread(lambda: (prepare(), evaluate_scratch(self._programs), evidence_scratch(count)))

        def run(first: int) -> R:
            (use, evaluating, gathering), documents = state.get(), sample.members[first : first + _SLICE]
            terms, values, lengths = sample.matrix.take(documents)
            fired = evaluate(terms, lengths, self._programs, evaluating)
            evidence, _ = gather(terms, values.astype(np.float64), fired, self._sources, gathering)
            return use(evidence, take_lists(sample.labels.true, documents))

        return workers.map(run, range(0, len(sample), _SLICE))


def _owners(counts: list[int]) -> Array:
    return row_of_each(starts_of(np.array(counts, np.int64)))


def no_lists(documents: int) -> Lists:
    return Lists(np.zeros(documents + 1, np.int64), np.zeros(0, np.int32))
