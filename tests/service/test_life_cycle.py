import os
import queue
import signal
import sys
import time

import grpc
import pytest

from taxorule.service import Client
from taxorule.v1 import tagger_pb2 as api
from tests.folders import ids
from tests.service.conftest import plain_version as version
from tests.service.harness import Server, is_running, steady_load, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
OIL = {"text": "oil"}


@pytest.mark.parametrize("workers", [1, 2])
def test_a_killed_worker_loses_no_call_and_is_replaced_on_the_current_revision(tmp_path, workers):
    with Server(version(tmp_path, 0), "--workers", workers) as server, Client(server.address) as client:
        version(tmp_path, 1)
        server.reload()
        (tmp_path / "a.rules").write_text("broken")
        with steady_load(lambda: ids(client.tag("oil").tags)) as results:
            wait_for(lambda: len(results) > 50)
            os.kill(server.events("worker ready")[0]["worker_pid"], signal.SIGKILL)
            wait_for(lambda: len(server.events("worker ready")) == workers + 1)
            so_far = len(results)
            wait_for(lambda: len(results) > so_far + 50)
        assert all(tags == ["v1"] for tags in results)
        assert server.metric("taxorule_worker_restarts_total") == 1
        wait_for(lambda: len({client.rule_set().worker for _ in range(8)}) == workers, 30)


def test_a_hung_worker_is_replaced(tmp_path):
    with Server(version(tmp_path, 0)) as server:
        os.kill(server.events("worker ready")[0]["worker_pid"], signal.SIGSTOP)
        wait_for(lambda: len(server.events("worker ready")) == 2)
        assert ids(server.stub().Tag(api.TagRequest(document=OIL)).result.tags) == ["v0"]


def test_sigterm_finishes_accepted_calls_and_exits_0(any_version, tmp_path):
    with Server(any_version(tmp_path, 0), "--workers", 2) as server:
        children, requests = server.children(), queue.SimpleQueue()
        stream = server.stub().TagStream(iter(requests.get, None))
        requests.put(api.TagStreamRequest(document=OIL))
        next(stream)
        server.process.terminate()
        wait_for(lambda: server.stub().Tag.future(api.TagRequest(), 1).code() == grpc.StatusCode.UNAVAILABLE)
        requests.put(api.TagStreamRequest(document=OIL))
        requests.put(None)
        assert [ids(response.result.tags) for response in stream] == [["v0"]]
        assert server.process.wait(30) == 0
        assert len(children) == 3
        assert not any(map(is_running, children))


def test_a_killed_supervisor_leaves_no_orphans(tmp_path):
    with Server(version(tmp_path, 0), "--workers", 2) as server:
        children = server.children()
        server.process.kill()
        assert len(children) == 3
        wait_for(lambda: not any(map(is_running, children)), 10)


def test_slow_readers_and_stalled_callers_take_only_their_own_places(any_version, tmp_path):
    with Server(any_version(tmp_path, 0), "--max-streams", 2, "--max-calls", 1) as server:
        stub, request = server.stub(), api.TagStreamRequest(document={"id": "x" * 200_000, **OIL})
        unread = [stub.TagStream(request for _ in range(5000)) for _ in range(2)]

        def has_stalled():
            before = server.metric("taxorule_documents_total")
            time.sleep(0.5)
            return before == server.metric("taxorule_documents_total") > 1

        wait_for(has_stalled)
        assert server.metric("taxorule_documents_total") < 1000
        assert ids(stub.Tag(api.TagRequest(document=OIL), timeout=10).result.tags) == ["v0"]
        assert stub.TagStream(iter([])).code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        for stream in unread:
            stream.cancel()
        wait_for(lambda: server.metric("taxorule_calls_total", method="TagStream", code="CANCELLED") == 2)
        assert stub.TagStream(iter([])).code() == grpc.StatusCode.OK

        never = queue.SimpleQueue()
        stalled = (
            server.channel().stream_unary("/taxorule.v1.TaggerService/Tag").future(iter(never.get, None), timeout=2)
        )
        time.sleep(0.5)
        assert stub.Tag.future(api.TagRequest()).code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        with Client(server.address) as client:
            assert ids(client.tag("oil").tags) == ["v0"]
        assert stalled.code() == grpc.StatusCode.DEADLINE_EXCEEDED
        assert server.metric("taxorule_calls_total", method="Tag", code="DEADLINE_EXCEEDED") >= 1
        never.put(None)
