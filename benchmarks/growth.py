"""How training time follows the cores, and time and memory the documents.

python -m benchmarks.growth [peer] [cores] [documents]
"""

import filecmp
import json
import shutil
import statistics
import sys
import tempfile
import warnings
from pathlib import Path

from .material import DATA, Cost, cost_of, tool, train
from .measure import check, print_header, print_row, race, seconds
from .synthetic import Shape, World

FEW, MANY = 50_000, 500_000


def peer(folder: Path) -> None:
    corpus = tool("score")["Corpus"](DATA / "corpora/mwpd-gpc")
    peers, texts = tool("peers")["Peers"](corpus, "english"), [document["text"] for document in corpus.train]

    def ours(method: str) -> None:
        shutil.rmtree(folder / method, ignore_errors=True)
        train("mwpd-gpc", folder / method, "--method", method, "--jobs", 1)

    times = race({method: lambda method=method: ours(method) for method in ("boollear", "stacked")}, rounds=3)
    fit = seconds(lambda: peers.svm(texts, peers.truth(corpus.train)))
    print_header("on mwpd-gpc, one core", "seconds", "× as fast")
    for name, time in {"one fit of `svm`": fit, **times}.items():
        print_row([name, f"{time:.1f}", f"{fit / time:.1f}"])


def cores(folder: Path) -> None:
    times: dict[int, list[float]] = {1: [], 2: []}
    for turn, jobs in enumerate((1, 2, 2, 1)):
        times[jobs].append(
            seconds(lambda out=folder / str(turn), jobs=jobs: train("medline-mesh", out, "--jobs", jobs))
        )
    check(
        all(filecmp.cmp(folder / "0" / name, folder / "1" / name, False) for name in ("learned.tsv", "scorer.tsv")),
        "files",
    )
    print_header("`--jobs` on medline-mesh", "seconds", "× as fast")
    for jobs, each in times.items():
        print_row([jobs, f"{statistics.mean(each):.0f}", f"{sum(times[1]) / sum(each):.2f}"])


def documents(folder: Path) -> None:
    world = World(Shape(MANY, 200_000, 3250))
    taxonomy, out = world.write_taxonomy(folder / "taxonomy.tsv"), folder / "out"
    corpora = [world.write_documents(folder / f"{count}.jsonl", count) for count in (FEW, MANY)]
    print_header("command", f"{FEW:,} documents, s", f"{MANY:,}, s", "ratio", "peak memory, MB")

    def compare(name: str, *costs: Cost) -> None:
        times = [f"{cost.seconds:.1f}" for cost in costs]
        print_row(
            [name, *times, f"{costs[1].seconds / costs[0].seconds:.1f}", "; ".join(f"{c.megabytes:,}" for c in costs)]
        )

    for method in ("boollear", "stacked"):
        given = "--taxonomy", taxonomy, "--method", method, "--longest-phrase", 1
        costs = (cost_of("train", each, *given, "--out", folder / f"{method}-{each.stem}", out=out) for each in corpora)
        compare(f"`train`, `{method}`", *costs)
    cost_of("compile", folder / f"stacked-{FEW}", "--out", folder / "bundle", out=out)
    compare("`tag`", *(cost_of("tag", folder / "bundle", each, out=out) for each in corpora))
    with out.open() as lines:
        check([json.loads(line)["id"] for line in lines] == list(map(str, range(MANY))), "the order")
    compare("`tag --jobs 1`", *(cost_of("tag", folder / "bundle", each, "--jobs", 1, out=out) for each in corpora))
    compare("`eval`", *(cost_of("eval", folder / "bundle", each, "--json", out=out) for each in corpora))
    check(json.loads(out.read_bytes())["micro_f1"] > 0.5, "F1")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in (peer, cores, documents):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
