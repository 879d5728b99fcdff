"""Function words, which are never a rule by themselves. Matching knows no stop words."""

from functools import cache
from pathlib import Path

import numpy as np

from ...dsl.native.arrays import Array, row_of_each
from ...dsl.text.analysis import ISO_CODES
from ...dsl.text.words import split_words
from .stream import Stream


def _listed(name: str) -> frozenset[str]:
    return frozenset(Path(__file__).with_name(name).read_text(encoding="utf-8").split())


NEGATORS = _listed("negators.txt")
"""Words that deny the next one, in the languages of Europe."""

_MOST_VIEWED = 1 << 21  # words of a corpus, which show the languages that it is in


@cache
def stop_words(language: str) -> frozenset[str]:
    """Folded words. Stopwords ISO's English list is passed over: it holds `interest`, `fire` and `computer`."""
    if language in ("english", "porter"):
        return _listed("english_stop_words.txt")
    import stopwordsiso

    listed = map(split_words, stopwordsiso.stopwords(ISO_CODES.get(language, [])))
    return frozenset(words[0] for words in listed if len(words) == 1)


def foreign_stop_words(stream: Stream, is_stop: Array) -> Array:
    """By form: whether it is mostly used as a stop word of another language, as "die" is in German texts.

    A text is taken to be in a language if it has several of its stop words, and more than of the corpus's own.
    """
    texts = stream.texts(0, int(stream.words.starts.searchsorted(_MOST_VIEWED, "right")) - 1)
    keys = np.unique(row_of_each(texts.starts).astype(np.int64) << 32 | texts.numbers)
    owners, forms, found = keys >> 32, keys & 0xFFFFFFFF, np.zeros(len(is_stop), bool)
    own, number = np.bincount(owners, is_stop[forms]), {form: i for i, form in enumerate(stream.forms)}
    for language in ("english", *ISO_CODES):
        is_listed = np.zeros(len(is_stop), bool)
        is_listed[[number[word] for word in stop_words(language) if len(word) > 1 and word in number]] = True
        places = np.flatnonzero((is_listed & ~is_stop)[forms])
        is_foreign = np.bincount(owners[places], minlength=len(own)) > np.maximum(own, 1)
        found |= np.bincount(forms[places], is_foreign[owners[places]] - 0.5, len(found)) > 0
    return found
