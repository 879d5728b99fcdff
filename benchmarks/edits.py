"""Whether edits govern the tags of the default model, tried on test documents as a taxonomist would.

python -m benchmarks.edits [CORPUS...]
"""

import random
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from taxorule.corpus.documents.reading import read_documents
from taxorule.dsl import Tagger
from taxorule.dsl.compiler.compile import compile_rule_set
from taxorule.dsl.folder.rule_set import RuleSet
from taxorule.dsl.language.syntax import Block, Rule, Term
from taxorule.dsl.tagging.loading import load_rule_set

from .material import LANGUAGES, default_model, split
from .measure import print_header, print_row

TRIES = 50
MARK = "zzmark"  # a word that no document has, so that an added rule fires only where it is meant to


def tagger_of(rule_set: RuleSet, blocks: list[Block]) -> Tagger:
    return Tagger(compile_rule_set(replace(rule_set, blocks=blocks)))


def figures(corpus: str, rule_set: RuleSet) -> list[str]:
    taxonomy, rng, documents = rule_set.taxonomy, random.Random(0), list(read_documents([split(corpus, "test")]))
    texts = [str(document.content) for document in documents]
    bare = tagger_of(rule_set, [replace(block, rules=[]) for block in rule_set.blocks]).score_matrix(texts)
    tagger, behind, missed = tagger_of(rule_set, rule_set.blocks), [], []
    for document, text, tags in zip(documents, texts, tagger.tag_batch(texts), strict=True):
        labels, found = set(document.labels or ()), {tag.category for tag in tags}
        missed += ((text, label) for label in sorted(labels - found))
        if wrong := {each for each in found - labels if not taxonomy.children[taxonomy.number[each]]}:
            reasons = (tag.reasons for tag in tagger.tag(text, reasons=True) if tag.category in wrong)
            behind += (len(each.rules) for each in reasons if each)
    tried = rng.sample(missed, TRIES)
    added = [Block(label, rules=[Rule(Term((f"{MARK}{i}",)), 0.9)]) for i, (_, label) in enumerate(tried)]
    marked = [f"{text} {MARK}{i}" for i, (text, _) in enumerate(tried)]
    results = tagger_of(rule_set, rule_set.blocks + added).tag_batch(marked)
    gained = sum(label in {tag.category for tag in tags} for (_, label), tags in zip(tried, results, strict=True))
    return [f"{bare.nnz:,}", f"{statistics.median(behind):g}", f"{gained} of {TRIES}"]


def main(corpora: list[str]) -> None:
    print_header(
        "corpus", "tags with every rule deleted", "rules behind a wrong leaf, median", "misses that `@0.9` mends"
    )
    for corpus in corpora or LANGUAGES:
        with tempfile.TemporaryDirectory() as scratch:
            print_row([corpus, *figures(corpus, load_rule_set(default_model(corpus, Path(scratch))))])


if __name__ == "__main__":
    main(sys.argv[1:])
