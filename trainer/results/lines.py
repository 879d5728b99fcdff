"""Tags as JSON Lines."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise, repeat
from typing import IO

import numpy as np
import orjson

from ...dsl.engine.regions import REGION_NAMES
from ...dsl.text.texts import Content
from .batches import Request, Tagged, tag_columns

_REGIONS = np.array([f',"region":"{name}"'.encode() for name in REGION_NAMES], object)


class JsonLines:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._heads = np.array(
            [b'{"category":%b,"score":' % orjson.dumps(c) for c in request.tagger.categories], object
        )

    def encode(self, batch: tuple[list[str | int], list[Content]]) -> bytes:
        tags, boundary = tag_columns(self._request, batch[1])
        columns = [map(orjson.dumps, batch[0]), *map(self._lists, filter(None, (tags, boundary)))]
        line = b'{"id":%b,"tags":[%b],"boundary":[%b]}\n' if boundary else b'{"id":%b,"tags":[%b]}\n'
        return b"".join(map(line.__mod__, zip(*columns, strict=True)))

    def _lists(self, tagged: Tagged) -> list[bytes]:
        scores = orjson.dumps(tagged.scores, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].split(b",")
        pieces = [self._heads[tagged.categories].tolist(), scores]
        if tagged.regions is not None:
            pieces.append(_REGIONS[tagged.regions].tolist())
        if tagged.reasons:
            pieces.append([b',"reasons":%b' % orjson.dumps(each) for each in tagged.reasons])
        tags = list(map(b"".join, zip(*pieces, repeat(b"}"), strict=False)))
        return [b",".join(tags[start:end]) for start, end in pairwise(tagged.starts.tolist())]

    @contextmanager
    def writer(self, file: IO[bytes]) -> Iterator[Callable[[bytes], object]]:
        yield lambda lines: (file.write(lines), file.flush())
