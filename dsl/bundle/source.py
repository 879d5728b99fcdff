"""The rule set inside a bundle, with its words unstemmed.

A bundle is compiled afresh from this where its tables were made by another stemmer or another engine.
"""

import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from ..folder.neighbours import NEIGHBOURS_FILE, neighbours_text, parse_neighbours
from ..folder.rule_set import RuleSet
from ..folder.settings import Settings
from ..folder.taxonomy import Edge, build_taxonomy
from ..folder.weights import ADDITIVE, KINDS, default_weights
from ..language.postfix import expression_of, plain_term, postfix
from ..language.syntax import Block, Cue, Rule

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
        "seen": weights and np.flatnonzero(weights.seen).tolist(),
        "neighbours": rule_set.neighbours and neighbours_text(rule_set.neighbours, rule_set.taxonomy),
    }
    text = orjson.dumps(source)
    compressed = zlib.compress(text, 1)
    return compressed if len(text) <= _LARGEST_RATIO * len(compressed) else zlib.compress(text, 0)


def load_source(data: memoryview) -> RuleSet:
    source = orjson.loads(zlib.decompressobj().decompress(data, _LARGEST_RATIO * len(data) + 1))
    taxonomy, weights = build_taxonomy([Edge(*edge) for edge in source["taxonomy"]], ""), None
    if source["weights"]:
        weights = default_weights(len(taxonomy.ids), False, KINDS[source.get("kind", ADDITIVE.name)])
        weights.seen[source["seen"]] = True
        for name, column in source["weights"].items():
            weights.table[source["seen"], weights.kind.columns.index(name)] = column
    neighbours = parse_neighbours(text, Path(NEIGHBOURS_FILE), taxonomy) if (text := source.get("neighbours")) else None
    return RuleSet(Settings(**source["settings"]), taxonomy, list(map(_block, source["blocks"])), weights, neighbours)


def _block_json(block: Block) -> list[Any]:
    rules = [[postfix(rule.expression, []), *rule[1:]] for rule in block.rules]
    cues = [[" ".join(cue.term.words), *cue[1:]] for cue in block.cues]
    return [block.category, block.file, block.line, rules, cues]


def _block(row: list[Any]) -> Block:
    category, file, line, rules, cues = row
    return Block(
        category,
        file,
        line,
        [Rule(expression_of(steps), *rest) for steps, *rest in rules],
        [Cue(plain_term(words), *rest) for words, *rest in cues],
    )
