"""Gives a term the other spellings that it stands for, where a text may join words that the term keeps apart."""

from dataclasses import replace
from itertools import chain, pairwise

from ..folder.rule_set import RuleSet
from ..folder.settings import Settings
from ..language.syntax import Expression, Or, Term, joined, operands_of, terms_of, with_operands
from ..text.words import is_pattern, with_unit_apart

_CLITICS = ("s", "t", "d", "m", "ll", "re", "ve")


class Spellings(dict[Term, list[Term]]):
    """By term, all that stand for it. `"crohn s disease"` also matches "Crohn's disease".

    Format 1 cut numbers at their points, read ™ as tm and read the Turkish I as i. Its terms also match in those ways.
    From format 3 on, a term's numbers are parted from their units, as a text's are.
    """

    def __init__(self, settings: Settings) -> None:
        self._parts_units, self._is_first = settings.analysis.parts_units, settings.format == 1
        self._is_turkish = settings.language == "turkish"

    def __missing__(self, written: Term) -> list[Term]:
        has_digit = not "".join(written.words).isalpha()
        term = _with_units_apart(written) if self._parts_units and has_digit else written
        found = [term.words]
        if not term.gaps and (self._is_first or any(map(_CLITICS.__contains__, term.words[1:]))):
            found.append(_with_apostrophes(term.words, self._is_first))
        if not term.gaps and self._is_first:
            found += (_with_points(term.words, point) for point in ".,")
            found.append(tuple(word.removesuffix("tm") if word[:-5] else word for word in term.words))
        if not term.gaps and self._is_first and self._is_turkish:
            found += (tuple(word.replace("i", "ı") for word in term.words), tuple(map(_from_a_capital, term.words)))
        self[written] = [term, *(term._replace(words=words) for words in list(dict.fromkeys(found))[1:])]
        return self[written]

    def widened(self, expression: Expression) -> Expression:
        """The expression, in which any of a term's spellings stands for it."""
        return expression if all(self[term] == [term] for term in terms_of(expression)) else self._widened(expression)

    def _widened(self, expression: Expression) -> Expression:
        if isinstance(expression, Term):
            return joined(Or, list(self[expression]))
        return with_operands(expression, list(map(self._widened, operands_of(expression))))


def with_other_spellings(rule_set: RuleSet) -> RuleSet:
    """The rule set, with its rules widened."""
    widened = Spellings(rule_set.settings).widened
    blocks = [
        replace(block, rules=[rule._replace(expression=widened(rule.expression)) for rule in block.rules])
        for block in rule_set.blocks
    ]
    return replace(rule_set, blocks=blocks)


def _with_units_apart(term: Term) -> Term:
    parts = list(map(with_unit_apart, term.words))
    inner = (gap for each, after in zip(parts, term.gaps[1:], strict=False) for gap in ("", after)[-len(each) :])
    return Term(tuple(chain(*parts)), term.field, (*term.gaps[:1], *inner))


def _with_apostrophes(words: tuple[str, ...], is_first: bool) -> tuple[str, ...]:
    """Each joined word is exact, or its stem would also match the word without its ending."""
    found = [words[0]]
    for before, word in pairwise(words):
        is_contraction = word in _CLITICS and len(before) > 1
        if (is_contraction or (is_first and before == "o")) and before.isalpha() and not is_pattern(word):
            found[-1] = f"={found[-1].lstrip('=')}'{word}"
        else:
            found.append(word)
    return tuple(found)


def _with_points(words: tuple[str, ...], point: str) -> tuple[str, ...]:
    found = [words[0]]
    for before, word in pairwise(words):
        if before[-1].isdigit() and word[0].isdigit():
            found[-1] += point + word
        else:
            found.append(word)
    return tuple(found)


def _from_a_capital(word: str) -> str:
    return "ı" + word[1:] if word[0] == "i" else word
