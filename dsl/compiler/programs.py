"""Compiles expressions into anchored branching programs, in time and space linear in their size."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..engine.evaluate import FAILS, FIRES, Programs
from ..language.syntax import And, Call, Expression, Not, Or, Term, atoms_of
from ..native.arrays import Lists, grouped


def compile_programs(expressions: Sequence[Expression], state_of: Mapping[Any, int], states: int) -> Programs:
    # No corpus is at hand, so a term that many rules name is taken to be common, and a phrase to be rare.
    commonness: Counter[int] = Counter()
    for atom, mentions in Counter(atom for each in expressions for atom, _ in atoms_of(each)).items():
        commonness[state_of[atom]] += mentions * (4 if isinstance(atom, Term) and len(atom.words) == 1 else 1)
    compiler = _Compiler(state_of, commonness)
    entry, anchored, unanchored = [], [], []
    for rule, expression in enumerate(expressions):
        entry.append(compiler.emit(expression, FIRES, FAILS))
        needs = sorted(compiler.needs(expression, True), key=compiler.cost)
        if not needs:
            unanchored.append(rule)
            continue
        guard = next((need[0] for need in needs[1:] if len(need) == 1), None)
        anchored += [(anchor, rule, anchor if guard is None else guard) for anchor in needs[0]]
    anchors, rules, guards = np.array(anchored, np.int32).reshape(-1, 3).T
    starts, order = grouped(anchors, states)
    word, mask, wanted, if_yes, if_no = np.array(compiler.tests, np.int64).reshape(-1, 5).T
    return Programs(
        Lists(starts, rules[order]),
        guards[order],
        np.array(unanchored, np.int32),
        np.array(entry, np.int32),
        word.astype(np.int32),
        mask.copy(),
        wanted.copy(),
        if_yes.astype(np.int32),
        if_no.astype(np.int32),
    )


class _Compiler:
    def __init__(self, state_of: Mapping[Any, int], commonness: Mapping[int, int]) -> None:
        self.state_of, self.commonness = state_of, commonness
        self.tests: list[tuple[int, int, int, int, int]] = []

    def cost(self, anchors: list[int]) -> int:
        return sum(self.commonness[anchor] for anchor in anchors)

    def needs(self, expression: Expression, truth: bool) -> list[list[int]]:
        """Lists of terms, such that the expression has this truth value only if one of each list is hit."""
        match expression:
            case Not(operand):
                return self.needs(operand, not truth)
            case And(operands) | Or(operands):
                each = [self.needs(operand, truth) for operand in operands]
                if isinstance(expression, And) == truth:
                    return [need for needs in each for need in needs]
                return [sorted({term for needs in each for term in min(needs, key=self.cost)})] if all(each) else []
        return [[self.state_of[expression]]] if truth else []

    def emit(self, expression: Expression, if_true: int, if_false: int) -> int:
        """Add the expression's tests, and return the first."""
        match expression:
            case Not(operand):
                return self.emit(operand, if_false, if_true)
            case And(operands):
                return self.emit_all(operands, True, if_true, if_false)
            case Or(operands):
                return self.emit_all(operands, False, if_false, if_true)
        return self.emit_all([expression], True, if_true, if_false)

    def emit_all(self, operands: Sequence[Expression], truth: bool, if_all: int, otherwise: int) -> int:
        """Test that every operand has one truth value. Terms whose bits share a word share a test."""
        words: dict[int, list[int]] = {}
        for operand in operands:
            literal, wanted = (operand.operand, not truth) if isinstance(operand, Not) else (operand, truth)
            if isinstance(literal, Term | Call):
                state = self.state_of[literal]
                words.setdefault(state >> 6, [0, 0])[wanted] |= 1 << (state & 63)
            else:
                if_all = self.emit(literal, if_all, otherwise) if wanted else self.emit(literal, otherwise, if_all)
        for word, (absent, present) in words.items():
            if absent & present:
                return otherwise
            self.tests.append((word, _signed(absent | present), _signed(present), if_all, otherwise))
            if_all = len(self.tests) - 1
        return if_all


def _signed(bits: int) -> int:
    return bits - (bits >> 63 << 64)
