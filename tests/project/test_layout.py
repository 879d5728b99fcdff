import ast
import re
import runpy
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
MAY_IMPORT = {
    "dsl": set(),
    "corpus": {"dsl"},
    "trainer": {"dsl", "corpus"},
    "service": {"dsl", "v1"},
    "workbench": {"dsl", "corpus", "trainer"},
    "v1": set(),
    "cli": set(),  # and all the others, lazily
}
ORDER = {
    "dsl": "errors native io text embedding language engine folder compiler bundle tagging tools exchange "
    "editing merging",
    "corpus": "parallel taxonomies documents words batch evaluation",
    "trainer": "options learned releases reading indexing learning fitting teaching methods steadying writing "
    "job estimator",
    "service": "config logs client core grpc http processes",
    "workbench": "indexed editing bench history advice web lsp",
}


def modules(top):
    folder = ROOT / SETUP["package-dir"][f"taxorule.{top}"]
    return [
        (".".join(["taxorule", top, *file.parent.relative_to(folder).parts]), file) for file in folder.rglob("*.py")
    ]


def imports(package, nodes):
    """The dotted parts, after `taxorule`, of each of our names that some statements import; and its line."""
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            source = "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else None
            for name in (
                f"{resolve_name(source, package)}.{each.name}" if source else each.name for each in node.names
            ):
                if name.startswith("taxorule."):
                    yield name.split(".")[1:], node.lineno


@pytest.mark.parametrize("top", MAY_IMPORT)
def test_imports_follow_the_layout(top):
    for package, file in modules(top):
        tree = ast.parse(file.read_text())
        for parts, line in imports(package, tree.body if top == "cli" else ast.walk(tree)):
            is_light = top == "cli" and parts[:2] == ["dsl", "errors"]
            assert is_light or parts[0] in {top, *MAY_IMPORT[top]}, f"{file}:{line}"


@pytest.mark.parametrize("top", ORDER)
def test_each_part_imports_only_those_before_it(top):
    order, folder, needs = ORDER[top].split(), ROOT / top, {}
    assert {each.stem for each in folder.glob("[a-z]*") if each.suffix == ".py" or each.is_dir()} == set(order)
    assert len(list(folder.glob("*.py"))) <= 5
    for package, file in modules(top):
        if file != folder / "__init__.py":
            own = file.relative_to(folder).with_suffix("").parts
            found = [
                parts[1:] for parts, _ in imports(package, ast.walk(ast.parse(file.read_text()))) if parts[0] == top
            ]
            assert {parts[0] for parts in found} <= set(order[: order.index(own[0]) + 1]), file
            needs[own] = {tuple(parts[:length]) for parts in found for length in (len(parts) - 1, len(parts))}
    TopologicalSorter(needs).prepare()


def test_the_workbench_asks_the_trainer_only_for_a_whole_job():
    used = {
        parts[1]
        for package, file in modules("workbench")
        for parts, _ in imports(package, ast.walk(ast.parse(file.read_text())))
        if parts[0] == "trainer"
    }
    assert used == {"job", "options"}


def test_errors_and_the_client_import_no_compiler():
    script = "import sys, taxorule.cli.main, taxorule.service; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_service_core_does_not_know_grpc():
    assert not [
        file for file in (ROOT / "service/core").glob("*.py") if re.search("import grpc|from grpc", file.read_text())
    ]


def test_every_package_is_shipped():
    assert {package for top in MAY_IMPORT for package, _ in modules(top)} == set(SETUP["packages"])


def test_generated_protobuf_code_is_current(tmp_path):
    runpy.run_path(ROOT / "protos/generate.py")["generate"](tmp_path)
    generated = list(tmp_path.rglob("*_pb2*"))
    assert len(generated) == 3
    for file in generated:
        assert file.read_text() == (ROOT / "protos" / file.relative_to(tmp_path)).read_text(), "run make protos"
