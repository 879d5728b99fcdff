"""The paper's experiment, on medline-mesh instead of Wikipedia.

For each of ten categories, the validation set and the test set have a tenth of its positives and ten
times as many negatives, and all other documents are for training. BOOLLEAR_H fits one regression on
the ten validation sets together.
"""

import warnings
from collections import defaultdict

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from taxorule.dsl.folder.taxonomy import read_taxonomy
from taxorule.trainer.corpus.documents import read_documents
from taxorule.trainer.learners.boollear import Search
from taxorule.trainer.methods.registry import options_of
from taxorule.trainer.running.workers import Workers
from taxorule.trainer.stages.rules import search_category, searchers_of
from taxorule.trainer.stages.sample import Sample
from taxorule.trainer.training.run import plain_sample

from .material import DATA, split
from .measure import print_header, print_row

SEEDS = 10


def choose(sample: Sample, size: int, rng: np.random.Generator) -> list[list[int]]:
    """Ten categories within a fifth of the size, each with one parent and one grandparent."""
    taxonomy = sample.taxonomy
    near = np.flatnonzero((abs(sample.sizes - size) <= size / 5) & (np.array(taxonomy.levels) >= 3))
    lines = []
    for category in rng.choice(near, 10, replace=False):
        parent = rng.choice([each for each in taxonomy.parents[category] if taxonomy.parents[each]])
        lines.append([category, parent, rng.choice(taxonomy.parents[parent])])
    return lines


def solve(sample: Sample, counts: csr_matrix, line: list[int], rng: np.random.Generator) -> list[np.ndarray]:
    """For the validation and the test set, columns of truth, the three rule sets' predictions, and the SVM's."""
    truth = np.zeros(len(sample), bool)
    truth[sample.positives(line[0])] = True
    positives, negatives = rng.permutation(np.flatnonzero(truth)), rng.permutation(np.flatnonzero(~truth))
    n = round(len(positives) / 10)
    held_out = [np.r_[positives[i * n : (i + 1) * n], negatives[i * 10 * n : (i + 1) * 10 * n]] for i in (0, 1)]
    training = np.setdiff1d(np.arange(len(sample)), held_out)
    fitted, columns = sample.take(training), [truth]
    problem, by_term = searchers_of(fitted)(), counts.tocsc()
    for category in line:
        fires = np.zeros(len(sample), bool)
        for rule in search_category(problem, fitted, category, Search()):
            holds = by_term[:, [max(literal, ~literal) for literal in rule]].toarray() > 0
            fires |= (holds == (np.array(rule) >= 0)).all(axis=1)
        columns.append(fires)
    weigh = TfidfTransformer(sublinear_tf=True).fit(counts[training]).transform
    columns.append(LinearSVC(random_state=0).fit(weigh(counts[training]), truth[training]).predict(weigh(counts)))
    return [np.stack(columns, axis=1)[documents] for documents in held_out]


def f1(problems: list[tuple[np.ndarray, np.ndarray]]) -> list[float]:
    """Micro and macro, from each problem's truth and predictions."""
    both, total = np.array([((true & said).sum(), true.sum() + said.sum()) for true, said in problems]).T
    return [2 * both.sum() / total.sum(), np.mean(2 * both / total)]


def term_counts(sample: Sample) -> csr_matrix:
    (starts, terms), _, counts, _ = sample.matrix
    return csr_matrix((counts.astype(float), terms, starts))


def main() -> None:
    warnings.simplefilter("ignore")
    documents = list(read_documents([split("medline-mesh", "train"), split("medline-mesh", "test")]))
    taxonomy = read_taxonomy(DATA / "corpora/medline-mesh/taxonomy.tsv")
    sample = plain_sample(documents, taxonomy, options_of(method="boollear"), Workers())
    counts = term_counts(sample)
    print_header("positives", "method", "micro-F1", "macro-F1")
    for size in (50, 500):
        figures = defaultdict(list)
        for seed in range(SEEDS):
            rng = np.random.default_rng(seed)
            validations, tests = zip(
                *(solve(sample, counts, line, rng) for line in choose(sample, size, rng)), strict=True
            )
            meta = LogisticRegression().fit(np.concatenate(validations)[:, 1:4], np.concatenate(validations)[:, 0])
            figures["BOOLLEAR"].append(f1([(test[:, 0], test[:, 1]) for test in tests]))
            figures["BOOLLEAR_H"].append(f1([(test[:, 0], meta.predict(test[:, 1:4])) for test in tests]))
            figures["linear SVM, default"].append(f1([(test[:, 0], test[:, 4]) for test in tests]))
        for method, runs in figures.items():
            cells = zip(np.mean(runs, axis=0), np.std(runs, axis=0, ddof=1) / SEEDS**0.5, strict=True)
            print_row([f"about {size}", method, *(f"{mean:.3f} ± {error:.3f}" for mean, error in cells)])


if __name__ == "__main__":
    main()
