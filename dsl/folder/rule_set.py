"""All that a rule folder says."""

from dataclasses import dataclass

from ..language.syntax import Block
from .neighbours import Neighbours
from .settings import Settings
from .taxonomy import Taxonomy
from .weights import Weights


@dataclass(frozen=True)
class RuleSet:
    settings: Settings
    taxonomy: Taxonomy
    blocks: list[Block]
    """In the order of their files' names, and then of their lines. Files are named from the folder."""
    weights: Weights | None = None
    neighbours: Neighbours | None = None
