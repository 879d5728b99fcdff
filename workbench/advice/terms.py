"""The words and pairs of words that some documents hold, as terms that a person could put in a rule."""

from collections.abc import Iterator

import numpy as np

from ...corpus.words.stop_words import stop_words
from ...dsl.language.syntax import Term
from ...dsl.native.arrays import Array, take_rows
from ...dsl.text.characters import stands_alone
from ...dsl.text.clitics import without_possessive
from ...dsl.text.words import BREAK, split_term
from ..indexed.index import Index

_MOST_DOCUMENTS, _MOST_WORDS = 400, 300  # of a sample, and of each of its documents


def is_telling(words: tuple[str, ...], language: str) -> bool:
    """Whether a person might write these words as a term: no stop word, number or lone letter, and no code."""
    if not all(words) or BREAK in words or split_term(" ".join(words)) != words:
        return False
    if all(stands_alone(word[0]) for word in words):
        return len(words) > 1
    is_plain = all(without_possessive(word) not in stop_words(language) and not word[0].isdigit() for word in words)
    return is_plain and any(len(word) > 1 for word in words)


class Sampled:
    """The terms of an even sample of some documents, each with the share of the sample that holds it."""

    def __init__(self, index: Index, documents: Array) -> None:
        self._index, store = index, index.store
        documents = documents[:: len(documents) // _MOST_DOCUMENTS + 1]
        starts, places = take_rows(store.word_starts, documents)
        places = places[np.arange(len(places)) - np.repeat(starts[:-1], np.diff(starts)) < _MOST_WORDS]
        stems, owners = store.stem_of[store.words[places]].astype(np.int64), store.owners[places]
        is_pair = owners[1:] == owners[:-1]
        keys = np.append(stems << 32, (stems[:-1] << 32 | stems[1:])[is_pair])
        owners, places = np.append(owners, owners[1:][is_pair]), np.append(places, places[:-1][is_pair])
        order = np.argsort(keys, kind="stable")
        is_first = np.diff(keys[order], prepend=-1) != 0
        is_counted = is_first | (np.diff(owners[order], prepend=-1) != 0)
        self.keys, self._places = keys[order][is_first], places[order][is_first]
        self.shares = np.bincount(is_first.cumsum()[is_counted] - 1) / max(len(documents), 1)

    def shares_of(self, keys: Array) -> Array:
        places = np.searchsorted(self.keys, keys)
        return np.where(np.append(self.keys, -1)[places] == keys, np.append(self.shares, 0)[places], 0)

    def best(self, merits: Array, language: str) -> Iterator[Term]:
        """The telling terms that have some merit, the best first. `merits` is beside `keys`."""
        for row in np.argsort(-merits, kind="stable")[: np.count_nonzero(merits > 0)].tolist():
            at, length = int(self._places[row]), 1 + bool(self.keys[row] & 0xFFFFFFFF)
            forms = self._index.store.words[at : at + length].tolist()
            words = tuple(without_possessive(self._index.forms[form]) for form in forms)
            if is_telling(words, language):
                yield Term(words)
