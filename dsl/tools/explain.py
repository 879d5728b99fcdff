"""Why a document has each of its tags, and why it lacks others."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..compiler.compile import compile_rule_set
from ..engine.decide import Selection, Tags
from ..errors import Diagnostic, InputError, did_you_mean
from ..folder.rule_set import RuleSet
from ..language.printer import NOTATIONS, operand_text
from ..language.syntax import And, Call, Expression, Not, Or, Term, atoms_of
from ..tagging.explaining import feature_parts
from ..tagging.probe import probe
from ..tagging.reasons import Reasons, plain, reasons_of
from ..tagging.tagger import Tagger
from ..text.fields import Content
from .account import account_of
from .check import LocatedRule, located_rules

_NEAR_MISSES = 3
_LIKELY = 0.3  # from this score on, a first answer that is no tag is explained too

_Atom = Term | Call


def explain(rule_set: RuleSet, document: Content, categories: Sequence[str] = ()) -> dict[str, Any]:
    """Explain the given categories or, with none, all tags and the few categories that came nearest."""
    taxonomy, tagger = rule_set.taxonomy, Tagger(compile_rule_set(rule_set))
    for category in set(categories) - taxonomy.number.keys():
        fix = did_you_mean(category, taxonomy.ids, "give a category's id")
        raise InputError(Diagnostic("unknown-category", f'"{category}" is not in the taxonomy', fix=fix))
    (results,) = tagger.slices([document], Selection(top=1), tell=True)
    trace = results.trace
    assert trace, "it was asked for"
    _, scored, values = (each.tolist() for each in trace.told.scoring.scores)
    (given,), barred = results.tag_lists(), set(trace.told.scoring.overrides.never.items.tolist())
    rows = {c: row for row, c in enumerate(scored) if values[row] and barred.isdisjoint(taxonomy.with_ancestors([c]))}
    scores = {category: values[row] for category, row in rows.items()}
    tagged = [tag.category for tag in given]

    tied = {(block.file, cue.line) for block in rule_set.blocks for cue in block.cues if cue.is_tied}

    def account(category: int, why: Reasons) -> dict[str, Any] | None:
        names, added = feature_parts(
            tagger.model, trace.told, np.array([category]), np.array([rows.get(category, -1) if why.log_odds else -1])
        )
        parts = dict(zip(names, added[0].tolist(), strict=True)) if why.log_odds else {}
        return account_of(why, parts, category, taxonomy, scores, tied)

    tags = [
        {
            "category": category,
            "score": score,
            "region": region,
            "account": account(taxonomy.number[category], why),
            "reasons": plain(why),
            "never": _never_line(why, rule_set),
        }
        for category, score, why, region in given
        if why and (not categories or category in categories)
    ]
    misses, numbers = _Misses(rule_set, document, scores), {taxonomy.number[each] for each in tagged}
    first = {taxonomy.number[tag.category]: tag.score for tag in results.ranked_lists()[0] if tag.score >= _LIKELY}
    asked = [taxonomy.number[each] for each in categories] or dict.fromkeys([*first, *misses.nearest(numbers)])
    wanted = [category for category in asked if category not in numbers]
    untagged = Tags(np.array([0, len(wanted)]), np.array(wanted, np.int32), np.zeros(0), np.array(wanted, np.int32))
    missing = [
        misses.why(category)
        | {
            "score": float(trace.told.voted[rows[category]])
            if category in rows and why.neighbours
            else scores.get(category)
        }
        | {"first_answer": first.get(category)}
        | {"account": account(category, why), "reasons": plain(why), "neighbours": plain(why.neighbours)}
        for category, why in zip(wanted, reasons_of(tagger.model, untagged, trace), strict=True)
    ]
    inner = {parent for category in numbers for parent in taxonomy.parents[category]}
    return {
        "revision": tagger.revision,
        "tags": tags,
        "most_specific": [each for each in tagged if taxonomy.number[each] not in inner],
        "missing": missing,
    }


def _never_line(reasons: Reasons, rule_set: RuleSet) -> str | None:
    """For a tag that cues alone hold, a line that would stop it."""
    terms = [f'"{cue.term}"' if cue.term[0] != "=" else cue.term for cue in reasons.cues if cue.log_odds > 0][:3]
    if reasons.rules or reasons.lifted_by or not terms:
        return None
    return f"never ({f' {NOTATIONS[rule_set.settings.notation].and_} '.join(terms)})"


class _Misses:
    def __init__(self, rule_set: RuleSet, document: Content, scores: dict[int, float]) -> None:
        self._rule_set, self._scores = rule_set, scores
        self._rules: list[list[LocatedRule]] = [[] for _ in rule_set.taxonomy.ids]
        for located in located_rules(rule_set):
            self._rules[rule_set.taxonomy.number[located.block.category]].append(located)
        atoms = list({atom: None for each in located_rules(rule_set) for atom, _ in atoms_of(each.rule.expression)})
        self._present = {atoms[int(tag.category)] for tag in probe(atoms, rule_set.settings.analysis).tag(document)}

    def nearest(self, tagged: set[int]) -> list[int]:
        """The untagged categories that scored best, or whose rule matched in part and was stopped by a single term."""

        def is_close(located: LocatedRule) -> bool:
            atoms = atoms_of(located.rule.expression)
            has_start = any(helps and atom in self._present for atom, helps in atoms)
            return has_start and not located.rule.never and len(self._obstacles(located.rule.expression, True)) <= 1

        scores, taxonomy = self._scores, self._rule_set.taxonomy
        close = {
            c for c, rules in enumerate(self._rules) if scores.get(c, 0) > 0.05 or any(map(is_close, rules))
        } - tagged
        close -= taxonomy.with_ancestors(
            parent for c in close if scores.get(c, 0) > 0.05 for parent in taxonomy.parents[c]
        )
        # A confident rule that was outweighed comes first, since its author will ask why.
        claims = {
            c: max((each.rule.confidence or 1 for each in self._rules[c] if self._fires(each)), default=0)
            for c in close
        }
        return sorted(close, key=lambda c: (-max(scores.get(c, 0), claims[c] * (claims[c] >= 0.5)), c))[:_NEAR_MISSES]

    def _fires(self, located: LocatedRule) -> bool:
        return not (located.rule.never or self._obstacles(located.rule.expression, True))

    def why(self, category: int) -> dict[str, Any]:
        taxonomy, weights = self._rule_set.taxonomy, self._rule_set.weights
        above = (each for ancestor in sorted(taxonomy.with_ancestors([category])) for each in self._rules[ancestor])
        barring = [each for each in above if each.rule.never and not self._obstacles(each.rule.expression, True)]
        nearest = min((each for each in self._rules[category] if not each.rule.never), key=self._distance, default=None)
        return {
            "category": taxonomy.ids[category],
            "threshold": float(weights.thresholds[category]) if weights and weights.seen[category] else None,
            "has_second_level": self._rule_set.neighbours is not None,
            "decision": self._rule_set.settings.decision,
            "barred_by": list(map(_place, barring)),
            "nearest_rule": nearest and _place(nearest) | self._stops(nearest.rule.expression),
        }

    def _distance(self, located: LocatedRule) -> tuple[int, int, float]:
        expression = located.rule.expression
        matched = sum(helps and atom in self._present for atom, helps in atoms_of(expression))
        return len(self._obstacles(expression, True)), -matched, -located.rule.strength

    def _stops(self, expression: Expression) -> dict[str, list[str]]:
        obstacles = self._obstacles(expression, True)
        return {
            "lacks": [operand_text(atom) for atom in obstacles if atom not in self._present],
            "stopped_by": [operand_text(atom) for atom in obstacles if atom in self._present],
        }

    def _obstacles(self, expression: Expression, truth: bool) -> list[_Atom]:
        """Few terms whose presence would have to change for the expression to have this truth value."""
        if isinstance(expression, Not):
            return self._obstacles(expression.operand, not truth)
        if isinstance(expression, And | Or):
            each = [self._obstacles(operand, truth) for operand in expression.operands]
            return (
                [atom for atoms in each for atom in atoms]
                if isinstance(expression, And) == truth
                else min(each, key=len)
            )
        assert isinstance(expression, Term | Call), "lists have been filled in"
        return [] if (expression in self._present) == truth else [expression]


def _place(located: LocatedRule) -> dict[str, Any]:
    return {"text": located.rule.text, "file": located.block.file, "line": located.rule.line}
