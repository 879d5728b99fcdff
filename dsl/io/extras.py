"""What an installation can lack: the libraries of an extra, or the signals and locks of Unix."""

import sys
from importlib import import_module
from typing import Any

from ..errors import input_error


def needs(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        fix = f"in taxorule's repository, run pip install '.[{extra}]'"
        raise input_error("extra", f"this needs {module}", fix=fix) from None


def refuse_windows(what: str) -> None:
    if sys.platform == "win32":
        fix = "run taxorule in WSL, or in a container"
        raise input_error("platform", f"taxorule can {what} only on Linux and macOS", fix=fix)
