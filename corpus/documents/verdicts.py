"""Reads the answers in a Prodigy export, where a row's label holds only if the annotator accepted it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from .document import Document

_ANSWERS = ("accept", "reject", "ignore")


def with_verdicts(documents: Iterator[Document], guesses: list[str]) -> Iterator[Document]:
    """A file whose first row has an answer is read whole, since a text has a row for each label and annotator."""
    for first in islice(documents, 1):
        if _cells(first).get("answer") in _ANSWERS and (first.labels or "accept" in _cells(first)):
            guesses.append("Prodigy's form, with only the labels that were accepted")
            yield from _judged([first, *documents])
        else:
            yield first
    yield from documents


def _cells(document: Document) -> dict[str, Any]:
    row = document.row or {}
    return row if isinstance(row, dict) else dict(zip(map(str.lower, row.titles), row.cells, strict=False))


def _judged(documents: list[Document]) -> Iterator[Document]:
    """A text gets the labels that were accepted for it oftener than rejected.

    It is in no category if nothing was chosen for it, or if every label was rejected. Otherwise it is unlabelled.
    """
    votes, every, chosen = defaultdict[str, Counter[str]](Counter), set[str](), set[str]()
    for document in documents:
        row, text = _cells(document), repr(document.content)
        is_choice, answer = isinstance(row.get("accept"), list), row.get("answer") or "accept"
        every.update(labels := list(map(str, row["accept"])) if is_choice else document.labels or ())
        if answer == "accept":
            votes[text].update(labels)
            chosen.update([text] * (is_choice or document.labels == ()))
        elif answer == "reject" and not is_choice:
            votes[text].subtract(labels)
    for document in documents:
        own = votes[text := repr(document.content)]
        is_judged = +own or text in chosen or (-own).keys() == every
        yield document._replace(labels=tuple(+own) if is_judged else None)
