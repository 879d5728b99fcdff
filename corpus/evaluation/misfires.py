"""The findings of `taxorule check` that need a corpus."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from scipy.special import bdtr

from ...dsl.folder.ledger import read_ledger
from ...dsl.folder.rule_set import RuleSet
from ...dsl.language.canonical import Forms
from ...dsl.tagging.probe import probe
from ...dsl.tools.check import Finding, located_rules
from ..documents.document import Document, batches
from ..documents.resolving import Resolver, true_categories

_LEAST_CASES = 3
_CHANCE = 0.02  # of so few right matches, below which a learned rule is worth a look


def misfires(rule_set: RuleSet, base: Path, documents: Iterable[Document]) -> Iterator[Finding]:
    """A rule misfires if it is right less than half as often as it claims. A decisive one claims always.

    Learned rules are many, and most are rare. So one is reported only if chance cannot explain its misfires.
    """
    forms, recorded = Forms(rule_set.settings.analysis), read_ledger(base).rules
    learned = {(c, forms.of(rule.expression), rule.confidence) for c, rules in recorded.items() for rule in rules}
    rules, taxonomy = located_rules(rule_set), rule_set.taxonomy
    tagger = probe([located.rule.expression for located in rules], rule_set.settings.analysis)
    owners = [taxonomy.number[block.category] for block, _ in rules]
    fired, judged, right = Counter[int](), Counter[int](), Counter[int]()
    for batch in batches(Resolver.for_rules(taxonomy, rule_set.settings).resolve(documents)):
        rows = tagger.score_matrix([document.content for document in batch]).tolil().rows
        for document, row in zip(batch, rows, strict=True):
            fired.update(row)
            if document.labels is not None:
                true = true_categories(document, taxonomy)
                judged.update(row)
                right.update(i for i in row if (owners[i] in true) != rules[i].rule.never)
    for i, located in enumerate(rules):
        claim = located.rule.confidence or 1
        is_learned = (located.block.category, forms.of(located.rule.expression), claim) in learned
        if is_learned and bdtr(right[i], judged[i], claim / 2) > _CHANCE:
            continue
        if not fired[i]:
            yield Finding(located, "never-fires", "this fires on no document of the corpus", "check its spelling")
        elif judged[i] >= _LEAST_CASES and 2 * right[i] < judged[i] * claim:
            message = f"this is right on only {right[i]:,} of the {judged[i]:,} documents that it fires on"
            yield Finding(located, "misfires", message, "narrow it, or give it a lower confidence")
