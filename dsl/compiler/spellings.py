"""Gives a term the other spellings that it stands for, where a text may join words that the term keeps apart."""

from itertools import chain, pairwise

from ..folder.formats import former_spellings
from ..folder.settings import Settings
from ..language.syntax import Expression, Or, Term, joined, operands_of, terms_of, with_operands
from ..text.words import is_pattern, with_unit_apart

_CLITICS = ("s", "t", "d", "m", "ll", "re", "ve")


class Spellings(dict[Term, list[Term]]):
    """By term, all that stand for it. `"crohn s disease"` also matches "Crohn's disease"."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def __missing__(self, written: Term) -> list[Term]:
        has_digit = not "".join(written.words).isalpha()
        term = _with_units_apart(written) if self._settings.parts_units and has_digit else written
        found, is_former = [term.words], self._settings.has_former_words
        if not term.gaps and (is_former or any(map(_CLITICS.__contains__, term.words[1:]))):
            found.append(_with_apostrophes(term.words, joins_o=is_former))
        if not term.gaps and is_former:
            found += former_spellings(term.words, self._settings.language)
        self[written] = [term, *(term._replace(words=words) for words in list(dict.fromkeys(found))[1:])]
        return self[written]

    def widened(self, expression: Expression) -> Expression:
        """The expression, in which any of a term's spellings stands for it."""
        return expression if all(self[term] == [term] for term in terms_of(expression)) else self._widened(expression)

    def _widened(self, expression: Expression) -> Expression:
        if isinstance(expression, Term):
            return joined(Or, list(self[expression]))
        return with_operands(expression, list(map(self._widened, operands_of(expression))))


def _with_units_apart(term: Term) -> Term:
    parts = list(map(with_unit_apart, term.words))
    inner = (gap for each, after in zip(parts, term.gaps[1:], strict=False) for gap in ("", after)[-len(each) :])
    return Term(tuple(chain(*parts)), term.field, (*term.gaps[:1], *inner))


def _with_apostrophes(words: tuple[str, ...], joins_o: bool) -> tuple[str, ...]:
    """Each joined word is exact, or its stem would also match the word without its ending."""
    found = [words[0]]
    for before, word in pairwise(words):
        is_contraction = word in _CLITICS and len(before) > 1
        if (is_contraction or (joins_o and before == "o")) and before.isalpha() and not is_pattern(word):
            found[-1] = f"={found[-1].lstrip('=')}'{word}"
        else:
            found.append(word)
    return tuple(found)
