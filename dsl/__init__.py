"""The rule language and the engine that tags with it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import Diagnostic, InputError

if TYPE_CHECKING:
    from .tagging.reasons import CueHit, FiredRule, LogOdds, Neighbour, Reasons, Slip, Span
    from .tagging.results import Review, Tag
    from .tagging.tagger import Tagger

__all__ = [
    "CueHit", "Diagnostic", "FiredRule", "InputError", "LogOdds", "Neighbour", "Reasons", "Review", "Slip", "Span",
    "Tag", "Tagger",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    """Import the engine when it is first asked for, since numba takes a while to load."""
    if name not in __all__:
        raise AttributeError(name)
    module = {"Tagger": "tagger", "Tag": "results", "Review": "results"}.get(name, "reasons")
    return getattr(import_module(f"{__name__}.tagging.{module}"), name)
