"""`TagBatch` beside OpenSearch's percolator, with the same rules as stored queries, on unseen documents.

    python -m benchmarks.percolator PORT

Start a scratch OpenSearch without security on that port of 127.0.0.1 first. This adds one index, and deletes it again.
"""

import secrets
import sys
from contextlib import ExitStack
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import orjson

from taxorule.dsl import Tagger
from taxorule.dsl.folder.project import Project
from taxorule.dsl.language.syntax import atoms_of

from .material import texts_of
from .measure import check, print_header, print_row, race_unseen
from .tagging import WORKLOADS, Tagging, categories, served

_WARMING, _TIMED, _BATCH = 3000, 3000, 256
_ANALYZER = {"tokenizer": "standard", "filter": ["possessive", "lowercase", "asciifolding", "english"]}
_FILTERS = {"possessive": {"type": "stemmer", "language": "possessive_english"}, "english": {"type": "snowball"}}


def call(port: int, method: str, path: str, *bodies: Any) -> Any:
    connection = HTTPConnection("127.0.0.1", port, timeout=600)
    body = b"".join(orjson.dumps(each) + b"\n" for each in bodies)
    connection.request(method, path, body, {"Content-Type": "application/json"})
    reply = orjson.loads(connection.getresponse().read())
    connection.close()
    check(not (reply.get("error") or reply.get("errors")), str(reply)[:500])
    return reply


def store(port: int, index: str, rules: Path) -> None:
    """One query for each category."""
    fields = {"query": {"type": "percolator"}, "text": {"type": "text", "analyzer": "words"}}
    analysis = {"analyzer": {"words": _ANALYZER}, "filter": _FILTERS}
    call(
        port,
        "PUT",
        index,
        {"settings": {"analysis": analysis, "number_of_replicas": 0}, "mappings": {"properties": fields}},
    )
    lines = []
    for block in Project(rules).rule_set().blocks:
        clauses = []
        for rule in block.rules:
            atoms: list[Any] = atoms_of(rule.expression)
            sides = {"filter": True, "must_not": False}
            phrases = [({"match_phrase": {"text": " ".join(term.words)}}, helps) for term, helps in atoms]
            clauses.append({"bool": {side: [q for q, helps in phrases if helps == sides[side]] for side in sides}})
        if clauses:
            lines += [{"index": {"_id": block.category}}, {"query": {"bool": {"should": clauses}}}]
    call(port, "POST", f"{index}/_bulk?refresh=true", *lines)


def percolate(port: int, index: str, texts: list[str]) -> list[set[str]]:
    found: list[set[str]] = [set() for _ in texts]
    for first in range(0, len(texts), _BATCH):
        query = {
            "percolate": {"field": "query", "documents": [{"text": each} for each in texts[first : first + _BATCH]]}
        }
        search = {"query": {"constant_score": {"filter": query}}, "size": 10_000, "_source": False}
        for hit in call(port, "POST", f"{index}/_search", search)["hits"]["hits"]:
            for slot in hit["fields"]["_percolator_document_slot"]:
                found[first + slot].add(hit["_id"])
    return found


def main(port: int) -> None:
    print_header("rules", "server", "documents/s", "× percolator", "tags in common")
    for corpus, rules in WORKLOADS.items():
        index, texts = f"/taxorule-benchmark-{secrets.token_hex(4)}", texts_of(corpus)[:_TIMED]
        with ExitStack() as servers:
            servers.callback(call, port, "DELETE", index)
            store(port, index, rules)
            theirs: Tagging = partial(percolate, port, index)
            entrants = {"percolator": partial(lambda tag: tag, theirs), "`TagBatch`": partial(served, rules, servers)}
            times = race_unseen(entrants, texts_of(corpus, "train")[:_WARMING], texts, rounds=3)
            pairs = list(zip(categories(Tagger.load(rules), texts), theirs(texts), strict=True))
        common = 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)
        check(common > 0.97, f"only {common:.1%} of the tags are the same")
        best = {name: min(each) for name, each in times.items()}  # the JVM speeds up from round to round
        for name, time in best.items():
            print_row([corpus, name, f"{len(texts) / time:,.0f}", f"{best['percolator'] / time:.1f}", f"{common:.1%}"])


if __name__ == "__main__":
    main(int(sys.argv[1]))
