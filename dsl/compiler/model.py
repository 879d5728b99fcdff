"""A compiled rule set: the engine's tables, and the names that make their numbers readable."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import orjson

from ..engine.meaning import MeaningIndex
from ..engine.pipeline import Tables
from ..engine.positional import Positional
from ..folder.settings import Settings
from ..folder.taxonomy import Taxonomy
from ..language.postfix import rule_of
from ..language.syntax import Rule
from ..native.arrays import Array


class Pin(NamedTuple):
    """The sentence-embedding model of a vote by meaning."""

    name: str
    digest: str
    packed: Array  # uint8: the model itself, if it came in a bundle


class Places(NamedTuple):
    """Where each rule or cue is written."""

    texts: list[str]
    text: Array  # int32: an index into `texts`
    file: Array  # int32: an index into `Model.files`
    line: Array  # int32


@dataclass(frozen=True)
class Model:
    revision: str
    settings: Settings
    categories: list[str]
    names: list[str]
    stems: list[str]
    """The stems of symbols 1, 2, and so on."""
    patterns: list[str]
    """The wildcards and exact words of the symbols that follow the stems."""
    files: list[str]
    rules: Places
    written: list[str]
    """Each rule as JSON, with its lists filled in."""
    cues: Places
    tables: Tables
    positional: Positional
    fields: list[str]
    """The fields that rules name."""
    neighbour_ids: list[str]
    meaning: MeaningIndex
    encoder: Pin

    def rule(self, number: int) -> Rule:
        return rule_of(orjson.loads(self.written[number]))

    @cached_property
    def programs_or_terms(self) -> Array:
        """By term: itself, or the complement of the number of the positional program that it stands for."""
        numbers = np.arange(len(self.tables.automaton.failure), dtype=np.int32)
        numbers[self.positional.terms] = ~np.arange(len(self.positional.terms))
        return numbers

    @cached_property
    def lineage(self) -> Callable[[int], list[int]]:
        """Gives a category and all its ancestors."""
        taxonomy = self.taxonomy
        return lru_cache(1 << 16)(lambda category: sorted(taxonomy.with_ancestors([category])))

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def taxonomy(self) -> Taxonomy:
        starts, items = (array.tolist() for array in self.tables.hierarchy.parents)
        parents = tuple(tuple(items[start:end]) for start, end in pairwise(starts))
        return Taxonomy(tuple(self.categories), parents, tuple(self.names), ((),) * len(parents), ("",) * len(parents))
