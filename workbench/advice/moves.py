"""The single steps from which a fix is put together: add a rule, narrow or delete some, or forbid a category."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from ...dsl.errors import InputError
from ...dsl.language.canonical import Forms
from ...dsl.language.printer import NOTATIONS, expression_text, operand_text
from ...dsl.language.syntax import ANY_WORD, And, Expression, Not, Or, Rule, Term, asked_terms, joined, terms_of
from ...dsl.native.arrays import Array
from ...dsl.tagging.probe import probe
from ...dsl.text.fields import Content, text_digest, whole_text
from ...dsl.text.markup import without_markup
from ..bench import Bench
from ..editing.edits import Edit, code_of
from ..editing.versions import Version
from .subjects import subjects, words_of

_CONFIDENCES = (0.5, 0.7, 0.9)  # the lowest that is enough leaves other documents to their own rules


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
        # The text itself bears out any of its words, so only the corpus's other documents count.
        itself = np.flatnonzero(bench.index.store.digests == int(text_digest(content), 16))
        self._forms = Forms(self._analysis)
        self._matches = cache(lambda expression: np.setdiff1d(bench.index.matches(expression), itself, True))
        found = subjects(without_markup(text) if settings.html else text, self._analysis)
        present = self._firing(list(found))
        self._subjects = {term: chance for i, (term, chance) in enumerate(found.items()) if i in present}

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
        names = " ".join([taxonomy.names[category], *taxonomy.synonyms[category]])
        name = {self._forms[word] for word in words_of(names, self._analysis.language)}
        words = [word for term in terms for word in term.words]
        is_named = sum(self._forms[word] in name for word in words) / len(words)
        is_subject = sum(self._subjects[term] for term in terms) / len(terms)
        is_odd = any(not word.isalpha() or (len(word) < 3 and word.isascii()) for word in words)
        # Among a text's many later terms, some fit a few of the category's documents by chance.
        borne_out = right * max(is_subject, is_named, right / (right + 8))
        precision = (borne_out + is_subject + 1.5 * is_named) / (right + wrong + unjudged + 1 + 1.5 * is_named)
        merit = precision * (1 + 0.3 * math.log1p(right) + 0.5 * is_named + 0.5 * is_subject)
        return merit * 0.9 ** (len(words) - 1) * 0.7 ** (len(terms) - 1) / (1 + is_odd)

    def _best(self, category: int) -> list[tuple[float, Expression]]:
        """The text's terms and pairs of them that best stand for a category."""
        terms = list(self._subjects)
        ranked = sorted(((self._sense(term, category), term) for term in terms), key=lambda pair: -pair[0])
        # A pair is a narrow rule, for when every wider one does harm.
        fitting = [term for _, term in ranked if len(term.words) == 1][:6]
        likely = sorted((term for term in terms if len(term.words) == 1), key=lambda term: -self._subjects[term])[:3]
        pairs = [*map(And, combinations(sorted({*fitting, *likely}, key=terms.index), 2))]
        pairs += [And(tuple(sorted(likely, key=terms.index)))] * (len(likely) > 2)
        both: list[tuple[float, Expression]] = [*ranked, *((self._sense(pair, category), pair) for pair in pairs)]
        both.sort(key=lambda pair: -pair[0])
        harmless = (pair for pair in both if not len(self._truth.split(self._matches(pair[1]), category)[1]))
        return list(dict.fromkeys([*both[:3], *islice(harmless, 2)]))

    def to_add(self, version: Version, category: int) -> Iterator[Move]:
        """Moves that could give the text a category."""
        identifier = version.taxonomy.ids[category]
        fired = self._fired(version, version.taxonomy.with_ancestors([category]))
        if barring := [(owner, rule) for owner, rule in fired if rule.never]:
            yield from self._withdrawn(version, barring, [(sense, e) for sense, e in self._best(category)[:2]])
            return
        own = {self._forms.of(rule.expression): rule for owner, rule in fired if owner == category}
        for sense, expression in self._best(category):
            old = own.get(self._forms.of(expression))
            text = old.text if old else expression_text(expression, self._notation)
            codes = [f"{text} @{c}" for c in _CONFIDENCES if not old or old.strength < c]
            edits = (Edit(identifier, old and code_of(old), code) for code in codes)
            if edit := next((each for each in edits if self._tags(version, each, category)), None):
                yield Move([edit], sense)
            elif not old or old.confidence:
                yield Move([Edit(identifier, old and code_of(old), text)], 0.8 * sense - 0.1)

    def _tags(self, version: Version, edit: Edit, category: int) -> bool:
        """Whether the text gets a category after an edit."""
        try:
            return category in version.edited([edit]).tags([self._content]).categories
        except InputError:  # the rule is in a generated file
            return False

    def to_remove(self, version: Version, category: int) -> Iterator[Move]:
        """Moves that could take a category, and those below it, from the text."""
        below = version.taxonomy.with_descendants(category)
        fired = [(owner, rule) for owner, rule in self._fired(version, below) if not rule.never]
        asked = {self._forms.of(term) for _, rule in fired for term in asked_terms(rule.expression)}
        right, wrong = self._truth.split(self._bench.now.tagged(category), category)
        others = (term for term in self._subjects if self._forms.of(term) not in asked)
        rated = ((self._against(term, category, right, wrong), term) for term in others)
        against = sorted(rated, key=lambda pair: -pair[0])[:2]
        if 0 < len(fired) <= 3:
            yield from self._withdrawn(version, fired, against)
        leader = max((rule for _, rule in fired), key=lambda rule: rule.strength, default=None)
        context = [] if not leader or leader.expression == ANY_WORD or "$" in leader.text else [leader.expression]
        forbidden = [(s * 0.9 ** len(each), joined(And, [*each, t])) for s, t in against for each in ([], context)]
        for sense, expression in dict.fromkeys(forbidden or [(0, each) for each in context]):
            code = f"never {expression_text(expression, self._notation)}"
            yield Move([Edit(version.taxonomy.ids[category], None, code)], 0.7 * sense - 0.1)

    def _against(self, term: Term, category: int, right: Array, wrong: Array) -> float:
        """How well a term tells that a document which got a tag should not have."""
        found = self._matches(term)
        spared, lost = (np.isin(each, found, kind="table").sum() if len(found) else 0 for each in (wrong, right))
        meaning = max((self._sense(term, each) for each in self._wanted), default=0.4 * self._subjects[term])
        return (meaning + 0.3 * math.log1p(spared)) / (1 + lost) * 0.85 ** (len(term.words) - 1)

    def _withdrawn(
        self, version: Version, rules: list[tuple[int, Rule]], unless: Sequence[tuple[float, Expression]]
    ) -> Iterator[Move]:
        """Narrow all of some rules by one more condition, or delete them."""
        ids, and_ = version.taxonomy.ids, self._notation.and_
        for sense, condition in unless:
            edits = []
            for category, rule in rules:
                is_or = isinstance(self._bench.rule(rule.text).expression, Or)
                inner = rule.text[1:-1] if _is_bracketed(rule.text) and not is_or else rule.text
                inner = f"({inner})" if is_or and not _is_bracketed(inner) else inner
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
