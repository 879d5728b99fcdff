"""First answers against speed on banking77, on one core, as a table and a chart.

    python -m benchmarks.overview [CHART.svg]

BERT is only timed, with 8-bit weights as the small model has, and without the layer that would classify.
"""

import re
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import Stemmer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from taxorule.dsl import Tagger
from taxorule.dsl.embedding.encoder import load_encoder
from taxorule.dsl.embedding.models import ENGLISH, find_model
from taxorule.dsl.native.jit import stop_interpreting

from .material import DATA, default_model, tool
from .meaning import voting_model
from .measure import check, print_header, print_row, use_one_core

_CORPUS, _ROUNDS = "banking77", 10
_BERT_BASE, _PUBLISHED = "google-bert/bert-base-uncased", 0.937
_SMALL = "MiniLM on every text, and a regression"
_WORD = re.compile(r"[^\W_]+").findall

Answering = Callable[[list[str]], list[str]]


class Entrant(NamedTuple):
    timed: Callable[[list[str]], object]
    first_answers: Answering | None  # None if its figure is the published one


def ours(bundle: Path, seen: list[str]) -> Entrant:
    Tagger.load(bundle).tag_batch(seen)  # so that all kernels are compiled
    tagger = Tagger.load(bundle)

    def first_answers(texts: list[str]) -> list[str]:
        return [ranked[0].category if ranked else "" for ranked in tagger.rank_batch(texts, top=1)]

    return Entrant(tagger.tag_batch, first_answers)


def entrants_of(texts: list[str], labels: list[str], scratch: Path) -> dict[str, Entrant]:
    stem = Stemmer.Stemmer("english").stemWords
    features = make_union(
        TfidfVectorizer(tokenizer=lambda t: stem(_WORD(t)), token_pattern=None, ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2),
    )
    svm = make_pipeline(features, LinearSVC(dual=True, tol=0.1, random_state=0)).fit(texts, labels)
    small, large = (load_encoder(find_model(each, print)) for each in (ENGLISH, _BERT_BASE))
    regression = LogisticRegression(C=30, max_iter=1000).fit(small.encode(texts), labels)

    def by_vectors(some: list[str]) -> list[str]:
        return regression.predict(small.encode(some))

    return {
        "taxorule": ours(default_model(_CORPUS, scratch), texts),
        "taxorule with --vote meaning": ours(voting_model(_CORPUS, scratch), texts),
        "linear SVM on words and characters": Entrant(svm.predict, svm.predict),
        _SMALL: Entrant(by_vectors, by_vectors),
        "fine-tuned BERT": Entrant(large.encode, None),
    }


def rates_of(entrants: dict[str, Entrant], seen: list[str], unseen: list[str]) -> dict[str, float]:
    """The entrants take turns on each tenth of the unseen texts, so none meets a text twice."""
    for entrant in entrants.values():
        entrant.timed([f"{text} please" for text in seen[::50]])
    seconds = dict.fromkeys(entrants, 0.0)
    for turn in range(_ROUNDS):
        for title, entrant in entrants.items():
            started = time.perf_counter()
            entrant.timed(unseen[turn::_ROUNDS])
            seconds[title] += time.perf_counter() - started
    return {title: len(unseen) / taken for title, taken in seconds.items()}


def draw(rates: dict[str, float], accuracies: dict[str, float], path: str) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "taxorule", "font.size": 10})
    figure, axes = plt.subplots(figsize=(7.5, 3.6), layout="constrained")
    for title, rate in rates.items():
        point, is_ours = (rate, accuracies[title]), title.startswith("taxorule")
        axes.scatter(*point, color="#0b62a4" if is_ours else "#777777")
        axes.annotate(title, point, (0, 8 if is_ours else -15), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="texts a second, on one core", ylabel="right first answers")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.15, 0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main(charts: list[str]) -> None:
    corpus = tool("score")["Corpus"](DATA / "corpora" / _CORPUS)
    seen, unseen = ([each["text"] for each in part] for part in (corpus.train, corpus.test))
    labels, truth = ([each["labels"][0] for each in part] for part in (corpus.train, corpus.test))
    with tempfile.TemporaryDirectory() as scratch:
        stop_interpreting()
        entrants = entrants_of(seen, labels, Path(scratch))
        use_one_core()
        rates = rates_of(entrants, seen, unseen)
        accuracies = {
            title: float(np.mean(np.equal(answer(unseen), truth))) if answer else _PUBLISHED
            for title, (_, answer) in entrants.items()
        }
    check(min(accuracies.values()) > 0.9, "first answers")
    print_header("tagger", "first answer", "texts/s", "× MiniLM")
    for title, rate in rates.items():
        print_row([title, f"{accuracies[title]:.3f}", f"{rate:,.0f}", f"{rate / rates[_SMALL]:.3g}"])
    for path in charts:
        draw(rates, accuracies, path)


if __name__ == "__main__":
    main(sys.argv[1:])
