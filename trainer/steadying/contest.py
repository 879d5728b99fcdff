"""Chooses between a category's old learned rules and those of a new training, for a small diff."""

from collections.abc import Callable
from typing import NamedTuple

from ...dsl.language.syntax import Expression

_CLEARLY = 0.1  # a gain in confidence that is worth replacing a rule
_SAME_SHARE = 0.9  # of an old rule's right matches, which its replacement must make too
_LEAST_GAIN = 3  # documents that no rule has yet, for which a new rule is added, if it brings no more wrong ones


class Candidate(NamedTuple):
    form: str
    expression: Expression
    confidence: float
    right: frozenset[int]
    """The documents of the category that it matches."""
    wrong: frozenset[int]
    is_pinned: bool = False
    earlier_confidence: float = 0


def choose(old: list[Candidate], fresh: list[Candidate], implies: Callable[..., bool]) -> list[Candidate]:
    """An old rule stays unless it no longer holds, or a fresh one is clearly better. A fresh one must add something."""
    fresh_forms, old_forms = {rule.form for rule in fresh}, {rule.form for rule in old}
    new = [rule for rule in fresh if rule.form not in old_forms]
    kept, replacements = [], set()
    for rule in old:
        if rule.is_pinned or rule.form in fresh_forms:
            kept.append(rule)
        elif better := next((each for each in new if _replaces(each, rule, implies)), None):
            replacements.add(better.form)
        elif rule.right and rule.confidence >= rule.earlier_confidence / 2:
            kept.append(rule)
    covered = set().union(*(rule.right | rule.wrong for rule in kept))
    for rule in new:
        # Without a rule to displace, the fresh set is taken whole: so is a rule from a name, which may match nothing.
        is_gain = len(rule.right - covered) >= max(_LEAST_GAIN, len(rule.wrong - covered))
        if rule.form in replacements or old_forms <= fresh_forms or is_gain:
            surer = (each for each in kept if each.confidence >= rule.confidence)
            is_idle = any(implies(rule.expression, each.expression) for each in surer)
            if not (old and is_idle):
                kept.append(rule)
                covered |= rule.right | rule.wrong
    return kept


def at_most(rules: list[Candidate], most: int) -> list[Candidate]:
    """The pinned rules, and as many of the others as there is room for, the most useful first."""
    ranked = sorted(rules, key=lambda rule: (not rule.is_pinned, len(rule.wrong) - len(rule.right)))
    forms = {rule.form for rule in ranked[:most]}
    return [rule for rule in rules if rule.is_pinned or rule.form in forms]


def _replaces(new: Candidate, old: Candidate, implies: Callable[..., bool]) -> bool:
    if new.confidence >= old.confidence and implies(old.expression, new.expression):
        return True
    is_as_wide = len(new.right & old.right) >= _SAME_SHARE * len(old.right) > 0
    return is_as_wide and new.confidence >= old.confidence + _CLEARLY
