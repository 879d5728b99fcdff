"""Compiles the terms that depend on where words are."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ..engine import positional as machine
from ..engine.positional import Positional
from ..language.calls import choices_of
from ..language.logic import relaxed
from ..language.syntax import And, Call, Expression, Not, Term, operands_of
from ..native.arrays import Lists, lists_of, starts_of
from .programs import compile_programs

_OPERATIONS = {
    "near": machine.NEAR,
    "before": machine.BEFORE,
    "sentence": machine.SENTENCE,
    "outside": machine.OUTSIDE,
    "times": machine.TIMES,
    "atleast": machine.ATLEAST,
}
_Step = tuple[int, int, int, int]


def is_positional(atom: Term | Call) -> bool:
    return isinstance(atom, Call) or bool(atom.field or atom.gaps)


def compile_positional(
    atoms: Sequence[Term | Call], state_of: Mapping[Term | Call, int], phrases: Lists, fields: list[str]
) -> Positional:
    """`state_of` has these atoms, and their terms' plain forms."""
    gaps: list[list[int]] = []

    def program(atom: Term | Call) -> list[_Step]:
        """A part that is used several times is found once, at the bottom of the stack, and then copied."""
        steps, places = list[_Step](), dict[Expression, int]()
        for part in _repeated_parts(atom):
            add(part, steps, places)
            places[part] = len(places)
        add(atom, steps, places)
        return steps + [(machine.LAST_ONE, len(places) + 1, 0, 0)] * bool(places)

    def add(expression: Expression, steps: list[_Step], places: dict[Expression, int]) -> None:
        if places and expression in places:
            steps.append((machine.COPY, 0, places[expression], 0))
            return
        if isinstance(expression, Term):
            words, field, own_gaps = expression
            place = fields.index(field) if field else -1
            steps.append((machine.TERM, state_of[Term(words)], place, len(gaps) if own_gaps else -1))
            gaps.extend(list(map(ord, gap)) for gap in own_gaps)
            return
        operands = _operands(expression)
        for operand in operands:
            add(operand, steps, places)
        if isinstance(expression, Call):
            steps.append((_OPERATIONS[expression.name], len(operands), expression.number, 0))
        elif isinstance(expression, Not):
            steps.append((machine.NOT, 1, 0, 0))
        else:
            steps.append((machine.ATLEAST, len(operands), len(operands) if isinstance(expression, And) else 1, 0))

    programs = list(map(program, atoms))
    guards = [relaxed(atom) or And(()) for atom in atoms]
    return Positional(
        compile_programs(guards, state_of, len(phrases.starts) - 1),
        np.array([state_of[atom] for atom in atoms], np.int32),
        starts_of(np.array([len(steps) for steps in programs], np.int64)),
        np.array([step for steps in programs for step in steps], np.int32).reshape(-1, 4),
        phrases,
        lists_of(gaps),
    )


def _operands(expression: Expression) -> Sequence[Expression]:
    is_count = isinstance(expression, Call) and expression.name == "atleast"
    return choices_of(expression) if isinstance(expression, Call) and is_count else operands_of(expression)


def _repeated_parts(atom: Expression) -> list[Expression]:
    """The parts that a program would work out more than once, each after those within it."""
    uses, inner_first = Counter[Expression](), list[Expression]()

    def visit(part: Expression) -> None:
        uses[part] += 1
        if uses[part] == 1:
            for operand in _operands(part):
                visit(operand)
            inner_first.append(part)

    visit(atom)
    return [part for part in inner_first if uses[part] > 1]
