"""The rule language and the engine that tags with it."""

from .errors import Diagnostic, InputError
from .reasons import CueHit, FiredRule, LogOdds, Neighbour, Reasons, Span
from .tagger import Review, Tag, Tagger

__all__ = [
    "CueHit",
    "Diagnostic",
    "FiredRule",
    "InputError",
    "LogOdds",
    "Neighbour",
    "Reasons",
    "Review",
    "Span",
    "Tag",
    "Tagger",
]
