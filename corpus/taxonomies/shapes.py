"""The ways in which rows can say who is whose parent."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ...dsl.folder.taxonomy import Edge, reachable
from ...dsl.io.sheets import Row


class Shape(NamedTuple):
    edges: list[Edge]
    words: str
    """How the file was read, for a person to check."""


class Unclear(Exception):
    """The file could mean two hierarchies. The argument says where they part."""


def split_path(text: str) -> list[str]:
    """A `>` needs spaces around it, or letters on both sides, so that `Age >65` is one name."""
    return list(filter(None, map(str.strip, re.split(r"\s>\s|(?<=[^\W\d])>(?=[^\W\d])", text))))


def path_edges(paths: Iterable[tuple[int, list[str], str]]) -> list[Edge]:
    """From a line, a path of names and perhaps an id. Without one the path is the id, so like names stay apart."""
    paths = list(paths)
    given = {" > ".join(names): identifier for _, names, identifier in paths if identifier}
    edges = {}
    for line, names, _ in paths:
        for depth, name in enumerate(names):
            path, above = " > ".join(names[: depth + 1]), " > ".join(names[:depth])
            edges.setdefault(path, Edge(given.get(path, path), given.get(above, above), name, (), line))
    return list(edges.values())


def level_paths(rows: Iterable[Row], levels: list[int]) -> list[list[str]]:
    """The edges of a table with a column a level. Empty cells left of a name stand for those of the row above."""
    paths, path = [], list[str]()
    for _, cells in rows:
        names = [cells[level] for level in levels]
        while names and not names[-1]:
            names.pop()
        first = next((i for i, name in enumerate(names) if name), 0)
        path = [*path[:first], *filter(None, names[first:])] if names else path
        paths.append(path if names else [])
    return paths


def pair_edges(rows: Iterable[Row]) -> list[Edge]:
    """From rows of a parent and its children, or of a root alone."""
    edges = [Edge(child, cells[0], line=line) for line, cells in rows for child in cells[1:] if child]
    children = {edge.category for edge in edges}
    return edges + [Edge(cells[0], line=line) for line, cells in rows if cells[0] not in children]


def outline_parents(levels: Iterable[int]) -> list[int | None]:
    """For each row, the place of the last one before it that has a lower level."""
    parents, above = list[int | None](), list[tuple[int, int]]()
    for place, level in enumerate(levels):
        while above and above[-1][1] >= level:
            above.pop()
        parents.append(above[-1][0] if above else None)
        above.append((place, level))
    return parents


def tree_number_edges(rows: list[tuple[int, str, str, str]]) -> list[Edge]:
    """MeSH: a descriptor is one category, under the descriptor above each of its tree numbers."""
    by_number = {number: identifier for _, number, identifier, _ in rows}
    edges = [
        Edge(each, by_number.get(above := number.rpartition(".")[0], above), name, (), line)
        for line, number, each, name in rows
    ]
    # A few are each other's ancestors in different trees. Of such a cycle, the deepest edge is left out.
    parents: dict[str, set[str]] = {edge.category: set() for edge in edges}
    kept = []
    for _, edge in sorted(zip((number.count(".") for _, number, _, _ in rows), edges, strict=True)):
        if edge.category not in reachable([edge.parent], lambda each: parents.get(each, ())):
            parents[edge.category].add(edge.parent)
            kept.append(edge)
    return kept
