"""The terms in categories' names and synonyms, from which a category with few documents can start."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...corpus.taxonomies.subjects import subject_of
from ...corpus.words.stop_words import NEGATORS
from ...dsl.engine.match import Hits
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.language.syntax import Term
from ...dsl.native.arrays import Array
from ...dsl.text.analysis import Analysis
from ...dsl.text.words import is_number
from .terms import Terms
from .variants import cased_term, symbol_terms

_ASIDE = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)\]")
_BEFORE_A_QUALIFIER = re.compile(r"\s[-–—\ufffd]+\s|:\s|—")
# A comma before a participle or a preposition starts the states of one thing: `Fish, dried, salted or in brine`.
_BEFORE_STATES = re.compile(
    r",\s(?=(?:[a-z]{2,}[a-df-z]ed|fresh|frozen|ground|live|raw|whole|not|in|of|for|with(?:out)?)\b)"
)
_BETWEEN_NAMES = re.compile(r";|(?<=\w\w)\.\s")
_CONJUNCTION = r"\s(?:and/or|and|or|&)\s"
# A comma only separates alternatives in a list that ends with a conjunction: `Anemia, Aplastic` is one thing.
_BETWEEN_ALTERNATIVES = re.compile(rf",?{_CONJUNCTION}|[/、]|,(?=.*{_CONJUNCTION})", re.IGNORECASE)
_BETWEEN_STATES = re.compile(r",? or |[,;] ")
_ABBREVIATION = re.compile(r"\b[A-Z]{2,5}\b")
_MOST_TERMS, _MOST_READINGS = 8, 12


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
    shadowed: list[int]  # words that a name has only with capitals or symbols, as "aids" is in AIDS


def readings_of(taxonomy: Taxonomy) -> list[Reading]:
    """The readings of each category's name and synonyms."""
    names = [
        (category, *_BEFORE_STATES.split(subject_of(each), maxsplit=1))
        for category, (name, synonyms) in enumerate(zip(taxonomy.names, taxonomy.synonyms, strict=True))
        for each in (name, *synonyms)
    ]
    uses, found = Counter(head.casefold() for _, head, *_ in names), list[Reading]()
    for category, head, *rest in names:
        states = [state for each in rest for state in _BETWEEN_STATES.split(each)]
        for text, is_whole in _readings(head):  # a thing needs no state, unless another category has it in another
            found.append(Reading(category, text, is_whole and (not states or uses[head.casefold()] == 1)))
            found += (Reading(category, f"{text} {state}", True) for state in states if is_whole)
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


class Speller:
    """Turns readings into rules. `is_everyday` says whether a folded word is an ordinary one as well as a name."""

    def __init__(
        self, taxonomy: Taxonomy, analysis: Analysis, stop_words: Container[str], is_everyday: Callable[[str], bool]
    ) -> None:
        self._analysis, self._stop_words, self._is_everyday = analysis, stop_words, is_everyday
        self._categories, self._minds_case = len(taxonomy.ids), not all(map(str.isupper, taxonomy.names))

    def variants(self, text: str) -> dict[str, Term]:
        """By folded word: the term for one that a name writes with symbols, or in capitals that matter."""
        is_shouted = not self._minds_case or (text.isupper() and " " in text)
        capitals = () if is_shouted else _ABBREVIATION.findall(text)
        cased = (word for word in capitals if word.lower() in self._stop_words or self._is_everyday(word.lower()))
        return {word.lower(): cased_term(word) for word in cased} | symbol_terms(text)

    def names(self, readings: list[Reading], hits: Hits, terms: Terms) -> list[Names]:
        """Each category's Names, from the stemmed terms that were found in the texts of `readings`."""
        numbers = {term: number for number, term in enumerate(terms.others, terms.learnable)}
        held, spelled = [set[int]() for _ in range(self._categories)], list[tuple[int, tuple[int, ...]]]()
        shadowed, denied = [set[int]() for _ in held], defaultdict[int, set[tuple[int, frozenset[int]]]](set)
        for (category, text, is_whole), (start, end) in zip(readings, pairwise(hits.starts.tolist()), strict=True):
            pairs = zip(hits.terms[start:end].tolist(), hits.firsts[start:end].tolist(), strict=True)
            spans = {(last + 1 - len(terms[t].words), last + 1): t for t, last in pairs if t < terms.learnable}
            words, variants = self._analysis.words(text), self.variants(text)
            held[category].update(spans.values())
            for i, word in enumerate(words):
                if word in variants and (i, i + 1) in spans:
                    shadowed[category].add(spans[i, i + 1])
                    spans = {span: t for span, t in spans.items() if not span[0] <= i < span[1]}
                    spans[i, i + 1] = numbers[variants[word]]
            rule = _spelling(words, spans, terms)
            if is_whole and 0 < len(rule) <= _MOST_TERMS:
                spelled.append((category, rule))
            for (first, last), term in spans.items():
                if term in rule and words[first] in NEGATORS and (first + 1, last) in spans:
                    denied[spans[first + 1, last]].add((term, frozenset(rule)))
        rules = [dict[frozenset[int], tuple[int, ...]]() for _ in held]
        for category, rule in spelled:  # "with aura" must not fire on a name that has "without aura"
            absent = {~phrase for t in rule for phrase, other in denied.get(t, ()) if set(rule) <= other | {t}}
            rules[category].setdefault(frozenset(rule), (*rule, *sorted(absent)))
        return [
            Names(np.array(sorted(own), np.int32), list(found.values())[:_MOST_READINGS], sorted(hidden))
            for own, found, hidden in zip(held, rules, shadowed, strict=True)
        ]


def _spelling(words: list[str], spans: dict[tuple[int, int], int], terms: Terms) -> tuple[int, ...]:
    """The terms for a reading, given the term of each run of its words. Most are single words, so their order is free.

    A denial, a letter or a number stays with its neighbour, as in `hepatitis b`. Unspaced scripts give their
    longest runs.
    """

    def is_joined(first: int, end: int) -> bool:
        is_short = [len(word) == 1 or is_number(word) for word in words[first:end]]
        return (words[first] in NEGATORS or any(is_short)) and (end - first == 2 or all(is_short))

    is_rule, spelling, covered = terms.vocabulary.is_rule, [], 0
    for first, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        term = spans[first, end]
        is_last_letter = end == len(words) > first + 1 and is_rule[spans.get((first, first + 1), term)]
        if first >= covered and (is_rule[term] or is_last_letter) and (end - first == 1 or is_joined(first, end)):
            spelling.append(term)
            covered = end
    return tuple(dict.fromkeys(spelling))
