"""Why a document has each of its tags, and why it lacks others."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..compiler.model import Model
from ..engine.decide import Selection, Tags
from ..errors import did_you_mean, input_error
from ..language.printer import NOTATIONS, operand_text
from ..language.syntax import And, Block, Call, Expression, Not, Or, Term, atoms_of
from ..native.arrays import Array, row_of_each
from ..tagging.explaining import feature_parts
from ..tagging.probe import probe
from ..tagging.reasons import Reasons, plain, reasons_of
from ..tagging.tagger import Tagger
from ..text.fields import Content
from .account import account_of
from .check import LocatedRule

_NEAR_MISSES = 3
_SLIGHT = 0.05  # a score below which a category is no near miss for its score alone
_LIKELY = 0.3  # from this score on, a first answer that is no tag is explained too

_Atom = Term | Call


def explain(tagger: Tagger, document: Content, categories: Sequence[str] = ()) -> dict[str, Any]:
    """Explain the given categories or, with none, all tags and the few categories that came nearest."""
    model, taxonomy = tagger.model, tagger.model.taxonomy
    for category in set(categories) - taxonomy.number.keys():
        fix = did_you_mean(category, taxonomy.ids, "give a category's id")
        raise input_error("unknown-category", f'"{category}" is not in the taxonomy', fix=fix)
    (results,) = tagger.slices([document], Selection(top=1), tell=True)
    trace = results.trace
    assert trace, "it was asked for"
    _, scored, values = (each.tolist() for each in trace.told.scoring.scores)
    (given,), barred = results.tag_lists(), set(trace.told.scoring.overrides.never.items.tolist())
    rows = {c: row for row, c in enumerate(scored) if values[row] and barred.isdisjoint(taxonomy.with_ancestors([c]))}
    scores = {category: values[row] for category, row in rows.items()}
    tagged = [tag.category for tag in given]

    sources, hits = model.tables.sources, trace.told.hits.terms
    of_hits = (range(sources.first_tied[term], sources.cues.starts[term + 1]) for term in hits)
    tied = {(model.files[model.cues.file[cue]], int(model.cues.line[cue])) for cues in of_hits for cue in cues}

    def account(category: int, why: Reasons) -> dict[str, Any] | None:
        row = rows.get(category, -1) if why.log_odds else -1
        names, added = feature_parts(model, trace.told, np.array([category]), np.array([row]))
        parts = dict(zip(names, added[0].tolist(), strict=True)) if why.log_odds else {}
        return account_of(why, parts, category, taxonomy, scores, tied)

    tags = [
        {
            "category": category,
            "score": score,
            "region": region,
            "account": account(taxonomy.number[category], why),
            "reasons": plain(why),
            "never": _never_line(why, model.settings.notation),
        }
        for category, score, why, region in given
        if why and (not categories or category in categories)
    ]
    misses, numbers = _Misses(model, document, hits, scores), {taxonomy.number[each] for each in tagged}
    first = {taxonomy.number[tag.category]: tag.score for tag in results.ranked_lists()[0] if tag.score >= _LIKELY}
    asked = [taxonomy.number[each] for each in categories] or dict.fromkeys([*first, *misses.nearest(numbers)])
    wanted = [category for category in asked if category not in numbers]
    untagged = Tags(np.array([0, len(wanted)]), np.array(wanted, np.int32), np.zeros(0), np.array(wanted, np.int32))
    missing = []
    for category, why_not, why in zip(wanted, misses.why(wanted), reasons_of(model, untagged, trace), strict=True):
        score = float(trace.told.voted[rows[category]]) if category in rows and why.neighbours else scores.get(category)
        why_not |= {"score": score, "first_answer": first.get(category), "account": account(category, why)}
        missing.append(why_not | {"reasons": plain(why), "neighbours": plain(why.neighbours)})
    specific = [taxonomy.ids[each] for each in taxonomy.most_specific([taxonomy.number[each] for each in tagged])]
    return {"revision": tagger.revision, "tags": tags, "most_specific": specific, "missing": missing}


def _never_line(reasons: Reasons, notation: str) -> str | None:
    """For a tag that cues alone hold, a line that would stop it."""
    terms = [f'"{cue.term}"' if cue.term[0] != "=" else cue.term for cue in reasons.cues if cue.log_odds > 0][:3]
    if reasons.rules or reasons.lifted_by or not terms:
        return None
    return f"never ({f' {NOTATIONS[notation].and_} '.join(terms)})"


class _Misses:
    """It reads the rules of only those categories that have a score, a term in the text, or are asked for."""

    def __init__(self, model: Model, document: Content, hits: Array, scores: dict[int, float]) -> None:
        self._model, self._document, self._hits, self._scores = model, document, hits, scores
        self._rules, self._present = defaultdict[int, list[LocatedRule]](list), set[_Atom]()

    def _read(self, numbers: Array) -> None:
        model, atoms = self._model, dict[_Atom, None]()
        self._rules.clear()
        for number in np.flatnonzero(numbers).tolist():
            block, rule = Block("", model.files[model.rules.file[number]]), model.rule(number)
            self._rules[int(model.tables.sources.rule_category[number])].append(LocatedRule(block, rule))
            atoms |= dict.fromkeys(atom for atom, _ in atoms_of(rule.expression))
        tags = probe(listed := list(atoms), model.settings.analysis).tag(self._document)
        self._present = {listed[int(tag.category)] for tag in tags}

    def nearest(self, tagged: set[int]) -> list[int]:
        """The untagged categories that scored best, or whose rule matched in part and was stopped by a single term."""
        sources = self._model.tables.sources
        is_read = np.isin(sources.rule_category, [c for c, score in self._scores.items() if score > _SLIGHT])
        is_read[row_of_each(sources.rule_terms.starts)[np.isin(sources.rule_terms.items, self._hits)]] = True
        is_read[self._model.tables.programs.unanchored] = True
        self._read(is_read)

        def is_close(located: LocatedRule) -> bool:
            atoms = atoms_of(located.rule.expression)
            has_start = any(helps and atom in self._present for atom, helps in atoms)
            return has_start and not located.rule.never and len(self._obstacles(located.rule.expression, True)) <= 1

        scores, taxonomy = self._scores, self._model.taxonomy
        scored = {c for c, score in scores.items() if score > _SLIGHT} - tagged
        close = scored | {c for c, rules in self._rules.items() if any(map(is_close, rules))} - tagged
        close -= taxonomy.with_ancestors(parent for c in scored for parent in taxonomy.parents[c])
        # A confident rule that was outweighed comes first, since its author will ask why.
        claims = {
            c: max((each.rule.confidence or 1 for each in self._rules[c] if self._fires(each)), default=0)
            for c in close
        }
        return sorted(close, key=lambda c: (-max(scores.get(c, 0), claims[c] * (claims[c] >= 0.5)), c))[:_NEAR_MISSES]

    def _fires(self, located: LocatedRule) -> bool:
        return not (located.rule.never or self._obstacles(located.rule.expression, True))

    def why(self, categories: list[int]) -> list[dict[str, Any]]:
        model = self._model
        self._read(np.isin(model.tables.sources.rule_category, list(model.taxonomy.with_ancestors(categories))))
        return list(map(self._why, categories))

    def _why(self, category: int) -> dict[str, Any]:
        taxonomy, tables = self._model.taxonomy, self._model.tables
        last_resorts = tables.decider.last_resorts[category : category + 1]
        threshold = min(tables.decider.thresholds[category], *last_resorts, np.inf)
        above = (each for ancestor in sorted(taxonomy.with_ancestors([category])) for each in self._rules[ancestor])
        barring = [each for each in above if each.rule.never and not self._obstacles(each.rule.expression, True)]
        nearest = min((each for each in self._rules[category] if not each.rule.never), key=self._distance, default=None)
        return {
            "category": taxonomy.ids[category],
            "threshold": float(threshold) if tables.scorer.seen[category] else None,
            "has_second_level": bool(tables.neighbours.k or self._model.encoder.digest),
            "decision": self._model.settings.decision,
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
            needs_all = isinstance(expression, And) == truth
            return [atom for atoms in each for atom in atoms] if needs_all else min(each, key=len)
        assert isinstance(expression, Term | Call), "lists have been filled in"
        return [] if (expression in self._present) == truth else [expression]


def _place(located: LocatedRule) -> dict[str, Any]:
    return {"text": located.rule.text, "file": located.block.file, "line": located.rule.line}
