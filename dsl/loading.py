"""From RULES, in any of its forms, to a model or a bundle. Only rule files need lark."""

from pathlib import Path

from .bundle.codec import dump_bundle, load_bundle, open_bundle
from .bundle.container import MAGIC
from .compiler.compile import compile_rule_set
from .errors import Diagnostic, InputError
from .files import unreadable, write_atomically
from .folder.layout import is_rule_file
from .model import Model


def load_model(path: Path) -> Model:
    if (data := _bundle_bytes(path)) is not None:
        return load_bundle(data, str(path))
    from .folder.reader import read_rule_set

    return compile_rule_set(read_rule_set(path))


def bundle_of(path: Path) -> bytes:
    """A bundle whose tables are fit for this installation."""
    if (data := _bundle_bytes(path)) is not None:
        _, stale_source = open_bundle(data, str(path))
        return dump_bundle(stale_source) if stale_source else data
    from .folder.reader import read_rule_set

    return dump_bundle(read_rule_set(path))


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
    if path.is_dir():
        return None
    try:
        with path.open("rb") as file:
            start = file.peek(len(MAGIC))[: len(MAGIC)]
            if start == MAGIC:
                return file.read()
    except OSError as error:
        raise unreadable(path, error) from None
    return None if is_rule_file(path) else start
