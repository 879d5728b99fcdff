"""The rule set inside a bundle, with its words unstemmed.

A bundle is compiled afresh from this where its tables were made by another stemmer or another engine.
"""

import zlib
from dataclasses import asdict
from typing import Any

import numpy as np
import orjson

from ..folder.rule_set import RuleSet
from ..folder.settings import Settings
from ..folder.taxonomy import Edge, build_taxonomy
from ..folder.weights import COLUMNS, default_weights
from ..language.syntax import And, Block, Call, Cue, Expression, Not, Or, Rule, Term, operands_of

_NAMES: dict[type, str] = {And: "and", Or: "or", Not: "not"}
_LARGEST_RATIO = 200  # of the JSON's size to the compressed size; real ones stay under 20


def settings_json(settings: Settings) -> dict[str, Any]:
    return asdict(settings) | {"training": {}}


def dump_source(rule_set: RuleSet) -> bytes:
    weights = rule_set.weights
    source = {
        "settings": settings_json(rule_set.settings),
        "taxonomy": [edge[:3] for edge in rule_set.taxonomy.edges()],
        "blocks": list(map(_block_json, rule_set.blocks)),
        "weights": weights and dict(zip(COLUMNS, weights.table[weights.seen].T.tolist(), strict=True)),
        "seen": weights and np.flatnonzero(weights.seen).tolist(),
    }
    text = orjson.dumps(source)
    compressed = zlib.compress(text, 1)
    return compressed if len(text) <= _LARGEST_RATIO * len(compressed) else zlib.compress(text, 0)


def load_source(data: memoryview) -> RuleSet:
    source = orjson.loads(zlib.decompressobj().decompress(data, _LARGEST_RATIO * len(data) + 1))
    taxonomy, weights = build_taxonomy([Edge(*edge) for edge in source["taxonomy"]], ""), None
    if source["weights"]:
        weights = default_weights(len(taxonomy.ids), False)
        weights.seen[source["seen"]] = True
        for name, column in source["weights"].items():
            weights.table[source["seen"], COLUMNS.index(name)] = column
    return RuleSet(Settings(**source["settings"]), taxonomy, list(map(_block, source["blocks"])), weights)


def _block_json(block: Block) -> list[Any]:
    rules = [[_postfix(rule.expression, []), *rule[1:]] for rule in block.rules]
    cues = [[" ".join(cue.term.words), cue.weight, cue.line] for cue in block.cues]
    return [block.category, block.file, block.line, rules, cues]


def _block(row: list[Any]) -> Block:
    category, file, line, rules, cues = row
    return Block(
        category,
        file,
        line,
        [Rule(_expression(steps), *rest) for steps, *rest in rules],
        [Cue(Term(tuple(words.split(" "))), *rest) for words, *rest in cues],
    )


def _postfix(expression: Expression, steps: list[Any]) -> list[Any]:
    """A flat list, since JSON libraries limit nesting: an operator follows its operands, and says how many they are."""
    if isinstance(expression, Term):
        words = " ".join(expression.words)
        steps.append(["term", words, *expression[1:]] if expression.field or expression.gaps else words)
        return steps
    for operand in operands_of(expression):
        _postfix(operand, steps)
    name, number = (
        (expression.name, expression.number) if isinstance(expression, Call) else (_NAMES[type(expression)], 0)
    )
    steps.append([name, len(operands_of(expression)), number])
    return steps


def _expression(steps: list[Any]) -> Expression:
    stack: list[Expression] = []
    for step in steps:
        name, *rest = ["term", step, "", ()] if isinstance(step, str) else step
        if name == "term":
            stack.append(Term(tuple(rest[0].split(" ")), rest[1], tuple(rest[2])))
            continue
        count, number = rest
        operands = tuple(stack[-count:])
        kind = {"and": And, "or": Or}.get(name)
        stack[-count:] = [Not(*operands) if name == "not" else kind(operands) if kind else Call(name, number, operands)]
    (expression,) = stack
    return expression
