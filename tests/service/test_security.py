import queue
import shutil
import subprocess
from pathlib import Path

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from taxorule.service import Client
from taxorule.v1 import tagger_pb2 as api
from tests.folders import ids
from tests.service.harness import Server
from tests.service.test_api import status_of
from tests.service.test_reload import version


def identity(folder, name):
    """A key and its self-signed certificate."""
    key, certificate = folder / f"{name}.key", folder / f"{name}.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    command += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [*command.split(), "-subj", f"/CN={name}", "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    return key, certificate


def is_serving(channel):
    response = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=10)
    return response.status == response.SERVING


def test_tokens_guard_all_but_health_and_rotate_on_sighup(tmp_path, transport):
    tokens = tmp_path / "tokens"
    tokens.write_bytes(b"# ours\r\nfirst-token\r\n")
    with Server(version(tmp_path / "rules", 0), "--token-file", tokens) as server:
        stub, streams, refused = server.stub(transport), server.stub(), grpc.StatusCode.UNAUTHENTICATED

        def status(value):
            return stub.Tag.future(api.TagRequest(), metadata=[("authorization", value)]).code()

        assert status_of(stub.GetRuleSet, api.GetRuleSetRequest()) == streams.TagStream(iter([])).code() == refused
        assert status_of(ProtoReflectionDescriptorDatabase(server.channel()).get_services) == refused
        assert {status(value) for value in ("Bearer ", "Bearer first", "first-token", "Bearer # ours")} == {refused}
        assert status("Bearer first-token") == grpc.StatusCode.OK
        assert is_serving(server.channel())
        tokens.write_text("")
        assert "holds no token" in server.reload()["error"]
        assert (status("Bearer first-token"), status("Bearer ")) == (refused, refused)
        tokens.write_text("first-token")
        server.reload()
        requests = queue.SimpleQueue()
        stream = streams.TagStream(iter(requests.get, None), metadata=[("authorization", "Bearer first-token")])
        requests.put(api.TagStreamRequest())
        next(stream)
        tokens.write_text("second-token")
        server.reload()
        requests.put(api.TagStreamRequest())
        requests.put(None)
        assert status_of(next, stream) == refused
        assert (status("Bearer first-token"), status("bearer second-token")) == (refused, grpc.StatusCode.OK)
        assert "-token" not in server.log


def test_a_watching_server_revokes_tokens_whatever_else_is_broken(tmp_path, transport):
    (key, certificate), tokens = identity(tmp_path, "server"), tmp_path / "tokens"
    tokens.write_text("one\ntwo\nthree\n")
    options = "--watch", "--settle", "0.05", "--token-file", tokens, "--tls-key", key, "--tls-cert", certificate
    with Server(version(tmp_path / "rules", 0), *options) as server:

        def admitted():
            stub, calls = server.stub(transport, [certificate]), {}
            for token in ("one", "two", "three"):
                calls[token] = stub.Tag.future(api.TagRequest(), metadata=[("authorization", f"Bearer {token}")])
            return [token for token, call in calls.items() if call.code() == grpc.StatusCode.OK]

        assert admitted() == ["one", "two", "three"]
        assert "TLS cannot use" in server.after(lambda: identity(tmp_path, "other")[0].replace(key))["error"]
        server.after(lambda: tokens.write_text("two\nthree\n"))
        assert admitted() == ["two", "three"]
        assert "without spaces" in server.after(lambda: tokens.write_text("two is revoked\nthree\n"))["error"]
        assert admitted() == ["three"]
        server.after(tokens.unlink)
        assert admitted() == []


def test_mutual_tls_with_a_plain_port_for_probes(tmp_path, taxorule, transport):
    key, certificate = identity(tmp_path, "server")
    ours, strangers = identity(tmp_path, "client"), identity(tmp_path, "stranger")
    tls = ("--tls-key", key, "--tls-cert", certificate, "--tls-client-ca", ours[1], "--health", "127.0.0.1:0")

    def credentials(files=()):
        return grpc.ssl_channel_credentials(certificate.read_bytes(), *(file.read_bytes() for file in files))

    with Server(version(tmp_path / "rules", 0), *tls) as server:
        for wrong in ([], [certificate], [certificate, *strangers]):
            assert status_of(server.stub(transport, wrong).Tag, api.TagRequest()) == grpc.StatusCode.UNAVAILABLE
        options = ("--tls-ca", certificate, "--tls-key", ours[0], "--tls-cert", ours[1])
        assert '"v0"' in taxorule("client", "--address", server.address, "--text", "oil", *options).out
        with grpc.insecure_channel(server.ports["health"]) as plain:
            assert is_serving(plain)
            assert status_of(plain.unary_unary("/taxorule.v1.TaggerService/Tag"), b"") == grpc.StatusCode.UNIMPLEMENTED
        identity(tmp_path, "server")
        server.reload()
        with Client(server.address, credentials=credentials(ours)) as client:
            assert ids(client.tag("oil").tags) == ["v0"]
        assert server.stub(transport, [certificate, *ours]).Tag(api.TagRequest()).revision
        former = [Path(shutil.copy(each, tmp_path / f"former-{each.name}")) for each in ours]
        connected, requests = server.stub(transport, [certificate, *former]), queue.SimpleQueue()
        stream = server.stub("grpc", [certificate, *former]).TagStream(iter(requests.get, None))
        for added in (strangers[1].read_text(), ""):  # one more authority ends nothing
            requests.put(api.TagStreamRequest())
            assert next(stream).revision and connected.Tag(api.TagRequest()).revision
            ours[1].write_text(ours[1].read_text() + added)
            server.reload()
        identity(tmp_path, "client")
        server.reload()
        requests.put(api.TagStreamRequest())
        requests.put(None)
        assert status_of(next, stream) == grpc.StatusCode.UNAUTHENTICATED
        assert connected.Tag.future(api.TagRequest()).code().name in ("UNAUTHENTICATED", "UNAVAILABLE")
        codes = [
            server.stub(transport, [certificate, *each]).Tag.future(api.TagRequest()).code() for each in (former, ours)
        ]
        assert codes == [grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.OK]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--listen 0.0.0.0:0", "--allow-unauthenticated"),
        ("--listen [::]:0 --tls-cert a --tls-key b", "--allow-unauthenticated"),
        ("--http 0.0.0.0:0", "--allow-unauthenticated"),
        ("--http 127.0.0.1:0 --http-origin *", "name each page's origin"),
        ("--metrics 0.0.0.0:0", "--public-metrics"),
        ("--tls-client-ca a", "--tls-cert"),
    ],
)
def test_unsafe_settings_are_refused_before_anything_is_bound(taxorule, options, message):
    run = taxorule("serve", "absent", *options.split())
    assert (run.status, message in run.err) == (1, True)
