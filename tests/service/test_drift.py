"""The service counts how documents fare, and its alerts and dashboard ask only for metrics that it has."""

import re
from pathlib import Path

import grpc

from taxorule.dsl import Tagger
from taxorule.service import Client
from taxorule.v1 import tagger_pb2 as api
from tests.cli.test_coding import rules  # noqa: F401
from tests.folders import ids, write_folder
from tests.service.harness import Server
from tests.service.test_api import status_of

DEPLOY = Path(__file__).parents[2] / "deploy"


def test_drift_is_counted_and_within_is_served(rules, transport):  # noqa: F811
    texts = ["t0ax t0bx t0cx", "t6ax t6bx secretword", "t1ax t1bx t1cx", "secretword", "x" * 100]
    with Server(rules, "--workers", 2, "--max-document-bytes", 50) as server:
        stub = server.stub(transport)
        stub.TagBatch(api.TagBatchRequest(documents=[{"text": text} for text in texts]))
        counts = {"uncoded_documents_total": 1, "words_total": 10, "unknown_words_total": 2, "best_score_count": 4}
        assert {name: server.metric(f"taxorule_{name}") for name in counts} == counts
        assert [server.metric("taxorule_category_documents_total", category=f"g{i}") for i in range(3)] == [2, 1, 0]
        assert server.metric("taxorule_best_score_bucket", le="0.5") == 1
        assert 0.1 < server.metric("taxorule_training_category_share", category="g0") < 0.25
        text = server.metrics_text()
        asked = {name for file in DEPLOY.iterdir() for name in re.findall(r"taxorule_\w+", file.read_text())}
        assert "secretword" not in text and asked <= set(re.findall(r"taxorule_\w+", text))

        mixed = "t0ax t0bx t0cx t1ax"
        result = stub.Tag(api.TagRequest(document={"text": mixed}, options={"within": "g1"})).result
        with Client(server.address) as client:
            expected = ids(Tagger.load(rules).tag(mixed, within="g1"))
            assert ids(result.tags) == ids(client.tag(mixed, within="g1").tags) == expected == ["g1", "t1"]
        assert status_of(stub.Tag, api.TagRequest(options={"within": "g9"})) == grpc.StatusCode.INVALID_ARGUMENT


def test_the_labels_of_categories_are_bounded(tmp_path):
    with Server(write_folder(tmp_path, "".join(f"category c{i}\n(w{i})\n" for i in range(300)))) as server:
        server.stub().TagBatch(api.TagBatchRequest(documents=[{"text": f"w{i}"} for i in range(300)]))
        assert server.metrics_text().count("taxorule_category_documents_total{") == 101
        assert server.metric("taxorule_category_documents_total", category="(other)") == 200
