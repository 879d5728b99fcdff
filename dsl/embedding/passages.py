"""The part of a document that a model reads."""

from collections.abc import Iterable

from ..native.arrays import Array
from ..text.markup import without_markup
from ..text.texts import Texts
from .encoder import MOST_TOKENS

MOST_CHARACTERS = 16 * MOST_TOKENS


def passage_of(fields: Iterable[str], is_html: bool) -> str:
    """The shortest field comes first, so that a title is never cut off."""
    shown = (" ".join(without_markup(field).split()) if is_html else field for field in fields)
    return "\n".join(sorted(filter(None, shown), key=lambda field: (len(field), field)))[:MOST_CHARACTERS]


def passages_in(texts: Texts, documents: Array, is_html: bool) -> list[str]:
    starts = texts.fields.starts if texts.fields else range(len(texts.spans) + 1)
    spans = (texts.spans[starts[d] : starts[d + 1]].tolist() for d in documents.tolist())
    return [passage_of((str(texts.data[a:b].data, "utf-8") for a, b in each), is_html) for each in spans]
