"""The kernel that turns UTF-8 into word numbers.

It cuts text into chunks, which are nearly always one word as it was typed, and looks each one up
in a hash table. A chunk that is not there is added under the next number, for Python to analyse.
"""

from typing import NamedTuple

import numpy as np

from ..native.arrays import Array
from ..native.intrinsics import (
    high_product,
    load_eight,
    masked_sixteen,
    part_of,
    popcount,
    prefetch,
    trailing_zeros,
    unsigned,
    word_byte_mask,
)
from ..native.jit import Held, hold, inline, kernel, quick_kernel, subroutine
from .characters import (
    ALONE,
    APOSTROPHE,
    CONSONANT,
    DIGIT,
    MARK,
    POINT,
    PUNCTUATION,
    SEPARATOR,
    SIGN,
    UNCLASSIFIED,
    VOWEL,
)

PADDING = 64  # readable bytes that must follow the last document
MOST_WORDS_A_BYTE = 2  # one three-byte square such as ㌖ is six words

BREAK_NUMBER = 1  # that of the word BREAK

# What stops a scan, as negative results.
TABLE_FULL, NEW_SCRIPT = -1, -2

# Places in `Chunks.counters`. The last two are how far the numbers and the spellings have been analysed.
NUMBERS, SPELLING_BYTES, SEED, FOLDING, PARTS_UNITS, ANALYSED, ANALYSED_BYTES = range(7)
CASE_BITS = 0x2020202020202020  # as FOLDING, it gives ASCII capitals the key of the small letters

HAS_PARTS = -(1 << 31)  # a slot's sign bit, which keeps a chunk off the fast path
_NUMBER = ~HAS_PARTS
_KEY_BYTES = 16
_LONGEST_LIKELY_WORD = 40
_KEY_MASKS = np.frombuffer(b"".join((b"\xff" * length).ljust(16, b"\0") for length in range(17)), np.int64).copy()


class Chunks(NamedTuple):
    """A hash table from a chunk's bytes to its number, counting from 2.

    Keys lie in the order in which they were met, so that those of common words share a few cache lines.
    """

    slots: Array  # int32, open addressing: 0, or a number and perhaps HAS_PARTS
    # Two int64 for each number. The key of a short chunk is its bytes. That of a long one is a hash whose
    # first byte is zero, as in no short chunk, and then where its spelling starts << 32 | its length.
    keys: Array
    parts: Array  # int32, two for each number: the first of the numbers that stand in for it, and how many
    spellings: Array  # uint8: every chunk, each followed by a line feed
    counters: Array  # int64


class Words(NamedTuple):
    """The words of document d are `numbers[starts[d] : starts[d + 1]]`."""

    starts: Array  # int64
    numbers: Array  # int32


@kernel
def hold_chunks(chunks: Chunks) -> Held[Chunks]:
    return hold(chunks)


@quick_kernel
def scan(data: Array, spans: Array, held: Held[Chunks], classes: Array) -> tuple[int, Array, Array]:
    """Scan the documents `data[spans[d, 0] : spans[d, 1]]`.

    Returns what stopped it, or else the next free number; and the fields of Words.
    """
    chunks = held.value
    documents = len(spans)
    longest = total = 0
    for d in range(documents):
        longest, total = max(longest, spans[d, 1] - spans[d, 0]), total + spans[d, 1] - spans[d, 0]
    edges, guesses = np.empty(longest + 80, np.int32), np.empty(longest // 2 + 1, np.int32)
    starts = np.zeros(documents + 1, np.int64)
    numbers = np.empty(MOST_WORDS_A_BYTE * total + 1, np.int32)
    count = _scan_documents(data, spans, chunks, classes, edges, guesses, starts, numbers, np.empty((0, 2), np.int64))
    return count if count < 0 else chunks.counters[NUMBERS], starts, numbers[: max(count, 0)]


@inline
def _scan_documents(
    data: Array,
    spans: Array,
    chunks: Chunks,
    classes: Array,
    edges: Array,
    guesses: Array,
    starts: Array,
    numbers: Array,
    nowhere: Array,
) -> int:
    count = 0
    for d in range(len(spans)):
        text = part_of(data, spans[d, 0], len(data))
        runs = _find_runs(text, spans[d, 1] - spans[d, 0], edges)
        _guess_runs(text, edges, runs, chunks, guesses)
        count = _number_runs(text, edges, part_of(guesses, 0, runs), chunks, classes, numbers, count, nowhere)
        if count < 0:
            break
        starts[d + 1] = count
    return count


@quick_kernel
def locate(data: Array, spans: Array, held: Held[Chunks], classes: Array, words: int) -> Array:
    """Where in `data` each word starts and ends, for texts that have just been scanned and had so many."""
    chunks = held.value
    places, numbers, count = np.empty((words, 2), np.int64), np.empty(words + 1, np.int32), 0
    for start, end in spans:
        text, edges, first = data[start:], np.empty(end - start + 80, np.int32), count
        for run in range(_find_runs(text, end - start, edges)):
            at, stop = int(edges[2 * run]), int(edges[2 * run + 1])
            if _is_one_word(text, at, stop, chunks):
                places[count, 0], places[count, 1] = at, stop
                count += 1
            else:
                count = _cut_run(text, at, stop, chunks, classes, numbers, count, places)
        for word in range(first, count):
            places[word, 0] += start
            places[word, 1] += start
    return places


@inline
def _find_runs(text: Array, length: int, edges: Array) -> int:
    """Write where each run of word bytes starts and ends, 64 bytes at a time. Returns the number of runs."""
    count = carry = 0
    for block in range(0, length + 1, 64):
        mask = word_byte_mask(text, block)
        if length - block < 64:
            mask &= (1 << (length - block)) - 1
        changes = mask ^ (mask << 1 | carry)
        carry = mask >> 63 & 1
        place, count = count, count + popcount(changes)
        while place < count:  # writing past the count is cheaper than a branch for each edge
            for i in range(14):
                edges[unsigned(place + i)] = block + trailing_zeros(changes)
                changes &= changes - 1
            place += 14
    return count >> 1


@inline
def _guess_runs(text: Array, edges: Array, runs: int, chunks: Chunks, guesses: Array) -> None:
    """Note what is in each run's first slot. No branch waits for these loads, so many are under way at once."""
    slots, keys, seed, folding = chunks.slots, chunks.keys, chunks.counters[SEED], chunks.counters[FOLDING]
    for run in range(runs):
        start = edges[unsigned(2 * run)]
        a, b = _short_key(text, start, min(edges[unsigned(2 * run + 1)] - start, _KEY_BYTES), folding)
        guesses[run] = home = _home(a, b, slots, seed)
        prefetch(slots, home)
    for run in range(runs):
        guesses[run] = guess = slots[unsigned(guesses[run])]
        prefetch(keys, 2 * guess)


@inline
def _number_runs(
    text: Array, edges: Array, guesses: Array, chunks: Chunks, classes: Array, out: Array, count: int, places: Array
) -> int:
    slots, keys, seed, folding = chunks.slots, chunks.keys, chunks.counters[SEED], chunks.counters[FOLDING]
    run, runs = 0, len(guesses)
    while True:
        while run < runs:  # the common case: a short run that is known as one word
            start, number = edges[unsigned(2 * run)], guesses[unsigned(run)]
            length = edges[unsigned(2 * run + 1)] - start
            if length > _KEY_BYTES:
                break
            a, b = _short_key(text, start, length, folding)
            if number <= 0 or keys[unsigned(2 * number)] != a or keys[unsigned(2 * number + 1)] != b:
                number = slots[unsigned(_short_slot(text, start, length, slots, keys, seed, folding))]
                if number <= 0:
                    break
            out[unsigned(count)] = number
            count += 1
            run += 1
        if run == runs:
            return count
        start, end = edges[2 * run], edges[2 * run + 1]
        run += 1
        if _KEY_BYTES < end - start <= _LONGEST_LIKELY_WORD:
            out[count] = slots[_long_slot(text, start, end - start, chunks)]
            if out[count] > 0:
                count += 1
                continue
        if _is_one_word(text, start, end, chunks):
            count = _number_chunk(text, start, end - start, False, chunks, out, count)
        else:
            count = _cut_run(text, start, end, chunks, classes, out, count, places)
        if count < 0:
            return count


@inline
def _is_one_word(text: Array, start: int, end: int, chunks: Chunks) -> bool:
    """Whether a run is plainly one chunk: ASCII letters and digits, with points between digits."""
    is_plain = text[start] >= 0x30 and text[end - 1] >= 0x30
    highest = 0x39 if text[start] <= 0x39 and chunks.counters[PARTS_UNITS] else 0x7F
    for i in range(start, end):
        byte = text[unsigned(i)]
        if not 0x30 <= byte <= highest:
            is_plain = is_plain and byte | 2 == 0x2E and 0x30 <= text[i - 1] <= 0x39 and 0x30 <= text[i + 1] <= 0x39
    return is_plain


@inline
def _short_key(text: Array, start: int, length: int, folding: int) -> tuple[int, int]:
    return masked_sixteen(text, start, _KEY_MASKS, 2 * length, folding)


@inline
def _home(a: int, b: int, slots: Array, seed: int) -> int:
    return high_product((a + b * seed) * seed, len(slots))


@inline
def _short_slot(text: Array, start: int, length: int, slots: Array, keys: Array, seed: int, folding: int) -> int:
    """The slot that holds a short chunk, or the empty one where it belongs."""
    a, b = _short_key(text, start, length, folding)
    slot = _home(a, b, slots, seed)
    while True:
        key = 2 * (slots[unsigned(slot)] & _NUMBER)
        if (keys[unsigned(key)] == a and keys[unsigned(key + 1)] == b) or key == 0:
            return slot
        slot = (slot + 1) & (len(slots) - 1)


@inline
def _long_hash(text: Array, start: int, length: int, seed: int) -> int:
    mixed = load_eight(text, start + length - 8)
    for offset in range(start, start + length - 8, 8):
        mixed = ((mixed ^ mixed >> 29) + load_eight(text, offset)) * seed
    return mixed & ~0xFF


@inline
def _long_slot(text: Array, start: int, length: int, chunks: Chunks) -> int:
    slots, keys, spellings = chunks.slots, chunks.keys, chunks.spellings
    hashed = _long_hash(text, start, length, chunks.counters[SEED])
    slot = _home(hashed, 0, slots, chunks.counters[SEED])
    while slots[slot] != 0:
        key = 2 * (slots[slot] & _NUMBER)
        if keys[key] == hashed and keys[key + 1] & 0xFFFFFFFF == length:
            spelling = keys[key + 1] >> 32
            differences = load_eight(text, start + length - 8) ^ load_eight(spellings, spelling + length - 8)
            for offset in range(0, length - 8, 8):
                differences |= load_eight(text, start + offset) ^ load_eight(spellings, spelling + offset)
            if differences == 0:
                break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@inline
def decode(text: Array, at: int) -> tuple[int, int]:
    """The code point at a place in valid UTF-8, and its width."""
    first = int(text[unsigned(at)]) & 0xFF
    if first < 0x80:
        return first, 1
    rest = load_eight(text, at + 1)
    if first < 0xE0:
        return (first & 0x1F) << 6 | rest & 0x3F, 2
    if first < 0xF0:
        return (first & 0x0F) << 12 | (rest & 0x3F) << 6 | rest >> 8 & 0x3F, 3
    return (first & 0x07) << 18 | (rest & 0x3F) << 12 | (rest >> 8 & 0x3F) << 6 | rest >> 16 & 0x3F, 4


@subroutine
def _cut_run(
    text: Array, at: int, end: int, chunks: Chunks, classes: Array, out: Array, count: int, places: Array
) -> int:
    """Cut a run into chunks, as `split_words` does. `places` gets each word's start and end, if it has room."""
    start, inside, kind = at, SEPARATOR, SEPARATOR  # `inside` is ALONE, SIGN, CONSONANT for any word, or SEPARATOR
    is_number = False
    while True:
        code, width = decode(text, at) if at < end else (0x20, 1)
        before, kind = kind, int(classes[unsigned(code)])
        role = CONSONANT if kind in (VOWEL, DIGIT) else kind
        if inside == CONSONANT and at + width < end and (kind == APOSTROPHE or (kind == POINT and before == DIGIT)):
            following = classes[unsigned(decode(text, at + width)[0])]
            role = CONSONANT if following == (CONSONANT if kind == APOSTROPHE else DIGIT) else role
            role = UNCLASSIFIED if following == UNCLASSIFIED else role
        if role == UNCLASSIFIED:
            return NEW_SCRIPT
        is_unit = is_number and (kind == CONSONANT or (kind == VOWEL and code < 0x80))
        is_number = is_number and kind in (DIGIT, POINT)
        if role != MARK and (role != CONSONANT or inside != CONSONANT or is_unit):
            if inside != SEPARATOR:
                first, count = count, _number_chunk(text, start, at - start, inside == ALONE, chunks, out, count)
                for word in range(first, min(count, len(places))):
                    places[word, 0], places[word, 1] = start, at
            if count < 0 or at >= end:
                return count
            if role == ALONE and inside == SEPARATOR and _is_after_a_break(text, at, classes):
                if count < len(places):
                    places[count, 0], places[count, 1] = at, at
                out[count] = BREAK_NUMBER
                count += 1
            start, inside = at, role if role in (CONSONANT, ALONE, SIGN) else SEPARATOR
            is_number = kind == DIGIT and chunks.counters[PARTS_UNITS] != 0
        at += width


@inline
def _is_after_a_break(text: Array, at: int, classes: Array) -> bool:
    """Whether the word before a place is a one-character word, with punctuation after it."""
    has_punctuation = False
    while at > 0:
        at -= 1
        if text[at] & 0xC0 != 0x80:
            kind = classes[unsigned(decode(text, at)[0])]
            if kind in (PUNCTUATION, APOSTROPHE, POINT):
                has_punctuation = True
            elif kind not in (SEPARATOR, MARK):
                return has_punctuation and kind == ALONE
    return False


@inline
def _number_chunk(text: Array, start: int, length: int, is_alone: bool, chunks: Chunks, out: Array, count: int) -> int:
    if length <= _KEY_BYTES:
        slot = _short_slot(
            text, start, length, chunks.slots, chunks.keys, chunks.counters[SEED], chunks.counters[FOLDING]
        )
    else:
        slot = _long_slot(text, start, length, chunks)
    number = chunks.slots[unsigned(slot)]
    if number < 0:
        first, parts = chunks.parts[number & _NUMBER]
        for i in range(parts):
            out[count + i] = first + i
        return count + parts
    if number == 0:
        number = _add_chunk(text, start, length, slot, chunks)
        if number == TABLE_FULL:
            return TABLE_FULL
        if is_alone:  # it may need a BREAK before it, which the fast path would not see
            chunks.slots[slot], chunks.parts[number, 0], chunks.parts[number, 1] = HAS_PARTS | number, number, 1
    out[unsigned(count)] = number
    return count + 1


@inline
def _add_chunk(text: Array, start: int, length: int, slot: int, chunks: Chunks) -> int:
    number, used, seed = chunks.counters[NUMBERS], chunks.counters[SPELLING_BYTES], chunks.counters[SEED]
    if number >= len(chunks.parts) or used + length >= len(chunks.spellings):
        return TABLE_FULL
    for i in range(length):
        chunks.spellings[used + i] = text[start + i]
    chunks.spellings[used + length] = 10
    if length <= _KEY_BYTES:
        a, b = _short_key(text, start, length, chunks.counters[FOLDING])
    else:
        a, b = _long_hash(text, start, length, seed), used << 32 | length
    chunks.slots[slot] = number
    chunks.keys[2 * number], chunks.keys[2 * number + 1] = a, b
    chunks.counters[NUMBERS], chunks.counters[SPELLING_BYTES] = number + 1, used + length + 1
    return number


@quick_kernel
def place(entries: Array, keys: Array, slots: Array, seed: int) -> None:
    """Write each entry into the slot that holds its number, or else into the empty one where it belongs."""
    for entry in entries:
        key = 2 * int(entry & _NUMBER)
        slot = _home(keys[key], keys[key + 1] if keys[key] & 0xFF else 0, slots, seed)
        while slots[slot] != 0 and slots[slot] & _NUMBER != entry & _NUMBER:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = entry
