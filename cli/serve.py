"""taxorule serve"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

if TYPE_CHECKING:
    from ..service.config import Address

_MOST_BYTES = 2**31 - 1


def _option(name: str, help: str, **more: Any) -> Any:
    return Option(f"--{name}", envvar=f"TAXORULE_{name.upper().replace('-', '_')}", help=help, **more)


def _address(name: str, help: str) -> Any:
    return _option(name, help, metavar="HOST:PORT")


def _limit(name: str, help: str) -> Any:
    return _option(name, help, min=1, max=_MOST_BYTES, metavar="N")


def command(
    rules: Annotated[Path, Argument(metavar="RULES", envvar="TAXORULE_RULES", help="A bundle, a folder or a file.")],
    listen: Annotated[str, _address("listen", "For gRPC. Port 0 takes a free one.")] = "127.0.0.1:50051",
    http: Annotated[str, _address("http", "For JSON over HTTP, as the Connect protocol has it.")] = "off",
    http_origin: Annotated[
        list[str] | None, _option("http-origin", "Let pages of this origin call. May be repeated.", metavar="URL")
    ] = None,
    metrics: Annotated[str, _address("metrics", "For Prometheus, or `off`.")] = "127.0.0.1:9464",
    health: Annotated[str, _address("health", "A plain port with only the health service, for probes.")] = "off",
    workers: Annotated[int, _option("workers", "Processes; one a core is best.", min=1, max=1024)] = 1,
    watch: Annotated[bool, _option("watch", "Reload when the rules change, as well as on SIGHUP.")] = False,
    settle: Annotated[float, _option("settle", "Seconds for which files must be still.", min=0, max=3600)] = 0.5,
    drain: Annotated[float, _option("drain", "Seconds that calls get after SIGTERM.", min=0, max=86400)] = 15,
    connection_age: Annotated[
        int, _option("connection-age", "Ask clients to reconnect after so many seconds; 0 never.", min=0, max=86400)
    ] = 0,
    max_message_bytes: Annotated[int, _limit("max-message-bytes", "Of a request.")] = 8 << 20,
    max_document_bytes: Annotated[int, _limit("max-document-bytes", "Of a document's text.")] = 1 << 20,
    max_batch_documents: Annotated[int, _limit("max-batch-documents", "In a batch.")] = 10_000,
    max_reply_bytes: Annotated[int, _limit("max-reply-bytes", "Of a reply.")] = 32 << 20,
    max_calls: Annotated[int, _option("max-calls", "At once, for each worker.", min=1, max=10_000)] = 100,
    max_streams: Annotated[int, _option("max-streams", "At once, for each worker.", min=1, max=10_000)] = 100,
    tls_cert: Annotated[Path | None, _option("tls-cert", "The server's certificate chain, in PEM.")] = None,
    tls_key: Annotated[Path | None, _option("tls-key", "Its private key.")] = None,
    tls_client_ca: Annotated[Path | None, _option("tls-client-ca", "Require client certificates from this CA.")] = None,
    token_file: Annotated[Path | None, _option("token-file", "Require one of these bearer tokens.")] = None,
    allow_unauthenticated: Annotated[
        bool, _option("allow-unauthenticated", "Listen beyond loopback without tokens or client certificates.")
    ] = False,
    public_metrics: Annotated[bool, _option("public-metrics", "Let the metrics listen beyond loopback.")] = False,
) -> None:
    """Serve tags over gRPC, and optionally HTTP."""
    from ..dsl.io.extras import refuse_windows

    refuse_windows("serve")
    from ..service.config import Config, Limits
    from ..service.processes.supervisor import serve

    config = Config(
        rules=rules,
        listen=_parsed(listen),
        http=None if http == "off" else _parsed(http),
        http_origins=tuple(each.lower().removesuffix("/") for each in http_origin or ()),
        metrics=None if metrics == "off" else _parsed(metrics),
        health=None if health == "off" else _parsed(health),
        workers=workers,
        watch=watch,
        settle_seconds=settle,
        drain_seconds=drain,
        connection_seconds=connection_age,
        limits=Limits(
            max_message_bytes, max_document_bytes, max_batch_documents, max_reply_bytes, max_calls, max_streams
        ),
        tls_cert=tls_cert,
        tls_key=tls_key,
        tls_client_ca=tls_client_ca,
        token_file=token_file,
        allow_unauthenticated=allow_unauthenticated,
        public_metrics=public_metrics,
    )
    serve(config)


def _parsed(text: str) -> "Address":
    from ..service.config import parse_address

    try:
        return parse_address(text)
    except ValueError as error:
        raise BadParameter(str(error)) from None
