"""From a table of categories and queries to a rule file."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..errors import Diagnostic, InputError, input_error
from ..io.sheets import find_table, read_rows
from ..language.calls import fault_in_calls
from ..language.parser import parse
from ..language.printer import NOTATIONS, category_text, expression_text
from ..tools.formatter import formatted
from .dialects import Unconvertible, convert

_WIDTH = 100


class Imported(NamedTuple):
    text: str
    rules: int
    faults: list[Diagnostic]
    """Each has its row, counting the header as 1, for its line."""


def import_table(
    path: Path, dialect: str, notation: str = "paper", precedence: str | None = None, id_of: Callable[[str], str] = str
) -> Imported:
    """`id_of` gives the id for what the table calls a category."""
    blocks: dict[str, list[str]] = defaultdict(list)
    faults = []
    for row, category, query in _rows(path):
        try:
            if not category:
                raise Unconvertible("it has no category")
            expression = convert(query, dialect, precedence)
            if fault := fault_in_calls(expression):
                raise Unconvertible(fault[0])
            rule = _wrapped(expression_text(expression))
            parse(f"category x\n{rule}", "")
        except (Unconvertible, InputError) as error:
            reason = error.diagnostics[0].message if isinstance(error, InputError) else error
            faults.append(Diagnostic("unconvertible", f"row {row} cannot be converted: {reason}", str(path), row))
        else:
            blocks[id_of(category)].append(f" # Row {row}.\n{rule}\n")
    text = "".join(f"category {category_text(category)}\n{''.join(rules)}" for category, rules in blocks.items())
    return Imported(formatted(text, "", NOTATIONS[notation]), sum(map(len, blocks.values())), faults)


def _rows(path: Path) -> list[tuple[int, str, str]]:
    table = find_table(read_rows(path, by_row=True), {"category", "query"}.issubset, path)
    if table is None:
        fix = "start it with the header category,query"
        raise input_error("table", "this is not a table of queries", path, 1, fix=fix)
    category, query = map(table.header.index, ("category", "query"))
    return [(row, " ".join(cells[category].split()), cells[query]) for row, cells in table.rows]


def _wrapped(rule: str) -> str:
    """Long lines are broken after operators. No term holds one between spaces, and the whole is in brackets."""
    pieces = rule.replace(" | ", " |\0").replace(" ^ ", " ^\0").split("\0")
    lines = [pieces[0]]
    for piece in pieces[1:]:
        if len(lines[-1]) + len(piece) > _WIDTH:
            lines.append(piece)
        else:
            lines[-1] += f" {piece}"
    return "\n".join(lines)
