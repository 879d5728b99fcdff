"""The process that compiles rules, so that no request waits for the parser."""

import os
import threading
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

from ...dsl.bundle.codec import load_bundle
from ...dsl.errors import InputError, input_error
from ...dsl.tagging.loading import bundle_of
from ...dsl.tagging.reading import reader_of
from ..logs import log_failure
from .children import link_to_supervisor


def main() -> None:
    """Answers each path with the revision of the bundle that it wrote into the memory, or an error."""
    link, jobs = link_to_supervisor(), SimpleQueue[tuple[Any, Any]]()

    def work() -> None:
        while True:
            link.send(_compile(*jobs.get()))
            os.setpriority(os.PRIO_PROCESS, 0, max(10, os.nice(0)))  # from now on, the workers come first

    threading.Thread(target=work, daemon=True).start()
    try:
        while True:
            jobs.put(link.receive())
    except EOFError:
        os._exit(0)


def _compile(path: Path, memory: IO[bytes]) -> str | Exception:
    try:
        with memory:
            data = bundle_of(path, with_source=False)
            memory.write(data)
        model = load_bundle(data, str(path))
        reader_of(model)  # a model that cannot run here is refused before any worker meets it
    except InputError as error:
        return error
    except Exception as error:
        log_failure("compiler failed", error)
        return RuntimeError(f"the compiler failed with {type(error).__name__}")
    if len(model.rules.line) + len(model.cues.line) == 0:
        return input_error("no-rules", "the rule set is empty", path)
    return model.revision


if __name__ == "__main__":
    main()
