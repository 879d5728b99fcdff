"""The findings of `taxorule check` that need a corpus."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ..dsl.folder.rule_set import RuleSet
from ..dsl.probe import probe
from ..dsl.tools.check import Finding, placed_rules
from .corpus.document import Document, batches
from .corpus.resolving import Resolver

_LEAST_CASES = 3


def misfires(rule_set: RuleSet, documents: Iterable[Document]) -> Iterator[Finding]:
    """A rule misfires if it is right less than half as often as it claims. A decisive one claims always."""
    rules, taxonomy = placed_rules(rule_set), rule_set.taxonomy
    tagger = probe([placed.rule.expression for placed in rules], rule_set.settings.analysis)
    fired, judged, right = Counter[int](), Counter[int](), Counter[int]()
    for batch in batches(Resolver(taxonomy).resolve(documents)):
        rows = tagger.score_matrix([document.content for document in batch]).tolil().rows
        for document, row in zip(batch, rows, strict=True):
            fired.update(row)
            if document.labels is not None:
                true = taxonomy.with_ancestors(
                    taxonomy.number[each] for each in document.labels if each in taxonomy.number
                )
                judged.update(row)
                right.update(
                    i for i in row if (taxonomy.number[rules[i].block.category] in true) != rules[i].rule.never
                )
    for i, placed in enumerate(rules):
        if not fired[i]:
            yield Finding(placed, "never-fires", "this fires on no document of the corpus", "check its spelling")
        elif judged[i] >= _LEAST_CASES and 2 * right[i] < judged[i] * (placed.rule.confidence or 1):
            message = f"this is right on only {right[i]:,} of the {judged[i]:,} documents that it fires on"
            yield Finding(placed, "misfires", message, "narrow it, or give it a lower confidence")
