"""Gives a term the other spellings that it stands for, where a text may join words that the term keeps apart."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import chain, pairwise
from operator import attrgetter

from ..folder.rule_set import RuleSet
from ..language.syntax import Cue, Expression, Or, Term, joined, operands_of, terms_of, with_operands
from ..text.words import is_pattern, with_unit_apart

_CLITICS = ("s", "t", "d", "m", "ll", "re", "ve")


def with_other_spellings(rule_set: RuleSet) -> RuleSet:
    """`"crohn s disease"` also matches "Crohn's disease".

    Format 1 cut numbers at their points, read ™ as tm and read the Turkish I as i. Its terms also match in those ways.
    From format 3 on, a term's numbers are parted from their units, as a text's are.
    """
    parted = _with_units_apart if rule_set.settings.analysis.parts_units else lambda term: term
    is_first, is_turkish = rule_set.settings.format == 1, rule_set.settings.language == "turkish"

    def others(term: Term) -> list[Term]:
        if term.gaps or not (len(term.words) > 1 or is_first):
            return []
        found = [_with_apostrophes(term.words, is_first)]
        if is_first:
            found += (_with_points(term.words, point) for point in ".,")
            found.append(tuple(word.removesuffix("tm") if word[:-5] else word for word in term.words))
        if is_first and is_turkish:
            found += (tuple(word.replace("i", "ı") for word in term.words), tuple(map(_from_a_capital, term.words)))
        return [term._replace(words=words) for words in dict.fromkeys(found) if words != term.words]

    return _with_terms(rule_set, lambda term: [whole := parted(term), *others(whole)])


def _with_terms(rule_set: RuleSet, spell: Callable[[Term], list[Term]]) -> RuleSet:
    """The rule set, in which any of the terms that `spell` gives stands for each term."""
    changed = cache(lambda term: None if (found := spell(term)) == [term] else found)

    def widened(expression: Expression) -> Expression:
        if isinstance(expression, Term):
            return joined(Or, list(changed(expression) or [expression]))
        return with_operands(expression, list(map(widened, operands_of(expression))))

    blocks = [
        replace(
            block,
            rules=[
                rule._replace(expression=widened(rule.expression))
                if any(map(changed, terms_of(rule.expression)))
                else rule
                for rule in block.rules
            ],
            cues=_respelt(block.cues, changed),
        )
        for block in rule_set.blocks
    ]
    return replace(rule_set, blocks=blocks)


def _respelt(cues: list[Cue], changed: Callable[[Term], list[Term] | None]) -> list[Cue]:
    found = list(map(changed, map(attrgetter("term"), cues)))
    if not any(found):
        return cues
    return [cue._replace(term=term) for cue, terms in zip(cues, found, strict=True) for term in terms or [cue.term]]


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
