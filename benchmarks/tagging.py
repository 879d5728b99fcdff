"""Documents a second on one core, on documents that no entrant has seen: taxorule beside its peers.

    python -m benchmarks.tagging [rules] [default] [short] [reasons]

Each entrant is made afresh for each round and warmed on the training split. The test split is then timed once.
"""

import re
import shutil
import statistics
import sys
import tempfile
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import Stemmer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from taxorule.dsl import Tagger
from taxorule.dsl.tagging.reasons import plain
from taxorule.v1 import tagger_pb2 as api
from tests.service.harness import Server

from .material import DATA, default_model, texts_of, tool, train
from .measure import check, print_header, print_row, race_unseen, use_one_core
from .peers import Hyperscan, Textbook

SHORT = "naics2012"
WORKLOADS = {"reuters21578": DATA / "speed/reuters.rules", "medline-mesh": DATA / "speed/medline.rules"}

# What the textbook's regular expression cuts otherwise than we do: marks, apostrophes, numbers, and Chinese phrases.
_CUT_OTHERWISE = re.compile(r"[^\0-\x7f]|\w'\w|\d[.,]\d|\d[A-Za-z]")

Tagging = Callable[[list[str]], Any]


def categories(tagger: Tagger, texts: list[str]) -> list[set[str]]:
    return [{tagger.categories[column] for column in row} for row in tagger.score_matrix(texts).tolil().rows]


def each_with(peer: Callable[[], Any]) -> Tagging:
    tag = peer().tag
    return lambda texts: list(map(tag, texts))


def one_by_one(peer: Callable[[], Any]) -> Tagging:
    """As a caller does who uses each answer, and keeps none."""
    tag = peer().tag
    return lambda texts: deque(map(tag, texts), 0)


def ours(tagger: Tagger) -> dict[str, Callable[[], Tagging]]:
    model = tagger.model
    return {
        "`score_matrix`": lambda: Tagger(model).score_matrix,
        "`score_matrix`, not warmed": lambda: lambda texts: Tagger(model).score_matrix(texts),
        "`tag_batch`": lambda: Tagger(model).tag_batch,
        "`tag`": partial(one_by_one, partial(Tagger, model)),
    }


def show(name: str, corpus: str, entrants: dict[str, Callable[[], Tagging]]) -> None:
    """The first entrant is the one that the others are compared with."""
    texts = texts_of(corpus)
    times = race_unseen(entrants, texts_of(corpus, "train"), texts)
    for entrant, each in times.items():
        ratios = sorted(base / own for base, own in zip(next(iter(times.values())), each, strict=True))
        low, middle, high = (
            f"{r:.2g}" if r < 1 else f"{r:.1f}" for r in (ratios[0], ratios[len(ratios) // 2], ratios[-1])
        )
        print_row([name, entrant, f"{len(texts) / statistics.median(each):,.0f}", middle, f"{low} to {high}"])


def rules(scratch: Path) -> Iterator[tuple[Any, ...]]:
    chinese = train("csl-zh", scratch / "zh", "--method", "boollear")
    shutil.copytree(chinese / "rules", chinese := scratch / "chinese")  # without the ancestors, which no peer knows
    (chinese / "taxorule.toml").write_text('language = "chinese"')
    for corpus, path in (WORKLOADS | {"csl-zh": chinese}).items():
        tagger, texts, language = Tagger.load(path), texts_of(corpus), "chinese" if path == chinese else "english"
        entrants = {"textbook": partial(one_by_one, partial(Textbook, path, language)), **ours(tagger)}
        alike = texts if path == chinese else [text for text in texts if not _CUT_OTHERWISE.search(text)]
        pairs = zip(categories(tagger, alike), map(Textbook(path, language).tag, alike), strict=True)
        check(statistics.mean(a == b for a, b in pairs) >= (0.95 if path == chinese else 1), "the textbook tagger")
        check([{tag.category for tag in tags} for tags in tagger.tag_batch(texts)] == categories(tagger, texts), "tags")
        if path != chinese:
            (scratch / "taxorule.toml").write_text("stemming = false")
            scanning, unstemmed = each_with(partial(Hyperscan, path)), Tagger.load(shutil.copy(path, scratch))
            check(categories(unstemmed, alike) == scanning(alike), "Hyperscan")
            entrants["Hyperscan"] = partial(lambda scanning: scanning, scanning)
        yield f"{corpus}, rules alone", corpus, entrants


def default(scratch: Path) -> Iterator[tuple[Any, ...]]:
    for name, path in WORKLOADS.items():
        tagger, corpus = Tagger.load(default_model(name, scratch)), tool("score")["Corpus"](DATA / "corpora" / name)
        found = dict(zip((each["id"] for each in corpus.test), categories(tagger, texts_of(name)), strict=True))
        check(corpus.score(found)["micro_f1"] > (0.9 if name == "reuters21578" else 0.6), "micro-F1")
        entrants = {
            "textbook, with the rules above": partial(one_by_one, partial(Textbook, path, "english")),
            **ours(tagger),
        }
        if name == "reuters21578":
            peers = tool("peers")["Peers"](corpus, "english")
            svm, truth = peers.svm(texts_of(name, "train"), peers.truth(corpus.train)), peers.truth(corpus.test)
            said = svm(texts_of(name)) > 0
            check(2 * (said & truth).sum() / (said.sum() + truth.sum()) > 0.9, "the SVM's micro-F1")
            entrants["`svm` pipeline"] = partial(lambda svm: svm, svm)
        yield f"{name}, default model", name, entrants


def short(scratch: Path) -> Iterator[tuple[Any, ...]]:
    """The pipeline is tf-idf of stems and their pairs, and a linear SVM, which gives only the first answer."""
    tagger, corpus = Tagger.load(default_model(SHORT, scratch)), tool("score")["Corpus"](DATA / "corpora" / SHORT)
    stem, labels = Stemmer.Stemmer("english").stemWords, [each["labels"][0] for each in corpus.test]

    def terms(text: str) -> list[str]:
        words = stem(re.findall(r"[^\W_]+", text.lower()))
        return words + [" ".join(pair) for pair in pairwise(words)]

    pipeline = make_pipeline(TfidfVectorizer(analyzer=terms, sublinear_tf=True), LinearSVC(tol=0.1, random_state=0))
    pipeline.fit(texts_of(SHORT, "train"), [each["labels"][0] for each in corpus.train])
    own = ["".join(tag.category for tag in tags) for tags in tagger.rank_batch(texts_of(SHORT), top=1)]
    for answers in (own, pipeline.predict(texts_of(SHORT))):
        check(statistics.mean(int(a == b) for a, b in zip(answers, labels, strict=True)) > 0.55, "the first answers")
    yield f"{SHORT}, default model", SHORT, {"scikit-learn's pipeline": lambda: pipeline.predict, **ours(tagger)}


def batch_requests(texts: list[str], size: int = 256, **options: Any) -> list[api.TagBatchRequest]:
    documents = [{"id": str(i), "text": text} for i, text in enumerate(texts)]
    return [api.TagBatchRequest(documents=documents[i : i + size], options=options) for i in range(0, len(texts), size)]


def served(rules: Path, servers: ExitStack, **options: Any) -> Tagging:
    """Starts a new server, whose client shares its core."""
    call = servers.enter_context(Server(rules)).stub().TagBatch
    return lambda texts: [call(request) for request in batch_requests(texts, **options)]


def reasons(scratch: Path) -> Iterator[tuple[Any, ...]]:
    bundle, texts = default_model("reuters21578", scratch), texts_of("reuters21578")[:256]
    with ExitStack() as servers:
        entrants = {
            "`TagBatch`": partial(served, bundle, servers),
            "with reasons": partial(served, bundle, servers, reasons=True),
        }
        expected = [
            api.Reasons(**plain(t.reasons)) for tags in Tagger.load(bundle).tag_batch(texts, reasons=True) for t in tags
        ]
        (reply,) = entrants["with reasons"]()(texts)
        check([tag.reasons for result in reply.results for tag in result.tags] == expected, "the reasons")
        yield "reuters21578, default model", "reuters21578", entrants


def main(names: list[str]) -> None:
    warnings.simplefilter("ignore")
    use_one_core()
    print_header("rule set", "tagger", "documents/s", "× the first", "in single rounds")
    with tempfile.TemporaryDirectory() as scratch:
        for part in (each for each in (rules, default, short, reasons) if each.__name__ in names or not names):
            for race in part(Path(scratch)):
                show(*race)


if __name__ == "__main__":
    main(sys.argv[1:])
