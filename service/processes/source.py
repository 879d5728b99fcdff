"""The rules on disk: noticing that they changed, and getting a bundle of one consistent state."""

import hashlib
import os
import time
from pathlib import Path
from typing import IO, NamedTuple

from ...dsl.errors import InputError, input_error
from ...dsl.folder.layout import source_files
from ...dsl.io.files import file_stamp
from ..core.memory import new_memory
from .children import Child


class Compiled(NamedTuple):
    bundle: IO[bytes]
    revision: str


def fingerprint(rules: Path) -> bytes:
    """Changes when any file that the rules are read from is written, replaced, added, removed or linked anew.

    Polling this, unlike listening for events, also works across swapped links and on network file systems.
    """
    try:
        return fingerprint_of(source_files(rules))
    except (OSError, ValueError) as error:
        return repr(error).encode(errors="replace")


def fingerprint_of(files: list[Path]) -> bytes:
    digest = hashlib.sha256()
    for file in files:
        digest.update(os.fsencode(file) + repr(file_stamp(file)).encode())
    return digest.digest()


class Source:
    def __init__(self, rules: Path, settle_seconds: float) -> None:
        self._rules, self._settle_seconds = rules, settle_seconds
        self._compiler: Child | None = None
        self._read = b""

    def has_changed(self) -> bool:
        return fingerprint(self._rules) != self._read

    def compile(self, settle: bool) -> Compiled:
        """Raises InputError. A result, good or bad, counts only if the files were the same before and after."""
        while True:
            self._read = fingerprint(self._rules)
            if settle:
                time.sleep(self._settle_seconds)
            if not self.has_changed():
                bundle = new_memory()
                answer = self._ask_compiler(bundle)
                is_current = not self.has_changed()
                if is_current and not isinstance(answer, Exception):
                    return Compiled(bundle, answer)
                bundle.close()
                if is_current:
                    raise answer if isinstance(answer, InputError) else input_error("compiler", str(answer))
            settle = True

    def close(self) -> None:
        if self._compiler:
            self._compiler.process.kill()
            self._compiler.process.wait()

    def _ask_compiler(self, bundle: IO[bytes]) -> str | Exception:
        if self._compiler and self._compiler.process.poll() is not None:
            self._compiler.end()
            self._compiler = None
        self._compiler = self._compiler or Child("compiler")
        self._compiler.tell(self._rules, bundle)
        try:
            return self._compiler.receive()[0]
        except EOFError:
            return RuntimeError(f"the compiler died with status {self._compiler.process.wait()}")
