"""The neighbour index's file: after its stamp, a line of JSON with the settings, and one for each document."""

from base64 import b64decode, b64encode
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from ..engine.meaning import FEATURES, NEAREST
from ..engine.neighbours import MOST_NEIGHBOURS
from ..errors import InputError, input_error
from ..native.arrays import Array, Lists, Numbering, list_of, lists_of, starts_of
from ..text.words import is_pattern, split_term
from .taxonomy import Taxonomy

NEIGHBOURS_FILE = "neighbours.index"
FORMAT = 2
"""An index of words has format 1, and one of vectors format 2."""

_HEAVIEST, _LONGEST_TERM = 1_000_000, 100


class Meaning(NamedTuple):
    """What a vote by meaning has in place of terms."""

    model: str
    digest: str
    least_doubt: float
    weights: Array
    mean: Array
    """Of the model's vectors. It has been taken off each."""
    vectors: Array
    """An int8 row for each example."""
    checksums: Array
    """Of each example's text; -1 for a name."""
    packed: Array = np.zeros(0, np.uint8)
    """The model itself, where the rule set came from a bundle."""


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
    meaning: Meaning | None = None


def neighbours_text(neighbours: Neighbours, taxonomy: Taxonomy) -> str:
    header, contents = _vectors_json(neighbours.meaning) if neighbours.meaning else _terms_json(neighbours)
    rows = (
        {"id": identifier, "labels": [taxonomy.ids[each] for each in list_of(neighbours.labels, i)], **content}
        for i, (identifier, content) in enumerate(zip(neighbours.ids, contents, strict=True))
    )
    return b"\n".join([orjson.dumps(header), *map(orjson.dumps, rows), b""]).decode()


def _terms_json(neighbours: Neighbours) -> tuple[dict[str, Any], Iterable[dict[str, Any]]]:
    """A document's terms are sorted, so that they do not spell its text."""
    (starts, terms), values, word = neighbours.rows, neighbours.values, neighbours.terms.__getitem__
    pairs = (zip(map(word, terms[a:b].tolist()), values[a:b].tolist(), strict=True) for a, b in pairwise(starts))
    header = {"format": 1, "k": neighbours.k, "vote_weight": neighbours.vote_weight}
    return header, ({"terms": dict(sorted(each))} for each in pairs)


def _vectors_json(meaning: Meaning) -> tuple[dict[str, Any], Iterable[dict[str, Any]]]:
    header = {"format": 2, "model": meaning.model, "digest": meaning.digest, "least_doubt": meaning.least_doubt}
    header |= {"weights": dict(zip(FEATURES, meaning.weights.tolist(), strict=True)), "mean": meaning.mean.tolist()}
    pairs = zip(meaning.checksums.tolist(), meaning.vectors, strict=True)
    return header, ({"checksum": checksum, "vector": b64encode(row.tobytes()).decode()} for checksum, row in pairs)


def parse_neighbours(text: str, path: Path, taxonomy: Taxonomy) -> Neighbours:
    """Labels that have left the taxonomy are passed over."""
    lines = ((line, row) for line, row in enumerate(text.split("\n"), 1) if row.strip() and not row.startswith("#"))
    ids, labels, rows, values, number = [], [], [], [], Numbering()
    vectors, checksums = [], []
    line, row = next(lines, (1, ""))
    try:
        header = orjson.loads(row)
        if header["format"] > FORMAT:
            message = f"this index has format {header['format']}; this taxorule reads format {FORMAT}"
            raise input_error("format", message, path, line, fix="upgrade taxorule")
        meaning = _meaning_of(header) if header["format"] == 2 else None
        k, weight = (NEAREST, 0.0) if meaning else (header["k"], float(header["vote_weight"]))
        _need(type(k) is int and 1 <= k <= MOST_NEIGHBOURS and 0 <= weight <= 1)
        for line, row in lines:  # noqa: B007
            document = orjson.loads(row)
            _need(type(document["id"]) is str and type(document["labels"]) is list)
            ids.append(document["id"])
            labels.append(sorted({taxonomy.number[each] for each in document["labels"] if each in taxonomy.number}))
            if meaning:
                vectors.append(np.frombuffer(b64decode(document["vector"], validate=True), np.int8))
                checksums.append(np.int64(document["checksum"]))
                _need(len(vectors[-1]) == len(meaning.mean))
                continue
            for term in (each for each in document["terms"] if each not in number):
                _need(0 < len(split_term(term)) <= _LONGEST_TERM and not any(map(is_pattern, term.split(" "))))
            rows.append(np.fromiter(map(number.__getitem__, document["terms"]), np.int32))
            values.append(np.fromiter(document["terms"].values(), np.int32))
            _need(0 < values[-1].min(initial=1) <= values[-1].max(initial=1) <= _HEAVIEST)
        _need(not meaning or any(labels))
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        message, fix = "this line of the neighbour index is damaged", "restore the file, or train again"
        raise input_error("neighbours", message, path, line, fix=fix) from None
    matrix = Lists(starts_of(np.fromiter(map(len, rows), np.int64)), _joined(rows))
    meaning = meaning and meaning._replace(vectors=np.array(vectors), checksums=np.array(checksums))
    return Neighbours(k, weight, ids, lists_of(labels), list(number), matrix, _joined(values), meaning)


def _meaning_of(header: dict[str, Any]) -> Meaning:
    """Without its examples."""
    weights, mean = np.array([header["weights"][name] for name in FEATURES], float), np.array(header["mean"], float)
    _need(type(header["model"]) is str and header["digest"].isalnum() and 0 < header["least_doubt"] <= 1)
    _need(mean.ndim == weights.ndim == 1 and len(mean) > 0 and np.abs(np.append(mean, weights)).max() < _HEAVIEST)
    return Meaning(header["model"], header["digest"], float(header["least_doubt"]), weights, mean, mean, mean)


def _joined(arrays: Iterable[Array]) -> Array:
    return np.concatenate([np.zeros(0, np.int32), *arrays])


def _need(condition: bool) -> None:
    if not condition:
        raise ValueError
