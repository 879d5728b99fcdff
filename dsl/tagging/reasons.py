"""Why a document has a tag."""

from itertools import pairwise, repeat
from typing import Any, NamedTuple, TypeVar

from ..compiler.model import Model, Places
from ..engine.decide import Tags
from ..engine.evidence import EVIDENCE
from ..native.arrays import Array, Lists
from .explaining import NO_ROW, Trace, explain_tags

T = TypeVar("T")


class Span(NamedTuple):
    """Characters `start` to `end` of one of the document's fields, as it was given."""

    field: str
    start: int
    end: int


class FiredRule(NamedTuple):
    """A rule that fired, as it is written and where. `file` is relative to the rule folder."""

    text: str
    file: str
    line: int
    confidence: float | None
    """None for a decisive rule."""
    spans: list[Span]
    """Where the terms are that it asks for."""
    category: str


class CueHit(NamedTuple):
    """A cue that the document holds, and what it added to the category's log-odds."""

    term: str
    file: str
    line: int
    log_odds: float
    spans: list[Span]


class LogOdds(NamedTuple):
    """Parts that add up to the log-odds of a category's own score."""

    bias: float
    rules: float
    cues: float
    hierarchy: float


class Neighbour(NamedTuple):
    """A training document that voted, or in a vote by meaning also a category's name."""

    id: str
    similarity: float
    in_category: bool


class Slip(NamedTuple):
    """An unknown word, and the known one that it was read as."""

    typed: str
    read_as: str
    span: Span


class Reasons(NamedTuple):
    """Why a document has a tag."""

    rules: list[FiredRule]
    """The category's own rules that fired. Where rules are in charge, its descendants' follow: they propose it too."""
    cues: list[CueHit]
    """The cues that counted, the strongest first. They add up to `log_odds.cues`."""
    log_odds: LogOdds | None
    """None where the scorer had no say: it has not seen the category, or a decisive rule fired."""
    lifted_by: str | None
    """The descendant that brought this tag, or raised its score."""
    neighbours: list[Neighbour]
    """The training documents that the second level asked, the nearest first."""
    slips: list[Slip]
    """The slips of the keyboard among the words that these rules and cues matched."""
    before_vote: float | None
    """The category's own score at the first level; None unless neighbours voted on it."""


def plain(value: Any) -> Any:
    """Reasons, or a part of them, as the dicts and lists that JSON and protobuf take."""
    if isinstance(value, tuple):
        return {name: plain(part) for name, part in zip(getattr(value, "_fields", ()), value, strict=True)}
    return list(map(plain, value)) if isinstance(value, list) else value


def reasons_of(model: Model, tags: Tags, trace: Trace) -> list[Reasons]:
    """The reasons of each of a slice's tags in turn. The categories in `tags` need not have been tagged."""
    why, sources, names = explain_tags(model, tags, trace), model.tables.sources, model.categories
    fields, starts, ends = trace.matches.spans.T.tolist()
    spans = _made(Span, map(trace.matches.fields.__getitem__, fields), starts, ends)
    pairs = zip(sources.rule_kind[why.rules].tolist(), sources.rule_confidence[why.rules].tolist(), strict=True)
    confidences = [confidence if kind == EVIDENCE else None for kind, confidence in pairs]
    owners = map(names.__getitem__, sources.rule_category[why.rules].tolist())
    written = _written(model, model.rules, why.rules)
    rules = _made(FiredRule, *written, confidences, _lists(spans, why.rule_spans), owners)
    written = _written(model, model.cues, why.cues.items)
    cues = _made(CueHit, *written, why.cue_log_odds.tolist(), _lists(spans, why.cue_spans))
    log_odds = zip(why.log_odds.tolist(), why.is_weighed.tolist(), strict=True)
    lifts = zip(tags.categories.tolist(), tags.origins.tolist(), strict=True)
    places = spans[len(spans) - len(trace.matches.slips) :]
    slips = [Slip(*words, span) for words, span in zip(trace.matches.slips, places, strict=True)]
    rows, first_level = why.rows.tolist(), trace.told.scoring.scores.scores
    neighbours = [_neighbours(model, trace, row) for row in rows]
    return _made(
        Reasons,
        _lists(rules, why.shown),
        [cues[start:end] for start, end in pairwise(why.cues.starts.tolist())],
        [LogOdds(*parts) if is_weighed else None for parts, is_weighed in log_odds],
        [None if origin == category else names[origin] for category, origin in lifts],
        neighbours,
        _lists(slips, why.slips),
        [float(first_level[row]) if each else None for row, each in zip(rows, neighbours, strict=True)],
    )


def _made(kind: type[T], *columns: Any) -> list[T]:
    """Named tuples from their columns, without a call in Python for each."""
    make: Any = tuple.__new__
    return list(map(make, repeat(kind), zip(*columns, strict=True)))


def _lists(objects: list[T], lists: Lists) -> list[list[T]]:
    items = list(map(objects.__getitem__, lists.items.tolist()))
    return [items[start:end] for start, end in pairwise(lists.starts.tolist())]


def _written(model: Model, places: Places, rows: Array) -> tuple[Any, ...]:
    """The texts, the files and the lines of some rules or cues."""
    texts, files, lines = (column[rows].tolist() for column in (places.text, places.file, places.line))
    return map(places.texts.__getitem__, texts), map(model.files.__getitem__, files), lines


def _neighbours(model: Model, trace: Trace, row: int) -> list[Neighbour]:
    starts, *columns = trace.told.voters
    if row == NO_ROW or not len(starts):
        return []
    documents, *rest = (column[starts[row] : starts[row + 1]].tolist() for column in columns)
    return list(map(Neighbour, map(model.neighbour_ids.__getitem__, documents), *rest))
