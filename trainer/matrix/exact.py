"""Exact terms, such as `=lead`, for stems that join several spellings. Only rules use them."""

import numpy as np

from ...dsl.native.arrays import Array, Lists
from ...dsl.native.intrinsics import unsigned
from ...dsl.native.jit import kernel
from .stream import Stream
from .terms import Terms

_LEAST_DOCUMENTS = 3  # that hold the spelling, and that hold only other spellings of its stem


def with_exact_terms(terms: Terms, stream: Stream, documents: int) -> Terms:
    """Add an exact term for each spelling that could tell more than its stem does."""
    starts, forms = terms.vocabulary.spellings
    words = np.flatnonzero((np.diff(starts) == 1) & terms.vocabulary.is_plain)
    word_of_stem = np.full(len(stream.forms) + 1, -1, np.int32)
    word_of_stem[stream.stem_of[forms[starts[words]]]] = words
    texts = Lists(stream.words.starts[: documents + 1], stream.words.numbers)
    of_forms = _frequencies(texts, np.arange(len(stream.forms), dtype=np.int32))
    others = _frequencies(texts, stream.stem_of)[stream.stem_of] - of_forms[:-1]
    bases = word_of_stem[stream.stem_of]
    chosen = np.flatnonzero((np.minimum(of_forms[:-1], others) >= _LEAST_DOCUMENTS) & (bases >= 0))
    ordered = np.array(sorted(chosen.tolist(), key=stream.forms.__getitem__), np.int32)
    return terms.with_exact(ordered, bases[ordered])


@kernel
def _frequencies(texts: Lists, key_of: Array) -> Array:
    """By key: how many texts have a word with that key."""
    counts, last = np.zeros(len(key_of) + 1, np.int32), np.full(len(key_of) + 1, -1, np.int32)
    for d in range(len(texts.starts) - 1):
        for position in range(texts.starts[d], texts.starts[d + 1]):
            key = unsigned(key_of[unsigned(texts.items[unsigned(position)])])
            counts[key], last[key] = counts[key] + (last[key] != d), d
    return counts
