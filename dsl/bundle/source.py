"""The rule set inside a bundle, with its words unstemmed.

A bundle is compiled afresh from this where its tables were made by another stemmer or another engine.
"""

import contextlib
import re
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from ..errors import InputError
from ..folder.neighbours import NEIGHBOURS_FILE, neighbours_text, parse_neighbours
from ..folder.rule_set import RuleSet
from ..folder.settings import Settings
from ..folder.taxonomy import Edge, build_taxonomy
from ..folder.weights import ADDITIVE, KINDS, default_weights
from ..language.postfix import postfix, rule_of, rule_row, stored_term, term_of
from ..language.printer import term_text
from ..language.syntax import Block, Cue, Expression, ListName, Rule, Term, operands_of, parts_of, with_operands
from ..native.arrays import Array

_LARGEST_RATIO = 200  # of the JSON's size to the compressed size; real ones stay under 20


def settings_json(settings: Settings) -> dict[str, Any]:
    return asdict(settings) | {"training": {}}


def dump_source(rule_set: RuleSet) -> bytes:
    weights = rule_set.weights
    source = {
        "settings": settings_json(rule_set.settings),
        "taxonomy": [edge[:3] for edge in rule_set.taxonomy.edges()],
        "blocks": list(map(_block_json, rule_set.blocks)),
        "kind": weights and weights.kind.name,
        "weights": weights and dict(zip(weights.kind.columns, weights.table[weights.seen].T.tolist(), strict=True)),
        "fitted": weights and weights.fitted[weights.seen].tolist(),
        "seen": weights and np.flatnonzero(weights.seen).tolist(),
        "neighbours": rule_set.neighbours and neighbours_text(rule_set.neighbours, rule_set.taxonomy),
    }
    text = orjson.dumps(source)
    compressed = zlib.compress(text, 1)
    return compressed if len(text) <= _LARGEST_RATIO * len(compressed) else zlib.compress(text, 0)


def load_source(data: memoryview, encoder: Array) -> RuleSet:
    """`encoder` is the packed model of a vote by meaning, or nothing."""
    source = orjson.loads(zlib.decompressobj().decompress(data, _LARGEST_RATIO * len(data) + 1))
    taxonomy, weights = build_taxonomy([Edge(*edge) for edge in source["taxonomy"]], ""), None
    if source["weights"]:
        weights = default_weights(len(taxonomy.ids), False, KINDS[source.get("kind", ADDITIVE.name)])
        weights.seen[source["seen"]] = True
        weights.fitted[source["seen"]] = source.get("fitted", "")
        for name, column in source["weights"].items():
            weights.table[source["seen"], weights.kind.columns.index(name)] = column
    neighbours = parse_neighbours(text, Path(NEIGHBOURS_FILE), taxonomy) if (text := source.get("neighbours")) else None
    if neighbours and neighbours.meaning:
        neighbours = neighbours._replace(meaning=neighbours.meaning._replace(packed=encoder))
    settings, blocks = Settings(**source["settings"]), list(map(_block, source["blocks"]))
    for block in () if "html" in source["settings"] else blocks:  # format 1, whose words were cut otherwise
        block.rules = [rule._replace(expression=_read_again(rule, settings.language)) for rule in block.rules]
        block.cues = [cue._replace(term=stored_term(" ".join(cue.term.words))) for cue in block.cues]
    return RuleSet(settings, taxonomy, blocks, weights, neighbours)


def _read_again(rule: Rule, language: str) -> Expression:
    """A rule is read from its text, unless that names a list, which a bundle does not have."""
    if not rule.text.isascii() or re.search("[.,']", rule.text) or language == "turkish":
        from ..language.parser import parse

        with contextlib.suppress(InputError):
            expression = parse(f"category x\n({rule.text})", "", language)[1].value.expression
            if not any(isinstance(part, ListName) for part in parts_of(expression)):
                return expression
    return _cut_again(rule.expression)


def _cut_again(expression: Expression) -> Expression:
    if not isinstance(expression, Term):
        return with_operands(expression, list(map(_cut_again, operands_of(expression))))
    if expression.gaps:
        from ..language.lexemes import read_term

        return read_term(term_text(expression))._replace(field=expression.field)
    if any("*" in word or "?" in word for word in expression.words):
        return expression
    return stored_term(" ".join(expression.words))._replace(field=expression.field)


def _block_json(block: Block) -> list[Any]:
    rules = list(map(rule_row, block.rules))
    cues = [[postfix(cue.term, [])[0], *cue[1:]] for cue in block.cues]
    return [block.category, block.file, block.line, rules, cues, block.is_generated]


def _block(row: list[Any]) -> Block:
    category, file, line, rules, cues, *more = row
    return Block(
        category,
        file,
        line,
        list(map(rule_of, rules)),
        [Cue(term_of(step), *rest) for step, *rest in cues],
        is_generated=any(more),
    )
