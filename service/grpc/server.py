"""The grpcio servers: a worker's, and the plain one for health probes."""

import resource
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

from ..config import Address, Config
from ..core.calls import SERVICE
from ..core.security import Keys
from ..core.service import STRANGER, Service
from .servicer import handlers

_SPARE_CALLS = 32  # for health checks, reflection, and calls that are being refused


class Health(health.HealthServicer):
    def __init__(self) -> None:
        super().__init__()
        self.report(False)

    def report(self, serving: bool) -> None:
        status = health_pb2.HealthCheckResponse.SERVING if serving else health_pb2.HealthCheckResponse.NOT_SERVING
        for service in ("", SERVICE):
            self.set(service, status)


class _Reflection(reflection.ReflectionServicer):
    def __init__(self, service: Service) -> None:
        super().__init__([SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME])
        self._service = service

    def ServerReflectionInfo(self, request_iterator: Any, context: Any) -> Iterator[Any]:
        if not self._service.secrets.admit(context.invocation_metadata()):
            context.abort(grpc.StatusCode.UNAUTHENTICATED, STRANGER)
        yield from super().ServerReflectionInfo(request_iterator, context)


def start_tagging_server(config: Config, service: Service, health_service: Health) -> grpc.Server:
    limits = config.limits
    threads = limits.calls + limits.streams + _SPARE_CALLS
    options = {
        "grpc.so_reuseport": int(
            config.workers > 1 or bool(config.tls_client_ca)
        ),  # a new authority needs a new server
        "grpc.server_handshake_timeout_ms": 10_000,
        "grpc.max_allowed_incoming_connections": min(resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 3, 1 << 20),
        "grpc.max_receive_message_length": limits.message_bytes,
        # Finds peers that have vanished, whose streams would keep their places.
        "grpc.keepalive_time_ms": 60_000,
        "grpc.http2.min_ping_interval_without_data_ms": 10_000,
        "grpc.keepalive_permit_without_calls": 1,
    }
    if config.connection_seconds:
        options["grpc.max_connection_age_ms"] = 1000 * config.connection_seconds
    server = grpc.server(ThreadPoolExecutor(threads), options=list(options.items()), maximum_concurrent_rpcs=threads)
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE, handlers(service))])
    health_pb2_grpc.add_HealthServicer_to_server(health_service, server)
    reflection_pb2_grpc.add_ServerReflectionServicer_to_server(_Reflection(service), server)
    if keys := service.secrets.keys:
        credentials = grpc.dynamic_ssl_server_credentials(
            _certificates(keys), lambda: _certificates(service.secrets.keys or keys), bool(keys.client_ca)
        )
        server.add_secure_port(str(config.listen), credentials)
    else:
        server.add_insecure_port(str(config.listen))
    server.start()
    return server


def _certificates(keys: Keys) -> grpc.ServerCertificateConfiguration:
    return grpc.ssl_server_certificate_configuration([(keys.key, keys.certificate)], keys.client_ca)


def start_health_server(address: Address, health_service: Health) -> grpc.Server:
    """Health alone, in plain text, since Kubernetes' gRPC probes speak no TLS."""
    options = [("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", 1024)]
    server = grpc.server(ThreadPoolExecutor(4), options=options, maximum_concurrent_rpcs=_SPARE_CALLS)
    health_pb2_grpc.add_HealthServicer_to_server(health_service, server)
    server.add_insecure_port(str(address))
    server.start()
    return server
