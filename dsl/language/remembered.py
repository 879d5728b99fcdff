"""Parses each version of a rule file only once."""

import unicodedata
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ..io.cache import Shelf, code_digest, digest
from . import parser
from .lists import is_plain
from .parser import Extent, Parsed, Statement
from .postfix import expression_of, postfix, rule_of, rule_row, term_of
from .syntax import Cue, Definition, Example


def parse_once(text: str, file: str, language: str, remember: bool = True) -> Parsed:
    """What `parse_leniently` gives. It comes from the cache if this text has been parsed before, without a fault."""
    parse = partial(parser.parse_leniently, text, file, language)
    return remembered("parsed", digest_of(text, language), file, remember, parse)


def digest_of(text: str, language: str) -> str:
    """A hash of all that a file's statements depend on."""
    maker = f"{code_digest(Path(__file__).parents[1])} {unicodedata.unidata_version}"
    return digest(f"{maker} {language} {text}", 64)


def remembered(shelf: str, key: str, file: str, remember: bool, parse: Callable[[], Parsed]) -> Parsed:
    if (rows := Shelf(shelf).get(key)) is not None:
        return Parsed([Statement(kind, _value(kind, row, at[0], file), Extent(*at)) for kind, row, at in rows], [])
    parsed = parse()
    if remember and not parsed.faults:
        Shelf(shelf).put(key, [(kind, _row(kind, value), extent) for kind, value, extent in parsed.statements])
    return parsed


def outline_of(parsed: Parsed) -> Parsed:
    """Only what bears on other files' faults, or they on its: no plain proposing rule, and only a first free cue."""
    kept = list[Statement]()
    for kind, value, extent in parsed.statements:
        if kind == "cues":
            cues = (cue for place, cue in enumerate(value) if cue.is_tied or not place)
            kept += (Statement(kind, [cue], extent._replace(line=cue.line)) for cue in cues)
        elif not (kind in ("rule", "reject") and is_plain(value) and not value.never):
            kept.append(Statement(kind, value, extent))
    return Parsed(kept, parsed.faults)


def _row(kind: str, value: Any) -> Any:
    match kind:
        case "rule" | "reject":
            return rule_row(value)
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
            return rule_of(row)
        case "cues":
            return list(map(Cue, map(term_of, row[0]), row[1], range(line, line + len(row[0])), row[2]))
        case "ban":
            return expression_of(row)
        case "list":
            return Definition(row[0], expression_of(row[1]), file, line)
        case "test":
            return Example(*row)
    return row
