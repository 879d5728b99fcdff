"""What the vote by meaning gains, and how many documents its model reads.

python -m benchmarks.meaning [CORPUS...]
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from taxorule.dsl import Tagger
from taxorule.dsl.engine.decide import Selection

from .material import CODING_CORPORA, DATA, LANGUAGES, default_model, taxorule, texts_of, tool, train
from .measure import print_header, print_row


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
        pairs = ("" if np.isnan(a) else f"{a:.3f}/{b:.3f}" for a, b in zip(plain, voted, strict=True))
        print_row([name, *pairs, f"{share:.0%}"])


if __name__ == "__main__":
    accuracy(sys.argv[1:] or list(dict.fromkeys([*CODING_CORPORA, *LANGUAGES])))
