"""The service under reloads, a flood of new words, and SIGTERM."""

import tempfile
import time
from pathlib import Path

import grpc
import numpy as np

from taxorule.dsl import Tagger
from taxorule.dsl.io.files import write_atomically
from taxorule.dsl.tagging.loading import bundle_of
from taxorule.service import Client
from taxorule.v1 import tagger_pb2 as api
from tests.service.harness import Server, steady_load

from .material import DATA, texts_of, train
from .measure import check, print_header, print_row, seconds


def many_reloads(scratch: Path) -> None:
    """Every revision has a category of its own that all documents get, so a mixed reply would show."""
    rules, base = scratch / "live.rules", (DATA / "speed/reuters.rules").read_text(encoding="utf-8")
    request = api.TagBatchRequest(documents=[{"text": f"{text} marker"} for text in texts_of("reuters21578")[:500]])
    rules.write_text(f"{base}\ncategory v0\nmarker\n", encoding="utf-8")
    with Server(rules, "--workers", 2, "--settle", 0) as server:
        stubs, memory = [server.stub() for _ in range(6)], []
        marker_of = {server.ports["revision"]: {"v0"}}

        def call() -> tuple[str, set[str]]:
            reply = stubs[time.monotonic_ns() // 1000 % 6].TagBatch(request, timeout=30)
            return reply.revision, {
                tag.category for each in reply.results for tag in each.tags if tag.category[1:].isdigit()
            }

        with steady_load(call, 2) as replies:
            for number in range(1, 201):
                is_broken = number % 5 == 0
                write_atomically(rules, f"{base}\ncategory v{number}\n{'(' * is_broken}marker\n".encode())
                outcome = server.reload()
                check(("error" in outcome) == is_broken, "a reload")
                marker_of.setdefault(outcome["revision"], {f"v{number}"})
                if number % 50 == 0:
                    memory.append(f"{server.resident_megabytes():.0f}")
    check(all(markers == marker_of[revision] for revision, markers in replies), "a reply mixed revisions")
    print_row(["200 reloads, 40 of them broken, two workers", f"{len(replies):,} calls, none lost or mixed"])
    print_row(["resident MB of all processes after 50, 100, 150, 200", ", ".join(memory)])


def large_reload(scratch: Path) -> None:
    folder, bundle = train("medline-mesh", scratch / "mesh"), scratch / "mesh.bundle"
    bundle.write_bytes(bundle_of(folder))
    print_row(["loading the medline-mesh bundle", f"{seconds(lambda: Tagger.load(bundle)):.2f} s"])
    texts = texts_of("medline-mesh")[:200]
    expected = [[tag.category for tag in tags] for tags in Tagger.load(bundle).tag_batch(texts)]
    for name, rules in (("bundle", bundle), ("folder", folder)):
        with Server(rules, "--settle", 0) as server, Client(server.address) as client:

            def call() -> tuple[float, float]:
                started, i = time.perf_counter(), time.monotonic_ns() // 1000 % len(texts)
                check([tag.category for tag in client.tag(texts[i]).tags] == expected[i], "Tag")
                return started, time.perf_counter() - started

            with steady_load(call, 1) as calls:
                time.sleep(3)
                began = time.perf_counter()
                took = seconds(server.reload)
        starts, latencies = np.array(calls).T
        quiet, during = (1000 * latencies[each] for each in (starts < began, starts >= began))
        figures = (
            f"{np.percentile(quiet, 99):.1f} ms; {np.percentile(during, 99):.1f} ms, at worst {during.max():.0f} ms"
        )
        print_row([f"p99 of `Tag` before and during a {took:.1f} s reload of that {name}", figures])


def new_words(scratch: Path) -> None:
    (scratch / "words.rules").write_text('category seven\n*777\ncategory oil\n"crude oil"\n')
    with Server(scratch / "words.rules") as server, Client(server.address) as client:
        memory = []
        for first in range(0, 10_000_000, 100_000):
            starts = range(first, first + 100_000, 100)
            results = client.tag_batch(" ".join(f"w{i}" for i in range(at, at + 100)) + " crude oils" for at in starts)
            expected = [["oil", "seven"] if at % 1000 == 700 else ["oil"] for at in starts]
            check([[tag.category for tag in each.tags] for each in results] == expected, "new words")
            if (first + 100_000) % 2_500_000 == 0:
                memory.append(f"{server.resident_megabytes():.0f}")
    print_row(["resident MB after 2.5, 5, 7.5 and 10 million distinct words", ", ".join(memory)])


def termination() -> None:
    request = api.TagBatchRequest(
        documents=[{"text": text} for text in texts_of("reuters21578")], options={"reasons": True}
    )
    with Server(DATA / "speed/reuters.rules") as server:
        stub = server.stub()
        stub.Tag(api.TagRequest())
        calls = [stub.TagBatch.future(request) for _ in range(20)]
        calls[0].result()
        unfinished = sum(not call.done() for call in calls)
        server.process.terminate()
        check(all(call.code() == grpc.StatusCode.OK for call in calls) and server.process.wait() == 0, "the drain")
    print_row([f"SIGTERM with {unfinished} calls under way", "all finished; exit status 0"])


def main() -> None:
    print_header("trial", "outcome")
    with tempfile.TemporaryDirectory() as scratch:
        for trial in (many_reloads, large_reload, new_words):
            trial(Path(scratch))
    termination()


if __name__ == "__main__":
    main()
