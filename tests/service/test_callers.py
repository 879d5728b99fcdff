"""Calls that arrive together share a pass of the engine, and each still gets its own answer."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import orjson
import pytest

from tests.folders import write_folder
from tests.service.harness import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    rules = "".join(f"category c{i}\n(word{chr(97 + i)}) @0.{i + 1}\n" for i in range(9))
    with Server(write_folder(tmp_path_factory.mktemp("r"), rules), "--max-document-bytes", 100) as server:
        yield server


def test_each_of_many_callers_gets_its_own_answer_under_its_own_options(server):
    def call(i):
        text = f"word{chr(97 + i % 9)}" + " long" * 30 * (i % 50 == 0)
        request = {"document": {"id": str(i), "text": text}, "options": {"minScore": i % 2 / 2}}
        reply = server.stub("http").send("Tag", orjson.dumps(request))
        return reply.status, orjson.loads(reply.body).get("result")

    def expected(i):
        tags = [{"category": f"c{i % 9}", "score": (i % 9 + 1) / 10}] * (i % 2 == 0 or i % 9 >= 4)
        return (400, None) if i % 50 == 0 else (200, {"id": str(i)} | ({"tags": tags} if tags else {}))

    with ThreadPoolExecutor(16) as callers:
        assert list(callers.map(call, range(400))) == list(map(expected, range(400)))
    assert server.metric("taxorule_latency_seconds_count", method="Tag") == 400


@pytest.mark.parametrize("start", [b"POST /", b"POST / HTTP/1.1\r\nName: "])
def test_a_head_without_an_end_is_cut_off(server, start):
    host, _, port = server.ports["http"].rpartition(":")
    sent = 0
    with socket.create_connection((host, int(port)), 60) as connection, suppress(ConnectionError):
        connection.sendall(start)
        while sent < 1 << 26:
            sent += connection.send(b"a" * 65536)
    assert sent < 1 << 26


def raw_replies(server, *heads):
    host, _, port = server.ports["http"].rpartition(":")
    body = b'{"document": {"text": "worda"}}'
    start = b"POST /taxorule.v1.TaggerService/Tag HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 31\r\n"
    with socket.create_connection((host, int(port)), 60) as connection:
        connection.sendall(b"".join(start + head + b"\r\n" + body for head in heads))
        return connection.makefile("rb").read()


def test_an_offer_of_another_protocol_is_passed_over(server):
    offer = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"
    assert raw_replies(server, offer, offer, b"Connection: close\r\n").count(b'"category":"c0"') == 3


def test_too_many_pipelined_requests_end_the_connection_after_the_first_replies(server):
    assert raw_replies(server, *[b""] * 50).count(b'"category":"c0"') == 33 and '"level":"error"' not in server.log
