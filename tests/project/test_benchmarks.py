"""The benchmarks are too slow to run here, so this only holds their imports to the code."""

import ast
from pathlib import Path

import pytest

BENCHMARKS = sorted((Path(__file__).parents[2] / "benchmarks").glob("[a-z]*.py"))


@pytest.mark.parametrize("file", BENCHMARKS, ids=lambda file: file.stem)
def test_a_benchmark_imports_only_names_that_exist(file):
    imports = (each for each in ast.walk(ast.parse(file.read_text())) if isinstance(each, ast.ImportFrom))
    for each in (each for each in imports if each.module.startswith(("taxorule.", "tests."))):
        names = [alias.name for alias in each.names]
        module = __import__(each.module, fromlist=names)  # which also loads those that are modules
        assert [name for name in names if not hasattr(module, name)] == []
