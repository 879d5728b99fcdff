"""Every command and API on a small folder and on a large one, on one core.

    python -m benchmarks.interfaces [CORPUS...]

Each command runs on the test split, or on one of its texts. Those that follow an edit have run once before it.
"""

import shutil
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import orjson

from taxorule.dsl import Tagger
from taxorule.dsl.native.jit import stop_interpreting
from tests.service.harness import Server
from tests.workbench.driving import workbench

from .material import cost_of, split, texts_of, train
from .measure import check, print_header, print_row, seconds, use_one_core
from .serving import OverHttp
from .tagging import batch_requests

CORPORA = ("askapatient", "medline-mesh")


class Trial:
    def __init__(self, corpus: str, scratch: Path) -> None:
        self.corpus, self.scratch, self.texts, self.test = corpus, scratch, texts_of(corpus), split(corpus, "test")
        self.folder, self.bundle, self.out, self._edits = scratch / "rules", scratch / "bundle", scratch / "out", 0
        (one := scratch / "one.jsonl").write_bytes(orjson.dumps({"text": self.texts[0]}))
        self.one, self.category = one, ""

    def run(self, *arguments: object, says: str = "") -> float:
        took = cost_of(*arguments, out=self.out, statuses=(0, 1) if says else (0,)).seconds
        check(says in self.out.read_text(), f"{arguments[0]} should say {says}")
        return took

    def edit(self) -> str:
        """Add a rule and its test to the largest rule file, and give the rule's word."""
        self._edits += 1
        word, file = f"qx{'z' * self._edits}", max((self.folder / "rules").iterdir(), key=lambda e: e.stat().st_size)
        with file.open("a") as lines:
            lines.write(f'\ncategory {self.category}\n    ({word})\n    ({word})\n    test "{word}"\n')
        return word

    def commands(self) -> Iterator[tuple[str, float]]:
        run, folder, bundle, test, text = self.run, self.folder, self.bundle, self.test, self.texts[0]
        yield "`train`", seconds(partial(train, self.corpus, folder))
        yield "`train` again", run("train", split(self.corpus, "train"), "--out", folder)
        yield "`compile`, the first time", run("compile", folder, "--out", bundle)
        self.category = Tagger.load(bundle).rank(text)[0].category
        for each in (("tag", bundle, test, "--reasons", "--top", 1), ("explain", bundle, text), ("check", folder)):
            run(*each)  # so that kernels are compiled
        yield "`tag` one text, from the bundle", run("tag", bundle, self.one, says='"tags"')
        yield "`explain`, from the bundle", run("explain", bundle, text, "--json", says=self.category)
        shutil.copytree(folder, self.scratch / "before")
        yield "`explain` after an edit", run("explain", folder, f"{text} {self.edit()}", says=self.category)
        yield "`tag` one text after an edit", run("tag", folder, self.one, says='"tags"' * bool(self.edit()))
        yield "`test` after an edit", run("test", folder, "--json", says=f'"tests": {len(self.edit()) - 2}')
        yield "`check` after an edit", run("check", folder, says=self.edit())
        yield "`compile` after an edit", run("compile", folder, "--out", self.scratch / self.edit())
        yield "`fmt --check`, the first time", run("fmt", folder, "--check")
        yield "`diff`, with the documents", run("diff", self.scratch / "before", folder, "--corpus", test, says="qxz")
        yield "`export`", run("export", folder, "--to", "lucene", says="qxz")
        yield "`tag` all", run("tag", bundle, test)
        check(len(self.out.read_bytes().splitlines()) == len(self.texts), "the lines")
        yield "`tag --reasons`", run("tag", bundle, test, "--reasons")
        yield "`tag --top 5` into a sheet", run("tag", bundle, test, "--top", 5, "--out", self.scratch / "x.xlsx")
        yield "`eval`", run("eval", bundle, test, "--json", says="micro_f1")
        run("search", folder, "pain", test)
        yield "`search`", run("search", folder, "pain", test, "--category", self.category, says="Matches")
        yield "`fix`", run("fix", folder, self.texts[-1], "--want", self.category, "--corpus", test, says="1. Changes")
        yield "`pick`", run("pick", folder, self.unlabelled(), "--out", self.scratch / "picked.csv")
        yield "`report`", run("report", folder, test, "--out", self.scratch / "report.html")
        started = time.perf_counter()
        with workbench(folder, test) as address:
            check(address.startswith("http"), "the address")
            yield "`workbench`, until it answers", time.perf_counter() - started

    def unlabelled(self) -> Path:
        (file := self.scratch / "pool.jsonl").write_bytes(b"\n".join(orjson.dumps({"text": t}) for t in self.texts))
        return file

    def serving(self) -> Iterator[tuple[str, float]]:
        with Server(self.bundle):
            pass  # the first start may compile kernels
        started = time.perf_counter()
        with Server(self.bundle) as server:
            yield "`serve` the bundle, until it answers", time.perf_counter() - started
            yield "`client`, all documents", self.run("client", self.test, "--address", server.address, says='"tags"')
        with Server(self.folder, "--watch") as server:
            yield "`serve --watch` after an edit", seconds(lambda: server.after(self.edit))
            check(len(server.events("reloaded")) == 1, "the reload")

    def rates(self) -> Iterator[tuple[str, float]]:
        """Documents a second. Each entrant is new, and has seen the training split."""
        model, seen, texts = Tagger.load(self.bundle).model, texts_of(self.corpus, "train"), self.texts
        ways: dict[str, Callable[[Tagger, list[str]], object]] = {
            "`score_matrix`": Tagger.score_matrix,
            "`tag_batch`": Tagger.tag_batch,
            "`rank_batch`": Tagger.rank_batch,
            "`tag`": lambda tagger, some: deque(map(tagger.tag, some), 0),
        }
        for name, way in ways.items():
            (tagger := Tagger(model)).score_matrix(seen)
            way(tagger, seen[:100])
            yield name, len(texts) / seconds(partial(way, tagger, texts))
        expected = [len(tags) for tags in Tagger(model).tag_batch(texts)]
        for name, stub_of in (("gRPC", Server.stub), ("HTTP", OverHttp)):
            with Server(self.bundle) as server:
                stub, requests = stub_of(server), batch_requests(texts)
                deque(map(server.stub().TagBatch, batch_requests(seen)), 0)
                started, replies = time.perf_counter(), list(map(stub.TagBatch, requests))
                yield f"`TagBatch` over {name}", len(texts) / (time.perf_counter() - started)
            results = [r for each in replies for r in (each["results"] if name == "HTTP" else each.results)]
            check([len(r.get("tags", ()) if name == "HTTP" else r.tags) for r in results] == expected, "the tags")


def main(corpora: list[str]) -> None:
    use_one_core()
    stop_interpreting()
    times, rates = list[dict[str, float]](), list[dict[str, float]]()
    for corpus in corpora:
        with tempfile.TemporaryDirectory() as scratch:
            trial = Trial(corpus, Path(scratch))
            times.append({name: took for part in (trial.commands, trial.serving) for name, took in part()})
            rates.append(dict(trial.rates()))
    print_header("interface", *corpora)
    for figures, form in ((times, "{:,.1f} s"), (rates, "{:,.0f} documents/s")):
        for name in figures[0]:
            print_row([name, *(form.format(each[name]) for each in figures)])


if __name__ == "__main__":
    main(sys.argv[1:] or list(CORPORA))
