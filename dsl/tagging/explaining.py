"""Works out the reasons of many tags at once, as columns, from what the engine's stages found."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..compiler.model import Model
from ..engine.decide import Tags
from ..engine.edits import withhold
from ..engine.evidence import DECISIVE, NEVER, Sources, cue_values
from ..engine.hierarchy import walk_scratch
from ..engine.match import Hits
from ..engine.pipeline import Told
from ..folder.weights import ADDITIVE, GATED, RULES_FIRST
from ..native.arrays import (
    Array,
    Lists,
    distinct_by,
    lists_of,
    row_of_each,
    starts_of,
    take_lists,
    take_rows,
    with_room,
)
from ..native.intrinsics import unsigned
from ..native.jit import quick_kernel

NO_ROW = -1

# The part of LogOdds, by its place there, that each feature of a scorer goes into. All others are the hierarchy's.
_RULE_FEATURES = ("rule", "confidence", "more_rules", "repeats", "in_passing", "length", "claim")
_PARTS, _HIERARCHY = {"bias": 0, **dict.fromkeys(_RULE_FEATURES, 1), "cues": 2, "tied_cues": 2}, 3


class Matches(NamedTuple):
    """Where terms occur: the cues that were hit, and the terms that fired rules ask for."""

    terms: Lists  # by document, sorted
    starts: Array  # beside terms.items: its first row of `spans`
    spans: Array  # an index into `fields`, and a start and an end in characters
    fields: list[str]
    slips: list[tuple[str, str]]  # each as it was typed and as it is read. Theirs are the last rows of `spans`.
    slips_within: Lists  # by earlier row of `spans`


class Trace(NamedTuple):
    """What reasons are read from."""

    told: Told
    matches: Matches


class TooManySpans(Exception):
    """The reasons would have more spans than the caller has room for."""


class ReasonColumns(NamedTuple):
    """The reasons of a slice's tags. A span is a row of the matches' spans."""

    shown: Lists  # by tag: places in `rules`, its own first
    rules: Array  # each rule that is shown, once for each document
    rule_spans: Lists  # beside `rules`
    cues: Lists  # by tag, the strongest first
    cue_log_odds: Array  # beside cues.items
    cue_spans: Lists  # beside cues.items
    rows: Array  # by tag: its row of the scores, or NO_ROW
    is_weighed: Array  # by tag: whether the scorer had a say
    log_odds: Array  # by tag: the fields of LogOdds
    slips: Lists  # by tag: those that its rules and cues matched


def explain_tags(model: Model, tags: Tags, trace: Trace, most_spans: float = math.inf) -> ReasonColumns:
    """The categories in `tags` need not have been tagged. Raises TooManySpans before it makes over `most_spans`."""
    sources, (told, matches), count = model.tables.sources, trace, len(tags.categories)
    documents, scores = row_of_each(tags.starts), told.scoring.scores
    rows = _places(_keys(row_of_each(scores.starts), scores.categories), _keys(documents, tags.categories))
    rows[np.append(scores.scores, 0.0)[rows] == 0] = NO_ROW
    rule_tags, rules = _fired_rules(model, tags, told)
    is_decisive = (sources.rule_kind[rules] == DECISIVE) & (sources.rule_category[rules] == tags.categories[rule_tags])
    is_weighed = (rows != NO_ROW) & (model.tables.scorer.seen[tags.categories] != 0)
    is_weighed[rule_tags[is_decisive]] = False
    names, parts = feature_parts(model, told, tags.categories, np.where(is_weighed, rows, NO_ROW))
    names = np.array([name.removeprefix("damped_") for name in names])

    scratch = np.zeros(len(model.categories), np.int32)
    cue_tags, cues, hits = _cues_hit(tags[:2], is_weighed, told.hits, sources, scratch)
    terms, asked = told.hits.terms[hits], take_lists(sources.rule_terms, rules)
    is_tied = cues >= sources.first_tied[terms]
    hit_values = cue_values(told.hits, sources.cue_shape)
    counts = 1 - _withheld_shares(model, told, hit_values, _keys(documents[cue_tags], cues))
    counts[is_tied] = np.isin(_keys(cue_tags, terms)[is_tied], _keys(rule_tags[row_of_each(asked.starts)], asked.items))
    # The cues share out what their sum, and its damped form, add to the log-odds.
    values, sums = counts * sources.cue_weights[cues] * hit_values[hits], 2 * cue_tags + is_tied
    totals = np.bincount(sums, values, 2 * count)[sums]
    added = np.stack([parts[:, names == name].sum(axis=1) for name in ("cues", "tied_cues")], axis=1).ravel()
    kept = np.flatnonzero((counts > 0) & (totals != 0))
    values = values[kept] * (added[sums[kept]] / totals[kept])
    order = np.argsort(-np.abs(values), kind="stable")
    order = order[np.argsort(cue_tags[kept[order]], kind="stable")]
    kept, values = kept[order], values[order]

    distinct, shown = np.unique(_keys(documents[rule_tags], rules), return_inverse=True)
    asked = take_lists(sources.rule_terms, distinct & 0xFFFFFFFF)
    found = _keys(row_of_each(matches.terms.starts), matches.terms.items)
    owners, bounds = row_of_each(asked.starts), np.append(matches.starts, matches.starts[-1])
    of_rules = _places(found, _keys(distinct[owners] >> 32, asked.items)) % len(matches.starts)  # a last row is empty
    of_cues = _places(found, _keys(documents[cue_tags[kept]], terms[kept])) % len(matches.starts)
    sizes = np.diff(bounds)
    if np.bincount(owners, sizes[of_rules], len(distinct))[shown].sum() + sizes[of_cues].sum() > most_spans:
        raise TooManySpans
    starts, spans = take_rows(bounds, of_rules)
    rule_spans = _in_order(owners[row_of_each(starts)], spans, matches, len(distinct))
    cue_spans = Lists(*take_rows(bounds, of_cues))
    parts_of_tags = ((rule_tags, take_lists(rule_spans, shown)), (cue_tags[kept], cue_spans)) if matches.slips else ()
    log_odds = [parts[:, [_PARTS.get(name, _HIERARCHY) == part for name in names]].sum(axis=1) for part in range(4)]
    return ReasonColumns(
        Lists(starts_of(np.bincount(rule_tags, minlength=count)), shown),
        distinct & 0xFFFFFFFF,
        rule_spans,
        Lists(starts_of(np.bincount(cue_tags[kept], minlength=count)), cues[kept]),
        values,
        cue_spans,
        rows,
        is_weighed,
        np.stack(log_odds, axis=1),
        _slips_in(parts_of_tags, matches, count),
    )


def _withheld_shares(model: Model, told: Told, hit_values: Array, keys: Array) -> Array:
    """For some keys of a document and a cue, how much of the cue people's edits of the rules withhold."""
    tables, terms = model.tables, Lists(told.hits.starts, told.hits.terms)
    if not len(tables.edits.categories):
        return np.zeros(len(keys))
    walking = tables.hierarchy.parents, walk_scratch(len(model.categories))
    cues, shares, _ = withhold(terms, hit_values, told.scoring.fired, tables.sources, tables.edits, *walking)
    return np.append(shares, 0.0)[_places(_keys(row_of_each(cues.starts), cues.items), keys)]


def _slips_in(parts: Iterable[tuple[Array, Lists]], matches: Matches, count: int) -> Lists:
    """By tag, its distinct slips. Each part has some lists of spans, and the tag that each list is of."""
    pairs = [np.zeros((2, 0), np.int64)]
    for tags, spans in parts:
        slips = take_lists(matches.slips_within, spans.items)
        pairs.append(np.stack([tags[row_of_each(spans.starts)][row_of_each(slips.starts)], slips.items]))
    tags, slips = np.concatenate(pairs, axis=1)
    return distinct_by(tags, slips, count)


def feature_parts(model: Model, told: Told, categories: Array, rows: Array) -> tuple[tuple[str, ...], Array]:
    """The scorer's features, and what each adds to the log-odds of some rows of the scores. NO_ROW gives zeros."""
    tables, has_row = model.tables, rows != NO_ROW
    kinds = ((GATED, tables.gated), (RULES_FIRST, tables.weigher))
    kind, table = next((each for each in kinds if len(each[1].weights)), (ADDITIVE, tables.scorer))
    parts = np.zeros((len(rows), len(kind.features)))
    if has_row.any():
        parts[has_row] = table.weights[categories[has_row]] * told.scoring.features[rows[has_row]]
    return kind.features, parts


def _fired_rules(model: Model, tags: Tags, told: Told) -> tuple[Array, Array]:
    """Pairs of a tag and a rule that proposed it. Each tag's own rules come before those of its descendants."""
    sources, fired, never = model.tables.sources, told.scoring.fired, told.scoring.overrides.never
    proposes = sources.rule_kind[fired.items] != NEVER
    documents, rules = row_of_each(fired.starts)[proposes], fired.items[proposes]
    owners, each = np.unique(sources.rule_category[rules], return_inverse=True)
    proposed = [model.lineage(c) if model.tables.is_rules_first else [c] for c in owners.tolist()]
    starts, lineages = take_lists(lists_of(proposed), each)
    pairs = row_of_each(starts)
    keys, is_below = _keys(documents[pairs], lineages), lineages != sources.rule_category[rules[pairs]]
    is_barred = np.bincount(pairs, np.isin(keys, _keys(row_of_each(never.starts), never.items)), len(rules)) > 0
    places = _places(_keys(row_of_each(tags.starts), tags.categories), keys)
    kept = np.flatnonzero((places != NO_ROW) & ~(is_below & is_barred[pairs]))
    kept = kept[np.lexsort((rules[pairs[kept]], is_below[kept], places[kept]))]
    return places[kept], rules[pairs[kept]]


@quick_kernel
def _cues_hit(
    tags: tuple[Array, Array], is_wanted: Array, hits: Hits, sources: Sources, tag_of: Array
) -> tuple[Array, Array, Array]:
    """Each cue of a wanted tag that its document holds: the tag, the cue and the hit. `tag_of` is all zeros."""
    (starts, categories), found, count = tags, np.empty(0, np.int64), 0
    for d in range(len(starts) - 1):
        for tag in range(starts[d], starts[d + 1]):
            tag_of[categories[tag]] = (tag + 1) * is_wanted[tag]
        for hit in range(hits.starts[d], hits.starts[d + 1]):
            first, end = sources.cues.starts[hits.terms[hit]], sources.cues.starts[hits.terms[hit] + 1]
            if count + 3 * (end - first) > len(found):
                found = with_room(found, count + 3 * int(end - first))
            for cue in range(first, end):
                tag = tag_of[unsigned(sources.cues.items[unsigned(cue)])]
                found[unsigned(count)], found[unsigned(count + 1)], found[unsigned(count + 2)] = tag - 1, cue, hit
                count += 3 * (tag > 0)
        for tag in range(starts[d], starts[d + 1]):
            tag_of[categories[tag]] = 0
    return found[0:count:3], found[1:count:3], found[2:count:3]


def _in_order(owners: Array, spans: Array, matches: Matches, count: int) -> Lists:
    """Each owner's distinct spans, by the name of their field and then by place."""
    ranks = np.unique(matches.fields, return_inverse=True)[1]
    columns = np.stack([*matches.spans[spans, :0:-1].T, ranks[matches.spans[spans, 0]], owners])
    order = np.lexsort(columns)
    order = order[np.diff(columns[:, order], prepend=-1).any(axis=0)]
    return Lists(starts_of(np.bincount(owners[order], minlength=count)), spans[order])


def _keys(first: Array, second: Array) -> Array:
    return first.astype(np.int64) << 32 | second


def _places(keys: Array, wanted: Array) -> Array:
    """Where each wanted key is among some distinct keys, or NO_ROW."""
    order = np.append(np.argsort(keys, kind="stable"), NO_ROW)
    places = order[np.searchsorted(keys[order[:-1]], wanted)]
    return np.where(np.append(keys, -1)[places] == wanted, places, NO_ROW)
