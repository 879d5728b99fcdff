"""The table in which people label the documents that were picked."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...corpus.batch.sheets import LONGEST_CELL
from ...corpus.documents.answers import CONFIRMED, FIELD, LABELS, PROPOSED, REVISION
from ...corpus.documents.document import Cell, Document
from ...corpus.documents.resolving import Resolver
from ...dsl.errors import InputError
from ..bench import Bench
from .search import shown

WIDTHS = (12, 40, 11, 30, 100)


def question_rows(bench: Bench, numbers: Sequence[int]) -> Iterator[list[Any]]:
    """A header, and a row for each document, whose most specific tags are the proposal."""
    documents, resolver = [shown(bench, number) for number in numbers], Resolver(bench.taxonomy)
    fields = [*dict.fromkeys(name for each in documents for name in each["fields"] if name != "text"), "text"]
    yield ["id", PROPOSED, CONFIRMED, LABELS, *(name if name == "text" else FIELD + name for name in fields), REVISION]
    for document in documents:
        texts = (document["fields"].get(name, "")[: LONGEST_CELL // 2] for name in fields)
        proposal = _cell(bench, resolver, [tag for tag, _ in document["tags"]])
        yield [str(document["id"]), proposal, "", "", *texts, bench.compiled.tagger.revision]


def _cell(bench: Bench, resolver: Resolver, ids: list[str]) -> str:
    """Each category by its name; or by its path or its id, where the name would not be read back as just that."""
    taxonomy = bench.taxonomy

    def means(wording: str, category: str) -> bool:
        try:
            return resolver.ids_of(Cell(f"{wording} | {wording}"), Document("", "", None)) == [category] * 2
        except InputError:
            return False

    paths = (taxonomy.named_path(taxonomy.number[category]) for category in ids)
    return " | ".join(
        next((each for each in (path[-1], " > ".join(path)) if means(each, category)), category)
        for category, path in zip(ids, paths, strict=True)
    )
