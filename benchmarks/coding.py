"""How often the first answer is right, for corpora with one label a document, on clean and on mistyped texts.

    python -m benchmarks.coding [CORPUS...] [peer]

The word `peer` also runs scikit-learn's SVM on words and characters, which takes up to ten minutes a corpus.
"""

import sys
import tempfile
import warnings
from pathlib import Path

from taxorule.dsl import Tagger

from .material import CODING_CORPORA, DATA, default_model, texts_of, tool
from .measure import print_header, print_row

_MEASURES = ("top_1", "top_5", "mistyped", "micro_f1", "macro_f1")
_STRANGERS = 1000


def ours(name: str, scratch: Path) -> tuple[dict[str, float], float]:
    """The measures; and of texts on another subject, the share that get no leaf."""
    tagger, coding = Tagger.load(default_model(name, scratch)), tool("coding")
    corpus, texts = tool("score")["Corpus"](DATA / "corpora" / name), texts_of(name)
    clean, typed = (
        [[each.category for each in ranked] for ranked in tagger.rank_batch(some, top=5)]
        for some in (texts, coding["mistyped"](texts))
    )
    tags = ([tag.category for tag in each] for each in tagger.tag_batch(texts))
    f1 = corpus.score(dict(zip((document["id"] for document in corpus.test), tags, strict=True)))
    accuracies = (coding["accuracy"](corpus, *each) for each in ((clean, 1), (clean, 5), (typed, 1)))
    strangers = texts_of("askapatient" if name == "banking77" else "banking77")[:_STRANGERS]
    parents = {parent for each in corpus.parents.values() for parent in each}
    bare = [all(tag.category in parents for tag in each) for each in tagger.tag_batch(strangers)]
    return dict(zip(_MEASURES, accuracies, strict=False)) | f1, sum(bare) / len(bare)


def main(names: list[str]) -> None:
    warnings.simplefilter("ignore")
    if unknown := set(names) - {*CODING_CORPORA, "peer"}:
        raise SystemExit(f"unknown: {', '.join(unknown)}\n{__doc__}")
    print_header(
        "corpus", "method", "first answer", "top five", "mistyped", "micro-F1", "macro-F1", "strangers, no leaf"
    )
    for name in [each for each in names if each != "peer"] or CODING_CORPORA:
        with tempfile.TemporaryDirectory() as scratch:
            figures, bare = ours(name, Path(scratch))
        print_row([name, "**stacked**", *(f"{figures[each]:.3f}" for each in _MEASURES), f"{bare:.0%}"])
        if "peer" in names:
            figures = tool("coding")["peer"](tool("score")["Corpus"](DATA / "corpora" / name), "english")
            print_row([name, "svm-char", *(f"{figures[each]:.3f}" for each in _MEASURES), "0%"])


if __name__ == "__main__":
    main(sys.argv[1:])
