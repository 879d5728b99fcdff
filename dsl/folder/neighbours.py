"""The neighbour index's file: after its stamp, a line of JSON with the settings, and one for each document."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from ..engine.neighbours import MOST_NEIGHBOURS
from ..errors import Diagnostic, InputError
from ..native.arrays import Array, Lists, lists_of, starts_of
from ..text.words import is_pattern, split_term
from .taxonomy import Taxonomy

NEIGHBOURS_FILE = "neighbours.index"
FORMAT = 1

_HEAVIEST, _LONGEST_TERM = 1_000_000, 100


class Neighbours(NamedTuple):
    k: int
    vote_weight: float
    ids: list[str]
    labels: Lists
    """By document: the categories that it was labelled with."""
    terms: list[str]
    """Folded, unstemmed words, with spaces between those of a phrase."""
    rows: Lists
    """By document: places in `terms`."""
    values: Array
    """Beside `rows.items`, in hundredths."""


def neighbours_text(neighbours: Neighbours, taxonomy: Taxonomy) -> str:
    """A document's terms are sorted, so that they do not spell its text."""
    texts = [orjson.dumps({"format": FORMAT, "k": neighbours.k, "vote_weight": neighbours.vote_weight})]
    (starts, terms), labels = neighbours.rows, neighbours.labels
    for identifier, (a, b), (c, d) in zip(neighbours.ids, pairwise(labels.starts), pairwise(starts), strict=True):
        row = {
            "id": identifier,
            "labels": [taxonomy.ids[category] for category in labels.items[a:b].tolist()],
            "terms": dict(
                sorted(
                    zip(
                        map(neighbours.terms.__getitem__, terms[c:d].tolist()),
                        neighbours.values[c:d].tolist(),
                        strict=True,
                    )
                )
            ),
        }
        texts.append(orjson.dumps(row))
    return b"\n".join([*texts, b""]).decode()


def parse_neighbours(text: str, path: Path, taxonomy: Taxonomy) -> Neighbours:
    """Labels that have left the taxonomy are passed over."""
    lines = ((line, row) for line, row in enumerate(text.split("\n"), 1) if row.strip() and not row.startswith("#"))
    ids, labels, rows, values, number = [], [], [], [], _Numbering()
    line, row = next(lines, (1, ""))
    try:
        header = orjson.loads(row)
        if header["format"] > FORMAT:
            message = f"this index has format {header['format']}; this taxorule reads format {FORMAT}"
            raise InputError(Diagnostic("format", message, str(path), line, fix="upgrade taxorule"))
        k, weight = header["k"], float(header["vote_weight"])
        _need(type(k) is int and 1 <= k <= MOST_NEIGHBOURS and 0 <= weight <= 1)
        for line, row in lines:  # noqa: B007
            document = orjson.loads(row)
            _need(type(document["id"]) is str and type(document["labels"]) is list)
            ids.append(document["id"])
            labels.append(sorted({taxonomy.number[each] for each in document["labels"] if each in taxonomy.number}))
            rows.append(np.fromiter(map(number.__getitem__, document["terms"]), np.int32))
            values.append(np.fromiter(document["terms"].values(), np.int32))
            _need(0 < values[-1].min(initial=1) <= values[-1].max(initial=1) <= _HEAVIEST)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        message, fix = "this line of the neighbour index is damaged", "restore the file, or train again"
        raise InputError(Diagnostic("neighbours", message, str(path), line, fix=fix)) from None
    matrix = Lists(starts_of(np.fromiter(map(len, rows), np.int64)), _joined(rows))
    return Neighbours(k, weight, ids, lists_of(labels), list(number), matrix, _joined(values))


class _Numbering(dict[str, int]):
    def __missing__(self, term: str) -> int:
        _need(0 < len(split_term(term)) <= _LONGEST_TERM and not any(map(is_pattern, term.split(" "))))
        self[term] = len(self)
        return self[term]


def _joined(arrays: Iterable[Array]) -> Array:
    return np.concatenate([np.zeros(0, np.int32), *arrays])


def _need(condition: bool) -> None:
    if not condition:
        raise ValueError
