"""Parses each version of a rule file only once."""

import hashlib
import unicodedata
from pathlib import Path
from typing import Any

from ..io.cache import Shelf, code_digest
from . import parser
from .parser import Extent, Parsed, Statement
from .postfix import expression_of, postfix, term_of
from .syntax import Cue, Definition, Example, Rule


def parse_once(text: str, file: str, language: str, remember: bool = True) -> Parsed:
    """What `parse_leniently` gives. It comes from the cache if this text has been parsed before, without a fault."""
    maker = f"{code_digest(Path(__file__).parents[1])} {unicodedata.unidata_version}"
    shelf, key = Shelf("parsed"), hashlib.sha256(f"{maker} {language} {text}".encode()).hexdigest()
    if (rows := shelf.get(key)) is not None:
        return Parsed([Statement(kind, _value(kind, row, at[0], file), Extent(*at)) for kind, row, at in rows], [])
    parsed = parser.parse_leniently(text, file, language)
    if remember and not parsed.faults:
        shelf.put(key, [(kind, _row(kind, value), extent) for kind, value, extent in parsed.statements])
    return parsed


def _row(kind: str, value: Any) -> Any:
    match kind:
        case "rule" | "reject":
            return [postfix(value.expression, []), *value[1:]]
        case "cues":
            terms, weights, _, ties = zip(*value, strict=True)
            return [[postfix(term, [])[0] for term in terms], weights, ties]
        case "ban":
            return postfix(value, [])
        case "list":
            return [value.name, postfix(value.expression, [])]
    return value


def _value(kind: str, row: Any, line: int, file: str) -> Any:
    match kind:
        case "rule" | "reject":
            return Rule(expression_of(row[0]), *row[1:])
        case "cues":
            return list(map(Cue, map(term_of, row[0]), row[1], range(line, line + len(row[0])), row[2]))
        case "ban":
            return expression_of(row)
        case "list":
            return Definition(row[0], expression_of(row[1]), file, line)
        case "test":
            return Example(*row)
    return row
