"""Whether the default model does what a reader expects: names get their own category, and `@` is a rule's precision.

python -m benchmarks.believing [CORPUS...]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from taxorule.dsl import Tagger
from taxorule.dsl.tagging.loading import load_rule_set
from taxorule.dsl.tagging.probe import matching_documents

from .material import CODING_CORPORA, DATA, LANGUAGES, default_model, texts_of, tool
from .measure import print_header, print_row

_LEAST_MATCHES, _PRECISE = 20, 0.8


def measure(name: str, bundle: Path) -> list[str]:
    tagger, rule_set, corpus = (
        Tagger.load(bundle),
        load_rule_set(bundle),
        tool("score")["Corpus"](DATA / "corpora" / name),
    )

    def share_tagged(pairs: list[tuple[str, str]]) -> str:
        found = zip(pairs, tagger.tag_batch([text for _, text in pairs]), strict=True)
        return f"{np.mean([category in (tag.category for tag in tags) for (category, _), tags in found]):.1%}"

    taxonomy = rule_set.taxonomy
    leaves = [(c, n) for c, n, below in zip(taxonomy.ids, taxonomy.names, taxonomy.children, strict=True) if not below]
    uses = Counter(each.casefold() for _, each in leaves)
    rules = [(block.category, rule) for block in rule_set.blocks for rule in block.rules]
    precise = [(c, r.text) for c, r in rules if (r.confidence or 0) >= _PRECISE and not {"¬", "*"} & set(r.text)]
    matches = matching_documents([rule.expression for _, rule in rules], texts_of(name), rule_set.settings.analysis)
    true = [corpus.with_ancestors(document["labels"]) for document in corpus.test]
    errors = [
        abs(np.mean([category in true[each] for each in found]) - (rule.confidence or 1))
        for (category, rule), found in zip(rules, matches, strict=True)
        if len(found) >= _LEAST_MATCHES
    ]
    unique = [each for each in leaves if uses[each[1].casefold()] == 1]
    return [share_tagged(unique), share_tagged(precise), f"{np.mean(errors):.3f}" if errors else "", f"{len(errors):,}"]


def main(names: list[str]) -> None:
    print_header("corpus", "names that get their leaf", "precise rules' words", "error of `@`", "of so many rules")
    for name in names or dict.fromkeys([*CODING_CORPORA, *LANGUAGES]):
        with tempfile.TemporaryDirectory() as scratch:
            print_row([name, *measure(name, default_model(name, Path(scratch)))])


if __name__ == "__main__":
    main(sys.argv[1:])
