import random

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from taxorule.dsl import Tagger
from taxorule.dsl.engine.decide import Selection
from taxorule.service import Client
from taxorule.v1 import tagger_pb2 as api
from tests.dsl.test_bundle import RULES, SCORER, TEXTS
from tests.dsl.test_second_level import WORDS, World
from tests.folders import FINANCE, ids, read_lines, write_folder, write_lines
from tests.service.harness import Server, wait_for

LONG_ID = "ü" * 100
LIMITS = ("--max-message-bytes", 50_000, "--max-document-bytes", 1000, "--max-batch-documents", 50)


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    text, taxonomy = f"{RULES}category {LONG_ID}\nlong", f"{FINANCE}{LONG_ID}\t\t\n"
    return write_folder(tmp_path_factory.mktemp("rules"), text, "scorer = 'scorer.tsv'", taxonomy, SCORER)


@pytest.fixture(scope="module")
def server(rules):
    with Server(rules, *LIMITS, "--max-reply-bytes", 30_000, env={"TAXORULE_WORKERS": "2"}) as running:
        yield running


def status_of(call, *arguments, **options):
    with pytest.raises(grpc.RpcError) as failure:
        call(*arguments, **options)
    return failure.value.code()


@pytest.mark.parametrize("options", [{}, {"min_score": 0.5}, {"most_specific": True}])
def test_all_methods_give_a_taggers_tags(server, rules, options):
    tagger, stub = Tagger.load(rules), server.stub()
    documents = [api.Document(id="é" * 40 * i, text=text) for i, text in enumerate([*TEXTS, "long — VAT"])]
    expected = [
        api.Result(id=each.id, tags=[{"category": c, "score": s} for c, s, *_ in tagger.tag(each.text, **options)])
        for each in documents
    ]
    batch = stub.TagBatch(api.TagBatchRequest(documents=documents, options=options))
    singles = [stub.Tag(api.TagRequest(document=each, options=options)) for each in documents]
    streamed = list(stub.TagStream(api.TagStreamRequest(document=each, options=options) for each in documents))
    assert list(batch.results) == [each.result for each in singles] == [each.result for each in streamed] == expected
    assert {each.revision for each in [batch, *singles, *streamed]} == {tagger.revision}


def test_the_client_command_prints_what_tag_prints(server, rules, taxorule, tmp_path):
    documents = write_lines(tmp_path / "d.jsonl", ({"id": i, "text": text} for i, text in enumerate(TEXTS * 40)))
    served = taxorule("client", documents, "--address", server.address, "--reasons")
    assert served[:2] == taxorule("tag", rules, documents, "--reasons")[:2]
    assert '"cues":[{"term":"invoices","file":"a.rules","line":4' in served.out


def test_regions_neighbours_and_the_boundary_are_served(server, taxorule, tmp_path):
    folder = World(random.Random(3), tmp_path / "rules", "flat").folder
    texts = [" ".join(WORDS[i:][:3]) for i in range(30)]
    documents = write_lines(tmp_path / "d.jsonl", ({"text": text} for text in texts))
    (marks,) = (each.marks for each in Tagger.load(folder).slices(texts, Selection()))
    with Server(folder) as doubting:
        for options in ([], ["--boundary"], ["--boundary", "--reasons"]):
            served = taxorule("client", documents, "--address", doubting.address, *options)
            assert served[:2] == taxorule("tag", folder, documents, *options)[:2]
        assert all(part in served.out for part in ('"certain"', '"boundary":[{', '"neighbours":[{'))
        assert 0 < doubting.metric("taxorule_boundary_documents_total") == 3 * marks.is_doubtful.sum() < 90
    assert (
        status_of(server.stub().Tag, api.TagRequest(options={"boundary": True})) == grpc.StatusCode.FAILED_PRECONDITION
    )


def test_fields_and_spans(server, rules, taxorule, tmp_path):
    rows = [
        {"title": "é, a VAT", "fields": {"note": "long"}},
        {"text": "a vat"},
        {"title": "x" * 600, "text": "y" * 600},
    ]
    documents = write_lines(tmp_path / "d.jsonl", rows)
    served = read_lines(taxorule("client", documents, "--address", server.address, "--reasons").out)
    assert served[:2] == read_lines(taxorule("tag", rules, documents, "--reasons").out)[:2]
    (rates,) = (tag for tag in served[0]["tags"] if tag["category"] == "rates")
    assert rates["reasons"]["rules"][0]["spans"][1] == {"field": "title", "start": 5, "end": 8}
    assert "the limit is 1,000" in served[2]["error"]


def test_empty_requests(server, transport):
    assert server.stub(transport).Tag(api.TagRequest()).result == api.Result()
    assert not server.stub(transport).TagBatch(api.TagBatchRequest()).results


def test_names_and_paths_come_on_request(server, rules, taxorule, tmp_path, transport):
    tags = (
        server.stub(transport)
        .Tag(api.TagRequest(document={"text": TEXTS[0] + " VAT"}, options={"names": True}))
        .result.tags
    )
    tagger = Tagger.load(rules)
    assert (tagger.name("vat"), tagger.path("vat")) == ("VAT", ["Finance", "Tax", "VAT"])
    assert tags and all((tag.name, tag.path) == (tagger.name(tag.category), tagger.path(tag.category)) for tag in tags)
    documents = write_lines(tmp_path / "d.jsonl", ({"body": "x", "note": text} for text in TEXTS))
    served = taxorule("client", documents, "--address", server.address, "--names", "--text-column", "note")
    assert served[:2] == taxorule("tag", rules, documents, "--names", "--text-column", "note")[:2]
    assert '"path":["Fin' in served.out
    assert '"name":' in taxorule("client", "--address", server.address, "--text", "long").out


def test_the_parts_of_a_document_merge_and_unknown_groups_are_skipped(server):
    parts = ({"id": "1", "text": "none"}, {"text": "long"}, {"fields": {"title": "a vat"}})
    request = b"\x7b\x08\x01\x7c".join(api.TagRequest(document=each).SerializeToString() for each in parts)
    call = server.channel().unary_unary("/taxorule.v1.TaggerService/Tag", None, api.TagResponse.FromString)
    assert call(request) == server.stub().Tag(api.TagRequest.FromString(request))
    assert call(request).result.id == "1" and LONG_ID in ids(call(request).result.tags)


def test_the_rule_set_is_described(server):
    described = server.stub().GetRuleSet(api.GetRuleSetRequest())
    assert (described.rule_count, described.cue_count, described.workers) == (6, 1, 2)
    assert api.Category(id="tax", name="Tax", parents=["fin", "law"]) in described.categories


def test_health_and_reflection(server):
    channel = server.channel()
    for service in ("", "taxorule.v1.TaggerService"):
        response = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=service))
        assert response.status == response.SERVING
    database = ProtoReflectionDescriptorDatabase(channel)
    assert "taxorule.v1.TaggerService" in database.get_services()
    assert database.FindFileContainingSymbol("taxorule.v1.TaggerService").name == "taxorule/v1/tagger.proto"


def test_a_bad_document_fails_neither_its_batch_nor_its_stream(server):
    documents = [{"text": "long"}, {"text": "SECRET" * 200}, {"text": "SECRET??"}, {"id": "??"}, {"text": "long"}]

    def spoiled(request):
        return request.SerializeToString().replace(b"??", b"\xff\xfe")

    channel, path = server.channel(), "/taxorule.v1.TaggerService/"
    batch = channel.unary_unary(path + "TagBatch", spoiled, api.TagBatchResponse.FromString)
    stream = channel.stream_stream(path + "TagStream", spoiled, api.TagStreamResponse.FromString)
    results = list(batch(api.TagBatchRequest(documents=documents)).results)
    assert results == [each.result for each in stream(api.TagStreamRequest(document=each) for each in documents)]
    errors = ["", "the text has 1,200 bytes; the limit is 1,000", "the text is not UTF-8", "the id is not UTF-8", ""]
    assert [each.error for each in results] == errors
    assert [LONG_ID in ids(each.tags) for each in results] == [True, False, False, False, True]
    assert "SECRET" not in server.log + server.metrics_text()


def test_past_a_limit_comes_its_status(server, transport):
    stub = server.stub(transport)
    invalid = grpc.StatusCode.INVALID_ARGUMENT
    exhausted = grpc.StatusCode.RESOURCE_EXHAUSTED
    assert status_of(stub.Tag, api.TagRequest(document={"text": "a" * 1001})) == invalid
    assert status_of(stub.Tag, api.TagRequest(options={"min_score": float("nan")})) == invalid
    assert status_of(stub.TagBatch, api.TagBatchRequest(documents=[{}] * 51)) == invalid
    assert status_of(stub.Tag, api.TagRequest(document={"text": "a" * 60_000})) == exhausted
    assert status_of(stub.TagBatch, api.TagBatchRequest(documents=[{"id": "a" * 900}] * 50)) == exhausted
    assert stub.Tag(api.TagRequest(document={"text": "long"})).result.tags


def test_malformed_requests_leave_the_server_answering(server):
    rng, channel, codes = random.Random(0), server.channel(), set()
    sound = api.TagBatchRequest(
        documents=[{"id": "1", "text": "vat é"}], options={"min_score": 0.1}
    ).SerializeToString()
    for _ in range(300):
        data = bytes(rng.randrange(256) if rng.random() < 0.1 else byte for byte in sound)
        call = channel.unary_unary(f"/taxorule.v1.TaggerService/{rng.choice(['Tag', 'TagBatch', 'GetRuleSet'])}")
        codes.add(call.future(data).code())
    assert codes == {grpc.StatusCode.OK, grpc.StatusCode.INVALID_ARGUMENT}
    assert not server.events("worker died", "call failed")


def test_the_client_splits_by_count_by_size_and_by_reply(server):
    documents = [(f"{i}{'.' * 800}", "long" if i % 2 else "a" * 60_000 if i == 100 else "") for i in range(300)]
    with Client(server.address) as client:
        results = client.tag_batch(documents)
    assert [each.id for each in results] == [identifier for identifier, _ in documents]
    assert [LONG_ID in ids(each.tags) for each in results] == [bool(i % 2) for i in range(300)]
    assert [i for i, each in enumerate(results) if each.error] == [100]


def test_metrics_add_up_over_the_workers(server):
    def counts():
        calls = server.metric("taxorule_calls_total", method="Tag", code="OK")
        timed = server.metric("taxorule_latency_seconds_count", method="Tag")
        return [calls, timed, *(server.metric(f"taxorule_{kind}documents_total") for kind in ("", "untagged_"))]

    before = counts()
    with Client(server.address) as client:
        assert {client.rule_set(categories=False).worker for _ in range(4)} == {0, 1}
        (revision,) = {client.tag("long" if i % 4 else "").revision for i in range(20)}
    assert [after - was for after, was in zip(counts(), before, strict=True)] == [20, 20, 20, 5]
    assert server.metric("taxorule_rule_set_info", revision=revision) == 1
    assert 'le="0.0001"' in server.metrics_text()


def test_a_second_server_on_the_port_fails_at_once(server, rules):
    for workers in (1, 2):
        second = Server(rules, "--workers", workers, ports=("--listen", server.address, "--metrics", "off"))
        wait_for(lambda: second.process.poll() is not None)  # noqa: B023
        assert (second.process.returncode, "error[port]" in second.log) == (1, True)


def test_the_client_names_a_server_that_is_not_there(taxorule, server):
    run = taxorule("client", "--address", server.ports["metrics"], "--text", "x", "--timeout", 0.3)
    assert (run.status, run.err.startswith(server.ports["metrics"])) == (1, True)
