import gzip
import json
import os
import resource
import runpy
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import grpc
import pytest
from google.protobuf import json_format

from taxorule.v1 import tagger_pb2 as api
from tests.folders import ids
from tests.service.harness import Server, wait_for
from tests.service.over_http import JSON, PATH
from tests.service.test_api import LIMITS, rules  # noqa: F401
from tests.service.test_reload import version

OIL, PAGE = b'{"document": {"text": "oil"}}', "https://app.example.org"
REQUEST = api.TagBatchRequest(
    documents=[{"id": "é", "text": "a long VAT on invoices"}, {"fields": {"title": "a vat"}}, {"text": "x" * 1001}],
    options={"reasons": True, "names": True, "min_score": 0.1},
)


@pytest.fixture(scope="module")
def server(rules):  # noqa: F811
    with Server(rules, *LIMITS, "--http-origin", PAGE) as running:
        yield running


def test_curl_gets_what_grpc_does(server):
    command = ["curl", "-sS", "--noproxy", "*", "--json", json_format.MessageToJson(REQUEST)]
    out = subprocess.run([*command, f"http://{server.ports['http']}{PATH}TagBatch"], capture_output=True, check=True)
    expected = server.stub().TagBatch(REQUEST)
    assert json_format.Parse(out.stdout, api.TagBatchResponse()) == expected and expected.results[0].tags


def test_a_generated_connect_client_gets_what_grpc_does(server, tmp_path):
    from connectrpc.code import Code
    from connectrpc.compat import google_protobuf_json_codec
    from connectrpc.errors import ConnectError

    protos = Path(__file__).parents[2] / "protos"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{protos}", f"--connectrpc_out=protobuf=google:{tmp_path}"]
    subprocess.run([*command, "taxorule/v1/tagger.proto"], check=True, env=os.environ | {"PATH": path})
    generated = runpy.run_path(str(tmp_path / "taxorule/v1/tagger_connect.py"), run_name="taxorule.v1.tagger_connect")
    for options in ({}, {"codec": google_protobuf_json_codec()}):
        with generated["TaggerServiceClientSync"](
            f"http://{server.ports['http']}", timeout_ms=60_000, **options
        ) as client:
            assert client.tag_batch(REQUEST) == server.stub().TagBatch(REQUEST)
            assert client.tag_batch(REQUEST, use_get=True) == server.stub().TagBatch(REQUEST)
            assert client.get_rule_set(api.GetRuleSetRequest()) == server.stub().GetRuleSet(api.GetRuleSetRequest())
            with pytest.raises(ConnectError, match="the limit is 1,000") as failure:
                client.tag(api.TagRequest(document=REQUEST.documents[2]))
            assert failure.value.code == Code.INVALID_ARGUMENT


@pytest.mark.parametrize(
    ("method", "body", "headers", "status", "words"),
    [
        ("Tag", b'{"text": "oil"}', {}, 400, 'no field named "text"'),
        ("TagBatch", b'{"documents": [{"id": "1", "body": "oil"}]}', {}, 400, 'no field named "body"'),
        ("Tag", b'{"document": {"text": 5}}', {}, 400, "TagRequest in JSON"),
        ("Tag", b'{"document": [[]]}', {}, 400, "TagRequest in JSON"),
        ("TagBatch", b'{"documents": ["oil"]}', {}, 400, "a document is an object"),
        ("Tag", b"[" * 40_000, {}, 400, "TagRequest in JSON"),
        ("Tag", b"\xff", {}, 400, "TagRequest in JSON"),
        ("Tag", b"\xff", {"Content-Type": "application/proto"}, 400, "not a valid message"),
        ("Tag", OIL, {"Content-Type": "text/plain"}, 415, "application/json"),
        ("Tag", OIL, {"Content-Encoding": "gzip"}, 400, "not in gzip"),
        ("Tag", gzip.compress(b" " * 10**7), {"Content-Encoding": "gzip"}, 429, "50,000 bytes"),
        ("Tag", iter([b" " * 30_000] * 2), {}, 429, "50,000 bytes"),
        ("Tag", OIL, {"Content-Encoding": "br"}, 501, "gzip"),
        ("Tag", OIL, {"Connect-Timeout-Ms": "0"}, 504, "ended"),
        ("Tag", OIL, {"Connect-Timeout-Ms": "soon"}, 400, "whole number"),
        ("Tag", OIL, {"Origin": "https://other.example.org"}, 403, "--http-origin"),
        ("TagStream", OIL, {}, 501, "TagBatch"),
        ("Other", OIL, {}, 404, "GetRuleSet"),
    ],
    ids=range(18),
)
def test_a_bad_request_is_told_why(server, method, body, headers, status, words):
    response = server.stub("http").send(method, body, JSON | headers)
    assert (response.status, words in json.loads(response.body)["message"]) == (status, True)
    assert not server.events("call failed", "worker died")


def test_unknown_fields_are_passed_over_and_a_get_is_a_call(server):
    stub, newer = server.stub("http"), {"document": {"text": "é VAT", "tone": 1}, "options": {"new": True}, "x": []}
    expected = stub.send("Tag", json.dumps({"document": {"text": "é VAT"}})).body
    assert b"tags" in expected and stub.send("Tag", json.dumps(newer)).body == expected
    query = f"Tag?connect=v1&encoding=json&message={quote(json.dumps(newer, ensure_ascii=False))}"
    assert stub.send(query, None, {}, "GET").body == expected
    hosts = ("localhost:80", "app.example.org", "rebound.example.org")
    assert [stub.send(query, None, {"Host": host}, "GET").status for host in hosts] == [200, 200, 403]


def test_silent_connections_neither_stop_the_server_nor_stay(tmp_path):
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))

    with Server(version(tmp_path, 0), preexec_fn=few_descriptors) as server, ExitStack() as stack:
        known, (host, port) = server.stub("http"), server.ports["http"].split(":")
        assert known.send("Tag", OIL).status == 200
        silent = [stack.enter_context(socket.create_connection((host, port), 60)) for _ in range(300)]
        silent[-1].sendall(b"POST /")
        assert [
            stub.Tag(api.TagRequest(), timeout=60).revision != ""
            for stub in (server.stub("http"), known, server.stub())
        ] == [True] * 3
        assert [each.recv(1) for each in silent] == [b""] * 300
        assert len(server.log) < 2000


@pytest.mark.parametrize("transport", ["grpc", "http"])
def test_an_unread_reply_keeps_its_place(tmp_path, transport):
    request = api.TagBatchRequest(documents=[{"id": "i" * 3000, "text": "oil"}] * 10_000)
    with Server(version(tmp_path, 0), "--max-calls", 1, "--max-message-bytes", 1 << 26) as server:
        if transport == "http":
            (connection := server.stub("http").connection()).request(
                "POST", f"{PATH}TagBatch", json_format.MessageToJson(request), JSON
            )
            response = connection.getresponse()
        else:  # as a stream, the reply is read only when it is asked for
            call = server.channel().unary_stream(f"{PATH}TagBatch")(request.SerializeToString())
        wait_for(lambda: server.metric("taxorule_documents_total") == 10_000)
        assert server.stub("http").send("Tag", OIL).status == 429
        reply = (
            json_format.Parse(response.read(), api.TagBatchResponse())
            if transport == "http"
            else api.TagBatchResponse.FromString(next(call))
        )
        assert [ids(each.tags) for each in reply.results] == [["v0"]] * 10_000
        wait_for(lambda: server.stub("http").send("Tag", OIL).status == 200)


def test_only_named_origins_may_call(server):
    stub, asking = server.stub("http"), {"Access-Control-Request-Method": "POST"}
    asking |= {"Access-Control-Request-Headers": "authorization,connect-protocol-version,content-type,traceparent"}
    for origin, allowed in ((PAGE, PAGE), ("https://other.example.org", None)):
        responses = (
            stub.send("Tag", None, asking | {"Origin": origin}, "OPTIONS"),
            stub.send("Tag", OIL, JSON | {"Origin": origin}),
        )
        assert [(r.status == 200, r.getheader("Access-Control-Allow-Origin")) for r in responses] == [
            (bool(allowed), allowed)
        ] * 2


def stalled(stub, **headers):
    """A call of which all but the last byte is sent."""
    connection = stub.connection()
    connection.request("POST", f"{PATH}Tag", OIL[:-1], JSON | {"Content-Length": len(OIL)} | headers)
    return connection


def test_both_transports_share_the_places_the_metrics_and_the_drain(tmp_path):
    with Server(version(tmp_path, 0), "--max-calls", 1) as server:
        stub, busy = server.stub("http"), grpc.StatusCode.RESOURCE_EXHAUSTED

        def holding():
            """A stalled call, once it has the one place."""
            while True:
                connection = stalled(stub)
                if any(server.stub().Tag.future(api.TagRequest()).code() == busy for _ in range(20)):
                    return connection
                connection.close()

        assert stalled(stub, **{"Connect-Timeout-Ms": "50"}).getresponse().status == 504
        connection = holding()
        assert stub.send("Tag", OIL).getheader("Retry-After") == "1"
        connection.close()
        wait_for(lambda: server.metric("taxorule_calls_total", method="Tag", code="CANCELLED"))
        assert server.metric("taxorule_calls_total", method="Tag", code="DEADLINE_EXCEEDED") == 1

        connection = holding()
        server.process.terminate()
        wait_for(lambda: server.stub("http").Tag.future(api.TagRequest()).code() == grpc.StatusCode.UNAVAILABLE)
        connection.send(OIL[-1:])
        assert ids(json_format.Parse(connection.getresponse().read(), api.TagResponse()).result.tags) == ["v0"]
        assert server.process.wait(30) == 0
