"""The rule set inside a bundle, with its words unstemmed.

A bundle is compiled afresh from this where its tables were made by another stemmer or another engine.
"""

import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from ..folder.formats import migrate_blocks, migrated_settings, migrated_source
from ..folder.neighbours import NEIGHBOURS_FILE, neighbours_text, parse_neighbours
from ..folder.rule_set import RuleSet
from ..folder.settings import BY_FORMAT, Settings
from ..folder.taxonomy import Edge, build_taxonomy
from ..folder.weights import KINDS, default_weights
from ..language.postfix import postfix, rule_of, rule_row, term_of
from ..language.syntax import Block, Cue
from ..native.arrays import Array

_LARGEST_RATIO = 200  # of the JSON's size to the compressed size; real ones stay under 20


def settings_json(settings: Settings) -> dict[str, Any]:
    return {name: value for name, value in asdict(settings).items() if name not in BY_FORMAT} | {"training": {}}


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


def load_source(data: memoryview, encoder: Array, number: int) -> RuleSet:
    """`encoder` is the packed model of a vote by meaning, or nothing. `number` is that of the bundle's format."""
    source = orjson.loads(zlib.decompressobj().decompress(data, _LARGEST_RATIO * len(data) + 1))
    source = migrated_source(source, number)
    taxonomy, weights = build_taxonomy([Edge(*edge) for edge in source["taxonomy"]], ""), None
    if source["weights"]:
        weights = default_weights(len(taxonomy.ids), False, KINDS[source["kind"]])
        weights.seen[source["seen"]] = True
        weights.fitted[source["seen"]] = source["fitted"]
        for name, column in source["weights"].items():
            weights.table[source["seen"], weights.kind.columns.index(name)] = column
    neighbours = parse_neighbours(text, Path(NEIGHBOURS_FILE), taxonomy) if (text := source["neighbours"]) else None
    if neighbours and neighbours.meaning:
        neighbours = neighbours._replace(meaning=neighbours.meaning._replace(packed=encoder))
    settings, blocks = Settings(**migrated_settings(source["settings"])), list(map(_block, source["blocks"]))
    migrate_blocks(blocks, number, settings.language)
    return RuleSet(settings, taxonomy, blocks, weights, neighbours)


def _block_json(block: Block) -> list[Any]:
    rules = list(map(rule_row, block.rules))
    cues = [[postfix(cue.term, [])[0], *cue[1:]] for cue in block.cues]
    return [block.category, block.file, block.line, rules, cues, block.is_generated]


def _block(row: list[Any]) -> Block:
    category, file, line, rules, cues, is_generated = row
    cues = [Cue(term_of(step), *rest) for step, *rest in cues]
    return Block(category, file, line, list(map(rule_of, rules)), cues, is_generated=is_generated)
