"""Categories and the edges between them."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple, TypeVar

from ..errors import Diagnostic, InputError, did_you_mean, input_error
from ..io.files import read_text
from ..io.tsv import tsv_rows, tsv_text
from ..native.arrays import Lists, lists_of

T = TypeVar("T")
TAXONOMY_FILE = "taxonomy.tsv"


class Edge(NamedTuple):
    """A row of a taxonomy. A root has the empty string as its parent."""

    category: str
    parent: str = ""
    name: str = ""
    synonyms: tuple[str, ...] = ()
    line: int = 0
    description: str = ""


@dataclass(frozen=True)
class Taxonomy:
    """A DAG. Categories are numbered in the sorted order of their ids."""

    ids: tuple[str, ...]
    parents: tuple[tuple[int, ...], ...]
    names: tuple[str, ...]
    synonyms: tuple[tuple[str, ...], ...]
    descriptions: tuple[str, ...]
    """Only the teacher reads them."""

    @cached_property
    def number(self) -> dict[str, int]:
        return {category: i for i, category in enumerate(self.ids)}

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.ids]
        for child, parents in enumerate(self.parents):
            for parent in parents:
                children[parent].append(child)
        return children

    @cached_property
    def top_down(self) -> list[int]:
        """The categories, each after its parents."""
        return list(TopologicalSorter(dict(enumerate(self.parents))).static_order())

    @cached_property
    def levels(self) -> list[int]:
        """The length of each category's longest path from a root, which has level 1."""
        levels = [1] * len(self.ids)
        for category in self.top_down:
            levels[category] += max((levels[parent] for parent in self.parents[category]), default=0)
        return levels

    @cached_property
    def lineages(self) -> Lists:
        """By category: itself and all its ancestors."""
        return lists_of([list(self.with_ancestors([category])) for category in range(len(self.ids))])

    def label(self, category: str) -> str:
        """An id as people are shown it: with the category's name, where that says more."""
        name = self.names[self.number[category]] if category in self.number else category
        return category if category.casefold().endswith(name.casefold()) else f"{category} {name}"

    def path(self, category: int) -> list[int]:
        """From a root to the category, through first parents."""
        path = [category]
        while parents := self.parents[path[-1]]:
            path.append(parents[0])
        return path[::-1]

    def named_path(self, category: int) -> list[str]:
        return [self.names[each] for each in self.path(category)]

    def with_ancestors(self, categories: Iterable[int]) -> set[int]:
        return reachable(categories, self.parents.__getitem__)

    def with_descendants(self, category: int) -> set[int]:
        return reachable([category], self.children.__getitem__)

    def most_specific(self, categories: Collection[int]) -> list[int]:
        """Those that are the parent of none of the others, in their order."""
        inner = {parent for category in categories for parent in self.parents[category]}
        return [category for category in categories if category not in inner]

    def edges(self) -> Iterator[Edge]:
        for i, category in enumerate(self.ids):
            for parent in [self.ids[parent] for parent in self.parents[i]] or [""]:
                yield Edge(category, parent, self.names[i], self.synonyms[i], 0, self.descriptions[i])


def reachable(starts: Iterable[T], links: Callable[[T], Iterable[T]]) -> set[T]:
    """The starts, and all that links lead to from there."""
    found = set(starts)
    waiting = list(found)
    while waiting:
        for each in links(waiting.pop()):
            if each not in found:
                found.add(each)
                waiting.append(each)
    return found


def flat_taxonomy(categories: Iterable[str]) -> Taxonomy:
    return build_taxonomy([Edge(category) for category in set(categories)], "")


def build_taxonomy(edges: list[Edge], file: str) -> Taxonomy:
    """Raises InputError for unknown parents and cycles."""
    ids = tuple(sorted({edge.category for edge in edges}))
    number = {category: i for i, category in enumerate(ids)}
    parents: list[set[int]] = [set() for _ in ids]
    names: list[dict[str, None]] = [{} for _ in ids]
    faults, described = [], {edge.category: edge.description for edge in reversed(edges) if edge.description}
    for edge in edges:
        names[number[edge.category]].update(dict.fromkeys(filter(None, (edge.name, *edge.synonyms))))
        if edge.parent in number:
            parents[number[edge.category]].add(number[edge.parent])
        elif edge.parent:
            fix = did_you_mean(edge.parent, ids if len(faults) < 10 else (), "add a row for it")
            message = f'the parent "{edge.parent}" is not a category'
            faults.append(Diagnostic("unknown-parent", message, file, edge.line, fix=fix))
    if faults:
        raise InputError(*faults)
    taxonomy = Taxonomy(
        ids,
        tuple(tuple(sorted(each)) for each in parents),
        tuple(next(iter(each), category) for each, category in zip(names, ids, strict=True)),
        tuple(tuple(each)[1:] for each in names),
        tuple(described.get(category, "") for category in ids),
    )
    try:
        _ = taxonomy.top_down
    except CycleError as error:
        cycle = [ids[category] for category in error.args[1]]
        line = next(edge.line for edge in edges if [edge.parent, edge.category] == cycle[:2])
        message = f"a category is its own ancestor: {' > '.join(cycle)}"
        raise input_error("cycle", message, file, line, fix="remove one of these edges") from None
    return taxonomy


def read_taxonomy(path: Path) -> Taxonomy:
    """Read a TSV with `id`, `parent` and optionally `name`, `description` and `synonyms`, which `|` separates."""
    rows = list(tsv_rows(read_text(path)))
    header = [cell.casefold() for cell in rows[0][1]] if rows else []
    if "id" not in header or "parent" not in header:
        message, fix = "the columns id and parent are missing", "start with the header id, parent, name, between tabs"
        raise input_error("taxonomy-header", message, path, rows[0][0] if rows else 1, fix=fix)
    edges = []
    for line, cells in rows[1:]:
        row = dict(zip(header, cells, strict=False))
        if not row.get("id") or any(cells[len(header) :]):
            message = "this row has more cells than the header" if row.get("id") else "this row has no id"
            raise input_error("taxonomy-row", message, path, line, fix="check its tabs")
        synonyms = tuple(filter(None, map(str.strip, row.get("synonyms", "").split("|"))))
        parent, name, description = (row.get(key, "") for key in ("parent", "name", "description"))
        edges.append(Edge(row["id"], parent, name, synonyms, line, description))
    return build_taxonomy(edges, str(path))


def cells_of(edge: Edge) -> dict[str, str]:
    """A row of the file, by column."""
    named = {"name": edge.name, "synonyms": "|".join(edge.synonyms), "description": edge.description}
    return {"id": edge.category, "parent": edge.parent} | named


def columns_of(taxonomy: Taxonomy) -> list[str]:
    optional = {"synonyms": taxonomy.synonyms, "description": taxonomy.descriptions}
    return ["id", "parent", "name", *(name for name, cells in optional.items() if any(cells))]


def taxonomy_text(taxonomy: Taxonomy) -> str:
    columns = columns_of(taxonomy)
    return tsv_text([columns, *([cells[each] for each in columns] for cells in map(cells_of, taxonomy.edges()))])
