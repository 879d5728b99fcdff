"""Tags as JSON Lines."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import IO

import numpy as np
import orjson

from ...dsl.text.texts import Content
from .batches import Request, tag_columns


class JsonLines:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._heads = np.array(
            [b'{"category":%b,"score":' % orjson.dumps(c) for c in request.tagger.categories], object
        )

    def encode(self, batch: tuple[list[str | int], list[Content]]) -> bytes:
        tagged = tag_columns(self._request, batch[1])
        ends = [b"}"] * len(tagged.scores)
        if tagged.reasons:
            ends = [b',"reasons":%b}' % orjson.dumps(each) for each in tagged.reasons]
        scores = orjson.dumps(tagged.scores, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].split(b",")
        tags = list(map(b"".join, zip(self._heads[tagged.categories].tolist(), scores, ends, strict=False)))
        return b"".join(
            [
                b'{"id":%b,"tags":[%b]}\n' % (orjson.dumps(identifier), b",".join(tags[start:end]))
                for identifier, (start, end) in zip(batch[0], pairwise(tagged.starts.tolist()), strict=True)
            ]
        )

    @contextmanager
    def writer(self, file: IO[bytes]) -> Iterator[Callable[[bytes], object]]:
        yield lambda lines: (file.write(lines), file.flush())
