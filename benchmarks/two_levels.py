"""SVMs alone, plain kNN and the two levels; and `stacked` with and without the second level.

python -m benchmarks.two_levels [peer] [CORPUS...]
"""

import statistics
import sys
import tempfile
import warnings
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from taxorule.dsl import Tagger
from taxorule.dsl.engine.decide import Selection

from .knn import PlainKnn, compiled_search, textbook_search
from .material import DATA, LANGUAGES, tool, train
from .measure import check, print_header, print_row, race_unseen

CORPORA = ("csl-zh", "mwpd-gpc", "reuters21578")
TEXTBOOK, COMPILED = "plain kNN, scikit-learn", "plain kNN, compiled"
MODELS = {
    "SVMs alone": ("--method", "vprsvm-rknn", "--no-second-level"),
    "`vprsvm-rknn`": ("--method", "vprsvm-rknn"),
    "`stacked`": (),
    "`stacked`, second level": ("--second-level",),
}


def regions(tagger: Tagger, corpus: Any, texts: list[str]) -> list[str]:
    """The documents in the boundary; the wrong decisions in two regions; and the true tags that the third loses."""
    counts = Counter[str]()
    for document, (tags, boundary) in zip(corpus.test, tagger.review_batch(texts), strict=True):
        true = corpus.with_ancestors(document["labels"])
        for tag in tags:
            counts.update({f"{tag.region}": 1, f"{tag.region} wrong": tag.category not in true})
        counts.update({"boundary": len(boundary), "boundary wrong": sum(tag.category in true for tag in boundary)})
        counts.update({"true": len(true), "true wrong": len(true - {tag.category for tag in tags + boundary})})
    doubtful = np.concatenate([found.marks.is_doubtful for found in tagger.slices(texts, Selection())]).mean()
    errors = [counts[f"{name} wrong"] / max(counts[name], 1) for name in ("certain", "boundary", "true")]
    return [f"{doubtful:.0%}", *(f"{error:.1%}" for error in errors)]


def compare(name: str, with_peer: bool) -> None:
    corpus = tool("score")["Corpus"](DATA / "corpora" / name)
    texts = [document["text"] for document in corpus.test]
    with tempfile.TemporaryDirectory() as scratch:
        taggers = {
            model: Tagger.load(train(name, Path(scratch, str(i)), *MODELS[model])) for i, model in enumerate(MODELS)
        }
    two_levels = taggers["`vprsvm-rknn`"]
    model = two_levels.model
    by_id = {d["id"]: d for d in corpus.train}
    peers = tool("peers")["Peers"](corpus, LANGUAGES[name])
    documents = [by_id[each] for each in model.neighbour_ids]
    searches = {TEXTBOOK: textbook_search(peers.tfidf(), documents), COMPILED: compiled_search(model)}
    knns = {kind: PlainKnn(search, documents, model.taxonomy) for kind, search in searches.items()}

    def f1(said: np.ndarray) -> list[str]:
        tags = {
            d["id"]: [two_levels.categories[c] for c in np.flatnonzero(row)]
            for d, row in zip(corpus.test, said, strict=True)
        }
        scores = corpus.score(tags)
        check(scores["micro_f1"] > 0.5, "micro-F1")
        return [f"{scores['micro_f1']:.3f}", f"{scores['macro_f1']:.3f}"]

    rows = {kind: [*f1(knn.predict(texts)), "", "", "", ""] for kind, knn in knns.items()}
    rows |= {
        model: f1(each.score_matrix(texts).toarray()) + regions(each, corpus, texts) for model, each in taggers.items()
    }
    entrants = {
        TEXTBOOK: lambda: partial(knns[TEXTBOOK].search, k=knns[TEXTBOOK].k),  # it remembers nothing of a text
        COMPILED: lambda: partial(compiled_search(model), k=knns[COMPILED].k),
    } | {name: lambda tagger=tagger: Tagger(tagger.model).score_matrix for name, tagger in taggers.items()}
    rounds = race_unseen(entrants, [document["text"] for document in corpus.train], texts, 3)
    times = {name: statistics.median(each) for name, each in rounds.items()}
    if with_peer:
        scores = peers.run("svm")
        rows = {"`svm` peer": [f"{scores['micro_f1']:.3f}", f"{scores['macro_f1']:.3f}", "", "", "", ""]} | rows
        times["`svm` peer"] = 1 / scores["docs_per_s"] * len(texts)
    for model, cells in rows.items():
        print_row(
            [
                name,
                model,
                *cells,
                f"{len(texts) / times[model]:,.0f}",
                " / ".join(f"{times[kind] / times[model]:.1f}" for kind in knns),
            ]
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_header(
        "corpus",
        "model",
        "micro-F1",
        "macro-F1",
        "boundary",
        "errors: certain",
        "boundary",
        "negative",
        "documents/s",
        "× each kNN",
    )
    for chosen in [name for name in sys.argv[1:] if name != "peer"] or CORPORA:
        compare(chosen, "peer" in sys.argv)
