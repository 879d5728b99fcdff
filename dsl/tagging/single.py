"""Tags one text in one call of a kernel. Going from stage to stage through Python would cost more than the work."""

from itertools import repeat
from typing import Any

import numpy as np

from ..engine.decide import Selection
from ..engine.pipeline import Stages, tag_straight
from ..engine.regions import REGION_NAMES
from ..native.arrays import Array
from ..native.jit import Held, hold, hold_later, kernel, quick_kernel
from ..text.scanner import ANALYSED, ANALYSED_BYTES, NUMBERS, PADDING, SPELLING_BYTES, scan
from ..text.sieve import sift
from ..text.word_table import CLASSES, WordTable
from .results import Tag, tags_of

_PADDING, _BYTE, _NONES = bytes(PADDING), np.dtype(np.uint8), repeat(None)
_STOPPED = -1


class Single:
    """It holds for as long as the table's chunks and the stages' symbols are the same objects."""

    def __init__(self, table: WordTable, stages: Stages, categories: list[str], has_regions: bool) -> None:
        found = np.zeros(len(categories), np.int32), np.zeros(len(categories)), np.zeros(len(categories), np.uint8)
        self._held = hold_later((table.held, CLASSES, table.sieve, stages, found), _holder)
        self._categories, self._scores, self._regions = (each.data for each in found)
        self._name_of, self._has_regions = categories.__getitem__, has_regions

    def tag(self, text: bytes, min_score: float, most_specific: bool) -> list[Tag] | None:
        """None if the word table must first take the text in."""
        count = _tag(np.frombuffer(text + _PADDING, _BYTE), min_score, most_specific, self._held)
        if count <= 0:
            return None if count else []
        regions = map(REGION_NAMES.__getitem__, self._regions) if self._has_regions else _NONES
        return tags_of(map(self._name_of, self._categories[:count]), self._scores, _NONES, regions)


@kernel
def _holder(tables: Any) -> Held[Any]:
    return hold(tables)


@quick_kernel
def _tag(data: Array, min_score: float, most_specific: bool, held: Held[Any]) -> int:
    """Gives the number of tags, which it leaves in the held arrays."""
    chunks, classes, sieve, stages, (categories, scores, regions) = held.value
    spans, counters = np.zeros((1, 2), np.int64), chunks.value.counters
    spans[0, 1] = len(data) - PADDING
    status, starts, numbers = scan(data, spans, chunks, classes)
    if status != counters[ANALYSED]:
        new = chunks.value.spellings[counters[ANALYSED_BYTES] : counters[SPELLING_BYTES]]
        if not 0 <= status <= len(stages.matcher.value[0].stem) or len(sift(new, sieve, 0)[1]):
            return _STOPPED
        counters[ANALYSED], counters[ANALYSED_BYTES] = counters[NUMBERS], counters[SPELLING_BYTES]
    selection = Selection(min_score, most_specific, True, True, False, 0, -1, False)
    tags, marks = tag_straight((starts, numbers), selection, stages, stages.gated, stages.plain)
    for i in range(len(tags[1])):
        categories[i], scores[i], regions[i] = tags[1][i], tags[2][i], marks[i] if len(marks) else 0
    return len(tags[1])
