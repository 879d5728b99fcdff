"""Guesses, from one text alone, which of its terms name its subject."""

import re
from collections import Counter
from itertools import chain

from ...dsl.language.syntax import Term
from ...dsl.text.analysis import Analysis
from ...dsl.text.clitics import without_possessive
from ...dsl.text.words import BREAK, split_term, split_words, with_own_case
from .terms import is_telling

_MOST_WORDS = 250  # of the text, from its start
_CLAUSE_END = re.compile(r"[\n|;!?()\[\]，。；：、]|[.,:](?=\s)|\s[-–—]+\s")
_TITLE_WORDS = 12  # a longer first line is no title


def words_of(text: str, language: str) -> list[str]:
    return list(map(without_possessive, split_words(with_own_case(text, language))))


def subjects(text: str, analysis: Analysis) -> dict[Term, float]:
    """The text's words and pairs of words, in order, each with about the chance that it says what the text is about.

    Such a term comes early, is repeated, and is no proper name. In a title, it tends to come last: "Red Steel Corset".
    """
    start = text[: 20 * _MOST_WORDS]
    clauses = [words for each in _CLAUSE_END.split(start) if (words := words_of(each, analysis.language))]
    words = list(chain.from_iterable([*each, BREAK] for each in clauses))[:_MOST_WORDS]
    runs = [(i, tuple(words[i : i + length])) for i in range(len(words)) for length in (1, 2)]
    plain = [(i, run) for i, run in runs if BREAK not in run and split_term(" ".join(run)) == run]
    runs = [(i, run) for i, run in plain if is_telling(run, analysis.language)] or plain
    stems = {run: tuple(analysis.term_forms(list(run))) for _, run in runs}
    counts, first_line = Counter(stems[run] for _, run in runs), text.strip().partition("\n")[0]
    title = len(words_of(first_line, analysis.language))
    title = title * (title <= _TITLE_WORDS)
    capitals = [word for word in re.findall(r"\w+", start) if word.istitle()]
    lower = (word for word in re.findall(r"\w+", start) if not (word.istitle() or word.isupper()))
    small = {stem for word in lower for stem in analysis.term_forms(words_of(word, analysis.language))}
    ends = (i + len(run) for i, run in runs if i + len(run) <= len(clauses[0]) and run[-1].isalpha())
    head = max(ends, default=0) if title else 0
    found: dict[tuple[str, ...], tuple[Term, float]] = {}
    for place, run in runs:
        repeats, is_last = min(counts[stems[run]] - 1, 2) / 2, place + len(run) == head
        early = 1 if place < title else 1 / (1 + place / 15)
        chance = early * (0.2 + 0.3 * repeats + 0.5 * is_last)
        chance *= 1 if is_last or not capitals or stems[run][-1] in small else 0.4
        chance *= 0.4 if len(run) > 1 and not (repeats or is_last) else 1  # its words may only be neighbours
        found.setdefault(stems[run], (Term(run), chance))
    return dict(found.values())
