"""The terms in categories' names and synonyms, from which a category with few documents can start."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...dsl.engine.match import Hits
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.native.arrays import Array
from ...dsl.text.words import is_number, split_words
from .terms import Terms

_ASIDE = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)\]")
_BEFORE_A_QUALIFIER = re.compile(r"\s[-–—\ufffd]+\s|:\s|—")
_BETWEEN_NAMES = re.compile(r";|(?<=\w\w)\.\s")
_CONJUNCTION = r"\s(?:and/or|and|or|&)\s"
# A comma only separates alternatives in a list that ends with a conjunction: `Anemia, Aplastic` is one thing.
_BETWEEN_ALTERNATIVES = re.compile(rf",?{_CONJUNCTION}|[/、]|,(?=.*{_CONJUNCTION})", re.IGNORECASE)
_MOST_TERMS, _MOST_READINGS = 5, 12


class Reading(NamedTuple):
    """One way to read a name."""

    category: int
    text: str
    is_whole: bool
    """Whether it means the category. Otherwise it is a fragment, such as `oil` in `oil and gas - downstream`."""


class Names(NamedTuple):
    """What a category's name and synonyms offer. Each rule lists the terms that together spell one reading."""

    terms: Array  # int32: all that they hold
    rules: list[tuple[int, ...]]
    fragments: list[tuple[int, ...]]  # these become rules only where documents bear them out


def readings_of(taxonomy: Taxonomy) -> list[Reading]:
    """The readings of each category's name and synonyms."""
    found = (
        Reading(category, text, is_whole)
        for category, (name, synonyms) in enumerate(zip(taxonomy.names, taxonomy.synonyms, strict=True))
        for each in (name, *synonyms)
        for text, is_whole in _readings(each)
    )
    return [reading for reading in dict.fromkeys(found) if any(map(str.isalpha, reading.text))]


def _readings(name: str) -> Iterator[tuple[str, bool]]:
    """What follows a dash or stands in brackets qualifies every alternative before it."""
    # An abbreviation in brackets is another name for the same thing, and no qualifier.
    asides = [text for found in _ASIDE.findall(name) for text in found if text and not text.isupper()]
    subject, *qualifiers = _BEFORE_A_QUALIFIER.split(_ASIDE.sub(" ", name))
    parts = [list(_alternatives(part)) for part in _BETWEEN_NAMES.split(subject)]
    plain = readings = [reading for part in parts for reading in part]
    for qualifier in [*qualifiers, *asides]:
        endings = [text for text, is_whole in _alternatives(qualifier) if is_whole]
        readings = [(f"{text} {end}", True) for text, is_whole in readings if is_whole for end in endings]
        readings = readings[:_MOST_READINGS]
    yield from readings
    yield from ((text, False) for text, _ in plain if readings is not plain)


def _alternatives(text: str) -> Iterator[tuple[str, bool]]:
    """A lone word shares the rest of a longer neighbour, as in `national or ethnic minority` and `Pet Care/Food`."""
    parts = [words for part in _BETWEEN_ALTERNATIVES.split(text) if (words := part.split())]
    for i, words in enumerate(parts):
        tail = next((later[1:] for later in parts[i + 1 :] if len(later) > 1), [])
        head = next((earlier[:-1] for earlier in reversed(parts[:i]) if len(earlier) > 1), [])
        if len(words) == 1 and (tail or head):
            yield " ".join(words + tail if tail else head + words), True
        yield " ".join(words), len(words) > 1 or not (tail or head)


def read_names(readings: list[Reading], hits: Hits, terms: Terms, categories: int) -> list[Names]:
    """Each category's Names, from the terms that were found in the texts of `readings`."""
    held: list[set[int]] = [set() for _ in range(categories)]
    spellings: list[dict[frozenset[int], tuple[tuple[int, ...], bool]]] = [{} for _ in range(categories)]
    for (category, text, is_whole), (start, end) in zip(readings, pairwise(hits.starts.tolist()), strict=True):
        found = dict(zip(hits.terms[start:end].tolist(), hits.firsts[start:end].tolist(), strict=True))
        held[category].update(found)
        spelling = _spelling(found, terms)
        if len(spelling) <= _MOST_TERMS and terms.vocabulary.is_plain[list(spelling)].any():
            # Where stop words were all but one word, as in `IT services`, that word does not mean the category.
            is_whole &= sum(len(terms[term].words) for term in spelling) > 1 or len(set(split_words(text))) == 1
            if is_whole or frozenset(spelling) not in spellings[category]:
                spellings[category][frozenset(spelling)] = spelling, is_whole
    return [
        Names(
            np.array(sorted(own), np.int32),
            [spelling for spelling, is_whole in spelled.values() if is_whole],
            [spelling for spelling, is_whole in spelled.values() if not is_whole],
        )
        for own, spelled in zip(held, spellings, strict=True)
    ]


def _spelling(last_word_of: dict[int, int], terms: Terms) -> tuple[int, ...]:
    """Single words, so that their order is free.

    A letter or a number stays with its neighbour, as in `hepatitis b`, and unspaced scripts give their longest runs.
    """
    spans = [
        (last + 1 - len(words), -len(words), term)
        for term, last in last_word_of.items()
        if len(words := terms[term].words) == 1 or any(len(word) == 1 or is_number(word) for word in words)
    ]
    spelling, covered = [], 0
    for first, negated_length, term in sorted(spans):
        if first >= covered:
            spelling.append(term)
            covered = first - negated_length
    return tuple(spelling)
