import gzip
import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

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
            assert client.get_rule_set(api.GetRuleSetRequest()) == server.stub().GetRuleSet(api.GetRuleSetRequest())
            with pytest.raises(ConnectError, match="the limit is 1,000") as failure:
                client.tag(api.TagRequest(document=REQUEST.documents[2]))
            assert failure.value.code == Code.INVALID_ARGUMENT


@pytest.mark.parametrize(
    ("method", "body", "headers", "status", "words"),
    [
        ("Tag", b'{"text": "oil"}', {}, 400, 'no field named "text"'),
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
    ids=range(17),
)
def test_a_bad_request_is_told_why(server, method, body, headers, status, words):
    response = server.stub("http").send(method, body, JSON | headers)
    assert (response.status, words in json.loads(response.body)["message"]) == (status, True)
    assert not server.events("call failed", "worker died")


def test_only_named_origins_may_call(server):
    stub, asking = server.stub("http"), {"Access-Control-Request-Method": "POST"}
    asking |= {"Access-Control-Request-Headers": "authorization,connect-protocol-version,content-type"}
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
