"""Documents a second on one core: the default Reuters model beside the scikit-learn SVM pipeline."""

import tempfile
import warnings
from pathlib import Path

from taxorule.dsl import Tagger

from .material import DATA, tool, train
from .measure import check, print_header, print_row, race, use_one_core


def main() -> None:
    warnings.simplefilter("ignore")
    corpus = tool("score")["Corpus"](DATA / "corpora/reuters21578")
    peers, texts = tool("peers")["Peers"](corpus, "english"), [document["text"] for document in corpus.test]
    svm = peers.svm([document["text"] for document in corpus.train], peers.truth(corpus.train))
    with tempfile.TemporaryDirectory() as scratch:
        tagger = Tagger.load(train("reuters21578", Path(scratch) / "rules"))
    use_one_core()
    entrants = {
        "SVM pipeline": lambda: svm(texts) > 0,
        "`score_matrix`": lambda: tagger.score_matrix(texts),
        "`score_matrix`, cold word table": lambda: Tagger(tagger.model).score_matrix(texts),
    }
    truth = peers.truth(corpus.test)
    check(tagger.categories == peers.categories, "the columns")
    for said in (svm(texts) > 0, tagger.score_matrix(texts).toarray() > 0):
        check(2 * (said & truth).sum() / (said.sum() + truth.sum()) > 0.9, "micro-F1")
    times = race(entrants)
    print_header("tagger", "documents/s", "× SVM")
    for name, time in times.items():
        print_row([name, f"{len(texts) / time:,.0f}", f"{times['SVM pipeline'] / time:.0f}"])


if __name__ == "__main__":
    main()
