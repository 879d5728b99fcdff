"""Tags a batch of documents into columns, without a Python object for each tag."""

from typing import Any, NamedTuple

import numpy as np

from ...dsl import Tagger
from ...dsl.arrays import Array, starts_of
from ...dsl.engine.decide import Selection
from ...dsl.reasons import Explainer, plain
from ...dsl.text.texts import Content


class Request(NamedTuple):
    tagger: Tagger
    selection: Selection
    reasons: bool = False


class Tagged(NamedTuple):
    """Document d has the tags `starts[d] : starts[d + 1]`."""

    starts: Array
    categories: Array
    scores: Array
    regions: Array | None = None
    reasons: list[dict[str, Any]] | None = None


class Columns(NamedTuple):
    tags: Tagged
    boundary: Tagged | None


def tag_columns(request: Request, texts: list[Content]) -> Columns:
    tags, marks, reasons = [], [], []
    for found in request.tagger.slices(texts, request.selection, request.reasons):
        tags.append(found.tags[:3])
        marks += filter(None, [found.marks])
        if found.trace:
            explainer = Explainer(request.tagger.model, found.tags, found.trace)
            reasons += (plain(each) for d in range(len(found.tags.starts) - 1) for each in explainer.reasons(d))
    regions = np.concatenate([each.regions for each in marks]) if marks else None
    boundary = Tagged(*_joined([each.boundary for each in marks])) if request.selection.boundary else None
    return Columns(Tagged(*_joined(tags), regions, reasons if request.reasons else None), boundary)


def _joined(parts: list[Any]) -> tuple[Array, Array, Array]:
    starts, categories, scores = zip(*parts, strict=True)
    return starts_of(np.concatenate(list(map(np.diff, starts)))), np.concatenate(categories), np.concatenate(scores)
