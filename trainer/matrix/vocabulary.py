"""Chooses the words and phrases that can be learned."""

from typing import NamedTuple

import numpy as np

from ...dsl.arrays import Array, Lists, lists_of, starts_of
from ...dsl.intrinsics import high_product
from ...dsl.jit import kernel
from ...dsl.text.words import split_term, stands_alone
from .stream import Stream

_ALWAYS = 2**31 - 1


class Vocabulary(NamedTuple):
    spellings: Lists
    """By term: the forms in which it is most often written."""
    is_plain: Array
    """By term: whether a rule may use it. One that holds a number, or only single letters, is not plain."""
    is_unspaced: Array
    """By term: whether it is a run of one-character words."""


class _Grams(NamedTuple):
    """The distinct runs of some number of stems."""

    at: Array  # int32, by position: the run that starts there, or -1
    documents: Array  # int32, by run: how many documents hold it
    example: Array  # int64, by run: a position at which it is spelt in its usual way


def choose_vocabulary(
    stream: Stream, stop_words: set[str], min_documents: int, longest_phrase: int, documents: int
) -> Vocabulary:
    """Terms that occur in enough of the first `documents` texts, or in a later one.

    In unspaced scripts, a phrase may have twice as many words.
    """
    forms, numbers = stream.forms, stream.words.numbers
    is_alone = np.array([not form.isascii() and stands_alone(form[0]) for form in forms])
    is_stop = np.array([form in stop_words for form in forms])
    is_number = np.array([form.isdigit() for form in forms])
    is_letter = np.array([len(form) == 1 for form in forms]) & ~is_alone
    # A rule file must give back the word that was counted.
    is_writable = np.array([(form.isascii() and form != "") or split_term(form) == (form,) for form in forms])
    stems = np.where(is_writable, stream.stem_of, -1)[numbers]
    starts = np.zeros(len(numbers), np.int32)
    spellings, plain, all_unspaced = [], [], []
    for length in range(1, 2 * longest_phrase + 1):
        grams = _Grams(*_extend(stream.words.starts, numbers, starts, stems, length, documents))
        frequent = grams.documents >= min_documents
        words = numbers[grams.example[:, None] + np.arange(length)]
        unspaced: Array = is_alone[words].sum(axis=1) == length
        # A stop word inside a phrase is free (`bank of japan`), and a stop character may be part of any word.
        weight = np.where(unspaced, (length + 1) // 2, (~is_stop[words]).sum(axis=1))
        fits = frequent & (weight <= longest_phrase) & (unspaced | (length <= longest_phrase + 1))
        ends_well = ~is_stop[words[:, 0]] & ~is_stop[words[:, -1]]
        chosen = fits & (ends_well | (unspaced & (length > 1)))
        if longest_phrase == 1:
            chosen &= unspaced | (length == 1)
        spellings.append(words[chosen])
        plain.append(~is_number[words[chosen]].any(axis=1) & ~is_letter[words[chosen]].all(axis=1))
        all_unspaced.append(unspaced[chosen])
        grows = fits & (unspaced | (~is_stop[words[:, 0]] & (length <= longest_phrase)))
        starts = np.where(np.append(grows, False)[grams.at], grams.at, -1)
    lengths = np.concatenate([np.full(len(each), each.shape[1]) for each in spellings])
    items = np.concatenate([each.ravel() for each in spellings])
    return Vocabulary(Lists(starts_of(lengths), items), np.concatenate(plain), np.concatenate(all_unspaced))


def with_phrases(vocabulary: Vocabulary, stream: Stream, count: int) -> Vocabulary:
    """With each of the stream's last `count` texts as a term."""
    if not count:
        return vocabulary
    (starts, forms), (bounds, numbers) = vocabulary.spellings, stream.words
    known = {tuple(each.tolist()) for each in np.split(stream.stem_of[forms], starts[1:-1])}
    given = {tuple(stream.stem_of[each].tolist()): each for each in np.split(numbers, bounds[-1 - count : -1])[1:]}
    new = lists_of([each for stems, each in given.items() if 0 < len(stems) <= 100 and stems not in known])
    spellings, more = (
        Lists(np.append(starts, starts[-1] + new.starts[1:]), np.append(forms, new.items)),
        len(new.starts) - 1,
    )
    return Vocabulary(
        spellings, np.append(vocabulary.is_plain, np.ones(more, bool)), np.pad(vocabulary.is_unspaced, (0, more))
    )


@kernel
def _extend(
    bounds: Array, forms: Array, shorter: Array, stems: Array, length: int, counted: int
) -> tuple[Array, Array, Array]:
    """Add a stem to each of the runs `shorter`, and give the fields of _Grams."""
    most = (shorter >= 0).sum()
    slots = np.full(2 * most + 1, -1, np.int32)
    keys, example = np.empty(most, np.int64), np.empty(most, np.int64)
    documents, last, votes = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.int32)
    at = np.full(len(forms), -1, np.int32)
    count = 0
    for d in range(len(bounds) - 1):
        for position in range(bounds[d], bounds[d + 1] - length + 1):
            if shorter[position] < 0 or stems[position + length - 1] < 0:
                continue
            key = shorter[position] << 32 | stems[position + length - 1]
            slot = high_product(key * 0x369DEA0F31A53F85, len(slots))
            while slots[slot] >= 0 and keys[slots[slot]] != key:
                slot = slot + 1 if slot + 1 < len(slots) else 0
            if slots[slot] < 0:
                slots[slot], keys[count], documents[count], last[count], votes[count] = count, key, 0, -1, 0
                count += 1
            gram = at[position] = slots[slot]
            documents[gram] = documents[gram] + (last[gram] != d) if d < counted else _ALWAYS
            last[gram] = d
            if votes[gram] == 0:  # Boyer and Moore's majority vote
                example[gram] = position
            agrees = True
            for i in range(length):
                agrees &= forms[position + i] == forms[example[gram] + i]
            votes[gram] += 1 if agrees else -1
    return at, documents[:count], example[:count]
