import ast
import runpy
import tomllib
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
MAY_IMPORT = {
    "dsl": set(),
    "trainer": {"dsl"},
    "service": {"dsl", "v1"},
    "v1": set(),
    "cli": set(),  # and all the others, lazily
}


def modules(top):
    folder = ROOT / SETUP["package-dir"][f"taxorule.{top}"]
    return [
        (".".join(["taxorule", top, *file.parent.relative_to(folder).parts]), file) for file in folder.rglob("*.py")
    ]


@pytest.mark.parametrize("top", MAY_IMPORT)
def test_imports_follow_the_layout(top):
    for package, file in modules(top):
        tree = ast.parse(file.read_text())
        for node in tree.body if top == "cli" else ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                source = "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else None
                names = [f"{resolve_name(source, package)}.{each.name}" if source else each.name for each in node.names]
                ours = {name.split(".")[1] for name in names if name.startswith("taxorule.")}
                assert ours <= {top, *MAY_IMPORT[top]}, f"{file}:{node.lineno}"


def test_every_package_is_shipped():
    assert {package for top in MAY_IMPORT for package, _ in modules(top)} == set(SETUP["packages"])


def test_generated_protobuf_code_is_current(tmp_path):
    runpy.run_path(ROOT / "protos/generate.py")["generate"](tmp_path)
    generated = list(tmp_path.rglob("*_pb2*"))
    assert len(generated) == 3
    for file in generated:
        assert file.read_text() == (ROOT / "protos" / file.relative_to(tmp_path)).read_text(), "run make protos"
