"""Wires the stages together, for the tagger and the trainer alike.

Each stage is a kernel of its own, so a rule set waits for the compiler only on the stages that it uses. Their tables
are held in the kernels' form, and their results travel as plain tuples, which cross into Python fastest.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from ..native.arrays import Array, Lists
from ..native.jit import Held, helper, hold, hold_later, kernel, quick_kernel
from ..text.scanner import Words
from .automaton import Automaton
from .branches import Branch, branch_under
from .census import Census, take_census
from .decide import Decider, Selection, Tags, decide, deciding_with
from .decisions import FIRST_MATCH
from .edits import Edits, withhold
from .evaluate import Programs, evaluate, evaluate_scratch
from .evidence import BEST, EVIDENCE, NEVER, Evidence, Overrides, Sources, cue_values, evidence_scratch, gather
from .gated import gated_scratch, score_proposals
from .hierarchy import Hierarchy, Walk, is_forbidden, set_forbidden
from .match import Hits, Symbols, match, match_scratch
from .meaning import Likeness, MeaningIndex, doubts_of, features_of, revised, voters_of, with_nearest_centres
from .neighbours import NeighbourIndex, search_scratch
from .proposals import CLAIM, Gating, proposal_scratch, propose
from .ranking import best_by_cues, label_shares, rank
from .regions import Marks, Regions, mark_tags, place_scores
from .scores import Scores, Weigher, Weighing
from .second_level import NO_VOTERS, Voters, count_votes, find_voters, revise
from .stack import Scorer, stack, stack_scratch
from .weigh import weigh, weigh_scratch

Arrays = tuple[Array, ...]

_NO_VALUES, _NO_LISTS = np.zeros(0), (np.zeros(0, np.int64), np.zeros(0, np.int32))
_MOST_BRANCHES = 64  # that are remembered
_USUAL_TOP = 5  # shorter rankings are the start of this one
_CANDIDATES_A_RANK = 4  # categories that are scored for their cues alone, for each that is to be ranked


class Tables(NamedTuple):
    """All that tagging reads: flat, read-only arrays."""

    automaton: Automaton
    programs: Programs
    sources: Sources
    scorer: Scorer
    weigher: Weigher
    gated: Weigher
    edits: Edits
    hierarchy: Hierarchy
    decider: Decider
    regions: Regions
    neighbours: NeighbourIndex

    @property
    def is_rules_first(self) -> bool:
        """Whether only rules propose tags, to a scorer of either kind that weighs proposals."""
        return len(self.weigher.weights) + len(self.gated.weights) > 0


class Scoring(NamedTuple):
    """What the stages between the terms and the decision found in a slice of documents."""

    fired: Lists
    evidence: Evidence
    overrides: Overrides
    scores: Scores
    features: Array  # beside the scores, if they were asked for


class Told(NamedTuple):
    """All that the stages before the decision found, from which reasons are read."""

    hits: Hits
    scoring: Scoring
    voters: Voters
    voted: Array  # beside the scores: as the second level left them


class Stages(NamedTuple):
    """The held tables of each stage. One of the scorers is None."""

    matcher: Held[Any]
    firer: Held[Any]
    gated: Held[Any] | None
    plain: Held[Any] | None
    decider: Held[Any]
    marker: Held[Any]


Ask = Callable[[Array, Array | None], Likeness | None]
"""Takes a slice's doubtful documents, and the categories that they are known to lie in."""


class Engine:
    """Runs the stages over one rule set's tables, for one thread at a time."""

    def __init__(self, tables: Tables, has_scorer: bool, meaning: MeaningIndex | None = None) -> None:
        self._meaning = meaning
        self._branch_under = lru_cache(_MOST_BRANCHES)(partial(branch_under, parents=tables.hierarchy.parents))
        self._tables, count = tables, len(tables.hierarchy.levels)
        self._deciding = deciding_with(tables.decider, tables.hierarchy)
        self.matching, self._walk = match_scratch(tables.automaton), self._deciding.walk
        self._symbols, self._matcher = None, _hold((0,))
        self._decider = _hold(self._deciding)
        self._marker = _hold((self._deciding, tables.regions))
        self._counter = _hold((self._shares, tables.hierarchy.parents, self._walk))
        self._firer = _hold((tables.programs, evaluate_scratch(tables.programs)))
        self._search, sources, parents = search_scratch(tables.neighbours), tables.sources, tables.hierarchy.parents
        if tables.is_rules_first:
            proposing = sources, parents, proposal_scratch(sources, count), self._walk
            is_gated, scorer = len(tables.gated.weights) > 0, tables.scorer
            weigher = tables.gated if is_gated else tables.weigher
            weighing = Weighing(weigher, scorer.seen, scorer.shares, tables.decider.decision, parents, self._walk)
            more = (gated_scratch(count), tables.edits) if is_gated else (weigh_scratch(weigher),)
            self._score, self._scorer = _gated_stage if is_gated else _weigh_stage, _hold((*proposing, weighing, *more))
        elif has_scorer:
            stacking = tables.scorer, tables.hierarchy, stack_scratch(count), self._walk
            self._score, self._scorer = _stack_stage, _hold((sources, evidence_scratch(count), *stacking))
        else:
            self._score, self._scorer = _confidence_stage, _hold((sources, evidence_scratch(count)))

    def find(self, words: Words, symbols: Symbols, positional: Lists) -> tuple[Arrays, Arrays]:
        """The fields of Hits, and of the Lists of fired rules.

        `positional` has no lists, or for each document the terms that the positional stage found.
        """
        hits = _match_stage(words[:], positional[:], self._matcher_for(symbols))
        return hits, self._fire(hits)

    def _matcher_for(self, symbols: Symbols) -> Held[Any]:
        if symbols is not self._symbols:
            self._symbols, self._matcher = symbols, _hold((symbols, self._tables.automaton, self.matching))
        return self._matcher

    def straight(self, symbols: Symbols) -> Stages | None:
        """What `tag_straight` needs; or None where something steps in between the stages."""
        tables, is_gated = self._tables, self._score is _gated_stage
        is_interrupted = tables.decider.decision == FIRST_MATCH or tables.neighbours.k
        if is_interrupted or not (is_gated or self._score is _confidence_stage):
            return None
        scorers = (self._scorer, None) if is_gated else (None, self._scorer)
        return Stages(self._matcher_for(symbols), self._firer, *scorers, self._decider, self._marker)

    def conclude(
        self, hits: Arrays, fired: Arrays, selection: Selection, tell: bool, ask: Ask | None = None
    ) -> tuple[Tags, Marks | None, Told | None, Scores | None, Arrays]:
        """From what `find` gives to tags, to the ranked labels if the selection asks for any, and to all scores."""
        tables, branch = self._tables, self._branch_under(selection.within) if selection.within >= 0 else None
        fired = branch.rules(Lists(*fired), tables.sources)[:] if branch else fired
        _, overrides, scores, _ = found = self._score(hits, _NO_VALUES, fired, self._scorer, tell, _NO_LISTS)
        if branch:
            scores[2][~branch.may_score[scores[1]]] = 0
        final, voters = self._vote(Hits(*hits), _scoring(fired, *found)) if tables.neighbours.k else (scores, NO_VOTERS)
        if likeness := ask and self._likeness(_scoring(fired, *found), selection, branch, ask):
            scores = final = self._revised(_scoring(fired, *found), likeness)[:]
            voters = voters_of(Scores(*scores), likeness, self._index) if tell else voters
        tags, marks = _decide_stage(final, overrides, selection[:], self._decider), None
        if selection.regions and len(tables.regions.upper):
            regions, is_doubtful, boundary = _region_stage(tags, scores, overrides, selection.boundary, self._marker)
            if ask:
                is_doubtful[:] = False
                is_doubtful[likeness.documents if likeness else []] = True
            marks = Marks(regions, is_doubtful, Scores(*boundary))
        scoring, top = _scoring(fired, *found) if tell or selection.top else None, selection.top
        ranked = self._rank(hits, scoring, Scores(*final), top, branch, likeness) if scoring and top else None
        told = Told(Hits(*hits), scoring, voters, final[2]) if scoring and tell else None
        return Tags(*tags), marks, told, ranked, final

    def _likeness(self, scoring: Scoring, selection: Selection, branch: Branch | None, ask: Ask) -> Likeness | None:
        """A document that no rule proposes anything for is read only to rank its labels."""
        scores, shares = scoring.scores, self._shares * branch.is_inside if branch else self._shares
        doubts = doubts_of(scores, self._claims(scoring), shares, self._tables.decider.decision)
        is_open = (scores.starts[1:] > scores.starts[:-1]) | (selection.top > 0)
        documents = np.flatnonzero((doubts >= self._index.least_doubt) & is_open)
        return ask(documents, branch.is_inside if branch else None) if len(documents) else None

    def _claims(self, scoring: Scoring) -> Array:
        """Beside the scores: the least that rules ask for. Those of a category that was never fitted set its score."""
        scores = scoring.scores
        return np.where(self._tables.scorer.seen[scores.categories], scoring.evidence.values[:, CLAIM], scores.scores)

    def _revised(self, scoring: Scoring, likeness: Likeness) -> Scores:
        found, seen = features_of(scoring.scores, likeness, self._index), self._tables.scorer.seen
        return revised(scoring.scores, self._claims(scoring), seen, *found, self._index.weights)

    @property
    def _index(self) -> MeaningIndex:
        assert self._meaning, "only a rule set with a vote by meaning is asked"
        return self._meaning

    def census(self, words: Words, stems: Array, scores: Arrays, tags: Tags) -> Census:
        return Census(*_census_stage(words[:], stems, scores, tags[:], self._counter))

    def _rank(
        self, hits: Arrays, scoring: Scoring, scores: Scores, top: int, branch: Branch | None, likeness: Likeness | None
    ) -> Scores:
        """A gated scorer also scores the categories with the highest sums of cues, or the nearest centres."""
        sources, (_, never), others = self._tables.sources, scoring.overrides, scores
        shares = self._shares * branch.is_inside if branch else self._shares
        if len(self._tables.gated.weights):
            values, most = cue_values(Hits(*hits), sources.cue_shape), _CANDIDATES_A_RANK * max(top, _USUAL_TOP)
            more = best_by_cues(Lists(*hits[:2]), values, never, sources, shares, most, self._deciding)
            more = with_nearest_centres(more, likeness, self._index, most) if likeness else more
            wider = _scoring(scoring.fired, *self._score(hits, values, scoring.fired[:], self._scorer, False, more[:]))
            others = self._revised(wider, likeness) if likeness else wider.scores
        return rank(scores, others, scoring.overrides, shares, top, self._deciding)

    @cached_property
    def _shares(self) -> Array:
        return label_shares(self._tables.scorer.shares, self._tables.hierarchy.parents)

    def score(self, terms: Lists, values: Array, counts: Array, lengths: Array) -> Scoring:
        """Score documents whose terms and cue values are known already, as the trainer's are."""
        fired = self._fire(hits := (*terms, counts, counts[:0], lengths))
        return _scoring(fired, *self._score(hits, values, fired, self._scorer, True, _NO_LISTS))

    def _fire(self, hits: Arrays) -> Arrays:
        fired, tables = _fire_stage(hits[0], hits[1], hits[4], self._firer), self._tables
        if tables.decider.decision == FIRST_MATCH:
            return _first_matches(Lists(*fired), tables.sources, tables.hierarchy.parents, self._walk)
        return fired

    def _vote(self, hits: Hits, scoring: Scoring) -> tuple[tuple[Array, ...], Voters]:
        """The scores as the second level revises them, and the documents that it asked."""
        tables, scores = self._tables, scoring.scores
        if not len(tables.regions.upper):
            return scores[:], NO_VOTERS
        decider, index, terms = tables.decider, tables.neighbours, Lists(hits.starts, hits.terms)
        placed = place_scores(scores, scoring.overrides, tables.regions, self._deciding)
        values = cue_values(hits, tables.sources.cue_shape)
        voters = find_voters(terms, values, scores, placed, decider, tables.hierarchy.parents, index, self._search)
        votes = count_votes(voters, index.k)
        return revise(scores, placed, votes, index.vote_weight, decider, tables.regions)[:], voters


def _scoring(fired: Any, evidence: Any, overrides: Any, scores: Any, features: Array) -> Scoring:
    decisive, never = Lists(*overrides[:2]), Lists(*overrides[2:])
    return Scoring(Lists(*fired), Evidence(*evidence), Overrides(decisive, never), Scores(*scores), features)


def _hold(tables: Any) -> Held[Any]:
    return hold_later(tables, _holder)


@kernel
def _holder(tables: Any) -> Held[Any]:
    return hold(tables)


@helper
def tag_straight(words: Any, selection: Selection, stages: Stages, gated: Any, plain: Any) -> tuple[Any, Array]:
    """The fields of Tags, and their regions if there are any, without a return to Python between the stages.

    The last two are the stages' scorers. numba compiles only the branch of the one that is not None.
    """
    no_lists, no_values, regions = (words[0][:0], words[1][:0]), np.empty(0), np.empty(0, np.uint8)
    hits = _match_stage(words, no_lists, stages.matcher)
    fired = _fire_stage(hits[0], hits[1], hits[4], stages.firer)
    if gated is not None:
        found = _gated_stage(hits, no_values, fired, gated, False, no_lists)
    if plain is not None:
        found = _confidence_stage(hits, no_values, fired, plain, False, no_lists)
    _, overrides, scores, _ = found  # pyright: ignore[reportPossiblyUnboundVariable]
    tags = _decide_stage(scores, overrides, selection[:], stages.decider)
    if gated is not None:  # noqa: SIM102
        if len(stages.marker.value[1].upper):
            regions = _region_stage(tags, scores, overrides, False, stages.marker)[0]
    return tags, regions


@quick_kernel
def _match_stage(words: Any, positional: Any, held: Held[Any]) -> Any:
    symbols, automaton, scratch = held.value
    return match(Words(*words), symbols, automaton, scratch, Lists(*positional))[:]


@quick_kernel
def _fire_stage(starts: Array, terms: Array, lengths: Array, held: Held[Any]) -> Any:
    return evaluate(Lists(starts, terms), lengths, held.value[0], held.value[1])[:]


@quick_kernel
def _confidence_stage(found: Any, _: Array, fired: Any, held: Held[Any], _tell: bool, _more: Any) -> Any:
    """Without a scorer, a category's score is the highest confidence of its rules that fired."""
    evidence, overrides = gather(Lists(found[0], found[1]), None, Lists(*fired), held.value[0], held.value[1])
    scores = np.empty(len(evidence.categories))
    for row in range(len(scores)):
        scores[row] = evidence.values[row, BEST]
    flat = overrides.decisive[:] + overrides.never[:]
    return evidence[:], flat, (evidence.starts, evidence.categories, scores), evidence.values


@quick_kernel
def _stack_stage(found: Any, given: Array, fired: Any, held: Held[Any], tell: bool, _more: Any) -> Any:
    hits, (sources, gathering, scorer, hierarchy, stacking, walk) = Hits(*found), held.value
    values = given if len(given) or not len(sources.cue_weights) else cue_values(hits, sources.cue_shape)
    evidence, overrides = gather(Lists(hits.starts, hits.terms), values, Lists(*fired), sources, gathering)
    scores, features = stack(evidence, overrides.never, scorer, hierarchy, stacking, walk, tell)
    return evidence[:], overrides.decisive[:] + overrides.never[:], scores[:], features


@quick_kernel
def _weigh_stage(found: Any, given: Array, fired: Any, held: Held[Any], tell: bool, _more: Any) -> Any:
    sources, parents, proposing, walk, weighing, scratch = held.value
    hits = Hits(*found)
    terms, values = Lists(hits.starts, hits.terms), given if len(given) else cue_values(hits, sources.cue_shape)
    evidence, overrides = propose(terms, values, hits.counts, Lists(*fired), sources, parents, proposing, walk, None)
    scores, features = weigh(evidence, hits.lengths, weighing, scratch, tell)
    return evidence[:], overrides.decisive[:] + overrides.never[:], scores[:], features


@quick_kernel
def _gated_stage(found: Any, given: Array, fired: Any, held: Held[Any], tell: bool, more: Any) -> Any:
    sources, parents, proposing, walk, weighing, scratch, edits = held.value
    hits, rules = Hits(*found), Lists(*fired)
    terms, values = Lists(hits.starts, hits.terms), given if len(given) else cue_values(hits, sources.cue_shape)
    withheld = withhold(terms, values, rules, sources, edits, parents, walk)
    gating = Gating(edits.claims, hits.lengths, withheld, Lists(*more))
    evidence, overrides = propose(terms, values, hits.counts, rules, sources, parents, proposing, walk, gating)
    scores, told = score_proposals(evidence, hits.lengths, weighing, scratch, tell)
    return evidence[:], overrides.decisive[:] + overrides.never[:], scores[:], told


@quick_kernel
def _decide_stage(scores: Any, flat: Any, selection: Any, held: Held[Any]) -> Any:
    overrides = Overrides(Lists(flat[0], flat[1]), Lists(flat[2], flat[3]))
    return decide(Scores(*scores), overrides, Selection(*selection), held.value)[:]


@quick_kernel
def _census_stage(words: Any, stems: Array, scores: Any, tags: Any, held: Held[Any]) -> Any:
    shares, parents, walk = held.value
    return take_census(Words(*words), stems, Scores(*scores), Tags(*tags), shares, parents, walk)[:]


@quick_kernel
def _region_stage(tags: Any, scores: Any, flat: Any, with_boundary: bool, held: Held[Any]) -> Any:
    deciding, regions = held.value
    overrides = Overrides(Lists(flat[0], flat[1]), Lists(flat[2], flat[3]))
    placed = place_scores(Scores(*scores), overrides, regions, deciding)
    marks = mark_tags(Tags(*tags), Scores(*scores), placed, overrides, with_boundary, deciding)
    return marks.regions, marks.is_doubtful, marks.boundary[:]


@kernel
def _first_matches(fired: Lists, sources: Sources, parents: Lists, walk: Walk) -> tuple[Array, Array]:
    """Of each document's rules with a confidence, drop all but the first that no `never` rule bars."""
    kept = start = 0
    for d in range(len(fired.starts) - 1):
        rules, first = fired.items[start : fired.starts[d + 1]], len(sources.rule_kind)
        for rule in rules:
            if sources.rule_kind[rule] == NEVER:
                set_forbidden(sources.rule_category[rule : rule + 1], walk, True)
        for rule in rules:
            category = int(sources.rule_category[rule])
            if sources.rule_kind[rule] == EVIDENCE and not is_forbidden(category, parents, walk):
                first = min(first, rule)
        for rule in rules:
            set_forbidden(sources.rule_category[rule : rule + 1], walk, False)
            fired.items[kept] = rule
            kept += sources.rule_kind[rule] != EVIDENCE or rule == first
        start, fired.starts[d + 1] = fired.starts[d + 1], kept
    return fired.starts, fired.items[:kept]
