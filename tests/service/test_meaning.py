"""Calls that wait for the model hold up no others."""

import grpc
import pytest

from taxorule.dsl.tagging.loading import bundle_of
from taxorule.v1 import tagger_pb2 as api
from tests.folders import ids, write_lines
from tests.service.conftest import voting_version
from tests.service.harness import Server, wait_for


def doubtful(call):
    """A batch that keeps the model busy for a minute or more."""
    texts = (f"oil {call} {i} " + "lorem ipsum dolor " * 40 for i in range(4000))
    return api.TagBatchRequest(documents=[{"text": text} for text in texts])


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    folder = voting_version(tmp_path_factory.mktemp("rules"), 0, least_doubt=0.05)
    (folder / "b.rules").write_text("category v0\npetrol")
    (bundle := folder.with_suffix(".bundle")).write_bytes(bundle_of(folder))
    return bundle


@pytest.fixture(scope="module")
def server(rules, tmp_path_factory):
    offline = {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(nothing := tmp_path_factory.mktemp("empty")),
        "TAXORULE_CACHE": str(nothing),
    }
    with Server(rules, "--max-calls", 6, "--max-batch-documents", 4000, env=offline) as running:
        yield running


def test_the_service_gives_the_votes_and_reasons_of_a_tagger(server, rules, taxorule, tmp_path):
    documents = write_lines(
        tmp_path / "d.jsonl", ({"text": each} for each in ("oil wells", "petrol", "fuel", "olive oil"))
    )
    served = taxorule("client", documents, "--address", server.address, "--reasons", "--top", 1)
    assert served.out == taxorule("tag", rules, documents, "--reasons", "--top", 1).out
    assert served.out.count('"before_vote":0.9') == 2


def test_a_certain_document_waits_for_no_doubtful_one_and_the_waiting_are_bounded(server):
    stub, oil = server.stub(), api.TagRequest(document={"text": "oil rigs"})
    slow = [stub.TagBatch.future(doubtful(call), timeout=200) for call in range(3)]
    wait_for(
        lambda: stub.Tag.future(oil).code() == grpc.StatusCode.RESOURCE_EXHAUSTED or any(each.done() for each in slow)
    )
    for _ in range(20):
        assert ids(stub.Tag(api.TagRequest(document={"text": "petrol"})).result.tags) == ["v0"]
    assert sum(each.done() for each in slow) <= 1, "only one may have lost its place to the probe"
    for each in slow:
        each.cancel()
    wait_for(lambda: stub.Tag.future(oil).code() == grpc.StatusCode.OK, 20)


def test_a_deadline_stops_the_model(server):
    before = server.metric("taxorule_calls_total", method="TagBatch", code="DEADLINE_EXCEEDED")
    assert server.stub().TagBatch.future(doubtful(9), timeout=1).code() == grpc.StatusCode.DEADLINE_EXCEEDED
    wait_for(lambda: server.metric("taxorule_calls_total", method="TagBatch", code="DEADLINE_EXCEEDED") > before, 20)
