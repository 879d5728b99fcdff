"""Checks all that the kernels take on trust, so that no file can make one leave its arrays or loop for ever."""

import numpy as np

from ..compiler.model import Model, Places
from ..engine import gated, meaning, stack, weigh
from ..engine.automaton import Automaton
from ..engine.decisions import DECISIONS
from ..engine.evaluate import FAILS, Programs
from ..engine.evidence import NEVER
from ..engine.neighbours import BLOCKS, MOST_NEIGHBOURS, NeighbourIndex
from ..engine.pipeline import Tables
from ..engine.positional import COPY, LAST_ONE, TERM, Positional
from ..native.arrays import Array, Lists, row_of_each, starts_of
from ..text.analysis import LANGUAGES

_LARGEST = 1e7


def check_model(model: Model) -> None:
    """Raises ValueError."""
    tables, categories = model.tables, len(model.categories)
    automaton, sources = tables.automaton, tables.sources
    states, rules = len(automaton.failure), len(tables.programs.entry)
    texts = [model.categories, model.names, model.stems, model.patterns, model.files, model.fields]
    texts += model.rules.texts, model.written, model.cues.texts, model.neighbour_ids
    _need(all(type(each) is list and set(map(type, each)) <= {str} for each in texts), "names")
    _need(type(model.revision) is str and model.settings.language in LANGUAGES, "settings")
    _need(type(model.settings.known_words) is str and type(model.settings.format) is int, "settings")
    _need(tables.decider.decision in DECISIONS.values() and model.settings.decision in DECISIONS, "decision")
    _need((automaton.stems, automaton.patterns) == (len(model.stems), len(model.patterns)), "symbols")
    _need(len(set(model.stems)) == len(model.stems) and len(model.names) == categories, "symbols")
    _need(len(model.written) == rules, "rules")
    _check_automaton(automaton)
    _check_programs(tables.programs, states)
    _numbers(sources.rule_kind, rules, 0, NEVER + 1)
    _numbers(sources.rule_category, rules, 0, categories)
    _reals(sources.rule_confidence, (rules,), 0, 1)
    _lists(sources.rule_terms, rules, states)
    _numbers(sources.rule_words, rules, 0, 1 << 30)
    _lists(sources.cues, states, categories)
    _numbers(sources.first_tied - sources.cues.starts[:-1], states, 0, np.diff(sources.cues.starts) + 1)
    _reals(sources.cue_weights, sources.cues.items.shape, -_LARGEST, _LARGEST)
    _reals(np.array(sources.cue_shape), (3,), 1, _LARGEST)
    _check_scoring(tables, categories)
    _check_edits(tables, categories, states)
    documents = len(model.neighbour_ids) - len(model.meaning.examples.scales)
    _check_neighbours(tables.neighbours, documents, categories, states)
    _check_meaning(model)
    _check_positional(model.positional, states)
    _check_places(model.rules, rules, len(model.files))
    _check_places(model.cues, len(sources.cue_weights), len(model.files))


def _check_meaning(model: Model) -> None:
    index, categories = model.meaning, len(model.categories)
    if width := len(index.mean):
        _need(len(model.tables.gated.weights) > 0 and model.encoder.digest.isalnum(), "vote")
        _need(len(index.examples.scales) == len(model.neighbour_ids) and len(index.centres.scales) > 0, "examples")
        _reals(index.weights, (len(meaning.FEATURES),), -_LARGEST, _LARGEST)
        _reals(index.mean, (width,), -_LARGEST, _LARGEST)
        _reals(index.sizes, (categories,), 0, _LARGEST)
        _need(bool(np.diff(index.centres.labels.starts).all()), "centres")
        for vectors, scales, labels in (index.examples, index.centres):
            _reals(scales, (len(vectors) // width,), 0, 1)
            _need(len(vectors) % width == 0, "vectors")
            _lists(labels, len(scales), categories)


def _check_automaton(automaton: Automaton) -> None:
    keys, targets, failure, phrase_end, has_edges, pair_filter, stems, patterns, _ = automaton
    states, first_phrase = len(failure), 1 + stems + patterns
    _need(states >= first_phrase, "states")
    for table in (keys, pair_filter):
        _need(table.ndim == 1 and len(table).bit_count() == 1, "table size")
    _numbers(targets, len(keys), 0, states)
    _numbers(has_edges, states, 0, 2)
    _numbers(failure, states, 0, np.maximum(np.arange(states), 1))
    _numbers(phrase_end, states, 0, np.arange(states) + 1)
    used = keys != 0
    _need(2 * used.sum() <= len(keys) and not targets[~used].any(), "full table")
    # The edges form a tree, so the phrases that are under way are distinct, and fit their scratch array.
    _need(bool((targets[used] >= first_phrase).all()) and np.bincount(targets[used]).max(initial=0) <= 1, "edges")
    _need(bool(((keys[used] >> 32) < targets[used]).all()), "edges")
    has_pattern = np.zeros(states, bool)
    has_pattern[1 + stems : first_phrase] = True
    has_pattern[targets[used]] = keys[used] & 0xFFFFFFFF > stems
    _numbers(keys[used] >> 32, int(used.sum()), 1, states)
    while patterns and (spread := targets[used][has_pattern[keys[used] >> 32] > has_pattern[targets[used]]]).size:
        has_pattern[spread] = True
    _need(not has_pattern[failure].any(), "failure links")


def _check_programs(programs: Programs, states: int) -> None:
    rules, tests = len(programs.entry), len(programs.word)
    _lists(programs.anchored, states, rules)
    _numbers(programs.guards, len(programs.anchored.items), 0, states)
    _numbers(programs.unanchored, len(programs.unanchored), 0, rules)
    _numbers(programs.entry, rules, FAILS, tests)
    _numbers(programs.word, tests, 0, (states + 63) // 64)
    _need(programs.mask.shape == programs.wanted.shape == (tests,), "masks")
    for jumps in (programs.if_yes, programs.if_no):
        _numbers(jumps, tests, FAILS, np.arange(tests))


def _check_positional(positional: Positional, states: int) -> None:
    guards, terms, starts, steps, phrases, gaps = positional
    _check_programs(guards, states)
    _numbers(terms, len(guards.entry), 0, states)
    _lists(phrases, states, states)
    _lists(gaps, max(len(gaps.starts) - 1, 0), 1 << 21)
    _lists(Lists(starts, steps[:, 0]), len(terms), LAST_ONE + 1)
    is_term, is_copy = steps[:, 0] == TERM, steps[:, 0] == COPY
    _, term, _, gap = steps[is_term].astype(np.int64).T
    _numbers(term, len(term), 0, states)
    _numbers(gap, len(gap), -1, np.maximum(len(gaps.starts) - 1 - np.diff(phrases.starts)[term], 0))
    takes = ~(is_term | is_copy)
    _numbers(steps[takes, 1], int(takes.sum()), 1, len(steps))
    # Each step leaves the stack with at least one entry, and each program with exactly one.
    depths = np.cumsum(np.where(takes, 1 - steps[:, 1].astype(np.int64), 1)) - row_of_each(starts)
    _need(bool((np.diff(starts) > 0).all() and (depths >= 1).all() and (depths[starts[1:] - 1] == 1).all()), "steps")
    _numbers(steps[is_copy, 2], int(is_copy.sum()), 0, depths[is_copy] - 1)


def _check_scoring(tables: Tables, categories: int) -> None:
    scorer, (parents, levels, gates) = tables.scorer, tables.hierarchy
    for flags in (scorer.seen, gates):
        _numbers(flags, categories, 0, 2)
    own = next((each for each in (tables.gated, tables.weigher) if len(each.weights)), scorer)
    for table, engine in ((scorer, stack), (tables.weigher, weigh), (tables.gated, gated)):
        rows = categories * (table is own)
        _reals(table.belief_weights, (rows, len(engine.OWN_FEATURES)), -_LARGEST, _LARGEST)
        _reals(table.weights, (rows, len(engine.FEATURES)), -_LARGEST, _LARGEST)
    last_resorts = tables.decider.last_resorts
    _reals(last_resorts, (categories if len(last_resorts) else 0,), -_LARGEST, _LARGEST)
    _reals(tables.decider.thresholds, (categories,), -_LARGEST, _LARGEST)
    _reals(scorer.shares, (categories,), -_LARGEST, _LARGEST)
    for thresholds in tables.regions:
        _reals(thresholds, (categories if len(tables.regions.upper) else 0,), -_LARGEST, _LARGEST)
    _lists(scorer.wakes, categories * (own is scorer), categories)
    _lists(parents, categories, categories)
    _numbers(levels, categories, 1, categories + 1)
    _need(bool((levels[parents.items] < levels[row_of_each(parents.starts)]).all()), "cycle")


def _check_edits(tables: Tables, categories: int, states: int) -> None:
    edits, is_gated, entries = tables.edits, len(tables.gated.weights) > 0, len(tables.edits.categories)
    rules, cues = (len(each) * is_gated for each in (tables.sources.rule_kind, tables.sources.cue_weights))
    for shares in (edits.claims, edits.shares):
        _reals(shares, (rules,), 0, 1)
    _numbers(edits.is_learned, cues, 0, 2)
    _numbers(edits.categories, entries * is_gated, 0, categories)
    _lists(edits.asks, rules * bool(entries), states)
    _lists(edits.entries, states * bool(entries), entries)
    _lists(Lists(edits.literals.starts, np.maximum(edits.literals.items, ~edits.literals.items)), entries, states)
    _lists(edits.overlaps, entries, states)


def _check_neighbours(index: NeighbourIndex, documents: int, categories: int, states: int) -> None:
    _need(0 <= index.k <= MOST_NEIGHBOURS and 0 <= index.vote_weight <= 1, "the second level")
    _need(np.array_equal(index.blocks, np.arange(BLOCKS + 1) * documents // BLOCKS), "blocks")
    categories, states = (categories, states) if index.k else (0, 0)
    _lists(index.members, categories + 1, documents)
    _lists(index.labels, documents, categories)
    _numbers(index.member_blocks, categories + 1, 0, 1 << BLOCKS)
    _numbers(index.term_blocks, states, 0, 1 << BLOCKS)
    runs = starts_of(np.bitwise_count(index.term_blocks).astype(np.int64))
    _need(np.array_equal(index.first_run, runs[:-1]), "runs")
    _lists(index.runs, int(runs[-1]), documents)
    _reals(index.idf, (states,), 0, _LARGEST)
    _reals(index.weights, index.runs.items.shape, 0, 1)


def _check_places(places: Places, count: int, files: int) -> None:
    _numbers(places.text, count, 0, len(places.texts))
    _numbers(places.file, count, 0, files)
    _numbers(places.line, count, 0, 1 << 31)


def _lists(lists: Lists, count: int, limit: int) -> None:
    starts, items = lists
    _numbers(starts, count + 1, 0, len(items) + 1)
    _need(starts[0] == 0 and starts[-1] == len(items) and bool((starts[1:] >= starts[:-1]).all()), "list starts")
    _numbers(items, len(items), 0, limit)


def _numbers(array: Array, length: int, least: int, limit: int | Array) -> None:
    _need(array.shape == (length,) and bool(((array >= least) & (array < limit)).all()), "a number out of range")


def _reals(array: Array, shape: tuple[int, ...], least: float, most: float) -> None:
    _need(array.shape == shape and bool(((array >= least) & (array <= most)).all()), "a weight out of range")


def _need(condition: bool, what: str) -> None:
    if not condition:
        raise ValueError(what)
