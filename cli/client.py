"""taxorule client"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import BadParameter, Exit, Option

from ..dsl.errors import input_error
from .arguments import Documents, MinScore, MostSpecific, Top, WithBoundary, Within, WithNames, WithReasons
from .columns import with_column_options
from .output import print_json, print_json_lines, say

if TYPE_CHECKING:
    import grpc

    from ..service import Tagged


@with_column_options
def command(
    documents: Documents = Path("-"),
    address: Annotated[str, Option(metavar="HOST:PORT", envvar="TAXORULE_ADDRESS")] = "127.0.0.1:50051",
    text: Annotated[list[str] | None, Option(help="Tag this text instead of a file. May be repeated.")] = None,
    rule_set: Annotated[bool, Option("--rule-set", help="Describe the rule set instead of tagging.")] = False,
    min_score: MinScore = 0.0,
    most_specific: MostSpecific = False,
    reasons: WithReasons = False,
    boundary: WithBoundary = False,
    names: WithNames = False,
    top: Top = None,
    within: Within = None,
    timeout: Annotated[float, Option(min=0, help="Seconds for each call, with its retries.")] = 30,
    token_file: Annotated[Path | None, Option(help="Send the first token in this file.")] = None,
    tls: Annotated[bool, Option("--tls", help="Use TLS, trusting the usual authorities.")] = False,
    tls_ca: Annotated[Path | None, Option(help="Use TLS, trusting this authority.")] = None,
    tls_cert: Annotated[Path | None, Option(help="The client's certificate, for mutual TLS.")] = None,
    tls_key: Annotated[Path | None, Option(help="Its private key.")] = None,
    *,
    columns: Any,
) -> None:
    """Tag documents through a running server, and print what `taxorule tag` would. With --text, tags have names."""
    from ..corpus.documents.document import Document, batches
    from ..corpus.documents.reading import read_documents
    from ..service import Client
    from ..service.core.security import read_tokens

    token = read_tokens(token_file)[0] if token_file else None
    credentials = _credentials(tls_ca, tls_key, tls_cert) if tls or tls_ca or tls_cert or tls_key else None
    refused = 0
    with _reporting(address), Client(address, timeout=timeout, token=token, credentials=credentials) as client:
        if rule_set:
            print_json(_as_json(client.rule_set()))
            return
        given = [Document(str(i), each, None) for i, each in enumerate(text or (), 1)]
        for batch in batches(given or read_documents([documents], columns._replace(needs_labels=False), say)):
            texts = [document.content for document in batch]
            results = client.tag_batch(
                texts,
                min_score=min_score,
                most_specific=most_specific,
                reasons=reasons,
                boundary=boundary,
                names=names or bool(text),
                top=top or 0,
                within=within or "",
            )
            pairs = zip(batch, results, strict=True)
            print_json_lines(_line(document.id, result, boundary, bool(top)) for document, result in pairs)
            refused += sum(result.error is not None for result in results)
    if refused:
        say(f"The server refused {refused:,} documents; their lines have an error.")
        raise Exit(1)


def _credentials(ca: Path | None, key: Path | None, certificate: Path | None) -> "grpc.ChannelCredentials":
    import grpc

    from ..service.core.security import read_pem

    if bool(key) != bool(certificate):
        raise BadParameter("--tls-cert and --tls-key go together")
    return grpc.ssl_channel_credentials(*(read_pem(path) if path else None for path in (ca, key, certificate)))


@contextmanager
def _reporting(address: str) -> Iterator[None]:
    import grpc

    try:
        yield
    except grpc.RpcError as error:
        raise input_error(error.code().name.lower().replace("_", "-"), error.details() or "", address) from None


def _line(identifier: str | int, result: "Tagged", with_boundary: bool, with_ranked: bool) -> dict[str, Any]:
    line: dict[str, Any] = {"id": identifier, "tags": []}
    for tag in result.tags:
        line["tags"].append(_scored(tag))
        if tag.region:
            line["tags"][-1]["region"] = ("boundary", "certain")[tag.region - 1]
        if tag.HasField("reasons"):
            line["tags"][-1]["reasons"] = _as_json(tag.reasons)
    if with_boundary:
        line["boundary"] = list(map(_scored, result.boundary))
    if with_ranked:
        line["ranked"] = list(map(_scored, result.ranked))
    line["revision"] = result.revision
    return line | {"error": result.error} if result.error else line


def _scored(tag: Any) -> dict[str, Any]:
    named = {"name": tag.name, "path": list(tag.path)} if tag.name else {}
    return {"category": tag.category, **named, "score": tag.score}


def _as_json(message: Any) -> dict[str, Any]:
    """Every field, with null for one that is absent."""

    def plain(field: Any, value: Any) -> Any:
        return _as_json(value) if field.message_type else value

    fields = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.is_repeated:
            fields[field.name] = [plain(field, each) for each in value]
        elif field.has_presence and not message.HasField(field.name):
            fields[field.name] = None
        else:
            fields[field.name] = plain(field, value)
    return fields
