"""F1 and model size of every method, by the independent scorer.

    python -m benchmarks.accuracy [CORPUS...] [METHOD...]

Naming a peer (svm-default, svm, svm-l1) runs it too; they take up to ten minutes a corpus.
"""

import inspect
import json
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

from .material import DATA, LANGUAGES, split, taxorule, tool, train
from .measure import print_header, print_row

METHODS = {
    "stacked": (),
    "rules-only": ("--max-cues", 0),
    "boollear-h": ("--method", "boollear-h"),
    "boollear": ("--method", "boollear"),
}
PEERS = ("svm-default", "svm", "svm-l1")


def ours(corpus: str, method: str) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        started = time.perf_counter()
        rules = train(corpus, Path(scratch) / "rules", *METHODS[method])
        took = time.perf_counter() - started
        lines = map(json.loads, taxorule("tag", rules, split(corpus, "test")).splitlines())
        report = json.loads(taxorule("eval", rules, split(corpus, "test"), "--json"))
    predicted = {line["id"]: [tag["category"] for tag in line["tags"]] for line in lines}
    scores = tool("score")["Corpus"](DATA / "corpora" / corpus).score(predicted)
    sizes = [f"{each['median']:.0f} / {each['most']:,}" if each["most"] else "" for each in report["sizes"].values()]
    return [
        f"{scores['micro_f1']:.3f}",
        f"{scores['macro_f1']:.3f}",
        *sizes,
        f"{report['calibration_error']:.3f}",
        f"{took:.0f}",
    ]


def peer(corpus: str, name: str) -> list[str]:
    peers = tool("peers")["Peers"](tool("score")["Corpus"](DATA / "corpora" / corpus), LANGUAGES[corpus])
    fit, fitted = peers.svm, []

    def remembering(*data: object, **options: object) -> object:
        fitted[:] = [fit(*data, **options)]
        return fitted[0]

    peers.svm = remembering
    scores = peers.run(name)
    weights = np.count_nonzero(inspect.getclosurevars(fitted[0]).nonlocals["weights"], axis=0)
    size = f"{np.median(weights):,.0f} / {weights.max():,}"
    return [f"{scores['micro_f1']:.3f}", f"{scores['macro_f1']:.3f}", "", size, "", f"{scores['train_s']:.0f}"]


def main(names: list[str]) -> None:
    warnings.simplefilter("ignore")
    if unknown := set(names) - {*LANGUAGES, *METHODS, *PEERS}:
        raise SystemExit(f"unknown: {', '.join(unknown)}\n{__doc__}")
    print_header("corpus", "method", "micro-F1", "macro-F1", "rules", "cues or weights", "ECE", "training, s")
    for corpus in [name for name in names if name in LANGUAGES] or LANGUAGES:
        for method in [name for name in names if name not in LANGUAGES] or METHODS:
            print_row([corpus, method, *(peer if method in PEERS else ours)(corpus, method)])


if __name__ == "__main__":
    main(sys.argv[1:])
