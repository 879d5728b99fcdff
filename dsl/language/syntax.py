"""What a rule file says, as data."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias


@dataclass(frozen=True, slots=True)
class Term:
    """A word or a phrase: folded, unstemmed words that may hold wildcards."""

    words: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Not:
    operand: "Expression"


@dataclass(frozen=True, slots=True)
class And:
    operands: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Or:
    operands: tuple["Expression", ...]


Expression: TypeAlias = Term | Not | And | Or


class Rule(NamedTuple):
    expression: Expression
    confidence: float | None = None
    """None for a decisive rule, and for a `never` rule."""
    never: bool = False
    text: str = ""
    """The expression as it was written, on one line."""
    line: int = 0


class Cue(NamedTuple):
    term: Term
    weight: float
    line: int = 0


@dataclass(slots=True)
class Block:
    """A `category` line and what follows it."""

    category: str
    file: str = ""
    line: int = 0
    rules: list[Rule] = field(default_factory=list)
    cues: list[Cue] = field(default_factory=list)


def terms_of(expression: Expression) -> Iterator[Term]:
    match expression:
        case Term():
            yield expression
        case Not(operand):
            yield from terms_of(operand)
        case And(operands) | Or(operands):
            for operand in operands:
                yield from terms_of(operand)
