"""What tagging gives. The Python API, the command line and the service all build their answers from `Results`."""

from collections.abc import Iterable
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from ..compiler.model import Model
from ..engine.census import Census
from ..engine.decide import Tags
from ..engine.regions import REGION_NAMES, Marks
from ..engine.scores import Scores
from .explaining import Trace
from .reasons import Reasons, reasons_of

_LEAST_SHARED = 500  # tags


class Tag(NamedTuple):
    """A category that a document was given."""

    category: str
    """The category's id."""
    score: float
    """From 0 to 1. With a trained scorer, it is the chance that the tag is right."""
    reasons: Reasons | None = None
    """The rules and cues behind the tag, if they were asked for."""
    region: str | None = None
    """`certain` or `boundary`; None where the rule set has no regions."""


_TAGS = repeat(Tag)


def tags_of(*columns: Iterable[Any]) -> list[Tag]:
    """From a column for each field, as far as the shortest goes."""
    return list(map(tuple.__new__, _TAGS, zip(*columns)))  # noqa: B905  # pyright: ignore[reportReturnType]


class Review(NamedTuple):
    """A document's tags, and the categories that a person might want to add."""

    tags: list[Tag]
    boundary: list[Tag]
    """The categories that were neither tagged nor ruled out, the best first. They have no region."""


class Results(NamedTuple):
    """The engine's arrays for one slice of documents."""

    model: Model
    tags: Tags
    marks: Marks | None
    """None where the rule set has no regions, or the caller wants none."""
    trace: Trace | None
    """None unless the caller asked for reasons."""
    ranked: Scores | None
    """None unless the caller asked for the likeliest labels."""
    census: Census | None = None
    """None unless the caller asked for it."""

    def reasons(self) -> list[Reasons]:
        """The reasons of each tag in turn, or none without a trace."""
        return reasons_of(self.model, self.tags, self.trace) if self.trace else []

    def tag_lists(self) -> list[list[Tag]]:
        """Each document's tags."""
        if len(self.tags.scores) >= _LEAST_SHARED and not (self.marks or self.trace):
            return self._shared_lists()
        regions = map(REGION_NAMES.__getitem__, self.marks.regions.tolist()) if self.marks else repeat(None)
        return self._lists(self.tags, self.reasons() or repeat(None), regions)

    def boundary_lists(self) -> list[list[Tag]]:
        """Each document's doubtful categories that were not tagged."""
        assert self.marks, "the boundary is refused where there are no regions"
        return self._lists(self.marks.boundary, repeat(None), repeat(None))

    def ranked_lists(self) -> list[list[Tag]]:
        """Each document's likeliest labels."""
        assert self.ranked, "they were asked for"
        return self._lists(self.ranked, repeat(None), repeat(None))

    def _shared_lists(self) -> list[list[Tag]]:
        """Equal tags share one object. Without a scorer most are equal, and making objects is most of the work."""
        (starts, categories, scores, _), places = self.tags, np.arange(len(self.tags.scores))
        last = np.empty(len(self.model.categories), np.int64)
        last[categories] = places
        like = np.where(scores[last[categories]] == scores, last[categories], places)
        own, tags = np.flatnonzero(like == places), np.empty(len(places), object)
        distinct = Scores(np.array([0, len(own)]), categories[own], scores[own])
        tags[own] = np.fromiter(self._lists(distinct, repeat(None), repeat(None))[0], object, len(own))
        listed = tags[like].tolist()
        return [listed[start:end] for start, end in pairwise(starts.tolist())]

    def _lists(self, rows: Tags | Scores, reasons: Iterable[Any], regions: Iterable[Any]) -> list[list[Tag]]:
        names = map(self.model.categories.__getitem__, rows.categories.tolist())
        tags = tags_of(names, rows.scores.tolist(), reasons, regions)
        return [tags[start:end] for start, end in pairwise(rows.starts.tolist())]
