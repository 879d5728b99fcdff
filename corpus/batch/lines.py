"""Tags as JSON Lines."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise, repeat
from operator import itemgetter
from typing import IO

import numpy as np
import orjson

from ...dsl.engine.decide import Tags
from ...dsl.engine.regions import REGION_NAMES
from ...dsl.engine.scores import Scores
from ...dsl.tagging.results import Results
from .request import Batch, Request, batch_of, reasons_json

_REGIONS = np.array([f',"region":"{name}"'.encode() for name in REGION_NAMES], object)


class JsonLines:
    needed_of, texts_of = staticmethod(batch_of), itemgetter(1)

    def __init__(self, request: Request) -> None:
        self.request = request
        tagger = request.tagger
        named = ({"name": tagger.name(c), "path": tagger.path(c)} if request.names else {} for c in tagger.categories)
        heads = (orjson.dumps({"category": c, **more}) for c, more in zip(tagger.categories, named, strict=True))
        self._heads = np.array([head[:-1] + b',"score":' for head in heads], object)

    def encode(self, batch: Batch, parts: list[Results]) -> bytes:
        tags, others = [], [list[bytes]() for _ in self.request.lists]
        for part in parts:
            more = [_REGIONS[part.marks.regions].tolist()] if part.marks else []
            if part.trace:
                more.append([b',"reasons":' + each for each in reasons_json(part)])
            tags += self._lists(part.tags, more)
            for listed, rows in zip(others, self.request.lists_in(part), strict=True):
                listed += self._lists(rows, [])
        lists = "".join(f',"{name}":[%b]' for name in ("tags", *self.request.lists))
        line = f'{{"id":%b{lists},"revision":"{self.request.tagger.revision}"}}\n'.encode()
        return b"".join(map(line.__mod__, zip(map(orjson.dumps, batch[0]), tags, *others, strict=True)))

    def _lists(self, rows: Tags | Scores, more: list[list[bytes]]) -> list[bytes]:
        scores = orjson.dumps(rows.scores, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].split(b",")
        pieces = zip(self._heads[rows.categories].tolist(), scores, *more, repeat(b"}"), strict=False)
        tags = list(map(b"".join, pieces))
        return [b",".join(tags[start:end]) for start, end in pairwise(rows.starts.tolist())]

    @contextmanager
    def writer(self, file: IO[bytes]) -> Iterator[Callable[[bytes], object]]:
        yield lambda lines: (file.write(lines), file.flush())
