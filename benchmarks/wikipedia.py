"""`boollear` beside LIBLINEAR, on a synthetic corpus of the size of the paper's.

    python -m benchmarks.wikipedia [boollear] [stacked] [peer] [SHARE]

The first two run the whole `train` command with that method. `peer` compares single categories with LIBLINEAR.
"""

import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC

from taxorule.corpus.documents.reading import read_documents
from taxorule.corpus.parallel.workers import Workers
from taxorule.dsl.folder.taxonomy import read_taxonomy
from taxorule.trainer.indexing.sample import Sample
from taxorule.trainer.indexing.sampling import plain_sample
from taxorule.trainer.learning.boollear import Search
from taxorule.trainer.learning.rules import learn_category, searchers_of
from taxorule.trainer.methods.registry import options_of

from .material import cost_of
from .measure import check, print_header, print_row, seconds
from .synthetic import Shape, World

OPTIONS = ("--longest-phrase", 1)  # as in the paper's corpus, words have no order
OURS, THEIRS = 30, 2  # categories of each size


def command(folder: Path, *options: object) -> None:
    corpus = folder / "train.jsonl", "--taxonomy", folder / "taxonomy.tsv"
    cost = cost_of("train", *corpus, "--out", folder / "rules", *OPTIONS, *options, out=folder / "out")
    with (folder / "rules/learned.tsv").open(encoding="utf-8") as ledger:
        rules = sum(line.startswith("rule\t") for line in ledger)
    check(rules > 0, "the rules")
    print_header("command", "rules written", "seconds", "peak memory, MB")
    print_row([" ".join(map(str, ("train", *options))), f"{rules:,}", f"{cost.seconds:,.0f}", f"{cost.megabytes:,}"])


def sampled(folder: Path, shape: Shape) -> None:
    started = time.perf_counter()
    options, taxonomy = options_of(method="boollear", longest_phrase=1), read_taxonomy(folder / "taxonomy.tsv")
    sample = plain_sample(read_documents([folder / "train.jsonl"]), taxonomy, options, Workers())
    indexed = time.perf_counter()
    searcher, sizes = searchers_of(sample)(), sample.sizes
    indexing = time.perf_counter() - indexed

    def learn(categories: np.ndarray) -> tuple[float, list]:
        rules = []
        took = seconds(lambda: rules.extend(learn_category(Search(), searcher, sample, c) for c in categories.tolist()))
        return took / len(categories), rules

    learn(np.argsort(abs(sizes - 500))[:1])
    print(
        f"{len(sample):,} documents, {len(sample.terms):,} terms, "
        f"{len(sample.matrix.values) / len(sample):.0f} a document; "
        f"{(sizes < 50).mean():.0%} of categories under 50 documents; read in {time.perf_counter() - started:.0f} s"
    )
    print(f"The index of its terms, which LIBLINEAR does not need, took {indexing:.0f} s.")
    world = World(shape)
    print_header(
        "positives",
        f"`boollear` and 1/{OURS} of the index, ms",
        "LIBLINEAR, ms",
        "ratio",
        "planted pairs found",
        "with the very same terms",
    )
    for size in (50, 500):
        leaves = world.first_leaf + np.argsort(abs(sizes[world.first_leaf :] - size), kind="stable")[:OURS]
        ours, rules = learn(leaves)
        ours += indexing / len(leaves)
        found = [recovered(each, world.planted(leaf), sample) for leaf, each in zip(leaves, rules, strict=True)]
        pairs, exact = np.mean(found, axis=0)
        check(pairs > 0.8, "recovery")
        theirs = np.mean([liblinear(sample, leaf) for leaf in leaves[:THEIRS]])
        print_row(
            [
                size,
                f"{1000 * ours:.1f}",
                f"{1000 * theirs:,.0f}",
                f"{theirs / ours:,.0f}",
                f"{pairs:.0%}",
                f"{exact:.0%}",
            ]
        )


def recovered(rules: list, planted: list[frozenset[str]], sample: Sample) -> np.ndarray:
    """The shares of the planted rules that were learned, first apart from negations and then exactly."""
    learned = [{"¬" * (i < 0) + sample.terms[max(i, ~i)].words[0] for i in rule.literals} for rule in rules]

    def present(rule: set[str] | frozenset[str]) -> set[str]:
        return {word for word in rule if word[0] != "¬"}

    return np.mean([(present(rule) in map(present, learned), rule in learned) for rule in planted], axis=0)


def liblinear(sample: Sample, category: int) -> float:
    (starts, terms), values, _, _ = sample.matrix
    matrix = csr_matrix((values.astype(np.float64), terms.copy(), starts.astype(np.int32)))
    truth = np.zeros(len(sample), bool)
    truth[sample.positives(category)] = True
    model = LinearSVC(dual=True, tol=0.1, random_state=0)  # LIBLINEAR's own defaults
    took = seconds(lambda: model.fit(matrix, truth))
    scores = model.decision_function(matrix)
    check(scores[truth].mean() > scores[~truth].mean(), "the SVM")
    return took


def main(arguments: list[str]) -> None:
    warnings.simplefilter("ignore")
    share = float(next((each for each in arguments if each[0].isdigit()), 1))
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([sys.executable, "-m", "benchmarks.synthetic", scratch, str(share)], check=True)
        for method in (each for each in ("boollear", "stacked") if each in arguments):
            command(Path(scratch), "--method", method)
            shutil.rmtree(Path(scratch, "rules"))
        if "peer" in arguments:
            sampled(Path(scratch), Shape().share(share))


if __name__ == "__main__":
    main(sys.argv[1:])
