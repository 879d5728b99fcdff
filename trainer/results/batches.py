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
    reasons: list[dict[str, Any]] | None


def tag_columns(request: Request, texts: list[Content]) -> Tagged:
    tagger, parts, reasons = request.tagger, [], []
    for tags, trace in tagger.slices(texts, request.selection, request.reasons):
        parts.append((np.diff(tags.starts), tags.categories, tags.scores))
        if trace:
            explainer = Explainer(tagger.model, tags, trace)
            reasons += (plain(each) for d in range(len(tags.starts) - 1) for each in explainer.reasons(d))
    counts, categories, scores = map(np.concatenate, zip(*parts, strict=True))
    return Tagged(starts_of(counts), categories, scores, reasons if request.reasons else None)
