"""Compiles the kernels that a training needs last, on a second core, while the training compiles the others."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ...dsl.compiler.compile import compile_rule_set
from ...dsl.engine.decide import Selection, decide, deciding_with
from ...dsl.engine.pipeline import Engine
from ...dsl.engine.ranking import rank
from ...dsl.folder.rule_set import RuleSet
from ...dsl.folder.settings import Settings
from ...dsl.folder.taxonomy import flat_taxonomy
from ...dsl.folder.weights import GATED, default_weights
from ...dsl.native.arrays import lists_of
from ...dsl.native.jit import is_cached, stop_interpreting
from ..learning.svm import learn_cues


@contextmanager
def compiling_ahead(jobs: int) -> Iterator[None]:
    if jobs < 2 or is_cached(learn_cues):
        yield
        return
    with subprocess.Popen([sys.executable, "-P", "-m", __name__], stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


if __name__ == "__main__":
    stop_interpreting()
    model = compile_rule_set(RuleSet(Settings(), flat_taxonomy("a"), [], default_weights(1, True, GATED)))
    tables, counts = model.tables, np.zeros(0, np.int32)
    _, _, overrides, scores, _ = Engine(tables, True).score(lists_of([[]]), np.zeros(0), counts, np.ones(1, np.int32))
    deciding = deciding_with(tables.decider, tables.hierarchy)
    decide(scores, overrides, Selection(), deciding)
    rank(scores, scores, overrides, np.ones(1), 1, deciding)
