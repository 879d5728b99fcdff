"""Writes each category's rules as one query of SAS Content Categorization or of Lucene."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

from ..compiler.spellings import Spellings
from ..folder.rule_set import RuleSet
from ..language.syntax import ANY_WORD, And, Or, Rule, Term, joined, negation, terms_of
from ..tools.check import LocatedRule, located_rules
from .dialects import Unconvertible
from .queries import MOST_CLAUSES, lucene_query, sas_query

_STANDS_ALONE = 0.9  # the confidence from which a rule needs no scorer to weed out its wrong matches
_SOME_TERM = Term(("a",))


class Exported(NamedTuple):
    queries: dict[str, str]
    losses: list[str]
    """What could not be carried over, as sentences."""


def export_queries(rule_set: RuleSet, target: str, min_confidence: float | None = None) -> Exported:
    """A query holds where one of the category's rules fires, and no `never` rule of its own or an ancestor's does.

    Without a `min_confidence`, the rules are those that can stand alone.
    """
    write = partial(sas_query, is_stemmed=rule_set.settings.stemming) if target == "sas" else lucene_query
    taxonomy, losses = rule_set.taxonomy, []
    rules: dict[int, list[Rule]] = defaultdict(list)
    unbarred, weak, weights = set[int](), list[int](), rule_set.weights
    spellings = Spellings(rule_set.settings)
    for block, rule in located_rules(rule_set):
        located = LocatedRule(block, rule._replace(expression=spellings.widened(rule.expression)))
        category = taxonomy.number[located.block.category]
        least = _STANDS_ALONE if weights and weights.seen[category] else 0
        if (located.rule.confidence or 1) < (least if min_confidence is None else min_confidence):
            weak.append(category)
            continue
        try:
            if located.rule.expression == ANY_WORD and located.rule.confidence:
                raise Unconvertible("cues to decide on a catch-all")
            expression = located.rule.expression
            write(And((_SOME_TERM, negation(expression))) if located.rule.never else expression)
        except Unconvertible as reason:
            what = "so its category and those below are left out" if located.rule.never else "so the rule is left out"
            losses.append(f"{located}: {target} has no {reason}, {what}.")
            unbarred |= taxonomy.with_descendants(category) if located.rule.never else set()
        else:
            rules[category].append(located.rule)
    queries = {}
    for category in sorted(rules.keys() - unbarred):
        above = (rule for each in sorted(taxonomy.with_ancestors([category])) for rule in rules.get(each, ()))
        barring = [negation(rule.expression) for rule in above if rule.never]
        if alternatives := [rule.expression for rule in rules[category] if not rule.never]:
            body = joined(Or, alternatives)
            text = write(whole := joined(And, [body, *barring]))
            if target == "lucene" and (count := len(terms_of(whole))) > MOST_CLAUSES:
                need = f"Lucene 9 and later need a limit of {count:,} clauses for this."
                losses.append(f"{taxonomy.ids[category]}: {need}")
            needs_or = target == "sas" and (barring or not isinstance(body, Or))
            queries[taxonomy.ids[category]] = f"(OR,{text})" if needs_or else text
    if weak:
        bare = ", ".join(taxonomy.ids[each] for each in sorted(set(weak)) if taxonomy.ids[each] not in queries)
        why = "Rules that are too weak to stand alone" if min_confidence is None else "Rules under that confidence"
        losses.append(f"{why} are left out: {len(weak):,}. --min-confidence 0 exports them all.")
        losses += [f"So these categories have no query: {bare}."] * bool(bare)
    losses += _general_losses(rule_set, target, [rule for each in rules.values() for rule in each])
    return Exported(queries, losses)


def _general_losses(rule_set: RuleSet, target: str, rules: list[Rule]) -> list[str]:
    words = {word for rule in rules for term in terms_of(rule.expression) for word in term.words}
    losses = {
        "Confidences are lost: every exported rule is decisive.": any(rule.confidence for rule in rules),
        "Cues are lost.": any(block.cues for block in rule_set.blocks),
        "The scorer is lost.": rule_set.weights,
        "The second level is lost.": rule_set.neighbours,
        f"The {rule_set.settings.decision} decision is lost.": rule_set.settings.decision != "flat",
        "A tag does not bring its ancestors.": any(rule_set.taxonomy.parents),
        "Stemming and word boundaries are left to the target's own analysis.": rule_set.settings.stemming,
        "Wildcards need an index that keeps unstemmed words too.": target == "lucene"
        and rule_set.settings.stemming
        and any("*" in word or "?" in word for word in words),
        "Exact terms are written like any other.": target == "lucene" and any(word[0] == "=" for word in words),
    }
    return [loss for loss, applies in losses.items() if applies]
