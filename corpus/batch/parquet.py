"""Tags, and an evaluation's figures, as Parquet."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import itemgetter
from typing import IO, Any

from ...dsl.engine.decide import Tags
from ...dsl.engine.regions import REGION_NAMES
from ...dsl.engine.scores import Scores
from ...dsl.io.extras import needs
from ...dsl.tagging.results import Results
from .request import Batch, Request, batch_of, reasons_json

_GROUP_BYTES = 16 << 20


class Parquet:
    needed_of, texts_of = staticmethod(batch_of), itemgetter(1)

    def __init__(self, request: Request) -> None:
        arrow = needs("pyarrow", "parquet")
        self.request, self._categories = request, arrow.array(request.tagger.categories, arrow.string())
        paths = list(map(request.tagger.path, request.tagger.categories)) if request.names else []
        self._named = {"name": arrow.array([path[-1] for path in paths]), "path": arrow.array(paths)} if paths else {}
        text, named = arrow.string(), [(name, column.type) for name, column in self._named.items()]
        scored = [("category", text), *named, ("score", arrow.float64())]
        more = [("region", text)] * request.tagger.has_regions + [("reasons", text)] * request.reasons
        lists = [("tags", scored + more), *((name, scored) for name in request.lists)]
        columns = [(name, arrow.list_(arrow.struct(fields))) for name, fields in lists]
        self._schema = arrow.schema([("id", text), *columns, ("revision", text)])

    def encode(self, batch: Batch, parts: list[Results]) -> Any:
        arrow, tags, others = needs("pyarrow", "parquet"), [], [list[Any]() for _ in self.request.lists]
        for part in parts:
            more = {"region": arrow.array(REGION_NAMES).take(part.marks.regions)} if part.marks else {}
            if part.trace:
                more["reasons"] = arrow.array(reasons_json(part), arrow.string())
            tags.append(self._lists(part.tags, more))
            for listed, rows in zip(others, self.request.lists_in(part), strict=True):
                listed.append(self._lists(rows, {}))
        lists = map(arrow.concat_arrays, (tags, *others))
        revisions = arrow.repeat(self.request.tagger.revision, len(batch[0]))
        return arrow.record_batch([list(map(str, batch[0])), *lists, revisions], self._schema)

    def _lists(self, rows: Tags | Scores, more: dict[str, Any]) -> Any:
        arrow = needs("pyarrow", "parquet")
        fields = {"category": self._categories.take(rows.categories)}
        fields |= {name: column.take(rows.categories) for name, column in self._named.items()}
        fields |= {"score": arrow.array(rows.scores)} | more
        return arrow.ListArray.from_arrays(rows.starts, arrow.StructArray.from_arrays(fields.values(), list(fields)))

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
