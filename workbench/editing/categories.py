"""Adds, renames and moves categories, in the rows of a folder's taxonomy. Other rows and columns stay as they are."""

from collections.abc import Callable

import tomlkit

from ...dsl.errors import input_error
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.io.tsv import tsv_cells, tsv_text

Row = dict[str, str]


def with_category(text: str, taxonomy: Taxonomy, category: str, name: str, parent: str) -> str:
    """Each function here takes the file's text, and the taxonomy that it gives. They raise InputError."""
    if category in taxonomy.number:
        raise input_error("category", f'There is a category "{category}" already', fix="give another id")
    _check(category)
    _check(name)
    return _changed(text, category, lambda _: [{"id": category, "parent": parent, "name": name}])


def with_name(text: str, category: str, name: str) -> str:
    _check(name)
    return _changed(text, category, lambda rows: [row | {"name": name} for row in rows])


def with_parents(text: str, taxonomy: Taxonomy, category: str, parents: list[str]) -> str:
    below = taxonomy.with_descendants(taxonomy.number[category])
    if any(taxonomy.number[each] in below for each in parents):
        raise input_error("cycle", "A category cannot be moved under itself")

    def moved(rows: list[Row]) -> list[Row]:
        cells = {title: cell for row in reversed(rows) for title, cell in row.items() if cell}
        return [cells | {"parent": each} for each in dict.fromkeys(parents or [""])]

    return _changed(text, category, moved)


def with_former_name(settings: str, name: str, category: str) -> str:
    """Settings with which a label that is this name still means the category."""
    document = tomlkit.parse(settings)
    document.setdefault("renamed", {})[name] = category
    return tomlkit.dumps(document)


def _check(wording: str) -> None:
    if not wording or not wording.replace("\xa0", " ").isprintable():
        raise input_error("category", "A name or an id needs some text, on one line")


def _changed(text: str, category: str, change: Callable[[list[Row]], list[Row]]) -> str:
    header, *lines = [line for line in text.splitlines(True) if line.strip()]
    titles = [cell.casefold() for cell in tsv_cells(header)]
    for title in [each for each in ("parent", "name") if each not in titles]:
        titles, header = [*titles, title], header.rstrip("\n") + f"\t{title}\n"
    rows = [dict(zip(titles, tsv_cells(line), strict=False)) for line in lines]
    places = [place for place, row in enumerate(rows) if row.get("id") == category]
    lines = [line.removesuffix("\n") + "\n" for line in (header, *lines)] + [""] * (not places)
    new = tsv_text([row.get(title, "") for title in titles] for row in change([rows[each] for each in places]))
    for place in places or [len(rows)]:
        lines[1 + place], new = new, ""
    return "".join(lines)
