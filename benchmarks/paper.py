"""The paper's experiment, on medline-mesh instead of Wikipedia.

For each of ten categories, the validation set and the test set have a tenth of its positives and ten
times as many negatives, and all other documents are for training. BOOLLEAR_H fits one regression on
the ten validation sets together.
"""

import warnings
from collections import defaultdict
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC

from taxorule.corpus.documents.reading import read_documents
from taxorule.corpus.parallel.workers import Workers
from taxorule.dsl.engine.stack import FEATURES
from taxorule.dsl.folder.taxonomy import read_taxonomy
from taxorule.dsl.native.arrays import row_of_each
from taxorule.trainer.fitting.trial import Scored, Trial
from taxorule.trainer.indexing.sample import Sample
from taxorule.trainer.indexing.sampling import plain_sample
from taxorule.trainer.learning.boollear import Search
from taxorule.trainer.learning.rules import learn_category, searchers_of
from taxorule.trainer.methods.boollear_h import count_patterns, fit_patterns
from taxorule.trainer.methods.registry import options_of

from .material import DATA, split
from .measure import check, print_header, print_row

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


class Problem(NamedTuple):
    """One category, with the rules of its line and the SVM's answers on its test set."""

    category: int
    validation: Trial
    test: Trial
    truth: np.ndarray
    fires: np.ndarray
    svm: np.ndarray


def solve(sample: Sample, counts: csr_matrix, line: list[int], rng: np.random.Generator) -> Problem:
    truth = np.zeros(len(sample), bool)
    truth[sample.positives(line[0])] = True
    positives, negatives = rng.permutation(np.flatnonzero(truth)), rng.permutation(np.flatnonzero(~truth))
    n = round(len(positives) / 10)
    held_out = [
        np.sort(np.r_[positives[i * n : (i + 1) * n], negatives[i * 10 * n : (i + 1) * 10 * n]]) for i in (0, 1)
    ]
    training, test = np.setdiff1d(np.arange(len(sample)), held_out), held_out[1]
    fitted, rules = sample.take(training), [[] for _ in sample.sizes]
    searcher = searchers_of(fitted)()
    for category in line:
        rules[category] = learn_category(Search(), searcher, fitted, category)
    fires, rows = np.zeros(len(test), bool), counts[test]
    for literals, *_ in rules[line[0]]:
        holds = rows[:, [max(literal, ~literal) for literal in literals]].toarray() > 0
        fires |= (holds == (np.array(literals) >= 0)).all(axis=1)
    weigh = TfidfTransformer(sublinear_tf=True).fit(counts[training]).transform
    svm = LinearSVC(random_state=0).fit(weigh(counts[training]), truth[training]).predict(weigh(rows))
    return Problem(line[0], *(Trial(rules, (), sample.take(each)) for each in held_out), truth[test], fires, svm)


def boollear_h(problems: list[Problem], sample: Sample) -> list[np.ndarray]:
    """Each test set's answers, from the trainer's own regression and the engine's scorer."""
    patterns = np.zeros((len(sample.sizes), 8, 2), np.int64)
    for problem in problems:
        patterns[problem.category] = count_patterns([problem.validation], Workers())[problem.category]
    weights, answers = fit_patterns(patterns, sample, "shared"), []
    weights.inherits[:] = 1
    for problem in problems:
        said, fired = np.concatenate(
            problem.test.scored(Workers(), weights, partial(verdicts, problem.category)), axis=1
        )
        check(np.array_equal(fired, problem.fires), "the engine's rules fire where the matrix says")
        answers.append(said)
    return answers


def verdicts(category: int, scored: Scored) -> np.ndarray:
    """By document: whether the category scores at least a half, and whether one of its rules fired."""
    (starts, categories, scores), found = scored.scores, np.zeros((2, len(scored.scores.starts) - 1), bool)
    rows = np.flatnonzero(categories == category)
    found[:, row_of_each(starts)[rows]] = scores[rows] >= 0.5, scored.features[rows, FEATURES.index("rule")] > 0
    return found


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
            problems = [solve(sample, counts, line, rng) for line in choose(sample, size, rng)]
            answers = {
                "BOOLLEAR": [each.fires for each in problems],
                "BOOLLEAR_H": boollear_h(problems, sample),
                "linear SVM, default": [each.svm for each in problems],
            }
            for method, said in answers.items():
                figures[method].append(f1([(each.truth, own) for each, own in zip(problems, said, strict=True)]))
        for method, runs in figures.items():
            cells = zip(np.mean(runs, axis=0), np.std(runs, axis=0, ddof=1) / SEEDS**0.5, strict=True)
            print_row([f"about {size}", method, *(f"{mean:.3f} ± {error:.3f}" for mean, error in cells)])


if __name__ == "__main__":
    main()
