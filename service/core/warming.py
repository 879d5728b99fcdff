"""Compiles every kernel that a server can need into numba's cache. The Dockerfile runs this module."""

from dataclasses import replace

import numpy as np

from ...dsl import Tagger
from ...dsl.bundle.codec import dump_bundle, load_bundle
from ...dsl.compiler.compile import compile_rule_set
from ...dsl.engine.decide import Selection
from ...dsl.engine.meaning import FEATURES, Likeness, search
from ...dsl.folder.neighbours import Meaning, Neighbours
from ...dsl.folder.rule_set import RuleSet
from ...dsl.folder.settings import Settings
from ...dsl.folder.taxonomy import flat_taxonomy
from ...dsl.folder.weights import KINDS, default_weights
from ...dsl.language.syntax import Block, Rule, Term
from ...dsl.native.arrays import lists_of
from ...dsl.native.jit import stop_interpreting
from ...dsl.tagging.lexicon import Lexicon
from ...dsl.tagging.workspace import Workspace
from ...dsl.text.texts import encode
from ..config import Limits
from .answers import Answers
from .json_replies import JsonReplies


def compile_all() -> None:
    """Serve a tiny rule set of each kind: without a scorer, and with each scorer, slips and a second level."""
    stop_interpreting()
    JsonReplies()
    blocks, one = [Block("a", rules=[Rule(Term(("a", "b*"), "title"), 0.5)])], lists_of([[0]])
    rule_sets = [RuleSet(Settings(decision="first-match"), flat_taxonomy("a"), blocks)]
    for kind in KINDS.values():
        weights, index = default_weights(1, True, kind), Neighbours(1, 0.5, ["1"], one, ["a"], one, one.items + 1)
        weights.regions[:] = 0.5
        rule_sets.append(RuleSet(Settings(known_words="word\t1\n"), flat_taxonomy("a"), blocks, weights, index))
    for rule_set in rule_sets:
        Answers(Tagger(load_bundle(dump_bundle(rule_set), "")), Limits(*[1 << 20] * 6)).warm_up()
    _compile_vote_by_meaning(rule_sets[1])


def _compile_vote_by_meaning(gated: RuleSet) -> None:
    """Its kernels need no model, but only vectors."""
    assert gated.neighbours
    meaning = Meaning("", "", 0.001, np.zeros(len(FEATURES)), np.zeros(1), np.ones((1, 1), np.int8), np.zeros(1, int))
    model = compile_rule_set(replace(gated, neighbours=gated.neighbours._replace(meaning=meaning)))
    likeness = Likeness(np.zeros(1, np.int64), *search(np.ones((1, 1)), model.meaning))
    Workspace(model, Lexicon(model)).tag(next(encode([{"title": "a b"}])), Selection(top=1), True, lambda *_: likeness)


if __name__ == "__main__":
    compile_all()
