"""Tells the shape of a taxonomy that has no header by its lines or rows."""

import re
from collections import Counter

from ...dsl.folder.taxonomy import Edge
from ...dsl.io.sheets import Row
from .codes import Coded, code_shape
from .shapes import Shape, Unclear, outline_parents, pair_edges, path_edges, split_path, tree_number_edges

_Lines = list[tuple[int, str]]

_ID_AND_PATH = re.compile(r"(?:(\d+) - |(\S+) +: )?(.*)", re.DOTALL)  # Google's, and Shopify's
_CODE_AND_NAME = re.compile(r"([A-Z]{0,4}\d[\w.–-]*?|[A-Z]{1,2}|[IVX]+)[.:)]? +(?:[-–] +)?(.*[^\W\d]{2}(?!\w*\d).*)")
_BULLET = re.compile(r"(\s*)((?:[-*•]|\d+[.)]) +)?")
_TITLE = re.compile(r"(?i)names?|labels?|categor(?:y|ies)|titles?|topics?|class(?:es)?|tags?")
_PAIRS = "pairs of a parent and a child"


def line_shape(lines: _Lines) -> Shape | None:
    """For plain text with paths, with codes before names, or with pairs. Raises Unclear."""
    parted = [(number, found) for number, line in lines if (found := _ID_AND_PATH.fullmatch(line))]
    if any(len(split_path(line)) > 1 for _, line in lines) or all(found[2] for _, found in parted):
        return Shape(path_edges((n, split_path(found[3]), found[1] or found[2] or "") for n, found in parted), "paths")
    coded = [Coded(number, found[1], found[2]) for number, line in lines if (found := _CODE_AND_NAME.fullmatch(line))]
    has_title = len(lines) > 3 and not _CODE_AND_NAME.fullmatch(lines[0][1])
    if len(coded) == len(lines) - has_title and _are_codes(coded):
        return code_shape(coded)
    if not all(re.fullmatch(r"(?![-*•] |\d+[.)] )[^\s,;]+ +[^\s,;]+", line) for _, line in lines):
        return None
    pairs = [(number, line.split()) for number, line in lines]
    if lines[0][1].lower().split() == ["parent", "child"]:
        return Shape(pair_edges(pairs[1:]), _PAIRS)
    parents, children = Counter(first for _, (first, _) in pairs), {second for _, (_, second) in pairs}
    if parents.keys() & children or all(re.search(r"\d|_", word) for word in children):
        return Shape(pair_edges(pairs), _PAIRS)
    if all(first.istitle() and second.islower() for _, (first, second) in pairs) or max(parents.values()) == 1:
        return None  # names of two words
    if min(parents.values()) == 1:
        raise Unclear(f'"{lines[0][1]}" could be one name, or a parent and its child')
    return Shape(pair_edges(pairs), _PAIRS)


def row_shape(rows: list[Row], is_tabbed: bool) -> Shape | None:
    """For rows of several cells. Raises Unclear."""
    if not rows:
        return None
    if all(cells[0].startswith("<") for _, cells in rows):
        edges = [Edge(cells[0].strip("<>"), "", "".join(cells[1:2]), (), line) for line, cells in rows]
        return Shape(edges, "Annif's vocabulary")
    if any(len(split_path(cells[-1])) > 1 for _, cells in rows):
        paths = ((line, split_path(cells[-1]), cells[0] if len(cells) > 1 else "") for line, cells in rows)
        return Shape(path_edges(paths), "paths")
    are_two = all(len(cells) == 2 and all(cells) for _, cells in rows)
    if are_two and all(re.fullmatch(r"[A-Z]\d\d(\.\d+)*", cells[1]) for _, cells in rows):
        numbered = [(line, number, name, name) for line, (name, number) in rows]
        return Shape(tree_number_edges(numbered), "parents by the tree numbers")
    paths = [(line, list(filter(None, cells[1:])), cells[0]) for line, cells in rows]
    listed = {(), *(tuple(path) for _, path, _ in paths)}
    if len(listed) > len(paths) and max(map(len, listed)) > 1 and all(path[:-1] in listed for path in listed):
        return Shape(path_edges(paths), "an id and a column for each level")
    # Pairs make a hierarchy only if parents recur. Otherwise they might be ids and names.
    firsts, is_wide = [cells[0] for _, cells in rows], any(sum(map(bool, cells)) > 1 for _, cells in rows)
    recur = len(set(firsts)) < len(firsts) or set(firsts) & {cell for _, cells in rows for cell in cells[1:]}
    if is_wide and recur and all(firsts) and (is_tabbed or all(len(cells) <= 2 for _, cells in rows)):
        return Shape(pair_edges(rows), _PAIRS)
    coded = [Coded(line, *cells) for line, cells in rows if are_two and _CODE_AND_NAME.fullmatch(" ".join(cells))]
    return code_shape(coded) if len(coded) == len(rows) and _are_codes(coded) else None


def list_shape(rows: list[Row], lines: _Lines) -> Shape | None:
    """For one name in each row, or in each of the `lines` of plain text. A name that is set in is a child."""
    is_narrow = all(sum(map(bool, cells)) == 1 for _, cells in rows)
    if lines and (is_narrow or len({len(cells) for _, cells in rows}) > 1) and lines[0][1][0] not in "{[<":
        marks = ((number, line, found) for number, line in lines if (found := _BULLET.match(line)))
        named = [(number, len(found[1]) + bool(found[2]), line[found.end() :]) for number, line, found in marks]
    elif is_narrow:
        named = [(line, *next((i, cell) for i, cell in enumerate(cells) if cell)) for line, cells in rows]
    else:
        return None
    named, paths = named[1:] if named and _TITLE.fullmatch(named[0][2]) else named, list[list[str]]()
    for (_, _, name), parent in zip(named, outline_parents(level for _, level, _ in named), strict=True):
        paths.append([name] if parent is None else [*paths[parent], name])
    edges = path_edges((line, path, "") for (line, _, _), path in zip(named, paths, strict=True))
    return Shape(edges, "an outline of names" if any(edge.parent for edge in edges) else "a list of names")


def _are_codes(rows: list[Coded]) -> bool:
    codes = {row.code for row in rows}
    are_distinct = len(codes) == len(rows) and codes.isdisjoint(row.name for row in rows)
    return are_distinct and not all(map(str.isalpha, codes))
