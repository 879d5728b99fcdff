"""All that is known of earlier formats. What they stored is migrated as it is read, by the format's number.

Format 1 cut numbers at their points, read ™ as tm, and read the Turkish I as i. Format 2 left a number and its unit one
word. A scorer names its own kind, so those of every format still score as they did.
"""

import contextlib
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ..errors import InputError
from ..language.postfix import stored_term
from ..language.printer import term_text
from ..language.syntax import Block, Expression, ListName, Rule, Term, operands_of, parts_of, with_operands

FORMAT = 3
"""That of the folders and bundles that are written today."""
FORMER_DRAFT_FILE = ".taxorule-draft.json"
"""Where a folder of format 2 has the workbench's unsaved changes."""


def migrated_settings(values: dict[str, Any]) -> dict[str, Any]:
    """The fields of Settings, from the keys of a folder's file or of a bundle's header."""
    number, training = values.get("format", FORMAT), dict(values.get("training", {}))
    if number < 3 and training.get("method", "stacked") == "stacked" and training.get("min_documents") == 2:
        del training["min_documents"]  # which was stated though nobody had chosen it
    return values | {"training": training, "parts_units": number >= 3, "has_former_words": number == 1}


def migrated_source(source: dict[str, Any], number: int) -> dict[str, Any]:
    """The JSON of the rule set in a bundle."""
    if number < 3:
        source = {"kind": "additive", "fitted": "", "neighbours": None} | source
        source["blocks"] = [[*row[:5], False] for row in source["blocks"]]
    return source


def migrate_blocks(blocks: list[Block], number: int, language: str) -> None:
    """Cut the words of a bundle's rules and cues as they are cut today."""
    for block in blocks if number == 1 else ():
        block.rules = [rule._replace(expression=_read_again(rule, language)) for rule in block.rules]
        block.cues = [cue._replace(term=stored_term(" ".join(cue.term.words))) for cue in block.cues]


def migrated_draft(rows: list[list[Any]]) -> list[list[Any]]:
    """The changes in a FORMER_DRAFT_FILE, each with an id."""
    return [[*row, f"former {i}"] for i, row in enumerate(rows)]


def former_spellings(words: tuple[str, ...], language: str) -> Iterator[tuple[str, ...]]:
    """The words of a text that format 1 read as these. A term of that format matches them too."""
    yield from (_with_points(words, point) for point in ".,")
    yield tuple(word.removesuffix("tm") if word[:-5] else word for word in words)
    if language == "turkish":
        yield tuple(word.replace("i", "ı") for word in words)
        yield tuple("ı" + word[1:] if word[0] == "i" else word for word in words)


def _with_points(words: tuple[str, ...], point: str) -> tuple[str, ...]:
    found = [words[0]]
    for before, word in pairwise(words):
        if before[-1].isdigit() and word[0].isdigit():
            found[-1] += point + word
        else:
            found.append(word)
    return tuple(found)


def _read_again(rule: Rule, language: str) -> Expression:
    """A rule is read from its text, unless that names a list, which a bundle does not have."""
    if not rule.text.isascii() or re.search("[.,']", rule.text) or language == "turkish":
        from ..language.parser import parse

        with contextlib.suppress(InputError):
            expression = parse(f"category x\n({rule.text})", "", language)[1].value.expression
            if not any(isinstance(part, ListName) for part in parts_of(expression)):
                return expression
    return _cut_again(rule.expression)


def _cut_again(expression: Expression) -> Expression:
    if not isinstance(expression, Term):
        return with_operands(expression, list(map(_cut_again, operands_of(expression))))
    if expression.gaps:
        from ..language.lexemes import read_term

        return read_term(term_text(expression))._replace(field=expression.field)
    if any("*" in word or "?" in word for word in expression.words):
        return expression
    return stored_term(" ".join(expression.words))._replace(field=expression.field)
