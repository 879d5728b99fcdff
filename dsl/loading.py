"""From RULES, in any of its forms, to a model."""

from pathlib import Path

from .compiler.compile import compile_rule_set
from .model import Model


def load_model(path: Path) -> Model:
    from .folder.reader import read_rule_set

    return compile_rule_set(read_rule_set(path))
