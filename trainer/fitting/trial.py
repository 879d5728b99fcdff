"""Runs what was learned on held-out documents, through the engine's own kernels."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import NamedTuple, TypeVar

import numpy as np

from ...corpus.evaluation.measures import are_true
from ...corpus.parallel.workers import PerThread, Workers
from ...dsl.compiler.neighbours import NO_NEIGHBOURS, compile_neighbours
from ...dsl.compiler.programs import compile_programs
from ...dsl.compiler.tables import compile_sources, compile_tables
from ...dsl.engine.automaton import build_automaton
from ...dsl.engine.evidence import EVIDENCE, Evidence
from ...dsl.engine.pipeline import Engine, Scoring, Tables
from ...dsl.engine.scores import Scores
from ...dsl.folder.weights import Kind, Weights, default_weights
from ...dsl.language.syntax import And
from ...dsl.native.arrays import Array, Lists, lists_of, row_of_each, starts_of, take_lists
from ..indexing.sample import Sample
from ..learned import LearnedCues, LearnedRule

R = TypeVar("R")

_SLICE = 128


class Scored(NamedTuple):
    scores: Scores
    features: Array
    is_true: Array
    """For each row of `scores`, whether the document is in the category."""
    evidence: Array
    """Under a rules-first scorer, the values of the proposal behind each row."""
    is_real: Array
    """For each row, whether people labelled the document."""
    documents: Array
    """Their numbers in the corpus."""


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
        self._programs = compile_programs(expressions, {terms[term]: term for term in used}, len(terms))
        cue_terms, cue_weights = (np.concatenate([np.zeros(0), *(each[i] for each in cues)]) for i in (0, 1))
        cue_owners = np.repeat(np.arange(len(cues)), [len(each.terms) for each in cues])
        self._sources, _ = compile_sources(
            np.full(len(flat), EVIDENCE),
            np.repeat(np.arange(len(lists)), list(map(len, lists))) % max(len(rules), 1),
            np.array([rule.confidence for rule in flat]),
            lists_of([[literal for literal in rule.literals if literal >= 0] for rule in flat]),
            np.array([sum(len(terms[t].words) for t in rule.literals if t >= 0) for rule in flat]),
            np.stack([cue_terms, cue_owners, cue_weights, 0 * cue_terms]),
            len(terms),
        )

    def on(self, documents: Sample) -> "Trial":
        """The same rules and cues, for other documents of the corpus."""
        other = copy(self)
        other.held_out = documents
        return other

    def tables(self, weights: Weights, decision: str) -> Tables:
        """The engine's tables, without an automaton, since the documents' terms are known."""
        taxonomy, automaton = self.held_out.taxonomy, build_automaton(lists_of([]), 0, 0)[0]
        index, _ = compile_neighbours(NO_NEIGHBOURS, np.zeros(0, np.int32), 0, taxonomy, False)
        return compile_tables(automaton, self._programs, self._sources, index, weights, taxonomy, decision)

    def evidence(self, workers: Workers, kind: Kind, use: Callable[[Evidence, Lists], R]) -> list[R]:
        """Apply `use` to what a kind of scorer would weigh, and the true categories, of each slice of the documents."""
        tables = self.tables(default_weights(len(self.held_out.taxonomy.ids), False, kind), "flat")
        return self._map(workers, tables, lambda scoring, true, _: use(scoring.evidence, true))

    def scored(self, workers: Workers, weights: Weights, use: Callable[[Scored], R], decision: str = "flat") -> list[R]:
        """Apply `use` to the scores of each slice of the documents."""

        def judge(scoring: Scoring, true: Lists, documents: Array) -> R:
            is_true = are_true(Lists(scoring.scores.starts, scoring.scores.categories), true)
            is_real = self.held_out.is_real[documents][row_of_each(scoring.scores.starts)]
            scored = Scored(scoring.scores, scoring.features, is_true, scoring.evidence.values, is_real, documents)
            return use(self._known(scored, documents) if weights.is_rules_first else scored)

        return self._map(workers, self.tables(weights, decision), judge)

    def _known(self, scored: Scored, documents: Array) -> Scored:
        """Drop the scores of documents that are older than their category."""
        if not len(self._unknown):
            return scored
        starts, categories, scores = scored.scores
        kept = ~np.isin(categories.astype(np.int64) << 32 | documents[row_of_each(starts)], self._unknown)
        known = Scores(starts_of(kept)[starts], categories[kept], scores[kept])
        return Scored._make((known, *(each[kept] for each in scored[1:-1]), documents))

    def _map(self, workers: Workers, tables: Tables, use: Callable[[Scoring, Lists, Array], R]) -> list[R]:
        sample, engines = self.held_out, PerThread(lambda: Engine(tables, has_scorer=True))

        def run(first: int) -> R:
            documents = sample.members[first : first + _SLICE]
            terms, values, counts, lengths = sample.matrix.take(documents)
            scoring = engines.get().score(terms, values.astype(np.float64), counts.astype(np.int32), lengths)
            return use(scoring, take_lists(sample.labels.true, documents), documents)

        return workers.map(run, range(0, len(sample), _SLICE))
