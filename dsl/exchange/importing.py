"""From a table of categories and queries to a rule file."""

import csv
import io
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from ..errors import Diagnostic, InputError
from ..files import read_text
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


def import_table(path: Path, dialect: str) -> Imported:
    blocks: dict[str, list[str]] = defaultdict(list)
    faults = []
    for row, category, query in _rows(path):
        try:
            if not category:
                raise Unconvertible("it has no category")
            expression = convert(query, dialect)
            if fault := fault_in_calls(expression):
                raise Unconvertible(fault[0])
            rule = _wrapped(expression_text(expression))
            parse(f"category x\n{rule}", "")
        except (Unconvertible, InputError) as error:
            reason = error.diagnostics[0].message if isinstance(error, InputError) else error
            faults.append(Diagnostic("unconvertible", f"row {row} cannot be converted: {reason}", str(path), row))
        else:
            blocks[category].append(f" # Row {row}.\n{rule}\n")
    text = "".join(f"category {category_text(category)}\n{''.join(rules)}" for category, rules in blocks.items())
    return Imported(formatted(text, "", NOTATIONS["paper"]), sum(map(len, blocks.values())), faults)


def _rows(path: Path) -> list[tuple[int, str, str]]:
    text = read_text(path)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    try:
        delimiter = csv.Sniffer().sniff(text.lstrip().partition("\n")[0], ",;\t").delimiter
        rows = [
            (i, cells) for i, cells in enumerate(csv.reader(io.StringIO(text), delimiter=delimiter), 1) if any(cells)
        ]
        header = [cell.strip().casefold() for cell in rows[0][1]]
        category, query = header.index("category"), header.index("query")
    except (csv.Error, ValueError):
        fix = "start it with the header category,query"
        raise InputError(Diagnostic("table", "this is not a table of queries", str(path), 1, fix=fix)) from None
    for row, cells in rows[1:]:
        if any(cells[len(header) :]):
            fix = f"put the query in quotes if it holds {delimiter!r}"
            raise InputError(Diagnostic("table", f"row {row} has more cells than the header", str(path), row, fix=fix))
        cells += [""] * len(header)
    return [(row, " ".join(cells[category].split()), cells[query]) for row, cells in rows[1:]]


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
