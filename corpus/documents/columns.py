"""Which columns of a table, or keys of an object, hold a document's text, labels and id."""

import re
from typing import NamedTuple

TEXT_NAMES = (
    *("text", "content", "body", "document", "abstract", "description"),
    *("message", "comment", "review", "sentence"),
)
TITLE_NAMES = ("title", "headline")
LABEL_NAMES = (
    *("labels", "label", "categories", "category", "classes", "class"),
    *("tags", "tag", "topics", "topic", "target", "subjects", "subjecturis"),
)
ID_NAMES = ("id", "docid", "documentid", "key")

_PROSE = re.compile(r"[^\W\d][,.]? [^\W\d]|[\u3040-\u9fff]{8}")
TAG_COLUMNS = ("categories", "names", "scores")  # which `tag` adds to a table


class Columns(NamedTuple):
    """The columns that a person named. Others are found by their usual names."""

    texts: tuple[str, ...] = ()
    labels: str | None = None
    id: str | None = None
    fields: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    separator: str | None = None
    """Between several labels in a cell."""
    needs_labels: bool = True
    """False for a command that only tags, which need not tell which column has the labels."""
    counts_rejections: bool = False
    """Whether a proposal that was only answered "no" stands for an unknown label, as it must in an audit."""


def is_prose(value: object) -> bool:
    """Whether a value has several words, and so might be a document's text."""
    return isinstance(value, str) and bool(_PROSE.search(value))
