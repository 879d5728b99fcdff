"""Runs loose expressions through the engine."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..compiler.compile import compile_rule_set
from ..folder.rule_set import RuleSet
from ..folder.settings import FORMAT, Settings
from ..folder.taxonomy import flat_taxonomy
from ..language.syntax import Block, Expression, Rule
from ..native.arrays import Array
from ..text.analysis import Analysis
from ..text.fields import Content
from .tagger import Tagger


def probe(expressions: Sequence[Expression], analysis: Analysis) -> Tagger:
    """A Tagger whose category number i, with that number for its id, is expression i."""
    blocks = [Block(f"{i:09}", rules=[Rule(expression)]) for i, expression in enumerate(expressions)]
    settings = Settings(
        format=FORMAT if analysis.parts_units else 2,
        language=analysis.language,
        stemming=analysis.stemming,
        synonyms=list(map(list, analysis.synonyms)),
        html=analysis.html,
        known_words=analysis.known_words,
    )
    return Tagger(compile_rule_set(RuleSet(settings, flat_taxonomy(block.category for block in blocks), blocks)))


def matching_documents(expressions: Sequence[Expression], texts: Iterable[Content], analysis: Analysis) -> list[Array]:
    """For each expression, the sorted numbers of the documents on which it fires."""
    if not expressions:
        return []
    matrix = probe(expressions, analysis).score_matrix(texts).tocsc()
    return np.split(matrix.indices, matrix.indptr[1:-1])
