"""Tags, and an evaluation's figures, as Parquet."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import orjson

from ...dsl.engine.regions import REGION_NAMES
from ...dsl.extras import needs
from ...dsl.text.texts import Content
from .batches import Request, Tagged, tag_columns

_GROUP_BYTES = 16 << 20


class Parquet:
    def __init__(self, request: Request) -> None:
        arrow = needs("pyarrow", "parquet")
        self._request, self._categories = request, arrow.array(request.tagger.categories, arrow.string())
        scored = [("category", arrow.string()), ("score", arrow.float64())]
        more = [("region", arrow.string())] * request.tagger.has_regions + [
            ("reasons", arrow.string())
        ] * request.reasons
        boundary = [("boundary", arrow.list_(arrow.struct(scored)))] * request.selection.boundary
        self._schema = arrow.schema(
            [("id", arrow.string()), ("tags", arrow.list_(arrow.struct(scored + more))), *boundary]
        )

    def encode(self, batch: tuple[list[str | int], list[Content]]) -> Any:
        lists = map(self._lists, filter(None, tag_columns(self._request, batch[1])))
        return needs("pyarrow", "parquet").record_batch([list(map(str, batch[0])), *lists], self._schema)

    def _lists(self, tagged: Tagged) -> Any:
        arrow = needs("pyarrow", "parquet")
        fields = {"category": self._categories.take(tagged.categories), "score": arrow.array(tagged.scores)}
        if tagged.regions is not None:
            fields["region"] = arrow.array(REGION_NAMES).take(tagged.regions)
        if tagged.reasons is not None:
            fields["reasons"] = arrow.array(list(map(orjson.dumps, tagged.reasons)), arrow.string())
        return arrow.ListArray.from_arrays(tagged.starts, arrow.StructArray.from_arrays(fields.values(), list(fields)))

    @contextmanager
    def writer(self, file: IO[bytes]) -> Iterator[Callable[[Any], object]]:
        arrow, group, size = needs("pyarrow", "parquet"), [], 0
        with needs("pyarrow.parquet", "parquet").ParquetWriter(file, self._schema) as writer:

            def write(batch: Any) -> None:
                nonlocal group, size
                if size >= _GROUP_BYTES:
                    writer.write_table(arrow.Table.from_batches(group))
                    group, size = [], 0
                group.append(batch)
                size += batch.nbytes

            yield write
            writer.write_table(arrow.Table.from_batches(group, self._schema))


def write_rows(rows: list[dict[str, Any]], file: IO[bytes]) -> None:
    needs("pyarrow.parquet", "parquet").write_table(needs("pyarrow", "parquet").Table.from_pylist(rows), file)
