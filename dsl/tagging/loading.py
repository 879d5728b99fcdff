"""From RULES, in any of its forms, to a model or a bundle. Only rule files need lark."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..bundle.codec import dump_bundle, dump_model, load_bundle, open_bundle
from ..bundle.container import MAGIC
from ..compiler.model import Model
from ..errors import input_error
from ..folder.layout import is_rule_file
from ..folder.rule_set import RuleSet
from ..io.files import unreadable, write_atomically

if TYPE_CHECKING:
    from ..folder.project import Project


def load_model(path: Path) -> Model:
    data = _bundle_bytes(path)
    return _compiled(_project(path)) if data is None else load_bundle(data, str(path))


def load_rule_set(path: Path) -> RuleSet:
    return _project(path).rule_set() if _bundle_bytes(path) is None else load_both(path)[0]


def load_both(path: Path) -> tuple[RuleSet, Model]:
    if (data := _bundle_bytes(path)) is None:
        return (project := _project(path)).rule_set(), _compiled(project)
    model, source = open_bundle(data, str(path), afresh=True)
    assert source, "it was asked for"
    return source, model


def bundle_of(path: Path, with_source: bool = True) -> bytes:
    """A bundle whose tables are fit for this installation. It needs its source to be fit for any other."""
    if (data := _bundle_bytes(path)) is None:
        model = _compiled(project := _project(path))
        return dump_bundle(project.rule_set(), model) if with_source else dump_model(model)
    model, stale_source = open_bundle(data, str(path))
    return dump_bundle(stale_source, model) if stale_source else data


def _project(path: Path) -> "Project":
    from ..folder.project import Project

    return Project(path)


def _compiled(project: "Project") -> Model:
    from ..bundle.remembered import compile_project

    return compile_project(project)


def write_bundle(data: bytes, path: Path) -> None:
    """Only a bundle is overwritten, so that a slip of the hand costs nobody a rule file."""
    if path.exists():
        start = _bundle_bytes(path) if path.is_file() else None
        if start is None or not MAGIC.startswith(start[: len(MAGIC)]):
            fix = "name another file, such as rules.bundle"
            raise input_error("not-a-bundle", "this exists and is not a bundle", path, fix=fix)
    write_atomically(path, data)


def _bundle_bytes(path: Path) -> bytes | None:
    """A copy, not a map, since people overwrite files in place. None for rule files."""
    try:
        if path.is_dir():
            return None
        with path.open("rb") as file:
            start = file.peek(len(MAGIC))[: len(MAGIC)]
            if start == MAGIC:
                return file.read()
    except OSError as error:
        raise unreadable(path, error) from None
    return None if is_rule_file(path) else start
