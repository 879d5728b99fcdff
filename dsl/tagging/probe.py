"""Taggers that look into the engine: for loose expressions, and for the scores themselves."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import asdict, replace

import numpy as np

from ..compiler.compile import compile_rule_set, linked
from ..compiler.parts import Part
from ..folder.rule_set import RuleSet
from ..folder.settings import Settings
from ..folder.taxonomy import flat_taxonomy
from ..language.syntax import Block, Expression, Rule
from ..native.arrays import Array
from ..text.analysis import Analysis
from ..text.fields import Content
from .tagger import Tagger


def probe(expressions: Sequence[Expression], analysis: Analysis) -> Tagger:
    """A Tagger whose category number i, with that number for its id, is expression i."""
    blocks = [Block(f"{i:09}", rules=[Rule(expression)]) for i, expression in enumerate(expressions)]
    settings = Settings(**asdict(analysis))
    return Tagger(compile_rule_set(RuleSet(settings, flat_taxonomy(block.category for block in blocks), blocks)))


def matching_documents(expressions: Sequence[Expression], texts: Iterable[Content], analysis: Analysis) -> list[Array]:
    """For each expression, the sorted numbers of the documents on which it fires."""
    if not expressions:
        return []
    matrix = probe(expressions, analysis).score_matrix(texts).tocsc()
    return np.split(matrix.indices, matrix.indptr[1:-1])


def scorer_of(rule_set: RuleSet, part: Part) -> Tagger:
    """It tags every category that has a score, however low, and whatever the decision and the second level say."""
    if weights := deepcopy(rule_set.weights):
        weights.thresholds[:] = 0
    flat = replace(rule_set.settings, decision="flat")
    return Tagger(linked(replace(rule_set, settings=flat, weights=weights, neighbours=None), part))
