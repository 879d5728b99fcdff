"""The rule language and the engine that tags with it."""

from .errors import Diagnostic, InputError
from .reasons import CueHit, FiredRule, LogOdds, Reasons, Span
from .tagger import Tag, Tagger

__all__ = ["CueHit", "Diagnostic", "FiredRule", "InputError", "LogOdds", "Reasons", "Span", "Tag", "Tagger"]
