"""The service under many callers, beside servers that do nothing. It needs wrk and h2load.

    python -m benchmarks.callers [RULES]

The server has one core, and the load generator another. Each round sends a new server Reuters stories that it has not
seen, after as many others. Where a round outlasts them, they come again.
"""

import http.client
import multiprocessing
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import grpc
import numpy as np
import orjson
import uvicorn

from taxorule.dsl import Tagger
from taxorule.service.core.calls import SERVICE
from taxorule.v1 import tagger_pb2 as api
from tests.service.harness import Server

from .material import DATA, texts_of
from .measure import check, print_header, print_row

CONNECTIONS, ROUNDS, SECONDS, WARMING = 32, 3, 1, 1000
SCRIPT = """
local requests, sent = {}, 0
init = function(arguments)
    for line in io.lines(arguments[1]) do
        requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, line)
    end
end
request = function() sent = sent + 1; return requests[sent % #requests + 1] end
done = function(summary, latency)
    local errors = summary.errors.status + summary.errors.read + summary.errors.write + summary.errors.timeout
    print("figures", summary.requests / summary.duration * 1e6, latency:percentile(50), latency:percentile(99), errors)
end
"""


class Load(NamedTuple):
    rate: float
    p50: float
    p99: float


def on_the_other_core(*command: object) -> str:
    done = subprocess.run(
        ["taskset", "-c", str(CORES[-1]), *map(str, command)], capture_output=True, text=True, check=True
    )
    return done.stdout


def by_wrk(port: int, scratch: Path) -> Load:
    options = f"-t1 -c{CONNECTIONS} -d{SECONDS}s -s".split()
    url = f"http://127.0.0.1:{port}/{SERVICE}/Tag"
    said = on_the_other_core("wrk", *options, scratch / "script.lua", url, "--", scratch / "bodies")
    rate, p50, p99, errors = map(float, said.partition("figures")[2].split())
    check(not errors, "the statuses")
    return Load(rate, p50 / 1000, p99 / 1000)


def by_h2load(port: int, scratch: Path) -> Load:
    """It can send only one request again and again. That spares the server new words, but grpcio's work is the most."""
    (log := scratch / "log").unlink(missing_ok=True)
    options = f"-c{CONNECTIONS} -D{SECONDS} -Hcontent-type:application/grpc -Hte:trailers --log-file={log} -d".split()
    said = on_the_other_core("h2load", *options, scratch / "message", f"http://127.0.0.1:{port}/{SERVICE}/Tag")
    (data,), times = re.findall(r"\((\d+)\) data", said), np.loadtxt(log, usecols=2) / 1000
    check(int(data) >= len(times) * (scratch / "reply").stat().st_size, "the replies' length")
    return Load(len(times) / SECONDS, *np.percentile(times, [50, 99]))


def serve_nothing(listener: socket.socket, grpc_port: Any, reply: bytes) -> None:
    async def application(_scope: Any, receive: Any, send: Any) -> None:
        await receive()
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"2")]})
        await send({"type": "http.response.body", "body": b"{}"})

    server, handler = (
        grpc.server(ThreadPoolExecutor(CONNECTIONS)),
        grpc.unary_unary_rpc_method_handler(lambda *_: reply),
    )
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE, {"Tag": handler})])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    grpc_port.send(port)
    quiet: Any = {
        "lifespan": "off",
        "log_level": "error",
        "access_log": False,
        "proxy_headers": False,
        "server_header": False,
    }
    uvicorn.Server(uvicorn.Config(application, loop="uvloop", http="httptools", **quiet)).run([listener])


@contextmanager
def doing_nothing(reply: bytes) -> Iterator[tuple[int, int]]:
    """The ports of uvicorn and of grpcio."""
    context, listener = multiprocessing.get_context("spawn"), socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    ours, theirs = context.Pipe()
    (process := context.Process(target=serve_nothing, args=(listener, theirs, reply), daemon=True)).start()
    try:
        grpc_port = ours.recv()
        post(listener.getsockname()[1], b"")
        yield listener.getsockname()[1], grpc_port
    finally:
        process.kill()


def post(port: int, body: bytes) -> Any:
    (connection := http.client.HTTPConnection("127.0.0.1", port)).request(
        "POST", f"/{SERVICE}/Tag", body, {"Content-Type": "application/json"}
    )
    return orjson.loads(connection.getresponse().read())


def main(rules: Path, scratch: Path) -> None:
    texts = texts_of("reuters21578", "train") + texts_of("reuters21578")
    bodies = [orjson.dumps({"document": {"id": str(i), "text": text}}) for i, text in enumerate(texts)]
    expected = [[tag[:2] for tag in tags] for tags in Tagger.load(rules).tag_batch(texts[:WARMING])]
    message = (request := api.TagRequest(document={"text": texts[0]})).SerializeToString()
    (scratch / "script.lua").write_text(SCRIPT)
    (scratch / "bodies").write_bytes(b"\n".join(bodies[WARMING:]))
    (scratch / "message").write_bytes(b"\0" + len(message).to_bytes(4) + message)
    loads = {name: list[Load]() for name in ("uvicorn", "HTTP `Tag`, JSON", "grpcio", "gRPC `Tag`")}
    for _ in range(ROUNDS):
        with Server(rules) as server, ThreadPoolExecutor(CONNECTIONS) as callers:
            own_http, own_grpc = (int(server.ports[each].rpartition(":")[2]) for each in ("http", "listen"))
            replies = (
                each["result"].get("tags", []) for each in callers.map(partial(post, own_http), bodies[:WARMING])
            )
            check([[(tag["category"], tag["score"]) for tag in tags] for tags in replies] == expected, "the tags")
            (scratch / "reply").write_bytes(reply := server.stub().Tag(request).SerializeToString())
            with doing_nothing(reply) as (http_port, grpc_port):
                ports = http_port, own_http, grpc_port, own_grpc
                for own, load, port in zip(loads.values(), (by_wrk, by_wrk, by_h2load, by_h2load), ports, strict=True):
                    own.append(load(port, scratch))
    print_header("server", "calls/s", "share of doing nothing", "p50, ms", "p99, ms")
    for place, (name, own) in enumerate(loads.items()):
        share = statistics.median(a.rate / b.rate for a, b in zip(own, [*loads.values()][place & ~1], strict=True))
        rate, p50, p99 = np.median(own, axis=0)
        print_row(
            [
                name if place % 2 else f"{name}, doing nothing",
                f"{rate:,.0f}",
                f"{share:.2f}",
                f"{p50:.1f}",
                f"{p99:.1f}",
            ]
        )


CORES = sorted(os.sched_getaffinity(0))

if __name__ == "__main__":
    os.sched_setaffinity(0, CORES[:1])
    with tempfile.TemporaryDirectory() as directory:
        main(Path(next(iter(sys.argv[1:]), DATA / "speed/reuters.rules")), Path(directory))
