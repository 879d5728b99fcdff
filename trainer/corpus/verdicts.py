"""Reads the answers in a Prodigy export, where a row's label holds only if the annotator accepted it."""

from collections import defaultdict
from collections.abc import Iterator

from .document import Document

_ANSWERS = ("accept", "reject", "ignore")


def with_verdicts(documents: Iterator[Document], guesses: list[str]) -> Iterator[Document]:
    """From the first row that has an answer, the file is read whole, since a text has a row for each label."""
    for document in documents:
        row = document.row if isinstance(document.row, dict) else {}
        if row.get("answer") in _ANSWERS and (document.labels or "accept" in row):
            guesses.append("Prodigy's form, with only the labels that were accepted")
            yield from _judged([document, *documents])
        else:
            yield document


def _judged(documents: list[Document]) -> list[Document]:
    """Each text gets all that was accepted for it. It is in no category only if every label was rejected for it."""
    accepted, rejected = defaultdict[str, dict[str, None]](dict), defaultdict[str, set[str]](set)
    every, judged = set[str](), set[str]()
    for document in documents:
        row, text = document.row if isinstance(document.row, dict) else {}, repr(document.content)
        is_choice = isinstance(row.get("accept"), list)
        labels = list(map(str, row["accept"])) if is_choice else document.labels or ()
        every.update(labels)
        if row.get("answer", "accept") == "accept" and (is_choice or document.labels is not None):
            accepted[text] |= dict.fromkeys(labels)
            judged.add(text)
        elif row.get("answer") == "reject" and not is_choice:
            rejected[text].update(labels)
    judged.update(text for text, labels in rejected.items() if labels == every)
    texts = (repr(document.content) for document in documents)
    return [
        document._replace(labels=tuple(accepted[text]) if text in judged else None)
        for document, text in zip(documents, texts, strict=True)
    ]
