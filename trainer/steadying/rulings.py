"""What people's rules and rejections mean for the rules that a training would write, and for its scorer."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import compress

from ...dsl.folder.weights import fitted_rules
from ...dsl.language.canonical import Forms
from ...dsl.language.logic import Logic
from ...dsl.language.syntax import Expression, Rule, Term, asked_terms
from ...dsl.tagging.probe import matching_documents
from ..methods.training import Training
from ..reading.guidance import Guidance


class Rulings:
    def __init__(self, guidance: Guidance, training: Training) -> None:
        taxonomy, self._analysis = training.sample.taxonomy, training.options.analysis
        number, self.forms, self._struck = taxonomy.number, Forms(self._analysis), defaultdict[int, list[str]](list)
        self.implies = Logic(self.forms).implies
        self._rejected, self._peoples = defaultdict[int, list[Expression]](list), defaultdict[int, list[Rule]](list)
        for category, rule, _ in guidance.rules:
            self._peoples[number[category]] += [rule] * (not rule.never)
        for category, expression in guidance.rejections:
            self._rejected[own := number[category]].append(expression)
            for each in taxonomy.with_ancestors([own]) if training.options.method.is_rules_first else [own]:
                self._struck[each].append(" ".join(word for term in asked_terms(expression) for word in term.words))

    def reviving(self, category: int, rules: list[Expression]) -> set[Expression]:
        """Those that fire on the bare words of a rejected rule, as wider ones do."""
        if not (rules and (texts := self._struck.get(category))):
            return set()
        return set(compress(rules, map(len, matching_documents(rules, texts, self._analysis))))

    def allows(self, category: int, rule: Expression) -> bool:
        """Whether a rule is neither rejected nor narrower than one that is."""
        return not any(self.implies(rule, each) for each in self._rejected.get(category, ()))

    def leaves_room(self, category: int, rule: Expression, confidence: float) -> bool:
        """Whether it is allowed, and no rule of people's that is as confident fires wherever it does."""
        wider = (each for each in self._peoples.get(category, ()) if self.implies(rule, each.expression))
        return self.allows(category, rule) and all(each.strength < confidence for each in wider)

    def fitted(self, category: int, learned: list[Rule], earlier: str, cues: Iterable[Term]) -> list[Rule]:
        """The rules that a gated scorer is to know as fitted, so that people's edits go on meaning what they did.

        Beside the `learned` ones, those are the `earlier` ones that people narrowed or gave another confidence. A term
        of people's own rules that has become one of the `cues` is listed without a confidence, so it goes with them.
        """
        if not (peoples := self._peoples.get(category)):
            return learned
        olds = fitted_rules(earlier)
        edited = (old for old in olds if any(self.implies(each.expression, old.expression) for each in peoples))
        asked = {self.forms.of(Term(term.words)) for rule in peoples for term in asked_terms(rule.expression)}
        rules = [*(Rule(term, 0.0) for term in cues if self.forms.of(term) in asked), *edited, *learned]
        return list({self.forms.of(rule.expression): rule for rule in rules}.values())
