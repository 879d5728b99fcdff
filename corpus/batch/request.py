"""What a batch job asks of the tagger."""

from operator import methodcaller
from typing import Any, NamedTuple

import orjson

from ...dsl import Tagger
from ...dsl.engine.census import Census
from ...dsl.engine.decide import Selection
from ...dsl.engine.scores import Scores
from ...dsl.tagging.results import Results
from ...dsl.text.fields import Content
from ..documents.document import Document

Batch = tuple[list[str | int], list[Content]]
"""The ids and the contents of some documents."""


def batch_of(documents: list[Document]) -> Batch:
    """Two plain lists travel to another process far faster than the documents would."""
    return [document.id for document in documents], [document.content for document in documents]


class Request(NamedTuple):
    tagger: Tagger
    selection: Selection
    reasons: bool = False
    names: bool = False

    @property
    def lists(self) -> list[str]:
        """The names of the lists that each document gets beside its tags."""
        return ["boundary"] * self.selection.boundary + ["ranked"] * bool(self.selection.top)

    def lists_in(self, part: Results) -> list[Scores]:
        """Those lists, for one slice of the documents."""
        boundary = part.marks.boundary if part.marks and self.selection.boundary else None
        return [each for each in (boundary, part.ranked) if each]


def reasons_json(part: Results) -> list[bytes]:
    return [orjson.dumps(each, methodcaller("_asdict")) for each in part.reasons()]


def tag_batch(form: Any, batch: Any) -> tuple[Any, list[Census]]:
    """What a form of output makes of the batch that it needed; and how those documents fared."""
    request: Request = form.request
    parts = list(request.tagger.slices(form.texts_of(batch), request.selection._replace(census=True), request.reasons))
    return form.encode(batch, parts), [part.census for part in parts if part.census]
