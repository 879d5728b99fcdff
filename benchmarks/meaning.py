"""What the vote by meaning gains, and what it costs.

    python -m benchmarks.meaning [CORPUS...]
    python -m benchmarks.meaning speed

`speed` sets it against the same model reading every text of banking77, and against a model of BERT-base's size.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from taxorule.dsl import Tagger
from taxorule.dsl.embedding.encoder import load_encoder
from taxorule.dsl.embedding.models import ENGLISH, find_model
from taxorule.dsl.engine.decide import Selection
from taxorule.dsl.native.jit import stop_interpreting

from .material import CODING_CORPORA, DATA, LANGUAGES, default_model, taxorule, texts_of, tool, train
from .measure import check, print_header, print_row

_BERT_BASE = "google-bert/bert-base-uncased"
_ROUNDS = 5


def voting_model(name: str, scratch: Path) -> Path:
    bundle = Path(os.environ.get("TAXORULE_MODELS", scratch), f"{name}-meaning.bundle")
    if not bundle.exists():
        taxorule("compile", train(name, bundle.with_suffix(""), "--vote", "meaning"), "--out", bundle)
    return bundle


def figures(name: str, bundle: Path) -> tuple[list[float], float]:
    """The first answer, micro-F1 and macro-F1; and the share of the documents that are doubtful."""
    corpus, texts = tool("score")["Corpus"](DATA / "corpora" / name), texts_of(name)
    parts = list(Tagger.load(bundle).slices(texts, Selection(top=1)))
    tags = ([tag.category for tag in each] for part in parts for each in part.tag_lists())
    f1 = corpus.score(dict(zip((document["id"] for document in corpus.test), tags, strict=True)))
    ranked = [[tag.category for tag in each] for part in parts for each in part.ranked_lists()]
    first = tool("coding")["accuracy"](corpus, ranked, 1) if name in CODING_CORPORA else np.nan
    doubtful = sum(int(part.marks.is_doubtful.sum()) for part in parts if part.marks)
    return [first, f1["micro_f1"], f1["macro_f1"]], doubtful / len(texts)


def accuracy(names: list[str]) -> None:
    print_header("corpus", "first answer", "micro-F1", "macro-F1", "read by the model")
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            plain, _ = figures(name, default_model(name, Path(scratch)))
            voted, share = figures(name, voting_model(name, Path(scratch)))
        pairs = ("" if np.isnan(a) else f"{a:.3f} to **{b:.3f}**" for a, b in zip(plain, voted, strict=True))
        print_row([name, *pairs, f"{share:.0%}"])


def speed(scratch: Path) -> None:
    """The entrants take turns on each fifth of the test split, so no text is met twice."""
    plain, voting = (Tagger.load(each("banking77", scratch)) for each in (default_model, voting_model))
    small, large = (load_encoder(find_model(each, print)) for each in (ENGLISH, _BERT_BASE))
    stop_interpreting()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    entrants: dict[str, Callable[[list[str]], object]] = {
        "default model": plain.tag_batch,
        "`--vote meaning`": voting.tag_batch,
        "all-MiniLM-L6-v2 on every text": small.encode,
        "BERT-base on every text": large.encode,
    }
    corpus, texts = tool("score")["Corpus"](DATA / "corpora/banking77"), texts_of("banking77")
    seconds, answers = dict.fromkeys(entrants, 0.0), {}
    for run in entrants.values():
        run([f"{text} please" for text in texts_of("banking77", "train")[::50]])
    for turn in range(_ROUNDS):
        for title, run in entrants.items():
            started = time.perf_counter()
            answers[title, turn] = run(texts[turn::_ROUNDS])
            seconds[title] += time.perf_counter() - started
    pairs = (
        pair
        for turn in range(_ROUNDS)
        for pair in zip(corpus.test[turn::_ROUNDS], answers["`--vote meaning`", turn], strict=True)
    )
    check(corpus.score({d["id"]: [tag.category for tag in tags] for d, tags in pairs})["micro_f1"] > 0.93, "micro-F1")
    print_header("on banking77", "texts/s", "× the small model")
    for title, taken in seconds.items():
        print_row([title, f"{len(texts) / taken:,.0f}", f"{seconds['all-MiniLM-L6-v2 on every text'] / taken:,.2f}"])


def main(names: list[str]) -> None:
    if names == ["speed"]:
        with tempfile.TemporaryDirectory() as scratch:
            return speed(Path(scratch))
    accuracy(names or list(dict.fromkeys([*CODING_CORPORA, *LANGUAGES])))


if __name__ == "__main__":
    main(sys.argv[1:])
