"""Documents' labels as a matrix over the taxonomy."""

from collections.abc import Sequence
from typing import NamedTuple

from ...dsl.arrays import Lists, lists_of
from ...dsl.errors import Diagnostic, InputError, did_you_mean
from ...dsl.folder.taxonomy import Taxonomy
from .document import Document

_MOST_REPORTED = 20


class Labels(NamedTuple):
    """By document, sorted category numbers."""

    given: Lists
    true: Lists
    """The given categories and all their ancestors."""


def number_labels(documents: Sequence[Document], taxonomy: Taxonomy) -> Labels:
    """Raises InputError, naming the first use of each label that is not in the taxonomy."""
    numbered: dict[tuple[str, ...] | None, tuple[list[int], list[int]]] = {}
    unknown: dict[str, Document] = {}
    for document in documents:
        if document.labels not in numbered:
            labels = document.labels or ()
            for label in labels:
                if label not in taxonomy.number:
                    unknown.setdefault(label, document)
            given = {taxonomy.number[label] for label in labels if label not in unknown}
            numbered[document.labels] = sorted(given), sorted(taxonomy.with_ancestors(given))
    if unknown:
        faults = [_unknown(label, each, taxonomy) for label, each in list(unknown.items())[:_MOST_REPORTED]]
        if len(unknown) > _MOST_REPORTED:
            faults.append(Diagnostic("unknown-label", f"{len(unknown) - _MOST_REPORTED} more labels are unknown"))
        raise InputError(*faults)
    return Labels(*(lists_of([numbered[document.labels][i] for document in documents]) for i in (0, 1)))


def _unknown(label: str, document: Document, taxonomy: Taxonomy) -> Diagnostic:
    fix = did_you_mean(label, taxonomy.ids, "add it to the taxonomy")
    return Diagnostic("unknown-label", f'"{label}" is not in the taxonomy', document.file, document.line, fix=fix)
