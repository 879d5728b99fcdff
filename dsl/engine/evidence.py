"""From fired rules and cue hits to each category's own evidence."""

import math
from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, with_room
from ..native.intrinsics import unsigned
from ..native.jit import helper, inline, kernel, quick_kernel
from .match import Hits

EVIDENCE, DECISIVE, NEVER = range(3)  # kinds of rule


class CueShape(NamedTuple):
    """How a cue's value depends on where it is, and on the length of its document."""

    early: float  # the first word counts for 1 + early / delay times as much as a late one
    delay: float  # the position at which half of that gain is left
    padding: float  # words that are added to a document's length


class Sources(NamedTuple):
    """What rules and cues say about categories."""

    rule_kind: Array  # uint8
    rule_category: Array  # int32
    rule_confidence: Array  # float64
    rule_terms: Lists  # by rule: the terms whose presence helps it to fire
    rule_words: Array  # int32, by rule: how many words those terms have
    cues: Lists  # by term: the categories that have it as a cue
    cue_weights: Array  # float32, beside cues.items
    first_tied: Array  # int64, by term: where its tied cues start, which follow the others
    cue_shape: CueShape


class Evidence(NamedTuple):
    """Document d has the rows `starts[d] : starts[d + 1]`, one for each category that it touches."""

    starts: Array  # int64
    categories: Array  # int32
    values: Array  # float64, with the columns below


# The highest confidence of a rule that fired, the sum of those confidences, and the sum of the cues.
BEST, TOTAL, CUES = range(3)
COLUMNS = 3

_REPEATS = 1 + np.log(np.maximum(np.arange(64), 1))


class Overrides(NamedTuple):
    """By document, the categories whose decisive or `never` rules fired. They may repeat."""

    decisive: Lists
    never: Lists


class EvidenceScratch(NamedTuple):
    values: Array  # float64, COLUMNS for each category; zero between documents
    touched: Array  # uint8, by category; zero between documents
    categories: Array  # int32


def evidence_scratch(categories: int) -> EvidenceScratch:
    values, touched = np.zeros((categories, COLUMNS)), np.zeros(categories, np.uint8)
    return EvidenceScratch(values, touched, np.zeros(categories + 1, np.int32))


@inline
def repeats_of(count: int) -> float:
    return _REPEATS[unsigned(count)] if count < len(_REPEATS) else 1 + math.log(count)


@inline
def cue_value(count: int, first: int, length: int, shape: CueShape) -> float:
    """What a cue's weight is multiplied by: more for repeats and for the opening words, less in a long text."""
    return repeats_of(count) * (1 + shape.early / (first + shape.delay)) * (1 / math.sqrt(length + shape.padding))


@quick_kernel
def cue_values(hits: Hits, shape: CueShape) -> Array:
    """The value of each hit."""
    values = np.empty(len(hits.terms))
    for d in range(len(hits.lengths)):
        length = hits.lengths[d]
        for i in range(hits.starts[d], hits.starts[d + 1]):
            values[unsigned(i)] = cue_value(hits.counts[unsigned(i)], hits.firsts[unsigned(i)], length, shape)
    return values


@kernel
def gather(
    terms: Lists, term_values: Array | None, fired: Lists, sources: Sources, scratch: EvidenceScratch
) -> tuple[Evidence, Overrides]:
    """`term_values` are the `cue_values` of the terms that were hit. Without a scorer, it is None."""
    documents = len(terms.starts) - 1
    starts = np.zeros(documents + 1, np.int64)
    categories, values = np.empty(len(fired.items), np.int32), np.empty(COLUMNS * len(fired.items))
    rows = 0
    for d in range(documents):
        found = _add_rules(fired.items[fired.starts[d] : fired.starts[d + 1]], sources, scratch)
        if term_values is not None and len(sources.cue_weights):
            found = _add_cues(terms, term_values, d, sources, scratch, found)
        if rows + found > len(categories):
            categories = with_room(categories, rows + found)
            values = with_room(values, COLUMNS * len(categories))
        rows = move_rows(scratch.categories[:found], scratch.values, scratch.touched, categories, values, rows)
        starts[d + 1] = rows
    evidence = Evidence(starts, categories[:rows], values[: COLUMNS * rows].reshape(rows, COLUMNS))
    return evidence, overrides_of(fired, sources)


@inline
def move_rows(listed: Array, sums: Array, marks: Array, categories: Array, values: Array, rows: int) -> int:
    """Append the listed categories and their sums to the first `rows` rows, and clear them. Returns the new count."""
    width = sums.shape[1]
    for category in listed:
        categories[unsigned(rows)], marks[unsigned(category)] = category, 0
        for column in range(width):
            values[unsigned(width * rows + column)] = sums[unsigned(category), column]
            sums[unsigned(category), column] = 0
        rows += 1
    return rows


@inline
def _touch(scratch: EvidenceScratch, category: int, found: int) -> int:
    scratch.categories[unsigned(found)] = category
    found += scratch.touched[unsigned(category)] == 0
    scratch.touched[unsigned(category)] = 1
    return found


@inline
def _add_rules(rules: Array, sources: Sources, scratch: EvidenceScratch) -> int:
    found = 0
    for rule in rules:
        if sources.rule_kind[unsigned(rule)] == EVIDENCE:
            category, confidence = sources.rule_category[unsigned(rule)], sources.rule_confidence[unsigned(rule)]
            found = _touch(scratch, category, found)
            values = scratch.values[unsigned(category)]
            values[BEST] = max(values[BEST], confidence)
            values[TOTAL] += confidence
    return found


@inline
def _add_cues(terms: Lists, values: Array, d: int, sources: Sources, scratch: EvidenceScratch, found: int) -> int:
    starts, categories = sources.cues
    for i in range(terms.starts[d], terms.starts[d + 1]):
        term, value = terms.items[unsigned(i)], values[unsigned(i)]
        for cue in range(starts[unsigned(term)], starts[unsigned(term + 1)]):
            category = categories[unsigned(cue)]
            found = _touch(scratch, category, found)
            scratch.values[unsigned(category), CUES] += value * sources.cue_weights[unsigned(cue)]
    return found


@helper
def overrides_of(fired: Lists, sources: Sources) -> Overrides:
    return Overrides(_of_kind(fired, sources, DECISIVE), _of_kind(fired, sources, NEVER))


@helper
def _of_kind(fired: Lists, sources: Sources, kind: int) -> Lists:
    starts, categories = np.zeros(len(fired.starts), np.int64), np.empty(len(fired.items) + 1, np.int32)
    count = 0
    for d in range(len(starts) - 1):
        for rule in fired.items[fired.starts[d] : fired.starts[d + 1]]:
            categories[unsigned(count)] = sources.rule_category[unsigned(rule)]
            count += sources.rule_kind[unsigned(rule)] == kind
        starts[d + 1] = count
    return Lists(starts, categories[:count])
