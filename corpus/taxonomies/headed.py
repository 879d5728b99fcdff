"""Tells the shape of a taxonomy by its table's header."""

import re
from itertools import pairwise

from ...dsl.folder.taxonomy import Edge
from ...dsl.io.sheets import Row, Table
from .codes import Coded, code_shape
from .shapes import Shape, Unclear, level_paths, pair_edges, path_edges, split_path, tree_number_edges

_ID = "id|uniqueid|conceptid|categoryid|category|child|childid|uri|descui|descriptorui|code|.*code|.+id"
_PARENT = "parent|parentid|parentcode|broader|parent.*"
_NAME = "name|label|term|preflabel|.*title|.*name|.*label|description|(?:label|title|name|description)[a-z]{2}"
_DESCRIPTION = "description|definition|scopenote"
_DEPTH = "level|lvl|depth|levlcode|.+level"
_RANK = (
    "segment|family|class|commodity|category|section|division|group|chapter|heading|block|brick|major|minor|broad|unit"
)
_LEVEL = rf"(?:level|tier|l)\d+.*|(?:sub)*(?:{_RANK})(?:group)?(?:code|id)?"


def is_header(header: list[str]) -> bool:
    ids, names, parents = ({*_matching(header, each)} for each in (_ID, f"{_NAME}|heading|en", _PARENT))
    has_two = sum(map(bool, (ids - parents, names - parents, parents))) > 1
    return "path" in header or (sum(map(bool, header)) > 1 and (has_two or len(_matching(header, _LEVEL)) > 1))


def table_shape(table: Table, language: str) -> Shape:
    """`language` is the code of the one that names are preferred in. Raises Unclear."""
    header, rows = table.header, list(table.rows)
    parent, levels = _matching(header, _PARENT), sorted(_matching(header, _LEVEL))
    levels.sort(key=lambda i: int("".join(re.findall(r"\d+", header[i])[:1]) or 0))
    depth, levels = _matching(header, _DEPTH), levels if len(levels) > 1 else []

    def column(places: list[int]) -> list[str]:
        return [cells[places[0]] if places else "" for _, cells in rows]

    naming = _matching(header, f"name{language}.*|(?:label|title){language}|{_NAME}|{language}|en|heading")
    naming = [i for i in naming if i not in parent and header[i] != "heading" * bool(levels)]
    # Of several columns of ids, such as a region's and its country's, the row's own tells the most rows apart.
    identifier = [i for i in _matching(header, _ID) if i not in (*parent, *depth)] or naming
    identifier.sort(key=lambda i: -len(set(column([i]))))
    lines, ids = [line for line, _ in rows], column(identifier)
    names, descriptions = column(naming), column([i for i in _matching(header, _DESCRIPTION) if i not in naming[:1]])
    if parent:
        listed = column(_matching(header, "synonyms"))
        synonyms = (tuple(filter(None, map(str.strip, each.split("|")))) for each in listed)
        known = dict(zip(names, ids, strict=True)) if len(set(names)) == len(names) else {}
        known |= {each: each for each in ("", *ids)}
        named = (known.get(each, each) for each in column(parent))
        parents = ("" if each == own else each for own, each in zip(ids, named, strict=True))
        edges = list(map(Edge, ids, parents, names, synonyms, lines, descriptions))
        if "child" in header:
            edges = pair_edges([(e.line, [e.parent or e.category, e.parent and e.category]) for e in edges])
        return Shape(edges, f"parents from {table.titles[parent[0]]}")
    if "treenumber" in header:
        numbered = zip(lines, column([header.index("treenumber")]), ids, names, strict=True)
        return Shape(tree_number_edges(list(numbered)), "parents by the tree numbers")
    if "path" in header:
        paths = map(split_path, column([header.index("path")]))
        return Shape(path_edges(zip(lines, paths, ids, strict=True)), "paths")
    if levels:
        own_ids = column([i for i in identifier if i not in (*levels, *naming)])
        levels = _with_deeper(levels, rows, header, {*naming, *identifier, *depth, *_matching(header, _DESCRIPTION)})
        if naming and header[naming[0]] == "description" and not _are_codes(level_paths(rows, levels)):
            names = column([])
        words = f"a level in each of {', '.join(table.titles[i] for i in levels)}"
        return Shape(_level_edges(header, rows, levels, names, own_ids), words)
    depths = column(depth)
    if header[identifier[0]].endswith("code") or all(map(str.isdecimal, depths)):
        if all(each.endswith(".0") for each in ids if each):  # numbers, as a data frame saves them
            ids = [each.removesuffix(".0") for each in ids]
        coded = map(Coded, lines, ids, names, (int(each) if each.isdecimal() else None for each in depths))
        shape = code_shape([row for row in coded if row.code])
    else:
        edges = [Edge(each.strip("<>"), "", name, (), line) for line, each, name in zip(lines, ids, names, strict=True)]
        shape = Shape(edges, "a flat list")
    described = dict(zip(lines, descriptions, strict=True))
    return shape._replace(edges=[edge._replace(description=described[edge.line]) for edge in shape.edges])


def _matching(header: list[str], pattern: str) -> list[int]:
    """The columns whose names fit, those of earlier alternatives first."""
    alternatives = re.split(r"\|(?![^(]*\))", pattern)
    return list(dict.fromkeys(i for each in alternatives for i, key in enumerate(header) if re.fullmatch(each, key)))


def _with_deeper(levels: list[int], rows: list[Row], header: list[str], taken: set[int]) -> list[int]:
    """The next column is a level too, whatever its title, if rows differ only in it."""

    def lacking(columns: list[int]) -> int:
        return len(rows) - len({tuple(path) for path in level_paths(rows, columns) if path})

    while (deeper := max(levels) + 1) < len(header) and header[deeper] and deeper not in taken:
        if lacking([*levels, deeper]) >= lacking(levels):
            break
        levels = [*levels, deeper]
    return levels


def _are_codes(paths: list[list[str]]) -> bool:
    lasts = [path[-1] for path in paths if path]
    return 2 * sum(bool(re.fullmatch(r"[A-Z]?[\d. -]*", each)) for each in lasts) > len(lasts)


def _level_edges(header: list[str], rows: list[Row], levels: list[int], names: list[str], ids: list[str]) -> list[Edge]:
    """From a column for each level. Its cells are names, or the ids of what other columns name."""
    lines, coded = [line for line, _ in rows], [i for i in levels if not header[i].endswith(("title", "name", "label"))]
    stems = (re.sub("(?:code|id)$", "", header[level]) for level in coded)
    named = [_matching(header, f"{stem}(?:title|name|label|description)") for stem in stems]
    if len(named) > 1 and all(named[:-1]):  # each level has a column of codes and one of names
        named[-1] = named[-1] or _matching(header, "name|title|label|description") or coded[-1:]
        of_levels = [dict(zip(coded, (cells[each[0]] for each in named), strict=True)) for _, cells in rows]
        return [
            Edge(cells[level], next((cells[i] for i in reversed(coded[:depth]) if cells[i]), ""), own[level], (), line)
            for (line, cells), own in zip(rows, of_levels, strict=True)
            for depth, level in enumerate(coded)
            if cells[level]
        ]
    paths = level_paths(rows, levels)
    lasts = [path[-1] for path in paths if path]
    if not any(names) and _are_codes(paths):
        others = ([cells[i] for _, cells in rows] for i in range(len(header)) if i not in levels)
        names = next((cells for cells in others if all(re.search(r"[^\W\d]{2}", each) for each in cells)), names)
    if not any(names) or all(path[-1:] == [name] for path, name in zip(paths, names, strict=True) if path):
        return path_edges(zip(lines, paths, ids, strict=True))
    listed = [tuple(path) for path in paths if path]
    if len(set(listed)) < len(listed) or (any(ids) and not set(lasts) & set(ids)):  # the levels are above each row
        full = ([*path, name] for path, name in zip(paths, names, strict=True))
        return path_edges(zip(lines, full, ids, strict=True))
    if len(set(lasts)) < len(lasts):
        raise Unclear(f"{next(each for each in lasts if lasts.count(each) > 1)} is the id of two categories")
    name_of = {path[-1]: name for path, name in zip(paths, names, strict=True) if path}
    steps = {step: line for line, path in zip(lines, paths, strict=True) for step in pairwise(["", *path])}
    return [Edge(each, above, name_of.get(each, ""), (), line) for (above, each), line in steps.items()]
