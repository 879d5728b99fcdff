"""Compiles expressions into anchored branching programs, in time and space linear in their size.

That takes two steps. `code_of` reads the expressions, whatever numbers their terms will get. `link_programs` then packs
the terms' bits into masks, and chooses the anchors.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..engine.evaluate import FAILS, FIRES, Programs
from ..language.syntax import And, Call, Expression, Not, Or, Term, atoms_of
from ..native.arrays import Array, Lists, grouped, table_of

_WORD_WEIGHT = 4  # a word is taken to be so many times as common as a phrase that as many rules name


class Code(NamedTuple):
    """Tables with named columns. A *group* tests several literals at once, and leads to an earlier group or an end."""

    entries: Array  # by rule: its first `group`
    groups: Array  # where it leads `if_all` its literals hold, and where `otherwise`
    literals: Array  # its `group`, its `term`, whether that `is_wanted`, and the `weight` of this mention
    needs: Array  # a `rule`, which cannot fire without one of this need's anchors
    anchors: Array  # its `need`, and its `term`


def compile_programs(expressions: Sequence[Expression], state_of: Mapping[Any, int], states: int) -> Programs:
    code = code_of(expressions, state_of.__getitem__)
    return link_programs(code, np.arange(states), np.arange(len(expressions)), states)


def code_of(expressions: Sequence[Expression], number_of: Callable[[Term | Call], int]) -> Code:
    coder = _Coder(number_of, Counter(number_of(atom) for each in expressions for atom, _ in atoms_of(each)))
    entries = [(coder.emit(each, FIRES, FAILS),) for each in expressions]
    needs = [(rule, need) for rule, each in enumerate(expressions) for need in coder.needs(each, True)]
    return Code(
        table_of(entries, "group"),
        table_of(coder.groups, "if_all otherwise"),
        table_of(coder.literals, "group term is_wanted weight"),
        table_of([need[:1] for need in needs], "rule"),
        table_of([(i, term) for i, (_, terms) in enumerate(needs) for term in terms], "need term"),
    )


def link_programs(code: Code, state_of: Array, rules: Array, states: int) -> Programs:
    """The programs of some of the rules, in this order. Literals of a group whose bits share a word share a test."""
    literals, state = code.literals, state_of[code.literals["term"]].astype(np.int64)
    keys, tests = np.unique(literals["group"].astype(np.int64) << 32 | state >> 6, return_inverse=True)
    absent, present = bits = np.zeros((2, len(keys)), np.int64)
    np.bitwise_or.at(bits, (literals["is_wanted"], tests), 1 << (state & 63))
    groups = keys >> 32
    first_test = np.append(groups.searchsorted(np.arange(len(code.groups)), "right") - 1, [FAILS, FIRES])
    jumps, is_last = code.groups[groups], np.diff(groups, prepend=-1) != 0
    entries = code.entries["group"][rules]
    return Programs(
        *_anchors(code, state_of, rules, np.bincount(state, literals["weight"], states)),
        np.where(_is_settled(code)[entries], FIRES, first_test[entries]).astype(np.int32),
        keys.astype(np.int32),
        absent ^ present,  # a bit that is wanted both ways is then wanted outside the mask, which never holds
        present.copy(),
        np.where(is_last, first_test[jumps["if_all"]], np.arange(len(keys)) - 1).astype(np.int32),
        first_test[jumps["otherwise"]].astype(np.int32),
    )


def _is_settled(code: Code) -> Array:
    """By group, and then for both ends: whether a rule that starts there asks only for its anchor and its guard."""
    count = np.bincount(code.literals["group"], minlength=len(code.groups))
    wanted = np.bincount(code.literals["group"], code.literals["is_wanted"], len(code.groups))
    is_last = (code.groups["if_all"] == FIRES) & (code.groups["otherwise"] == FAILS)
    return np.append(is_last & (count == wanted) & (count <= 2), [False, False])


def _anchors(code: Code, state_of: Array, rules: Array, commonness: Array) -> tuple[Lists, Array, Array]:
    """Each rule is filed under its rarest need. The next rarest that is a single term becomes its guard."""
    numbers = np.full(len(code.entries), -1, np.int32)
    need = code.anchors["need"]
    state = state_of[code.anchors["term"]]
    numbers[rules] = np.arange(len(rules))
    owners, count = numbers[code.needs["rule"]], len(code.needs)
    order = np.lexsort((np.bincount(need, commonness[state], count), owners))
    order = order[owners[order] >= 0]
    is_rarest, is_chosen = np.diff(owners[order], prepend=-1) != 0, np.zeros(count, bool)
    is_chosen[order[is_rarest]] = True
    singles = order[~is_rarest & (np.bincount(need, minlength=count)[order] == 1)]
    singles, guards = singles[np.diff(owners[singles], prepend=-1) != 0], np.full(len(rules), -1)
    guards[owners[singles]] = state[need.searchsorted(singles)]
    anchors, anchored = state[is_chosen[need]], owners[need[is_chosen[need]]]
    starts, by_term = grouped(anchors, len(commonness))
    guarded = np.where(guards[anchored] < 0, anchors, guards[anchored])
    unanchored = np.flatnonzero(np.bincount(anchored, minlength=len(rules)) == 0)
    return Lists(starts, anchored[by_term]), guarded[by_term].astype(np.int32), unanchored.astype(np.int32)


class _Coder:
    """No corpus is at hand, so a term that many rules name is taken to be common."""

    def __init__(self, number_of: Callable[[Term | Call], int], mentions: Mapping[int, int]) -> None:
        self._number_of, self._mentions = number_of, mentions
        self.groups, self.literals = list[tuple[int, int]](), list[tuple[int, int, bool, int]]()

    def _cost(self, anchors: list[int]) -> int:
        return sum(map(self._mentions.__getitem__, anchors))

    def needs(self, expression: Expression, truth: bool) -> list[list[int]]:
        """Lists of terms, such that the expression has this truth value only if one of each list is hit."""
        if isinstance(expression, Term | Call):
            return [[self._number_of(expression)]] if truth else []
        if isinstance(expression, Not):
            return self.needs(expression.operand, not truth)
        assert isinstance(expression, And | Or), "lists have been filled in"
        each = [self.needs(operand, truth) for operand in expression.operands]
        if isinstance(expression, And) == truth:
            return [need for needs in each for need in needs]
        return [sorted({term for needs in each for term in min(needs, key=self._cost)})] if all(each) else []

    def emit(self, expression: Expression, if_true: int, if_false: int) -> int:
        """Add the expression's groups, and return the first."""
        if isinstance(expression, Not):
            return self.emit(expression.operand, if_false, if_true)
        if isinstance(expression, Or):
            return self._emit_all(expression.operands, False, if_false, if_true)
        operands = expression.operands if isinstance(expression, And) else [expression]
        return self._emit_all(operands, True, if_true, if_false)

    def _emit_all(self, operands: Sequence[Expression], truth: bool, if_all: int, otherwise: int) -> int:
        """Test that every operand has one truth value."""
        own = list[tuple[int, bool, int]]()
        for operand in operands:
            literal, wanted = (operand.operand, not truth) if isinstance(operand, Not) else (operand, truth)
            if isinstance(literal, Term | Call):
                is_word = isinstance(literal, Term) and len(literal.words) == 1
                own.append((self._number_of(literal), wanted, _WORD_WEIGHT if is_word else 1))
            else:
                if_all = self.emit(literal, if_all, otherwise) if wanted else self.emit(literal, otherwise, if_all)
        if not own:
            return if_all
        self.literals += [(len(self.groups), *each) for each in own]
        self.groups.append((if_all, otherwise))
        return len(self.groups) - 1
