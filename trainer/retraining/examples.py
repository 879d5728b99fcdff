"""Remembers which documents people have labelled, so that `pick` does not ask for them again, and `eval` knows them."""

from ..corpus.spooled import Corpus
from ..evaluation.trained_on import MOST_REMEMBERED, hashes_text
from ..stages.sample import Sample
from .ledger import Ledger


def record_examples(ledger: Ledger, corpus: Corpus, sample: Sample) -> None:
    real, ledger.labelled = sample.of_real_labels(), hashes_text(corpus.digests[sample.is_real])
    sizes = zip(sample.taxonomy.ids, real.own_sizes.tolist(), strict=True) if len(real) <= MOST_REMEMBERED else ()
    ledger.examples = {category: size for category, size in sizes if size}
