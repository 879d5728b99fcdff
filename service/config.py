"""How a server is set up."""

import ipaddress
import re
import socket
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..dsl.errors import input_error

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://(?:[a-z0-9._-]+|\[[0-9a-f:]+\])(?::[0-9]+)?")


class Address(NamedTuple):
    host: str
    """An IP address."""
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def family(self) -> socket.AddressFamily:
        return socket.AF_INET6 if ":" in self.host else socket.AF_INET

    @property
    def is_loopback(self) -> bool:
        return ipaddress.ip_address(self.host).is_loopback


def parse_address(text: str) -> Address:
    """HOST:PORT. A name is resolved once, so that the address that is checked is the one that is bound."""
    host, _, port = text.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise ValueError(f"{text!r} is not HOST:PORT, such as 127.0.0.1:50051")
    try:
        found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise ValueError(f"the host {host!r} is unknown") from None
    return Address(str(min(found, key=lambda each: each[0] != socket.AF_INET)[4][0]), int(port))


@dataclass(frozen=True)
class Limits:
    """Each holds for one worker."""

    message_bytes: int
    document_bytes: int
    batch_documents: int
    reply_bytes: int
    calls: int
    streams: int


@dataclass(frozen=True)
class Config:
    rules: Path
    listen: Address
    http: Address | None
    http_origins: tuple[str, ...]
    metrics: Address | None
    health: Address | None
    workers: int
    watch: bool
    settle_seconds: float
    drain_seconds: float
    connection_seconds: int
    limits: Limits
    tls_cert: Path | None
    tls_key: Path | None
    tls_client_ca: Path | None
    token_file: Path | None
    allow_unauthenticated: bool
    public_metrics: bool

    def __post_init__(self) -> None:
        if bool(self.tls_cert) != bool(self.tls_key) or (self.tls_client_ca and not self.tls_cert):
            raise input_error("tls", "TLS needs both --tls-cert and --tls-key")
        is_open = not (self.token_file or self.tls_client_ca or self.allow_unauthenticated)
        for address in (each for each in (self.listen, self.http) if each and is_open and not each.is_loopback):
            fix = "add --token-file or --tls-client-ca, or accept that with --allow-unauthenticated"
            raise input_error("unauthenticated", f"anyone who can reach {address} could call this server", fix=fix)
        for origin in (each for each in self.http_origins if not (self.http and _ORIGIN.fullmatch(each))):
            form = "name each page's origin, such as https://app.example.org, without a path"
            fix = form if self.http else "add --http"
            raise input_error("origin", f"{origin} cannot be an --http-origin", fix=fix)
        if self.metrics and not (self.metrics.is_loopback or self.public_metrics or self.allow_unauthenticated):
            message = f"anyone who can reach {self.metrics} could read the metrics"
            raise input_error("unauthenticated", message, fix="accept that with --public-metrics")
