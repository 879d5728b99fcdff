"""From RULES, in any of its forms, to a model or a bundle. Only rule files need lark."""

from pathlib import Path

from ..bundle.codec import dump_bundle, load_bundle, open_bundle
from ..bundle.container import MAGIC
from ..compiler.compile import compile_rule_set
from ..compiler.model import Model
from ..errors import Diagnostic, InputError
from ..folder.layout import is_rule_file
from ..folder.rule_set import RuleSet
from ..io.files import unreadable, write_atomically


def load_model(path: Path) -> Model:
    data = _bundle_bytes(path)
    return compile_rule_set(_read_files(path)) if data is None else load_bundle(data, str(path))


def load_rule_set(path: Path) -> RuleSet:
    data = _bundle_bytes(path)
    source = None if data is None else open_bundle(data, str(path), afresh=True)[1]
    return source or _read_files(path)


def bundle_of(path: Path) -> bytes:
    """A bundle whose tables are fit for this installation."""
    if (data := _bundle_bytes(path)) is None:
        return dump_bundle(_read_files(path))
    _, stale_source = open_bundle(data, str(path))
    return dump_bundle(stale_source) if stale_source else data


def _read_files(path: Path) -> RuleSet:
    from ..folder.project import Project

    return Project(path).rule_set()


def write_bundle(data: bytes, path: Path) -> None:
    """Only a bundle is overwritten, so that a slip of the hand costs nobody a rule file."""
    if path.exists():
        start = _bundle_bytes(path) if path.is_file() else None
        if start is None or not MAGIC.startswith(start[: len(MAGIC)]):
            fix = "name another file, such as rules.bundle"
            raise InputError(Diagnostic("not-a-bundle", "this exists and is not a bundle", str(path), fix=fix))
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
