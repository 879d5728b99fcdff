"""Fits the weights that the teacher's vote starts with, on the training splits of four corpora.

    python -m benchmarks.voters [CORPUS...] > trainer/teaching/weights.txt

Most labels are hidden from the vote, and then serve as the truth. Every corpus counts the same.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from taxorule.corpus.documents.reading import read_documents
from taxorule.corpus.parallel.workers import Workers
from taxorule.dsl.embedding.models import default_model
from taxorule.dsl.folder.taxonomy import read_taxonomy
from taxorule.trainer.fitting.logistic import FIXED, FREE, fit_logistic
from taxorule.trainer.indexing.embedder import Embedder
from taxorule.trainer.indexing.sampling import plain_sample
from taxorule.trainer.indexing.teacher import Teacher
from taxorule.trainer.learning.folds import splits_of, with_folds
from taxorule.trainer.learning.passes import Stages
from taxorule.trainer.methods.registry import options_of
from taxorule.trainer.teaching.ballot import Ballot, Features, Knowledge
from taxorule.trainer.teaching.labelling import votes_of
from taxorule.trainer.teaching.material import embed
from taxorule.trainer.teaching.vote import ROUNDS, weighed

from .broad import BROAD, folder_of
from .material import LANGUAGES, tool

Case = tuple[Ballot, Knowledge]

CORPORA = ("mwpd-gpc", "reuters21578", "medline-diseases", "csl-zh")
LABELS_A_CORPUS, PULL = 2000, 20.0


def cases(name: str) -> Iterator[Case]:
    """With no labels, with three for each category, and with 500."""
    documents, workers = list(read_documents([folder_of(name) / "train.jsonl.gz"])), Workers()
    options, taxonomy = options_of(language=LANGUAGES.get(name)), read_taxonomy(folder_of(name) / "taxonomy.tsv")
    whole = plain_sample(documents, taxonomy, options, workers)
    embedder = Embedder(default_model(options.analysis.language), print)
    vectors = embed(Teacher(embedder, lambda: (each.content for each in documents), False, taxonomy, workers), whole)
    for how in ("none", "3-each", "500"):
        real, known = sorted(tool("few_labels")["kept"]([each._asdict() for each in documents], how)), None
        if real:
            (sample, fold_of), stages = with_folds(whole.take(np.array(real))), Stages(whole, options, workers)
            learned = options.method.train(sample, splits_of(sample, fold_of), options, stages)
            known = replace(sample), [], learned._replace(trials=[])
            stages.checkpoints.drop()
        (vote,) = votes_of(whole, ~np.isin(whole.members, real), known, workers)
        vote = vote._replace(judged=whole.members)
        yield Ballot(whole, vectors, [vote]), vote


def fitted(some: list[Case], tables: list[Features]) -> dict[str, float]:
    """A document of a large category counts a little less, since macro-F1 matters too."""
    parts = []
    for (ballot, vote), table in zip(some, tables, strict=True):
        is_label, is_used = ballot.is_label, ballot.is_put_forward & ~vote.seen[ballot.documents]
        sizes, worths = np.bincount(ballot.categories, is_label)[ballot.categories], np.ones(len(vote.seen))
        np.minimum.at(worths, ballot.documents[is_label], (sizes[is_label] / 20 + 1) ** -0.2)
        kept = is_used & (is_label | (np.arange(len(is_label)) % 7 == 0))
        counts = (
            np.where(is_label, 1, 7)
            * worths[ballot.documents]
            / worths.mean()
            * LABELS_A_CORPUS
            / is_label[is_used].sum()
        )
        parts.append(
            (np.stack([column[kept] for column in table.values()], axis=1), (counts * is_label)[kept], counts[kept])
        )
    names, weights = list(tables[0]), np.zeros(len(tables[0]))
    for is_broad in (False, True):  # the broad corpus sets only the weights of breadth, which others hardly have
        own = [
            part
            for part, (ballot, vote) in zip(parts, some, strict=True)
            if (ballot.is_label.sum() > 3 * len(vote.seen)) == is_broad
        ]
        bounds = np.array([FREE if name.endswith("breadth") == is_broad else FIXED for name in names])
        rows, positives, totals = map(np.concatenate, zip(*own, strict=True))
        weights = fit_logistic(rows, positives, totals, weights, PULL, bounds)
    return dict(zip(names, weights.tolist(), strict=True))


def rounds(some: list[Case]) -> Iterator[dict[str, float]]:
    tables = firsts = [ballot.first_features(vote) for ballot, vote in some]
    for _ in range(ROUNDS):
        yield (weights := fitted(some, tables))
        tables = [
            first | ballot.later_features(vote, weighed(table, weights))
            for (ballot, vote), first, table in zip(some, firsts, tables, strict=True)
        ]


if __name__ == "__main__":
    everything = [case for name in (*(sys.argv[1:] or CORPORA), BROAD) for case in cases(name)]
    columns = [*rounds(everything[::3]), *rounds(everything[1::3] + everything[2::3])]
    print(
        "feature", *(f"{kind} {turn + 1}" for kind in ("no labels", "some labels") for turn in range(ROUNDS)), sep="\t"
    )
    for feature in columns[-1]:
        print(feature, *(f"{each[feature]:.2f}" if feature in each else "-" for each in columns), sep="\t")
