"""TLS keys and bearer tokens."""

import hashlib
import ssl
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import grpc

from ..dsl.errors import Diagnostic, InputError
from ..dsl.files import read_text, unreadable
from .config import Config


class Keys(NamedTuple):
    certificate: bytes
    key: bytes
    client_ca: bytes | None

    def configuration(self) -> grpc.ServerCertificateConfiguration:
        return grpc.ssl_server_certificate_configuration([(self.key, self.certificate)], self.client_ca)


class Secrets(NamedTuple):
    keys: Keys | None
    tokens: frozenset[bytes] | None
    """Their hashes, so that looking one up tells nothing by its timing."""

    def admit(self, metadata: Iterable[tuple[str, Any]]) -> bool:
        offered = (value.partition(" ") for key, value in metadata if key == "authorization")
        return self.tokens is None or any(
            scheme.lower() == "bearer" and _hash(token.strip()) in self.tokens for scheme, _, token in offered
        )


def read_secrets(config: Config) -> Secrets:
    keys = (
        _read_keys(config.tls_cert, config.tls_key, config.tls_client_ca)
        if config.tls_cert and config.tls_key
        else None
    )
    return Secrets(keys, frozenset(map(_hash, read_tokens(config.token_file))) if config.token_file else None)


def read_tokens(path: Path) -> list[str]:
    """A token a line; `#` starts a comment line."""
    tokens = []
    for line, token in enumerate(map(str.strip, read_text(path).split("\n")), 1):
        if token and not token.startswith("#"):
            if not (token.isascii() and token.isprintable()) or " " in token:
                raise InputError(Diagnostic("token", "a token is printable ASCII without spaces", str(path), line))
            tokens.append(token)
    if not tokens:
        raise InputError(Diagnostic("token", "this file holds no token", str(path), fix="write one on each line"))
    return tokens


def read_pem(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from None


def _read_keys(certificate: Path, key: Path, client_ca: Path | None) -> Keys:
    keys = Keys(read_pem(certificate), read_pem(key), read_pem(client_ca) if client_ca else None)
    context, suspect = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), certificate
    try:  # grpcio would only say that it failed to bind
        context.load_cert_chain(certificate, key, password="")
        if client_ca:
            context.load_verify_locations(suspect := client_ca)
    except OSError as error:
        fix = "give PEM files: a certificate, its own unencrypted key, and the clients' authority"
        raise InputError(Diagnostic("tls", f"TLS cannot use this file: {error}", str(suspect), fix=fix)) from None
    return keys


def _hash(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
