"""Libraries that a plain install lacks."""

from importlib import import_module
from typing import Any

from ..errors import Diagnostic, InputError


def needs(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        fix = f"in taxorule's repository, run pip install '.[{extra}]'"
        raise InputError(Diagnostic("extra", f"this needs {module}", fix=fix)) from None
