"""TLS keys and bearer tokens."""

import hashlib
import re
import ssl
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ...dsl.errors import Diagnostic, InputError, input_error
from ...dsl.io.files import read_text, unreadable
from ..config import Config

_CERTIFICATE = re.compile(rb"-----BEGIN.*?-----END", re.DOTALL)


class Keys(NamedTuple):
    certificate: bytes
    key: bytes
    client_ca: bytes | None

    def admits_all_of(self, earlier: "Keys") -> bool:
        """Whether every authority of the earlier keys is still trusted, and so every connection that they let in."""
        now, before = (set(_CERTIFICATE.findall(each.client_ca or b"")) for each in (self, earlier))
        return now >= before


class Secrets(NamedTuple):
    keys: Keys | None
    tokens: frozenset[bytes] | None
    """The tokens' hashes, so that looking one up tells nothing by its timing."""

    def keep(self, keys: Keys | None) -> bool:
        """Whether a connection that was made under these keys may go on."""
        return keys == self.keys or bool(keys and self.keys and self.keys.admits_all_of(keys))

    def admit(self, metadata: Iterable[tuple[str, Any]]) -> bool:
        offered = (value.partition(" ") for key, value in metadata if key == "authorization")
        bearers = (token.strip() for scheme, _, token in offered if scheme.lower() == "bearer")
        return self.tokens is None or any(_hash(token) in self.tokens for token in bearers)


def read_secrets(config: Config) -> Secrets:
    """The secrets that a server starts with. Raises InputError if any of their files has a fault."""
    secrets, faults = renewed_secrets(config, None)
    if faults:
        raise InputError(*faults)
    return secrets


def renewed_secrets(config: Config, old: Keys | None) -> tuple[Secrets, list[Diagnostic]]:
    """The secrets as their files have them now, and the faults in those files.

    No fault keeps a caller admitted. Only the server's own certificate and key fall back on the `old` ones.
    """
    faults: list[Diagnostic] = []
    tokens, keys = None, old
    if config.token_file:
        found, faults = _tokens_in(config.token_file)
        tokens = frozenset(map(_hash, found))
    if config.tls_cert and config.tls_key:
        try:
            keys = Keys(*_read_identity(config.tls_cert, config.tls_key), old and old.client_ca)
        except InputError as error:
            faults += error.diagnostics
    if config.tls_client_ca and keys:
        try:
            keys = keys._replace(client_ca=_read_authority(config.tls_client_ca))
        except InputError as error:
            faults, tokens = [*faults, *error.diagnostics], frozenset[bytes]()
    return Secrets(keys, tokens), faults


def secret_files(config: Config) -> list[Path]:
    return [path for path in (config.token_file, config.tls_cert, config.tls_key, config.tls_client_ca) if path]


def read_tokens(path: Path) -> list[str]:
    """A token a line; `#` starts a comment line. Raises InputError."""
    tokens, faults = _tokens_in(path)
    if faults:
        raise InputError(*faults)
    return tokens


def _tokens_in(path: Path) -> tuple[list[str], list[Diagnostic]]:
    """The file's sound tokens, and its faults."""
    try:
        lines = read_text(path).split("\n")
    except InputError as error:
        return [], list(error.diagnostics)
    tokens, faults = [], []
    for line, token in enumerate(map(str.strip, lines), 1):
        if token and not token.startswith("#"):
            if token.isascii() and token.isprintable() and " " not in token:
                tokens.append(token)
            else:
                faults.append(Diagnostic("token", "a token is printable ASCII without spaces", str(path), line))
    if not (tokens or faults):
        faults.append(Diagnostic("token", "this file holds no token", str(path), fix="write one on each line"))
    return tokens, faults


def read_pem(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from None


def _read_identity(certificate: Path, key: Path) -> tuple[bytes, bytes]:
    contents = read_pem(certificate), read_pem(key)
    _try_out(lambda context: context.load_cert_chain(certificate, key, password=""), certificate)
    return contents


def _read_authority(path: Path) -> bytes:
    contents = read_pem(path)
    _try_out(lambda context: context.load_verify_locations(path), path)
    return contents


def _try_out(load: Callable[[ssl.SSLContext], None], path: Path) -> None:
    """Name the fault in a PEM file, where grpcio would only say that it failed to bind."""
    try:
        load(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    except OSError as error:
        fix = "give PEM files: a certificate, its own unencrypted key, and the clients' authority"
        raise input_error("tls", f"TLS cannot use this file: {error}", path, fix=fix) from None


def _hash(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
