"""How much can be coded automatically, and whether the promises of precision hold for the leaves.

    python -m benchmarks.automation [CORPUS...] [peer] [release]

`peer` also runs scikit-learn's SVM on words and characters. `release` moves NAICS from 2007 to 2012 instead.
"""

import json
import re
import sys
import tempfile
import warnings
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from taxorule.dsl import Tagger
from taxorule.dsl.native.arrays import Array

from .material import CODING_CORPORA, DATA, default_model, split, taxorule, tool, train
from .measure import check, print_header, print_row

_PRECISION = 0.95


def coverage(confidences: Array, is_right: Array) -> float:
    """The largest share of the documents, the surest first, whose answers have the precision."""
    precisions = np.cumsum(is_right[np.argsort(-confidences, kind="stable")]) / np.arange(1, len(is_right) + 1)
    return float(np.flatnonzero(precisions >= _PRECISION).max(initial=-1) + 1) / len(is_right)


def peer(corpus: Any) -> float:
    """The better of two measures of its confidence: the best margin, and its lead over the second."""
    import Stemmer
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.svm import LinearSVC

    def terms(text: str) -> list[str]:
        words = stem(re.findall(r"[^\W_]+", text.lower()))
        return words + [" ".join(pair) for pair in pairwise(words)]

    stem, texts = Stemmer.Stemmer("english").stemWords, [each["text"] for each in corpus.train]
    words: Any = TfidfVectorizer(analyzer=terms, sublinear_tf=True, min_df=1 + (np.mean(list(map(len, texts))) > 300))
    letters = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2, preprocessor=lambda t: t[:3000].lower()
    )
    model = make_pipeline(make_union(words, letters), LinearSVC(dual=True, tol=0.1, random_state=0))
    model.fit(texts, [each["labels"][0] for each in corpus.train])
    margins = model.decision_function([each["text"] for each in corpus.test])
    is_right = model.classes_[margins.argmax(axis=1)] == [each["labels"][0] for each in corpus.test]
    second, first = np.sort(margins, axis=1)[:, -2:].T
    return max(coverage(first, is_right), coverage(first - second, is_right))


def precision_and_share(corpus: Any, tagged: list[list[str]]) -> str:
    """The precision of some tags, and the share of the documents that have one."""
    pairs = zip(corpus.test, tagged, strict=True)
    are_right = [tag in corpus.with_ancestors(document["labels"]) for document, tags in pairs for tag in tags]
    return f"{np.mean(are_right):.1%} of {np.mean(list(map(bool, tagged))):.0%}" if are_right else "none"


def promises(name: str, scratch: Path, with_peer: bool) -> list[str]:
    corpus, bundle = tool("score")["Corpus"](DATA / "corpora" / name), default_model(name, scratch)
    texts, parents = [each["text"] for each in corpus.test], {p for each in corpus.parents.values() for p in each}
    tagger, strict = Tagger.load(bundle), Tagger.load(train(name, scratch / "strict", "--min-precision", _PRECISION))
    firsts = [ranked[0] if ranked else None for ranked in tagger.rank_batch(texts, top=1)]
    is_right = np.array([bool(f) and f.category in d["labels"] for f, d in zip(firsts, corpus.test, strict=True)])
    coded = coverage(np.array([each.score if each else 0 for each in firsts]), is_right)
    said = json.loads(taxorule("eval", bundle, split(name, "test"), "--json"))["coding"]["automation"][1]["share"]
    check(abs(said - coded) < 0.02, "the share that eval gives")
    certain = [[tag for tag in tags if tag.region == "certain"] for tags in tagger.tag_batch(texts)]
    precise = strict.tag_batch(texts, most_specific=True)
    return [
        f"{coded:.1%}",
        f"{peer(corpus):.1%}" if with_peer else "",
        precision_and_share(corpus, [[t.category for t in tags if t.category not in parents] for tags in certain]),
        f"{min(tag.score for tags in certain for tag in tags):.2f}",
        precision_and_share(corpus, [[t.category for t in tags if t.category not in parents] for tags in precise]),
    ]


def release(scratch: Path) -> None:
    """A person's rule for full-service restaurants must follow their code."""
    new, folder = DATA / "corpora/naics2012", scratch / "moved"
    old = new / "release-2007"
    taxorule("train", old / "train.jsonl.gz", "--taxonomy", old / "taxonomy.tsv", "--out", folder)
    (folder / "ours.rules").write_text("category 722110\n    (brasserie)\n")
    moving = "--taxonomy", new / "taxonomy.tsv", "--crosswalk", old / "crosswalk.csv"
    taxorule("train", old / "train.jsonl.gz", *moving, "--out", folder)
    check(Tagger.load(folder).rank("brasserie")[0].category == "722511", "the person's rule")
    print_header("labels", "first answer", "micro-F1", "macro-F1")
    for labels, rules in (("2012", default_model("naics2012", scratch)), ("2007, through the crosswalk", folder)):
        found = json.loads(taxorule("eval", rules, split("naics2012", "test"), "--json"))
        figures = found["coding"]["first_answer"]["share"], found["micro_f1"], found["macro_f1"]
        print_row([labels, *(f"{each:.3f}" for each in figures)])


def main(names: list[str]) -> None:
    warnings.simplefilter("ignore")
    if "release" in names:
        with tempfile.TemporaryDirectory() as scratch:
            return release(Path(scratch))
    print_header("corpus", "coded at 95%", "by the peer", "certain leaves", "least score", "`--min-precision 0.95`")
    for name in [each for each in names if each != "peer"] or CODING_CORPORA:
        with tempfile.TemporaryDirectory() as scratch:
            print_row([name, *promises(name, Path(scratch), "peer" in names)])


if __name__ == "__main__":
    main(sys.argv[1:])
