"""The single steps from which a fix is put together: add a rule, narrow or delete some, or forbid a category."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from ...dsl.language.canonical import Forms
from ...dsl.language.printer import NOTATIONS, expression_text, operand_text
from ...dsl.language.syntax import ANY_WORD, And, Expression, Not, Or, Rule, Term, asked_terms, joined, terms_of
from ...dsl.native.arrays import Array
from ...dsl.tagging.probe import probe
from ...dsl.text.clitics import without_possessive
from ...dsl.text.fields import Content
from ...dsl.text.markup import without_markup
from ...dsl.text.words import BREAK, split_term, split_words, with_own_case
from ...trainer.corpus.document import whole_text
from ..bench import Bench
from ..editing.edits import Edit, code_of
from ..editing.versions import Version
from .terms import is_telling

_MOST_WORDS = 250  # of the text, from its start
_CONFIDENCE = 0.9


class Move(NamedTuple):
    edits: list[Edit]
    sense: float
    """About 0 to 2: how likely a person is to write it, judged by the corpus and by the categories' names."""


class Moves:
    """The moves for one text that should get some categories."""

    def __init__(self, bench: Bench, content: Content, wanted: Sequence[int]) -> None:
        self._bench, self._content, self._wanted, self._truth = bench, content, wanted, bench.now.truth
        settings, text = bench.compiled.rule_set.settings, whole_text(content)
        self._analysis, self._notation = settings.analysis, NOTATIONS[settings.notation]
        self._forms, self._matches = Forms(self._analysis), cache(bench.index.matches)
        words = self._words(without_markup(text) if settings.html else text)[:_MOST_WORDS]
        runs = [(i, tuple(words[i : i + length])) for i in range(len(words)) for length in (1, 2)]
        telling = [run for run in runs if is_telling(run[1], settings.language)]
        plain = [(i, run) for i, run in runs if BREAK not in run and split_term(" ".join(run)) == run]
        self._places = {Term(run): place for place, run in reversed(telling or plain)}
        """By term of the text: where it first occurs."""
        present = self._firing(list(self._places))
        self._places = {term: place for i, (term, place) in enumerate(self._places.items()) if i in present}

    def _words(self, text: str) -> list[str]:
        return list(map(without_possessive, split_words(with_own_case(text, self._analysis.language))))

    def _firing(self, expressions: Sequence[Expression]) -> set[int]:
        return {int(tag.category) for tag in probe(expressions, self._analysis).tag(self._content)}

    def _fired(self, version: Version, categories: set[int]) -> list[tuple[int, Rule]]:
        rules = [(c, rule) for c in sorted(categories & version.concerned(self._content)) for rule in version.rules(c)]
        return [rules[i] for i in sorted(self._firing([rule.expression for _, rule in rules]))]

    def _sense(self, expression: Expression, category: int) -> float:
        """How well an expression of the text's terms stands for a category."""
        right, wrong = map(len, self._truth.split(self._matches(expression), category))
        unjudged = 0 if self._truth.is_labelled.any() else math.log1p(len(self._matches(expression))) / 4
        taxonomy, terms = self._bench.taxonomy, terms_of(expression)
        name = {self._forms[w] for w in self._words(" ".join([taxonomy.names[category], *taxonomy.synonyms[category]]))}
        words = [word for term in terms for word in term.words]
        is_named = sum(self._forms[word] in name for word in words) / len(words)
        is_early = np.mean([1 / (1 + self._places[term] / 10) for term in terms])
        is_odd = any(not word.isalpha() or (len(word) < 3 and word.isascii()) for word in words)
        # Among a text's many later terms, some fit a few of the category's documents by chance.
        borne_out = right * max(is_early, is_named, right / (right + 8))
        precision = (borne_out + 0.5 * is_early + 1.5 * is_named) / (right + wrong + unjudged + 1 + 1.5 * is_named)
        return float(
            precision * (1 + 0.3 * math.log1p(right) + 0.5 * is_named) * 0.85 ** (len(words) - 1) / (1 + is_odd)
        )

    def _best(self, category: int) -> list[tuple[float, Expression]]:
        """The text's terms and pairs of them that best stand for a category."""
        ranked = sorted(((self._sense(term, category), term) for term in self._places), key=lambda pair: -pair[0])
        words = [term for _, term in ranked if len(term.words) == 1][:6]
        pairs = [And(pair) for pair in combinations(sorted(words, key=self._places.__getitem__), 2)]
        both: list[tuple[float, Expression]] = [
            *ranked[:4],
            *((0.9 * self._sense(pair, category), pair) for pair in pairs),
        ]
        # The opening words name the subject. A pair of them is a narrow rule, for when every wider one does harm.
        opening = sorted((term for term in self._places if len(term.words) == 1), key=self._places.__getitem__)[:6]
        narrow = [(0.9 * self._sense(And(pair), category), And(pair)) for pair in combinations(opening, 2)]
        both = sorted([*both, *narrow], key=lambda pair: -pair[0])
        harmless = (pair for pair in both if not len(self._truth.split(self._matches(pair[1]), category)[1]))
        return list(dict.fromkeys([*both[:3], *islice(harmless, 2)]))

    def to_add(self, version: Version, category: int) -> Iterator[Move]:
        """Moves that could give the text a category."""
        identifier, fired = (
            version.taxonomy.ids[category],
            self._fired(version, version.taxonomy.with_ancestors([category])),
        )
        if barring := [(owner, rule) for owner, rule in fired if rule.never]:
            yield from self._withdrawn(version, barring, [(sense, e) for sense, e in self._best(category)[:2]])
            return
        own = {self._forms.of(rule.expression): rule for owner, rule in fired if owner == category}
        for sense, expression in self._best(category):
            old = own.get(self._forms.of(expression))
            text = old.text if old else expression_text(expression, self._notation)
            if not old or old.strength < _CONFIDENCE:
                yield Move([Edit(identifier, old and code_of(old), f"{text} @{_CONFIDENCE}")], sense)
            if not old or old.confidence:
                yield Move([Edit(identifier, old and code_of(old), text)], 0.8 * sense - 0.1)

    def to_remove(self, version: Version, category: int) -> Iterator[Move]:
        """Moves that could take a category, and those below it, from the text."""
        fired = [
            pair for pair in self._fired(version, version.taxonomy.with_descendants(category)) if not pair[1].never
        ]
        asked = {self._forms.of(term) for _, rule in fired for term in asked_terms(rule.expression)}
        right, wrong = self._truth.split(self._bench.now.tagged(category), category)
        against = sorted(
            (
                (self._against(term, category, right, wrong), term)
                for term in self._places
                if self._forms.of(term) not in asked
            ),
            key=lambda pair: -pair[0],
        )[:2]
        if 0 < len(fired) <= 3:
            yield from self._withdrawn(version, fired, against)
        leader = max((rule for _, rule in fired), key=lambda rule: rule.strength, default=None)
        context = [] if not leader or leader.expression == ANY_WORD or "$" in leader.text else [leader.expression]
        forbidden = [(s * 0.9 ** len(each), joined(And, [*each, t])) for s, t in against for each in ([], context)] or [
            (0, e) for e in context
        ]
        for sense, expression in dict.fromkeys(forbidden):
            code = f"never {expression_text(expression, self._notation)}"
            yield Move([Edit(version.taxonomy.ids[category], None, code)], 0.7 * sense - 0.1)

    def _against(self, term: Term, category: int, right: Array, wrong: Array) -> float:
        """How well a term tells that a document which got a tag should not have."""
        found = self._matches(term)
        spared, lost = (
            np.count_nonzero(np.isin(each, found, kind="table")) if len(found) else 0 for each in (wrong, right)
        )
        meaning = max((self._sense(term, each) for each in self._wanted), default=0.4 / (1 + self._places[term] / 10))
        return (meaning + 0.3 * math.log1p(spared)) / (1 + lost) * 0.85 ** (len(term.words) - 1)

    def _withdrawn(
        self, version: Version, rules: list[tuple[int, Rule]], unless: Sequence[tuple[float, Expression]]
    ) -> Iterator[Move]:
        """Narrow all of some rules by one more condition, or delete them."""
        ids, and_ = version.taxonomy.ids, self._notation.and_
        for sense, condition in unless:
            edits = []
            for category, rule in rules:
                own = self._bench.rule(rule.text)
                inner = (
                    rule.text[1:-1] if _is_bracketed(rule.text) and not isinstance(own.expression, Or) else rule.text
                )
                inner = f"({inner})" if isinstance(own.expression, Or) and not _is_bracketed(inner) else inner
                narrowed = rule._replace(text=f"({inner} {and_} {operand_text(Not(condition), self._notation)})")
                edits.append(Edit(ids[category], code_of(rule), code_of(narrowed)))
            yield Move(edits, sense + 0.1)
        # A rule that rests on a document or two is likely an accident. People's own rules are not.
        sizes = [len(self._matches(rule.expression)) for _, rule in rules]
        is_weak = all(rule.confidence and rule.expression != ANY_WORD for _, rule in rules) and max(sizes) <= 2
        yield Move([Edit(ids[category], code_of(rule), None) for category, rule in rules], 0.3 if is_weak else -1.5)


def _is_bracketed(text: str) -> bool:
    """Whether one pair of brackets plainly encloses all of a rule's text."""
    return text[0] + text[-1] == "()" and not any(each in text[1:-1] for each in "()")
