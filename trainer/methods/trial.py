"""Runs what was learned on held-out documents, through the engine's own kernels."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from ...dsl.arrays import Array, Lists, grouped, lists_of, read_only, row_of_each, starts_of, take_lists
from ...dsl.compiler.programs import compile_programs
from ...dsl.compiler.scorer import compile_hierarchy, compile_scorer, compile_weigher
from ...dsl.engine.evaluate import evaluate, evaluate_scratch
from ...dsl.engine.evidence import EVIDENCE, Evidence, Sources, evidence_scratch, gather
from ...dsl.engine.hierarchy import walk_scratch
from ...dsl.engine.proposals import proposal_scratch, propose
from ...dsl.engine.stack import Scores, stack, stack_scratch
from ...dsl.engine.weigh import weigh, weigh_scratch
from ...dsl.folder.settings import DECISIONS
from ...dsl.folder.weights import Weights
from ...dsl.language.syntax import And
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
    evidence: Array
    """Under a rules-first scorer, the values of the proposal behind each row."""


class Trial:
    """Rules and cues, and documents that they were not learned from. People's rules are numbered after the learned."""

    def __init__(self, rules: Sequence[list[LearnedRule]], cues: Sequence[LearnedCues], held_out: Sample) -> None:
        self.held_out, terms = held_out, held_out.terms
        guides = list(map(held_out.guide, range(len(rules))))
        pairs = (c << 32 | guide.unknown.astype(np.int64) for c, guide in held_out.guides.items())
        self._unknown = np.concatenate([np.zeros(0, np.int64), *pairs])
        lists = [*rules, *(guide.rules for guide in guides)]
        cues = [guide.with_cues(each) for guide, each in zip(guides, cues, strict=False)]
        flat = [rule for each in lists for rule in each]
        used = {max(literal, ~literal) for rule in flat for literal in rule.literals}
        expressions = [rule.expression(terms.__getitem__) if rule.literals else And(()) for rule in flat]
        self._programs = read_only(compile_programs(expressions, {terms[term]: term for term in used}, len(terms)))
        cue_terms, cue_weights, ties = (np.concatenate([np.zeros(0), *(each[i] for each in cues)]) for i in (0, 1, 3))
        cue_starts, order = grouped(cue_terms.astype(np.int32), len(terms))
        sources = Sources(
            np.full(len(flat), EVIDENCE, np.uint8),
            (_owners([len(each) for each in lists]) % max(len(rules), 1)).astype(np.int32),
            np.array([rule.confidence for rule in flat], np.float64),
            lists_of([[literal for literal in rule.literals if literal >= 0] for rule in flat]),
            Lists(cue_starts, _owners([len(each.terms) for each in cues])[order]),
            cue_weights[order].astype(np.float32),
            ties[order].astype(np.uint8),
        )
        self._sources, self._parents = read_only((sources, lists_of(held_out.taxonomy.parents)))

    def set_confidences(self, learned: Array) -> None:
        confidences = np.concatenate([learned, self._sources.rule_confidence[len(learned) :]])
        self._sources = read_only(self._sources._replace(rule_confidence=confidences))

    def evidence(self, workers: Workers, use: Callable[[Evidence, Lists], R]) -> list[R]:
        """Apply `use` to an additive scorer's evidence, and the true categories, of each slice of the documents."""
        return self._map(workers, lambda: lambda evidence, true, _: use(evidence, true), is_rules_first=False)

    def proposals(self, workers: Workers, use: Callable[[Evidence, Lists], R]) -> list[R]:
        """Apply `use` to the proposals and the true categories of each slice of the documents."""
        return self._map(workers, lambda: lambda evidence, true, _: use(evidence, true), is_rules_first=True)

    def scored(self, workers: Workers, weights: Weights, use: Callable[[Scored], R], decision: str = "flat") -> list[R]:
        """Apply `use` to the scores of each slice of the documents."""
        taxonomy, count = self.held_out.taxonomy, len(weights.seen)
        scorer, weigher = read_only((compile_scorer(weights, taxonomy), compile_weigher(weights)))
        hierarchy, number = read_only(compile_hierarchy(taxonomy, weights.seen)), DECISIONS.index(decision)

        def prepare() -> Callable[[Evidence, Lists, Array], R]:
            stacking, weighing, walk = stack_scratch(count), weigh_scratch(weigher), walk_scratch(count)

            def score(evidence: Evidence, true: Lists, documents: Array) -> R:
                if weights.is_rules_first:
                    scores, features = weigh(
                        evidence,
                        self.held_out.matrix.lengths[documents],
                        weigher,
                        scorer.seen,
                        scorer.shares,
                        number,
                        self._parents,
                        weighing,
                        walk,
                        True,
                    )
                else:
                    never = no_lists(len(true.starts) - 1)
                    scores, features = stack(evidence, never, scorer, hierarchy, stacking, walk, True)
                scored = Scored(scores, features, are_true(Lists(*scores[:2]), true), evidence.values)
                return use(self._known(scored, documents) if weights.is_rules_first else scored)

            return score

        return self._map(workers, prepare, weights.is_rules_first)

    def _known(self, scored: Scored, documents: Array) -> Scored:
        """Without the rows of documents that are older than their category."""
        if not len(self._unknown):
            return scored
        starts, categories, scores = scored.scores
        kept = ~np.isin(categories.astype(np.int64) << 32 | documents[row_of_each(starts)], self._unknown)
        known = Scores(starts_of(kept)[starts], categories[kept], scores[kept])
        return Scored(known, *(each[kept] for each in scored[1:]))

    def _map(
        self, workers: Workers, prepare: Callable[[], Callable[[Evidence, Lists, Array], R]], is_rules_first: bool
    ) -> list[R]:
        sample, sources, count = self.held_out, self._sources, len(self.held_out.taxonomy.ids)
        state = PerThread(lambda: (prepare(), evaluate_scratch(self._programs)))
        gathering = PerThread(lambda: evidence_scratch(count))
        proposing = PerThread(lambda: (proposal_scratch(sources, count), walk_scratch(count)))

        def run(first: int) -> R:
            (use, evaluating), documents = state.get(), sample.members[first : first + _SLICE]
            terms, values, counts, lengths = sample.matrix.take(documents)
            fired, values = evaluate(terms, lengths, self._programs, evaluating), values.astype(np.float64)
            if is_rules_first:
                evidence, _ = propose(
                    terms, values, counts.astype(np.int32), fired, sources, self._parents, *proposing.get()
                )
            else:
                evidence, _ = gather(terms, values, fired, sources, gathering.get())
            return use(evidence, take_lists(sample.labels.true, documents), documents)

        return workers.map(run, range(0, len(sample), _SLICE))


def _owners(counts: list[int]) -> Array:
    return row_of_each(starts_of(np.array(counts, np.int64)))


def no_lists(documents: int) -> Lists:
    return Lists(np.zeros(documents + 1, np.int64), np.zeros(0, np.int32))
