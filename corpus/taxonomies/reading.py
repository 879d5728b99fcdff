"""Reads a taxonomy in any form: SKOS, a table with a header, or lines without one."""

import re
from collections.abc import Callable
from pathlib import Path

from ...dsl.errors import input_error, printable
from ...dsl.folder.taxonomy import Edge, Taxonomy, build_taxonomy
from ...dsl.io.saved import read_saved_text, suffix_of
from ...dsl.io.sheets import WORKBOOKS, find_table, read_rows, refuse_formulas
from ...dsl.text.analysis import ISO_CODES
from .headed import is_header, table_shape
from .headless import line_shape, list_shape, row_shape
from .shapes import Shape, Unclear
from .skos import SYNTAXES, skos_edges

_FORMS = (
    "id, parent and name; codes and names; A > B > C paths; a column a level; pairs; names; MeSH's numbers; or SKOS"
)
_NO_ROW = ("#", "```")  # a comment, and the fence around what a chat program wrote


def read_any_taxonomy(path: Path, language: str, tell: Callable[[str], None] = lambda _: None) -> Taxonomy:
    """`tell` gets a line on the shape that was read."""
    code = ISO_CODES.get(language, "en")
    try:
        shape = Shape(skos_edges(path, code), "SKOS") if suffix_of(path) in SYNTAXES else _shape(path, code)
    except Unclear as error:
        fix = "give a table with the columns id, name and parent; leave parent empty for a flat list"
        raise input_error("unclear-taxonomy", str(error), path, fix=fix) from None
    if not (shape and shape.edges):
        message = "no taxonomy was found in this file"
        raise input_error("taxonomy", message, path, 1, fix=f"give {_FORMS}")
    names = dict[str, str]()
    for edge in shape.edges:
        if edge.name and (name := names.setdefault(edge.category, edge.name)).casefold() != edge.name.casefold():
            message, fix = f'{edge.category} is the id of both "{name}" and "{edge.name}"', "give each its own id"
            raise input_error("taxonomy-row", message, path, edge.line, fix=fix)
        if not edge.category:
            raise input_error("taxonomy-row", "this row has no id", path, edge.line)
    taxonomy = build_taxonomy([_on_one_line(edge) for edge in shape.edges], str(path))
    tell(printable(f"Read {path}: {_size_text(taxonomy)}; {shape.words}."))
    return taxonomy


def _shape(path: Path, language: str) -> Shape | None:
    is_text = suffix_of(path) not in (*WORKBOOKS, ".parquet")
    lines = list(enumerate(read_saved_text(path).split("\n"), 1)) if is_text else []
    lines = [(number, line.rstrip()) for number, line in lines if line.strip() and not line.startswith(_NO_ROW)]
    is_tabbed = any("\t" in line.strip() for _, line in lines)
    is_plain = bool(lines) and suffix_of(path) != ".csv" and not is_tabbed
    if is_plain and (shape := line_shape([(number, line.strip()) for number, line in lines])):
        return shape
    rows = [row for row in read_rows(path, merit=is_header) if not str(row[1][0]).startswith(_NO_ROW[1])]
    if table := find_table(rows, is_header, path):
        shape = table_shape(table, language)
    else:
        rows = [row for row in rows if not row[1][0].startswith(_NO_ROW)]
        shape = row_shape(rows, is_tabbed) or list_shape(rows, lines if is_plain else [])
    read = {text for edge in (shape.edges if shape else ()) for text in (*edge[:3], *edge.synonyms, edge.description)}
    for row in () if is_text else rows:
        refuse_formulas(row, (i for i, cell in enumerate(row[1]) if isinstance(cell, str) and cell in read), path)
    return shape


def _size_text(taxonomy: Taxonomy) -> str:
    deepest = max(range(len(taxonomy.ids)), key=taxonomy.levels.__getitem__)
    if (levels := taxonomy.levels[deepest]) == 1:
        return f"{len(taxonomy.ids):,} categories, on one level"
    path = " > ".join(name[:30] for name in taxonomy.named_path(deepest))
    return f"{len(taxonomy.ids):,} categories, {taxonomy.parents.count(()):,} at the top, on {levels} levels ({path})"


def _on_one_line(edge: Edge) -> Edge:
    category, parent, name = (re.sub(r"\s*[\t\n]\s*", " ", each) for each in edge[:3])
    return edge._replace(category=category, parent=parent, name=name, description=" ".join(edge.description.split()))
