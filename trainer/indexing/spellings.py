"""How a category's own documents spell its rules' terms: `minerals` under Vitamins, and `miners` under Mining."""

from collections.abc import Sequence

import numpy as np

from ...corpus.words.stream import Stream
from ...dsl.language.syntax import Term
from ...dsl.native.arrays import Array, Lists, list_at, take_lists
from ...dsl.native.intrinsics import unsigned
from ...dsl.native.jit import kernel
from .terms import Terms


def own_spellings(stream: Stream, terms: Terms, wanted: Lists, texts: Sequence[Lists]) -> dict[tuple[int, int], Term]:
    """By category and term, where it is not the corpus's usual spelling.

    `wanted` lists each category's terms, and each of `texts` some of its texts. A later one has the last word.
    """
    phrases, spellings = take_lists(terms.vocabulary.spellings, wanted.items), {}
    stems = Lists(phrases.starts, stream.stem_of[phrases.items])
    places = np.full(len(wanted.items), -1, np.int64)
    for each in texts:
        found = _vote(Lists(*stream.words), stream.stem_of, wanted.starts, stems, each)
        places = np.where(found >= 0, found, places)
    owners = np.repeat(np.arange(len(wanted.starts) - 1), np.diff(wanted.starts))
    columns = (array[places >= 0].tolist() for array in (owners, wanted.items, places, np.diff(phrases.starts)))
    for category, term, place, length in zip(*columns, strict=True):
        spelled = Term(tuple(stream.forms[form] for form in stream.words.numbers[place : place + length].tolist()))
        if spelled != terms[term]:
            spellings[category, term] = spelled
    return spellings


@kernel
def _vote(words: Lists, stem_of: Array, bounds: Array, stems: Lists, texts: Lists) -> Array:
    """For each phrase of `stems`, a place at which its category's texts spell it in their usual way, or -1."""
    places, votes = np.full(len(stems.starts) - 1, -1, np.int64), np.zeros(len(stems.starts) - 1, np.int64)
    starts_one, forms = np.zeros(len(stem_of) + 1, np.bool_), words.items
    for category in range(len(bounds) - 1):
        phrases = range(bounds[category], bounds[category + 1])
        for phrase in phrases:
            starts_one[list_at(stems, phrase)[0]] = True
        for text in list_at(texts, category):
            for at in range(words.starts[text], words.starts[text + 1]):
                if not starts_one[unsigned(stem_of[unsigned(forms[unsigned(at)])])]:
                    continue
                for phrase in phrases:
                    wanted = list_at(stems, phrase)
                    matches = agrees = at + len(wanted) <= words.starts[text + 1]
                    for i in range(len(wanted)):
                        matches = matches and stem_of[forms[at + i]] == wanted[i]
                    if matches:  # Boyer and Moore's majority vote
                        places[phrase] = places[phrase] if votes[phrase] else at
                        for i in range(len(wanted)):
                            agrees &= forms[at + i] == forms[places[phrase] + i]
                        votes[phrase] += 1 if agrees else -1
        for phrase in phrases:
            starts_one[list_at(stems, phrase)[0]] = False
    return places
