"""Where terms occur in one document, and the operators on such occurrences.

An occurrence is one int64: its first word << 32 | its last word. Lists of them are sorted. Each
operator only chooses among its operands' occurrences, so no list is longer than those of its terms.
"""

from typing import NamedTuple

from ..native.arrays import Array, Lists, list_at
from ..native.jit import inline
from ..text.markup import FILLER
from ..text.scanner import decode
from .match import STEM, Symbols

LAST = 0xFFFFFFFF
_FILLER = ord(FILLER)


class Page(NamedTuple):
    """One document. The arrays after `data` are by word."""

    data: Array
    spans: Array  # by text: its bytes in `data`
    fields: Array  # by text: its field's number, or -1 for one that no rule names
    numbers: Array
    places: Array
    texts: Array
    ordinals: Array  # how many words come before it, apart from each BREAK
    alike: Array  # the next word with the same stem, or the number of words
    sentences: Array  # filled in when first needed; until then the first is -1


@inline
def spells(page: Page, symbols: Symbols, phrase: Array, first: int) -> bool:
    for i in range(len(phrase)):
        number = page.numbers[first + i]
        fits = symbols.stem[number] & STEM == phrase[i]
        if not fits and symbols.stem[number] < 0:
            for pattern in list_at(symbols.patterns, 2 * number):
                fits |= pattern == phrase[i]
        if not fits:
            return False
    return True


@inline
def has_gaps(page: Page, gaps: Lists, gap: int, first: int, last: int) -> bool:
    """Whether the symbols around and between some words are those of a literal, whose gaps start at `gap`."""
    text = page.texts[first]
    at, wanted = int(page.places[first, 0]), list_at(gaps, gap)
    for i in range(len(wanted) - 1, -1, -1):
        at -= 1
        while at > page.spans[text, 0] and page.data[at] & 0xC0 == 0x80:
            at -= 1
        if at < page.spans[text, 0] or _plain(decode(page.data, at)[0]) != wanted[i]:
            return False
    for word in range(first, last + 1):
        at, wanted, seen = int(page.places[word, 1]), list_at(gaps, gap + 1 + word - first), 0
        end = page.places[word + 1, 0] if word < last else page.spans[text, 1]
        while at < end and (word < last or seen < len(wanted)):
            code, width = decode(page.data, at)
            at += width
            if code != _FILLER and (word == last or not _is_space(code)):
                if seen == len(wanted) or _plain(code) != wanted[seen]:
                    return False
                seen += 1
        if seen < len(wanted):
            return False
    return not _goes_on(page.data, at, page.spans[text, 1])


@inline
def _goes_on(data: Array, at: int, end: int) -> bool:
    """Whether a name goes on with a + or a #, as C does in C++ and C#, but not in C+D."""
    if at >= end:
        return False
    code, width = decode(data, at)
    is_before_a_letter = at + width < end and 0x61 <= data[at + width] | 0x20 <= 0x7A
    return _plain(code) in (0x23, 0x2B) and not is_before_a_letter


@inline
def _plain(code: int) -> int:
    """Full-width symbols and the curly apostrophe count as their ASCII forms."""
    return code - 0xFEE0 if 0xFF01 <= code <= 0xFF5E else 0x27 if code == 0x2019 else code


@inline
def _is_space(code: int) -> bool:
    return code <= 0x20 or code == 0xA0 or 0x2000 <= code <= 0x200A or code == 0x3000


@inline
def number_sentences(page: Page) -> None:
    page.sentences[0] = 0
    for word in range(1, len(page.numbers)):
        is_new = page.texts[word] != page.texts[word - 1] or _starts_sentence(page, word)
        page.sentences[word] = page.sentences[word - 1] + is_new


@inline
def _starts_sentence(page: Page, word: int) -> bool:
    at, end = int(page.places[word - 1, 1]), int(page.places[word, 0])
    # A full stop after one letter, or before a small one, is taken for an abbreviation's.
    may_stop = at - page.places[word - 1, 0] > 1 or page.data[at - 1] < 0x41
    may_stop &= not 0x61 <= page.data[end] <= 0x7A
    has_mark, line_feeds = False, 0
    while at < end:
        code, width = decode(page.data, at)
        at += width
        line_feeds += code == 0x0A
        if line_feeds == 2 or (has_mark and _is_space(code)) or code in (0x3002, 0xFF01, 0xFF1F, 0x0964):
            return True
        has_mark |= code == 0x21 or code == 0x3F or (code == 0x2E and may_stop)
    return False


@inline
def _first_from(values: Array, least: int) -> int:
    """The place of the first of some sorted values that is at least `least`."""
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < least:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def sort_distinct(values: Array) -> int:
    """Shell sort. Returns how many distinct values there are, which it leaves first."""
    gap = 1
    while 9 * gap < len(values):
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, len(values)):
            moving, place = values[i], i
            while place >= gap and values[place - gap] > moving:
                values[place] = values[place - gap]
                place -= gap
            values[place] = moving
        gap //= 3
    count = 0
    for i in range(len(values)):
        if i == 0 or values[i] != values[count - 1]:
            values[count] = values[i]
            count += 1
    return count


@inline
def in_order(page: Page, earlier: Array, later: Array, distance: int, ends: Array, out: Array, count: int) -> int:
    """Add to `out` each occurrence that has one of the other list at most `distance` words away, on its side."""
    for occurrence in earlier:
        last = occurrence & LAST
        place = _first_from(later, (last + 1) << 32)
        if place < len(later) and _are_near(page, last, later[place] >> 32, distance):
            out[count] = occurrence
            count += 1
    for i in range(len(earlier)):
        ends[i] = earlier[i] & LAST
    lasts = ends[: sort_distinct(ends[: len(earlier)])]
    for occurrence in later:
        place = _first_from(lasts, occurrence >> 32) - 1
        if place >= 0 and _are_near(page, lasts[place], occurrence >> 32, distance):
            out[count] = occurrence
            count += 1
    return count


@inline
def _are_near(page: Page, last: int, first: int, distance: int) -> bool:
    return page.ordinals[first] - page.ordinals[last] - 1 <= distance and page.texts[first] == page.texts[last]


@inline
def outside(inner: Array, outer: Array, out: Array) -> int:
    count, place, reach = 0, 0, -1
    for occurrence in inner:
        while place < len(outer) and outer[place] >> 32 <= occurrence >> 32:
            reach = max(reach, outer[place] & LAST)
            place += 1
        out[count] = occurrence
        count += occurrence & LAST > reach
    return count


@inline
def in_one_sentence(page: Page, found: Array, bounds: Array, seen: Array, out: Array) -> int:
    """Keep the occurrences in sentences where each of the lists `found[bounds[i] : bounds[i + 1]]` has one."""
    lists, count = len(bounds) - 1, 0
    for occurrence in found[bounds[0] : bounds[lists]]:
        seen[page.sentences[occurrence >> 32]] = 0
    for i in range(lists):
        for occurrence in found[bounds[i] : bounds[i + 1]]:
            if seen[page.sentences[occurrence >> 32]] == i:
                seen[page.sentences[occurrence >> 32]] = i + 1
    for occurrence in found[bounds[0] : bounds[lists]]:
        out[count] = occurrence
        count += seen[page.sentences[occurrence >> 32]] == lists
    return count


@inline
def count_apart(occurrences: Array) -> int:
    """The most occurrences that can be chosen without overlap."""
    count, end = 0, -1
    for occurrence in occurrences:
        if occurrence >> 32 > end:
            count, end = count + 1, occurrence & LAST
        else:
            end = min(end, occurrence & LAST)
    return count
