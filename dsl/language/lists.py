"""Fills named lists into the rules that use them."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from ..errors import Diagnostic, did_you_mean
from .calls import fault_in_calls
from .syntax import Block, Definition, Expression, ListName, Rule, in_field, operands_of, parts_of, with_operands

LARGEST_RULE = 200_000  # terms and operators, with its lists filled in
_DEEPEST = 305  # what 100 brackets can hold


def fill_in_lists(blocks: list[Block], definitions: Iterable[Definition], base: Path) -> list[Diagnostic]:
    """Fill lists into the blocks' rules, and check their calls. Returns the faults; a rule with one is taken out."""
    lists = _Lists(definitions, base)
    for block in blocks:
        for rules in (block.rules, block.rejections):
            rules[:] = filter(None, (lists.filled(rule, block.file) for rule in rules))
    return lists.faults


def is_plain(rule: Rule) -> bool:
    """Whether it is plain to see that a rule has no list and no call."""
    return "$" not in rule.text and "(" not in rule.text[1:] and rule.text.startswith("(")


class _Lists:
    def __init__(self, definitions: Iterable[Definition], base: Path) -> None:
        self._base, self.faults = base, list[Diagnostic]()
        self._defined: dict[str, Definition] = {}
        self._filled: dict[str, tuple[Expression, int, int]] = {}
        for each in definitions:
            if (first := self._defined.setdefault(each.name, each)) is not each:
                self._report("list", f"${each.name} is defined at {first.file}:{first.line} too", "rename one", each)
        uses = {name: _names_in(each.expression) & self._defined.keys() for name, each in self._defined.items()}
        try:
            order = list(TopologicalSorter(uses).static_order())
        except CycleError as error:
            cycle = error.args[1]
            self._report("list", f"${cycle[0]} holds itself: {' in '.join(cycle)}", "", self._defined[cycle[0]])
            order = []
        for name in order:
            if filled := self._fill(self._defined[name]):
                self._filled[name] = filled

    def filled(self, rule: Rule, file: str) -> Rule | None:
        if is_plain(rule):
            return rule
        found = self._fill(Definition("", rule.expression, file, rule.line))
        return found and rule._replace(expression=found[0])

    def _fill(self, where: Definition) -> tuple[Expression, int, int] | None:
        """The expression, its size and its depth; or None if it, or a list in it, has a fault."""
        names = _names_in(where.expression)
        for name in sorted(names - self._defined.keys()):
            fix = did_you_mean(f"${name}", (f"${each}" for each in self._defined), f"define it: ${name} = a | b | c")
            self._report("unknown-list", f"no list is named ${name}", fix, where)
        if not names <= self._filled.keys():
            return None
        size, depth = self._measure(where.expression)
        if names and (size > LARGEST_RULE or depth > _DEEPEST):
            limits = f"the limits are {LARGEST_RULE:,} and {_DEEPEST}"
            message = f"with its lists this has {size:,} parts, {depth} deep; {limits}"
            self._report("list", message, "use fewer lists within lists", where)
            return None
        expression = self._substituted(where.expression) if names else where.expression
        if fault := fault_in_calls(expression):
            self._report("operands", *fault, where)
            return None
        return expression, size, depth

    def _measure(self, expression: Expression) -> tuple[int, int]:
        if isinstance(expression, ListName):
            return self._filled[expression.name][1:]
        measures = list(map(self._measure, operands_of(expression)))
        return 1 + sum(size for size, _ in measures), 1 + max((depth for _, depth in measures), default=0)

    def _substituted(self, expression: Expression) -> Expression:
        if isinstance(expression, ListName):
            filled = self._filled[expression.name][0]
            return in_field(filled, expression.field) if expression.field else filled
        return with_operands(expression, list(map(self._substituted, operands_of(expression))))

    def _report(self, code: str, message: str, fix: str, where: Definition) -> None:
        self.faults.append(Diagnostic(code, message, str(self._base / where.file), where.line, 1, fix))


def _names_in(expression: Expression) -> set[str]:
    return {part.name for part in parts_of(expression) if isinstance(part, ListName)}
