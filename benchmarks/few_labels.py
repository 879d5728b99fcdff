"""`train --unlabelled` with few labels or none, beside the teacher alone, embeddings, and training without it.

    python -m benchmarks.few_labels [ours] [CORPUS...] [none] [3-each] [500]

The other labels of the training split are hidden. `ours` leaves out the two peers, which must embed the test split.
"""

import json
import sys
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from taxorule.corpus.parallel.workers import Workers
from taxorule.dsl import Tagger
from taxorule.dsl.embedding.models import default_model
from taxorule.dsl.folder.taxonomy import Taxonomy, read_taxonomy
from taxorule.dsl.language.syntax import And, Term, joined
from taxorule.dsl.native.arrays import Array
from taxorule.dsl.tagging.probe import probe
from taxorule.dsl.text.analysis import Analysis
from taxorule.trainer.indexing.embedder import Embedder
from taxorule.trainer.indexing.teacher import category_vectors, unit

from .broad import BROAD, folder_of
from .material import LANGUAGES, taxorule, tool
from .measure import check, print_header, print_row

CORPORA = LANGUAGES | {BROAD: "english"}
SPLITS = ("none", "3-each", "500")
MOST_CELLS = 20_000_000  # of documents by categories, for the logistic regression


def f1(corpus: Any, tags: Iterable[Iterable[str]]) -> str:
    scores = corpus.score({document["id"]: list(each) for document, each in zip(corpus.test, tags, strict=True)})
    return f"{scores['micro_f1']:.3f} / {scores['macro_f1']:.3f}"


def ours(corpus: Any, name: str, out: Path, *given: object) -> str:
    taxonomy = folder_of(name) / "taxonomy.tsv"
    taxorule("train", *given, "--taxonomy", taxonomy, "--language", CORPORA[name], "--out", out)
    tagged = Tagger.load(out).tag_batch([document["text"] for document in corpus.test])
    check(any(tagged), "the tags")
    return f1(corpus, ([tag.category for tag in tags] for tags in tagged))


def names_alone(corpus: Any, name: str) -> str:
    """A rule for each name, or for each part of one that has an "and", which asks for all its words."""
    taxonomy, analysis = read_taxonomy(folder_of(name) / "taxonomy.tsv"), Analysis(CORPORA[name])
    parts = [(c, part) for c, each in zip(taxonomy.ids, taxonomy.names, strict=True) for part in each.split(" and ")]
    parts = [(category, words) for category, part in parts if (words := analysis.words(part))]
    tagger = probe([joined(And, [Term((word,)) for word in words]) for _, words in parts], analysis)
    tagged = tagger.tag_batch([document["text"] for document in corpus.test])
    return f1(corpus, ([parts[int(tag.category)][0] for tag in tags] for tags in tagged))


def peers(corpus: Any, name: str, taxonomy: Taxonomy, labelled: list[dict[str, Any]]) -> list[str]:
    """Each gives a document its one best category."""
    teacher, workers = Embedder(default_model(CORPORA[name]), print), Workers()

    def vectors(documents: list[dict[str, Any]]) -> Array:
        return unit(teacher.vectors(lambda: (each["text"] for each in documents), workers, ""))

    test, names = vectors(corpus.test), category_vectors(teacher, taxonomy, workers)
    pairs = [(taxonomy.number[label], row) for row, each in enumerate(labelled) for label in each["labels"]]
    is_label, regression = np.array([not children for children in taxonomy.children]), ""
    if pairs:
        (categories, rows), examples = np.array(pairs).T, vectors(labelled)
        names = unit(
            names + csr_matrix((np.ones(len(rows)), (categories, rows)), (len(names), len(labelled))) @ examples
        )
        is_label[categories] = True
        if len(rows) * len(set(categories)) <= MOST_CELLS:
            chosen = LogisticRegression(C=30, max_iter=200).fit(examples[rows], categories).predict(test)
            regression = f1(corpus, ([taxonomy.ids[each]] for each in chosen))
    nearest = np.where(is_label, test @ names.T, -1).argmax(axis=1)
    return [f1(corpus, ([taxonomy.ids[each]] for each in nearest)), regression]


def compare(name: str, how: str, with_peers: bool, scratch: Path) -> None:
    folder = folder_of(name)
    tool("few_labels")["split"](folder, how, scratch)
    corpus, file = tool("score")["Corpus"](folder), scratch / "labelled.jsonl"
    labelled = list(map(json.loads, file.read_text().splitlines()))
    taught = ours(corpus, name, scratch / "taught", file, "--unlabelled", scratch / "unlabelled.jsonl")
    alone = ours(corpus, name, scratch / "alone", file) if labelled else names_alone(corpus, name)
    others = peers(corpus, name, read_taxonomy(folder / "taxonomy.tsv"), labelled) if with_peers else ["", ""]
    print_row([name, how, taught, alone, *others])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_header("corpus", "labels", "`--unlabelled`", "without it", "the teacher alone", "embeddings and regression")
    for chosen in [each for each in sys.argv[1:] if each in CORPORA] or CORPORA:
        for kept in [each for each in sys.argv[1:] if each in SPLITS] or SPLITS:
            with tempfile.TemporaryDirectory() as directory:
                compare(chosen, kept, "ours" not in sys.argv, Path(directory))
