"""Chooses the words and phrases that can be learned."""

from typing import NamedTuple

import numpy as np

from ...corpus.parallel.workers import Workers
from ...corpus.words.stream import Stream
from ...dsl.folder.weights import GATED
from ...dsl.native.arrays import Array, Lists, joined_lists, lists_of, starts_of, with_room
from ...dsl.native.intrinsics import high_product, unsigned
from ...dsl.native.jit import kernel
from ...dsl.text.characters import stands_alone
from ...dsl.text.scanner import Words
from ...dsl.text.words import is_number, split_term

# How freely a cue can use each kind of term. Phrases and parts of words are many, and mostly repeat what words say.
WORD_SCALE, PHRASE_SCALE, AFFIX_SCALE = 1.0, 0.6, 0.35

_LEAST_MASS = 0.008  # that of a word in one document of about 120 words
_ALWAYS = 2**31 - 1
_WORDS_A_PART, _MOST_PARTS = 1 << 19, 32


class Vocabulary(NamedTuple):
    """By term."""

    spellings: Lists
    """The forms in which it is most often written."""
    is_plain: Array
    """Whether BOOLLEAR may use it: it has no number, no stop word at either end, and more than single letters."""
    is_unspaced: Array
    """Whether it is a run of one-character words."""
    is_rule: Array
    """Whether it means enough to be a rule by itself."""
    scales: Array
    """How freely a cue can use it."""


class Choice(NamedTuple):
    """Which words and phrases are learned."""

    min_documents: int
    longest_phrase: int
    is_stop: Array  # by form
    is_barred: Array  # by form: whether no term may hold it
    is_negator: Array  # by form
    takes_all_words: bool  # stop words too; but of rare terms, only those that are a large part of their documents


class _Grams(NamedTuple):
    """The distinct runs of some number of stems."""

    at: Array  # int32, beside the positions: the run that starts there, or -1
    documents: Array  # int32, by run: how many documents hold it
    masses: Array  # float64, by run: the sum of those documents' masses
    first: Array  # int64, by run: where it first occurs
    example: Array  # int64, by run: a position at which it is spelt in its usual way


_Chosen = list[Array]
"""For terms of one length: where each first occurs, its words, and then the other columns of a Vocabulary."""


def masses_of(words: Words) -> Array:
    """By text: the part of it that one word is, which is about the square of a cue's value there."""
    return 1 / (np.diff(words.starts) + GATED.cue_shape.padding)


def is_substantial(masses: Array, scales: Array | float) -> Array:
    """Whether terms can earn a weight. One mention in a short text is evidence, and one in a long text is noise."""
    return masses * scales**2 >= _LEAST_MASS


def choose_vocabulary(stream: Stream, choice: Choice, documents: int, workers: Workers) -> Vocabulary:
    """Terms that occur in enough of the first `documents` texts, or in a later one; by length and first occurrence.

    In unspaced scripts, a phrase may have twice as many words.
    """
    forms, (bounds, numbers), masses = stream.forms, stream.words, masses_of(stream.words)
    min_documents, longest_phrase, is_stop, is_barred, is_negator, takes_all_words = choice
    is_alone = np.array([not form.isascii() and stands_alone(form[0]) for form in forms], bool)
    is_numeral = np.array(list(map(is_number, forms)), bool)
    is_letter = np.array([len(form) == 1 for form in forms], bool) & ~is_alone & ~is_numeral
    # A rule file must give back the word that was counted.
    is_writable = np.array([(form.isascii() and form != "") or split_term(form) == (form,) for form in forms], bool)
    stems = np.where(is_writable & ~is_barred, stream.stem_of, -1)
    # Runs are counted in parts, by their first stem: the parts share nothing, and only a few are in memory.
    parts = min(_MOST_PARTS, max(workers.jobs, len(numbers) // _WORDS_A_PART))
    part_of = (stream.stem_of % parts).astype(np.uint8)

    def is_cut_short(edge: Array, beyond: Array) -> Array:
        """Whether a phrase ends in a letter that goes on, as "g centers" does in "e.g. centers"."""
        return is_letter[numbers[edge]] & is_letter[numbers.take(beyond, mode="clip")]

    def choose(part: int) -> list[_Chosen]:
        positions, owners = _positions(bounds, numbers, part_of, part)
        shorter, found = np.zeros(len(positions), np.int32), []
        for length in range(1, 2 * longest_phrase + 1):
            grams = _Grams(*_extend(stream.words, stems, masses, positions, owners, shorter, length, documents))
            frequent = np.flatnonzero(grams.documents >= min_documents)
            examples = grams.example[frequent]
            words = numbers[examples[:, None] + np.arange(length)]
            unspaced: Array = is_alone[words].sum(axis=1) == length
            # A stop word inside a phrase is free (`bank of japan`), and a stop character may be part of any word.
            weight = np.where(unspaced, (length + 1) // 2, (~is_stop[words]).sum(axis=1))
            fits = (weight <= longest_phrase) & (unspaced | (length <= longest_phrase + 1))
            scales = np.where(length > 1 + unspaced, PHRASE_SCALE, WORD_SCALE)
            fits &= is_substantial(grams.masses[frequent], scales) | (not takes_all_words)
            starts_well, ends_well = (~is_stop[words[:, i]] | (unspaced & (length > 1)) for i in (0, -1))
            chosen = fits & ((starts_well & ends_well) | (takes_all_words and length <= longest_phrase))
            has_word = (~is_letter[words]).any(axis=1)
            is_plain = starts_well & ends_well & has_word & ~is_numeral[words].any(axis=1)
            is_rule = (starts_well | (is_negator[words[:, 0]] & (length > 1))) & ends_well & has_word
            is_rule &= ~is_cut_short(examples, examples - 1) & ~is_cut_short(examples + length - 1, examples + length)
            columns = grams.first[frequent], words, is_plain, unspaced, is_rule, scales
            found.append([each[chosen] for each in columns])
            grows = np.zeros(len(grams.first) + 1, bool)
            may_grow = np.where(is_stop[words[:, 0]], takes_all_words and length < longest_phrase, longest_phrase > 1)
            grows[frequent] = fits & (unspaced | (may_grow & (length <= longest_phrase)))
            is_alive = grows[grams.at]
            positions, owners, shorter = positions[is_alive], owners[is_alive], grams.at[is_alive]
        return found

    by_length = map(_in_order, zip(*workers.map(choose, range(parts)), strict=True))
    _, words, *columns = zip(*by_length, strict=True)
    lengths = np.concatenate([np.full(len(each), each.shape[1]) for each in words])
    items = np.concatenate([each.ravel() for each in words])
    return Vocabulary(Lists(starts_of(lengths), items), *map(np.concatenate, columns))


def _in_order(parts: tuple[_Chosen, ...]) -> _Chosen:
    joined = list(map(np.concatenate, zip(*parts, strict=True)))
    order = np.argsort(joined[0])
    return [column[order] for column in joined]


def with_phrases(vocabulary: Vocabulary, stream: Stream, count: int) -> Vocabulary:
    """Add each of the stream's last `count` texts to the vocabulary as a term."""
    if not count:
        return vocabulary
    (starts, forms), (bounds, numbers) = vocabulary.spellings, stream.words
    known = {tuple(each.tolist()) for each in np.split(stream.stem_of[forms], starts[1:-1])}
    given = {tuple(stream.stem_of[each].tolist()): each for each in np.split(numbers, bounds[-1 - count : -1])[1:]}
    new = lists_of([each for stems, each in given.items() if 0 < len(stems) <= 100 and stems not in known])
    spellings = joined_lists(vocabulary.spellings, new)
    more = len(new.starts) - 1
    values = (np.full(more, each) for each in (True, False, True, PHRASE_SCALE))
    return Vocabulary(spellings, *map(np.append, vocabulary[1:], values))


@kernel
def _positions(bounds: Array, forms: Array, part_of: Array, part: int) -> tuple[Array, Array]:
    """Where the words of a part are, and in which texts."""
    positions, owners, count = np.empty(1024, np.int64), np.empty(1024, np.int32), 0
    for d in range(len(bounds) - 1):
        most = count + bounds[d + 1] - bounds[d] + 1
        if most > len(positions):
            positions, owners = with_room(positions, most), with_room(owners, most)
        for position in range(bounds[d], bounds[d + 1]):
            positions[unsigned(count)], owners[unsigned(count)] = position, d
            count += part_of[unsigned(forms[unsigned(position)])] == part
    return positions[:count], owners[:count]


@kernel
def _extend(
    words: Words,
    stems: Array,
    masses: Array,
    positions: Array,
    owners: Array,
    shorter: Array,
    length: int,
    counted: int,
) -> tuple[Array, Array, Array, Array, Array]:
    """Add a stem to the runs `shorter` that start at `positions`, and give the fields of _Grams."""
    (bounds, forms), most = words, len(positions)
    slots, at = np.full(2 * most + 1, -1, np.int32), np.full(most, -1, np.int32)
    keys, first, example = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    documents, last, votes = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.int32)
    sums, count = np.zeros(most), 0
    for place in range(most):
        position, d = positions[place], owners[place]
        if position + length > bounds[d + 1] or stems[forms[position + length - 1]] < 0:
            continue
        key = shorter[place] << 32 | stems[forms[position + length - 1]]
        slot = high_product(key * 0x369DEA0F31A53F85, len(slots))
        while slots[slot] >= 0 and keys[slots[slot]] != key:
            slot = slot + 1 if slot + 1 < len(slots) else 0
        if slots[slot] < 0:
            slots[slot], keys[count], first[count] = count, key, position
            documents[count], last[count], votes[count] = 0, -1, 0
            count += 1
        gram = at[place] = slots[slot]
        documents[gram] = documents[gram] + (last[gram] != d) if d < counted else _ALWAYS
        sums[gram] += masses[d] * (last[gram] != d) if d < counted else np.inf
        last[gram] = d
        if votes[gram] == 0:  # Boyer and Moore's majority vote
            example[gram] = position
        agrees = True
        for i in range(length):
            agrees &= forms[position + i] == forms[example[gram] + i]
        votes[gram] += 1 if agrees else -1
    return at, documents[:count], sums[:count], first[:count], example[:count]
