"""taxorule health"""

from typing import Annotated

from typer import Exit, Option


def command(
    address: Annotated[
        str, Option(metavar="HOST:PORT", envvar="TAXORULE_HEALTH", help="A port without TLS, such as serve's --health.")
    ] = "127.0.0.1:50051",
) -> None:
    """Exit with 0 if a server is serving, and with 1 if not."""
    import grpc
    from grpc_health.v1.health_pb2 import HealthCheckResponse

    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        check = channel.unary_unary("/grpc.health.v1.Health/Check")
        try:
            response = HealthCheckResponse.FromString(check(b"", timeout=3))
            status = HealthCheckResponse.ServingStatus.Name(response.status)
        except grpc.RpcError as error:
            status = error.code().name
    print(status)
    raise Exit(status != "SERVING")
