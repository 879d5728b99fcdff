"""What a rule file says, as data."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias


class Term(NamedTuple):
    """A word or a phrase."""

    words: tuple[str, ...]
    """Folded and unstemmed, perhaps with wildcards. One that starts with = is exact, and with == is not folded."""
    field: str = ""
    """The only field in which it matches, if any."""
    gaps: tuple[str, ...] = ()
    """For a literal, the symbols before, between and after its words."""


ANY_WORD = Term(("*",))
"""By itself, a catch-all rule: it fires on every document that has a word."""


@dataclass(frozen=True, slots=True)
class Not:
    operand: "Expression"


@dataclass(frozen=True, slots=True)
class And:
    operands: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Or:
    operands: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Call:
    """An operator on occurrences, such as `near/3(a, b)`."""

    name: str
    number: int
    operands: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class ListName:
    """`$name`. None is left in a rule set, where each has been replaced by its list."""

    name: str
    field: str = ""


Expression: TypeAlias = Term | Not | And | Or | Call | ListName


class Rule(NamedTuple):
    expression: Expression
    confidence: float | None = None
    """None for a decisive rule, and for a `never` rule."""
    never: bool = False
    text: str = ""
    """The expression as it was written, on one line."""
    line: int = 0
    rank: int = 0
    """Its place under the first-match decision; 0 for after all that have one."""

    @property
    def strength(self) -> float:
        """What orders the rules of a category: its confidence, or infinity for a decisive or a `never` rule."""
        return self.confidence or math.inf


class Cue(NamedTuple):
    term: Term
    weight: float
    line: int = 0
    is_tied: bool = False
    """Whether it counts only where a fired rule of the category, or of a descendant, asks for its term."""


class Example(NamedTuple):
    """A `test` line."""

    fields: dict[str, str]
    wanted: bool
    line: int = 0


@dataclass(slots=True)
class Block:
    """A `category` line and what follows it."""

    category: str
    file: str = ""
    line: int = 0
    rules: list[Rule] = field(default_factory=list)
    cues: list[Cue] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    rejections: list[Rule] = field(default_factory=list)
    """Rules that training must not learn."""
    is_manual: bool = False
    """Whether an `@manual` line leaves the category to people alone."""
    is_generated: bool = False
    """Whether it is in a file of cues that training wrote."""


class Definition(NamedTuple):
    name: str
    expression: Expression
    file: str = ""
    line: int = 0


def operands_of(expression: Expression) -> tuple[Expression, ...]:
    if isinstance(expression, Term | ListName):
        return ()
    return (expression.operand,) if isinstance(expression, Not) else expression.operands


def with_operands(expression: Expression, operands: list[Expression]) -> Expression:
    match expression:
        case Not():
            return negation(operands[0])
        case And() | Or():
            return joined(type(expression), operands)
        case Call(name, number):
            return Call(name, number, tuple(operands))
    return expression


def negation(operand: Expression) -> Expression:
    return operand.operand if isinstance(operand, Not) else Not(operand)


def joined(kind: type[And] | type[Or], operands: list[Expression]) -> Expression:
    flat = [part for each in operands for part in (each.operands if isinstance(each, kind) else (each,))]
    return flat[0] if len(flat) == 1 else kind(tuple(flat))


def in_field(expression: Expression, name: str) -> Expression:
    """The expression with a field for each of its terms that has none."""
    if isinstance(expression, Term):
        return expression._replace(field=expression.field or name)
    if isinstance(expression, ListName):
        return ListName(expression.name, expression.field or name)
    return with_operands(expression, [in_field(operand, name) for operand in operands_of(expression)])


def parts_of(expression: Expression) -> Iterator[Expression]:
    """The expression and all within it, in the order in which they are written."""
    waiting = [expression]
    while waiting:
        yield (part := waiting.pop())
        waiting += operands_of(part)[::-1]


def terms_of(expression: Expression) -> list[Term]:
    return [part for part in parts_of(expression) if isinstance(part, Term)]


def asked_terms(expression: Expression) -> list[Term]:
    """The terms whose presence helps the expression to hold."""
    return [term for atom, helps in atoms_of(expression) if helps for term in terms_of(atom)]


def atoms_of(expression: Expression, truth: bool = True) -> list[tuple[Term | Call, bool]]:
    """What the Boolean operators join, each with the truth value that helps the expression to hold."""
    if isinstance(expression, Term | Call):
        return [(expression, truth)]
    truth ^= isinstance(expression, Not)
    return [atom for operand in operands_of(expression) for atom in atoms_of(operand, truth)]
