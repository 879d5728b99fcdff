"""How soon the workbench answers: a typed rule's matches and measures, and the F1 after a saved edit.

    python -m benchmarks.editing [RULES]      on medline-mesh's training split, and a copy of RULES if they are trained
    python -m benchmarks.editing synthetic    typed rules alone, on a million synthetic documents

Each rule is new to the workbench, and is made of words of a document in its category.
"""

import itertools
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import orjson

from taxorule.dsl import Tagger
from taxorule.dsl.native.arrays import list_of
from taxorule.dsl.native.jit import stop_interpreting
from taxorule.workbench.bench import Bench
from taxorule.workbench.web.calls import Calls

from .material import split, taxorule, train
from .measure import check, print_header, print_row, seconds

CORPUS, TYPED, SAVED, CHECKED = "medline-mesh", 300, 20, 20
MILLION = 0.423  # of the full synthetic corpus
SHAPES = ["{0}", "{0} ^ {2}", "{0} ^ {2} ^ ¬{3}", '"{0} {1}"', "({0} | {3}) ^ {2}", "{0}*", "near/5({0}, {2})"]


def typed_rules(bench: Bench) -> Iterator[tuple[str, str]]:
    rng = random.Random(0)
    for shape in itertools.cycle(SHAPES):
        number = rng.randrange(len(bench.index))
        words = re.findall(r"\b[a-z][a-z0-9]{3,}\b", str(bench.index.store.document(number).content))
        if len(words) >= 4 and (labels := list_of(bench.now.truth.given, number)):
            yield bench.taxonomy.ids[rng.choice(labels)], f"({shape.format(*words[rng.randrange(len(words) - 3) :])})"


def show(name: str, times: list[float]) -> None:
    print_row([name, *(f"{each:,.0f}" for each in np.percentile(times, [50, 95]) * 1000)])


def typing(bench: Bench, rules: Iterator[tuple[str, str]], scratch: Path) -> None:
    calls, asked = Calls(bench), list(itertools.islice(rules, len(SHAPES) + TYPED))
    calls.status()
    times = [seconds(partial(calls.search, *each)) for each in asked][len(SHAPES) :]
    (file := scratch / "typed.rules").write_text(
        "".join(f"category {i:03}\n{c}\n" for i, (_, c) in enumerate(asked[:CHECKED]))
    )
    tagger, pieces = Tagger.load(file), np.array_split(np.arange(len(bench.index)), 50)
    counts = sum((tagger.score_matrix(bench.index.store.contents(each)) != 0).sum(axis=0) for each in pieces)
    check(np.ravel(counts).tolist() == [calls.search(*each)["matches"] for each in asked[:CHECKED]], "the matches")
    show(f"a typed rule, on {len(bench.index):,} documents", times)


def saving(bench: Bench, rules: Iterator[tuple[str, str]]) -> None:
    calls = Calls(bench)

    def save(category: str, code: str) -> None:
        calls.edit([{"category": category, "old": None, "new": f"{code} @0.9"}])
        calls.save()
        calls.status()

    times = [seconds(partial(save, *each)) for each in itertools.islice(rules, 1 + SAVED)][1:]
    evaluated = orjson.loads(taxorule("eval", bench.path, *bench.corpora, "--json"))
    check(all(abs(f1 - evaluated[f"{kind}_f1"]) < 1e-9 for kind, f1 in calls.status()["now"].items()), "F1")
    show("a saved edit and its F1", times)


def main(scratch: Path, given: str | None) -> None:
    stop_interpreting()
    folder, corpus = scratch / "rules", split(CORPUS, "train")
    if given == "synthetic":
        subprocess.run([sys.executable, "-m", "benchmarks.synthetic", scratch, str(MILLION)], check=True)
        folder.mkdir()
        shutil.copy(scratch / "taxonomy.tsv", folder)
        (folder / "a.rules").write_text("")
        corpus = scratch / "train.jsonl"
    else:
        shutil.copytree(given, folder) if given else train(CORPUS, folder)
    bench = Bench(folder, [corpus])
    print_header("answer", "median, ms", "95th percentile, ms")
    typing(bench, rules := typed_rules(bench), scratch)
    if given != "synthetic":
        saving(bench, rules)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory), next(iter(sys.argv[1:]), None))
