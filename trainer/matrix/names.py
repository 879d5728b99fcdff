"""The terms in categories' names and synonyms, from which a category with few documents can start."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...dsl.arrays import Array
from ...dsl.engine.match import Hits
from ...dsl.folder.taxonomy import Taxonomy
from .terms import Terms

_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_BETWEEN_ALTERNATIVES = re.compile(r"[/;&、]|\.\s|\s(?:and|or)\s", re.IGNORECASE)
_MOST_TERMS = 5


class Names(NamedTuple):
    """A category's."""

    terms: Array  # int32: all that they hold
    rules: list[tuple[int, ...]]  # for each name, the terms that together spell it


def name_texts(taxonomy: Taxonomy) -> list[tuple[int, str]]:
    """Each category's name and synonyms, whole and in parts: `Pet Care/Food` also gives `Pet Care` and `Food`."""
    texts = []
    for category, (name, synonyms) in enumerate(zip(taxonomy.names, taxonomy.synonyms, strict=True)):
        wholes = [_ASIDE.sub(" ", each) for each in (name, *synonyms)]
        parts = dict.fromkeys([*wholes, *(part for whole in wholes for part in _BETWEEN_ALTERNATIVES.split(whole))])
        texts += [(category, part) for part in parts if any(map(str.isalpha, part))]
    return texts


def read_names(owners: list[int], hits: Hits, terms: Terms, categories: int) -> list[Names]:
    """From the hits of `name_texts`. A text whose owner is -1 is no name."""
    held: list[set[int]] = [set() for _ in range(categories)]
    rules: list[dict[frozenset[int], tuple[int, ...]]] = [{} for _ in range(categories)]
    for owner, (start, end) in zip(owners, pairwise(hits.starts.tolist()), strict=True):
        if owner < 0:
            continue
        found = dict(zip(hits.terms[start:end].tolist(), hits.firsts[start:end].tolist(), strict=True))
        held[owner].update(found)
        spelling = _spelling(found, terms)
        if len(spelling) <= _MOST_TERMS and terms.vocabulary.is_plain[list(spelling)].any():
            rules[owner].setdefault(frozenset(spelling), spelling)
    return [Names(np.array(sorted(a), np.int32), list(b.values())) for a, b in zip(held, rules, strict=True)]


def _spelling(last_word_of: dict[int, int], terms: Terms) -> tuple[int, ...]:
    """Single words, so that their order is free; but in unspaced scripts, the longest runs of characters."""
    spans = [
        (last + 1 - len(words), -len(words), term)
        for term, last in last_word_of.items()
        if len(words := terms[term].words) == 1 or terms.vocabulary.is_unspaced[term]
    ]
    spelling, covered = [], 0
    for first, negated_length, term in sorted(spans):
        if first >= covered:
            spelling.append(term)
            covered = first - negated_length
    return tuple(spelling)
