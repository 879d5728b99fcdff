"""The stage for terms that depend on where words are: fields, literals, and calls such as `near`.

Each is a program for a stack machine, and a term of its own to the later stages. It runs only where
the plain terms that it needs were hit. A rule set without any never comes here.
"""

from typing import NamedTuple

import numpy as np

from ..native.arrays import Array, Lists, list_at, with_room
from ..native.jit import Held, helper, hold, inline, kernel, quick_kernel
from ..text.scanner import BREAK_NUMBER, Words
from .automaton import Automaton
from .evaluate import EvaluateScratch, Programs, evaluate
from .match import STEM, Hits, MatchScratch, Symbols, match
from .occurrences import (
    Page,
    count_apart,
    has_gaps,
    in_one_sentence,
    in_order,
    number_sentences,
    outside,
    sort_distinct,
    spells,
)

# A step is (TERM, a plain term, a field or -1, the first of a literal's gaps or -1),
# or (COPY, 0, the place on the stack of an entry to push again, 0),
# or (another operation, how many operands it takes from the stack, its number, 0). LAST_ONE gives its last operand.
TERM, ATLEAST, NOT, NEAR, BEFORE, SENTENCE, OUTSIDE, TIMES, COPY, LAST_ONE = range(10)

MOST_SPANS = 1000  # of one term in one document, that reasons list


class Positional(NamedTuple):
    guards: Programs  # one for each program: a rule over plain terms that holds wherever the program does
    terms: Array  # int32, by program: the term that it stands for
    starts: Array  # int64, by program: its first step
    steps: Array  # int32
    phrases: Lists  # by term: its symbols
    gaps: Lists  # code points


class Finder(NamedTuple):
    symbols: Symbols
    automaton: Automaton
    positional: Positional
    matching: MatchScratch
    guarding: EvaluateScratch
    hit_of: Array  # int64, by term: its place among the hits; never cleared, so it may be stale
    next_of: Array  # int64, by symbol: free between documents


class Slice(NamedTuple):
    """The words of a slice of documents, and where they are. The arrays are those of Page."""

    data: Array
    spans: Array
    fields: Array
    starts: Array
    numbers: Array
    places: Array
    texts: Array


@kernel
def hold_finder(finder: Finder) -> Held[Finder]:
    return hold(finder)


@quick_kernel
def find(held: Held[Finder], part: Slice, asked: Lists) -> tuple[Array, Array, Array, Array]:
    """For each document, the terms that occur in it; and for each of those, its occurrences. Gives fields of Lists.

    Without lists in `asked`, the terms are those of the programs. With one for each document, they are the ones
    that it asks for: the number of a plain term, or the complement of a program's.
    """
    finder = held.value
    nothing = Lists(np.zeros(0, np.int64), np.zeros(0, np.int32))
    hits = match(Words(part.starts, part.numbers), finder.symbols, finder.automaton, finder.matching, nothing)
    is_asked, positional = len(asked.starts) > 0, finder.positional
    wanted = (
        asked
        if is_asked
        else evaluate(Lists(hits.starts, hits.terms), hits.lengths, positional.guards, finder.guarding)
    )
    starts, terms = np.zeros(len(part.starts), np.int64), np.empty(len(wanted.items), np.int32)
    ends, all_found = np.zeros(len(wanted.items) + 1, np.int64), np.empty(0, np.int64)
    found, count = np.empty(MOST_SPANS, np.int64), 0
    for d in range(len(starts) - 1):
        if len(list_at(wanted, d)):
            page = _open(part, d, hits, finder)
            for item in list_at(wanted, d):
                program = ~item if is_asked else item
                if program >= 0:
                    steps = positional.steps[positional.starts[program] : positional.starts[program + 1]]
                    found, size = _run(steps, page, hits, d, finder, found)
                else:
                    hit, size = int(finder.hit_of[item]), -1
                    if hits.starts[d] <= hit < hits.starts[d + 1] and hits.terms[hit] == item:
                        size = _list_term(page, finder.symbols, positional, hits, hit, -1, -1, found[:MOST_SPANS])
                if size >= 0:
                    terms[count], ends[count + 1] = positional.terms[program] if program >= 0 else item, ends[count]
                    count += 1
                    if is_asked:
                        size = min(size, MOST_SPANS)
                        if ends[count] + size > len(all_found):
                            all_found = with_room(all_found, ends[count] + size)
                        for i in range(size):
                            all_found[ends[count] + i] = found[i]
                        ends[count] += size
        starts[d + 1] = count
    return starts, terms[:count], ends[: count + 1], all_found[: ends[count]]


@helper
def _open(part: Slice, d: int, hits: Hits, finder: Finder) -> Page:
    for hit in range(hits.starts[d], hits.starts[d + 1]):
        finder.hit_of[hits.terms[hit]] = hit
    first, end = part.starts[d], part.starts[d + 1]
    sentences = np.empty(end - first + 1, np.int64)
    sentences[0] = -1
    words = part.numbers[first:end], part.places[first:end], part.texts[first:end]
    ordinals, count = np.empty(end - first, np.int64), 0
    for word in range(end - first):
        ordinals[word] = count
        count += words[0][word] != BREAK_NUMBER
    alike, stems = np.empty(end - first, np.int64), finder.symbols.stem
    for word in range(end - first):
        finder.next_of[stems[words[0][word]] & STEM] = end - first
    for word in range(end - first - 1, -1, -1):
        alike[word] = finder.next_of[stems[words[0][word]] & STEM]
        finder.next_of[stems[words[0][word]] & STEM] = word
    return Page(part.data, part.spans, part.fields, words[0], words[1], words[2], ordinals, alike, sentences)


@helper
def _run(steps: Array, page: Page, hits: Hits, d: int, finder: Finder, found: Array) -> tuple[Array, int]:
    """Leaves a program's occurrences first in `found`, which may grow, and gives their number, or -1 if it fails."""
    bounds, truths, depth = np.zeros(len(steps) + 1, np.int64), np.empty(len(steps), np.bool_), 0
    for i in range(len(steps)):
        operation, first, second, third = int(steps[i, 0]), int(steps[i, 1]), int(steps[i, 2]), int(steps[i, 3])
        if operation == TERM:
            hit, size = finder.hit_of[first], 0
            if hits.starts[d] <= hit < hits.starts[d + 1] and hits.terms[hit] == first:
                found = with_room(found, bounds[depth] + hits.counts[hit])
                size = _list_term(
                    page, finder.symbols, finder.positional, hits, hit, second, third, found[bounds[depth] :]
                )
            truths[depth] = size > 0
        elif operation == COPY:
            size, truths[depth] = bounds[second + 1] - bounds[second], truths[second]
            found = with_room(found, bounds[depth] + size)
            for place in range(size):
                found[bounds[depth] + place] = found[bounds[second] + place]
        else:
            depth -= first
            size = bounds[depth + first] - bounds[depth]
            found = with_room(found, bounds[depth] + 4 * size + 1)
            operands = bounds[depth : depth + first + 1]
            size = _apply(operation, second, page, found, operands, truths[depth : depth + first])
            truths[depth], size = size >= 0, max(size, 0)
        bounds[depth + 1] = bounds[depth] + size
        depth += 1
    return found, bounds[1] if truths[0] else -1


@inline
def _list_term(
    page: Page, symbols: Symbols, positional: Positional, hits: Hits, hit: int, field: int, gap: int, out: Array
) -> int:
    """Put as many of a term's occurrences in `out` as it has room for, and return their number."""
    phrase, left, count = list_at(positional.phrases, hits.terms[hit]), hits.counts[hit], 0
    last = max(int(hits.firsts[hit]), len(phrase) - 1) if len(phrase) else len(page.numbers)
    while last < len(page.numbers) and left and count < len(out):
        first = last + 1 - len(phrase)
        if spells(page, symbols, phrase, first):
            is_in_field = field < 0 or page.fields[page.texts[first]] == field
            if is_in_field and (gap < 0 or has_gaps(page, positional.gaps, gap, first, last)):
                out[count] = first << 32 | last
                count += 1
            left -= 1
        ends_in_its_stem = symbols.stem[page.numbers[last]] & STEM == phrase[len(phrase) - 1]
        last = int(page.alike[last]) if ends_in_its_stem else last + 1
    return count


@helper
def _apply(operation: int, number: int, page: Page, found: Array, bounds: Array, truths: Array) -> int:
    """Replace the operands' occurrences by the result's, and give their number, or -1 if it does not hold."""
    start, end, holding = bounds[0], bounds[len(truths)], 0
    for truth in truths:
        holding += truth
    if operation == LAST_ONE:
        first_kept = bounds[len(truths) - 1]
        for i in range(end - first_kept):
            found[start + i] = found[first_kept + i]
        return end - first_kept if truths[-1] else -1
    if operation == NOT:
        return -1 if holding else 0
    if operation == ATLEAST:
        return sort_distinct(found[start:end]) if holding >= number else -1
    if operation == TIMES:
        return end - start if count_apart(found[start:end]) >= number else -1
    out, first, second = found[end:], found[start : bounds[1]], found[bounds[1] : end]
    if operation == OUTSIDE:
        count = outside(first, second, out)
    elif holding < len(truths) or start == end:
        return -1
    elif operation == SENTENCE:
        if page.sentences[0] < 0:
            number_sentences(page)
        count = in_one_sentence(page, found, bounds, np.empty(len(page.numbers), np.int32), out)
    else:
        ends = out[2 * (end - start) :]
        count = in_order(page, first, second, number, ends, out, 0)
        if operation == NEAR:
            count = in_order(page, second, first, number, ends, out, count)
    count = sort_distinct(out[:count])
    for i in range(count):
        found[start + i] = out[i]
    return count if count else -1
