"""Puts what a folder already says into the form in which learners can work around it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ...corpus.parallel.workers import Workers
from ...dsl.folder.weights import ADDITIVE, GATED
from ...dsl.language.syntax import ANY_WORD, Expression, Or, Term, asked_terms
from ...dsl.native.arrays import Array, lists_of, starts_of
from ...dsl.tagging.probe import matching_documents
from ...dsl.text.fields import Content
from ..learned import Bars, LearnedRule, written_confidence
from ..options import Options
from ..reading.guidance import Guidance
from .lookup import Lookup
from .rows import with_columns
from .sample import Guide, Sample

_Parts = dict[int, dict[str, list]]
"""By category, the lists from which its guide is made."""


def guided(
    sample: Sample, texts: Iterable[Content], guidance: Guidance, options: Options, workers: Workers
) -> tuple[Sample, Sequence[Array]]:
    """The sample with guides; and the documents that each of people's rules, and then each of their cues, matches."""
    taxonomy, number, first = sample.taxonomy, sample.taxonomy.number, len(sample.terms)
    expressions = [*(rule.expression for _, rule, _ in guidance.rules), *(cue.term for _, cue in guidance.cues)]
    matches, lookup = matching_documents(expressions, texts, options.analysis), Lookup(sample.terms, options.analysis)
    parts: _Parts = defaultdict(lambda: defaultdict(list))

    def upward(category: str) -> Iterable[int]:
        """Where each thing is said once, an ancestor must not say again what people said or struck out below it."""
        return taxonomy.with_ancestors([number[category]]) if options.method.is_rules_first else [number[category]]

    def stemmed(rule: Expression) -> list[int | None]:
        return list(map(lookup.stemmed, asked_terms(rule)))

    measures = measured(sample, guidance, matches, options)
    for i, (category, rule, _) in enumerate(guidance.rules):
        counted = measures.get(i, LearnedRule((), 0, 0, rule.confidence or 0))._replace(literals=(first + i,))
        if rule.confidence:
            parts[number[category]]["rules"].append(counted)
        asked = [] if rule.never else stemmed(rule.expression)
        for each in taxonomy.with_descendants(number[category]) if rule.never else upward(category):
            parts[each]["covering"].append(first + i)
            parts[each]["asked"] += asked
            if options.method.is_rules_first and not rule.never and (same := lookup.literals(rule.expression)):
                parts[each]["stated"].append(frozenset(same))
    for i, (category, cue) in enumerate(guidance.cues, first + len(guidance.rules)):
        parts[number[category]]["cues"].append((i, cue.weight))
        parts[number[category]]["banned"] += lookup.literals(cue.term) or ()  # a person's weight replaces a learned one
    for category, term in guidance.bans:
        parts[number[category]]["banned"] += lookup.holding(term)
    for category, expression in guidance.rejections:
        bars = [lookup.implying(each) for each in (expression.operands if isinstance(expression, Or) else [expression])]
        if isinstance(expression, Term) and (stem := lookup.stemmed(expression)) is not None and _is_exact(expression):
            bars.append([[stem]])  # or deleting `(=lead)` would bring `(lead)`
        # No cue may stand in for a rejected term. The terms of a rejected conjunction may still mean something apart.
        terms = asked_terms(expression) if options.method.is_rules_first and expression != ANY_WORD else []
        struck = lookup.overlapping(terms[0]) if len(terms) == 1 else []
        for each in upward(category):
            parts[each]["bars"] += bars
            parts[each]["banned"] += () if set(stemmed(expression)) <= set(parts[each]["asked"]) else struck
            parts[each]["no_catch_all"] += [True] * (expression == ANY_WORD)
    guides = {category: _guide(part) for category, part in parts.items()}
    for category in map(number.__getitem__, guidance.manual):
        guides[category] = guides.get(category, Guide())._replace(is_manual=True)
    for category, documents in guidance.older:
        unknown = np.setdiff1d(documents, sample.positives(number[category])).astype(np.int32)
        guides[number[category]] = guides.get(number[category], Guide())._replace(unknown=unknown)
    terms = sample.terms.with_columns(len(matches))
    shape = (GATED if options.method.is_rules_first else ADDITIVE).cue_shape
    matrix = with_columns(sample.matrix, lists_of(matches), first, shape, workers) if matches else sample.matrix
    return replace(sample, terms=terms, matrix=matrix, guides=guides), matches


def measured(sample: Sample, guidance: Guidance, matches: Sequence[Array], options: Options) -> dict[int, LearnedRule]:
    """By their places, the measures of those of people's rules that asked for them."""
    measures = {}
    for i, (category, rule, is_measured) in enumerate(guidance.rules):
        if is_measured and len(found := np.intersect1d(matches[i], sample.members)):
            tp = int(np.isin(found, sample.positives(sample.taxonomy.number[category])).sum())
            # No search chose this rule, so its matches are a fair sample. But under a gated scorer, a confidence
            # is the person's own claim.
            precision = written_confidence((tp + 0.5) / (len(found) + 1))
            confidence = (rule.confidence or 0) if options.method.is_rules_first else precision
            measures[i] = LearnedRule((), tp, len(found) - tp, confidence)
    return measures


def _is_exact(term: Term) -> bool:
    return len(term.words) == 1 and term.words[0].startswith("=") and not (term.field or term.gaps)


def _guide(part: dict[str, list]) -> Guide:
    bars = Bars(starts_of(np.array(list(map(len, part["bars"])), np.int64)), lists_of(sum(part["bars"], [])))  # noqa: RUF017
    banned = np.array(part["banned"], np.int32)
    return Guide(part["covering"], part["rules"], part["cues"], bars, banned, part["stated"], not part["no_catch_all"])
