"""Tags, and an evaluation's figures, as Parquet."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import orjson

from ...dsl.extras import needs
from ...dsl.text.texts import Content
from .batches import Request, tag_columns

_GROUP_BYTES = 16 << 20


class Parquet:
    def __init__(self, request: Request) -> None:
        arrow = needs("pyarrow", "parquet")
        self._request, self._categories = request, arrow.array(request.tagger.categories, arrow.string())
        reasons = [("reasons", arrow.string())] * request.reasons
        self._tag = arrow.struct([("category", arrow.string()), ("score", arrow.float64()), *reasons])
        self._schema = arrow.schema([("id", arrow.string()), ("tags", arrow.list_(self._tag))])

    def encode(self, batch: tuple[list[str | int], list[Content]]) -> Any:
        arrow, tagged = needs("pyarrow", "parquet"), tag_columns(self._request, batch[1])
        fields = [self._categories.take(tagged.categories), arrow.array(tagged.scores)]
        if tagged.reasons is not None:
            fields.append(arrow.array(list(map(orjson.dumps, tagged.reasons)), arrow.string()))
        tags = arrow.ListArray.from_arrays(tagged.starts, arrow.StructArray.from_arrays(fields, fields=list(self._tag)))
        return arrow.record_batch([list(map(str, batch[0])), tags], self._schema)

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
