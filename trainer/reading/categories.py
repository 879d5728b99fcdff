"""Brings a folder's categories in line with the taxonomy of a new training."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from ...dsl.editing.edited import EditedFolder, learned_rules
from ...dsl.errors import did_you_mean, input_error
from ...dsl.folder.layout import RETIRED_FOLDER
from ...dsl.folder.taxonomy import TAXONOMY_FILE, Edge, Taxonomy, build_taxonomy, cells_of, columns_of, taxonomy_text
from ...dsl.io.cache import digest
from ...dsl.io.tsv import tsv_rows, tsv_text
from ...dsl.language.outline import Item
from ...dsl.language.rule_files import Block, RuleFiles
from ..releases.release import Releases

_PEOPLES = "added"  # in the ledger, for the hash of a category that no given taxonomy had
_Rows = dict[str, list[Edge]]


class Categories:
    """The taxonomy to train with: the given one, with people's changes to the folder's."""

    def __init__(
        self,
        folder: EditedFolder,
        given: Taxonomy | None,
        of_labels: Callable[[], Taxonomy],
        renames: Mapping[str, str],
        releases: Releases,
    ) -> None:
        """The rules of the codes that a new release changes have been carried over already."""
        self._folder, self._renames, moved = folder, renames, releases.moved
        self.digests = recorded = folder.ledger.categories | dict.fromkeys(releases.set_aside, "")
        """What the ledger is to say of each category."""
        self._old = _rows(folder.taxonomy) if folder.taxonomy else {}
        self.unplaced = list[Edge]()
        """People's rows for codes that were split or abolished."""
        for old, new in renames.items():
            self._rename(old, new)
        changed = {category for category, rows in self._old.items() if _digest(rows) != recorded.get(category)}
        edited = {category: self._old[category][0] for category in changed & moved.keys()}
        changed = changed - moved.keys()
        kept = {c: edges for c, edges in self._old.items() if given is None or (c in changed and c not in renames)}
        rows = _renamed_rows(kept, renames)
        if given:
            missing = recorded.keys() - self._old.keys() if self._old else ()
            deleted = {each for each in missing if recorded[each] not in (_PEOPLES, "")}
            rows = {category: edges for category, edges in _rows(given).items() if category not in deleted} | rows
            rows = {c: _described(edges, None if c in moved else self._old.get(c)) for c, edges in rows.items()}
            self.unplaced = [edge for old, edge in edited.items() if len(moved[old]) != 1]
            for old, edge in edited.items():
                for new in rows.keys() & moved[old] if len(moved[old]) == 1 else ():
                    rows[new] = [_with_wording(each, edge) for each in rows[new]]
            self.digests = {category: _digest(edges) for category, edges in _rows(given).items()}
        elif all(
            edge.category.startswith(f"{edge.parent} > ") for edges in rows.values() for edge in edges if edge.parent
        ):
            # A flat list, or a tree of paths, came from the labels, and grows with them.
            new_rows = {category: edges for category, edges in _rows(of_labels()).items() if category not in rows}
            rows = rows | new_rows
            self.digests = recorded | {c: _digest(each) for c, each in new_rows.items()}
        added = sorted(folder.rules.blocks.keys() - recorded.keys() - rows.keys() - {""})
        for category in added if self._old else ():
            if folder.rules.items_of(category) and (fix := did_you_mean(category, rows, "")):
                name, block = folder.rules.blocks[category][0]
                place = str(folder.path / name), next((item.extent.line for item in block if item.extent), 0)
                message = f'"{category}" is not in the taxonomy'
                raise input_error("unknown-category", message, *place, fix=f"{fix} If not, add it to {TAXONOMY_FILE}.")
        self.digests = dict.fromkeys([*rows, *added], _PEOPLES) | self.digests
        edges = [edge for each in rows.values() for edge in each] + [Edge(each) for each in added if each not in rows]
        known = {edge.category for edge in edges}
        edges = [edge if edge.parent in known else edge._replace(parent="") for edge in edges]
        self.taxonomy = build_taxonomy(edges, str(folder.path / TAXONOMY_FILE))
        for new in set(renames.values()) - known:
            fix = did_you_mean(new, known, "add it to the taxonomy")
            raise input_error("rename", f'"{new}" is not in the taxonomy', fix=fix)
        gone = {*folder.rules.blocks, *folder.additions} - known - {""}
        self.retired = sorted(category for category in gone if folder.rules.items_of(category))
        for category in sorted(gone):
            self._retire(category)

    def text(self) -> str:
        """taxonomy.tsv. The rows of a category that is as it was stay as they are, with any columns of people's."""
        text, rows = self._folder.texts.get(TAXONOMY_FILE), _rows(self.taxonomy)
        if not text:
            return taxonomy_text(self.taxonomy)
        if rows == self._old:
            return text
        (_, header), *old = tsv_rows(text)
        keys = [cell.casefold() for cell in header]
        missing = [key for key in columns_of(self.taxonomy) if key not in keys]
        kept: dict[str, list[dict[str, str]]] = defaultdict(list)
        for _, cells in old:
            kept[cells[keys.index("id")]].append(dict(zip(keys, cells, strict=False)))
        moved = {old: new for old, new in self._renames.items() if new not in kept}
        kept = defaultdict(list, {moved.get(category, category): each for category, each in kept.items()})
        table = []
        for category in dict.fromkeys([*(each for each in kept if each in rows), *rows]):
            if rows[category] == self._old.get(category):
                table += kept[category]
                continue
            for edge in rows[category]:
                table.append(next(iter(kept[category]), {}) | cells_of(edge))
        return tsv_text([header + missing, *([row.get(key, "") for key in keys + missing] for row in table)])

    def _rename(self, old: str, new: str) -> None:
        folder = self._folder
        for name, block in folder.retired.blocks.pop(old, ()):
            _move(block, name.removeprefix(f"{RETIRED_FOLDER}/"), folder.rules, old)
        if old not in folder.rules.blocks and old not in self._old and old not in self.digests:
            fix = did_you_mean(old, folder.rules.blocks, "name a category that it has, or has retired")
            raise input_error("rename", f'"{old}" is not a category of this folder', folder.path, fix=fix)
        folder.rename(old, new)

    def _retire(self, category: str) -> None:
        folder = self._folder
        for name, block in folder.rules.blocks.pop(category, ()):
            lists = [item for item in block if item.kind == "list"]  # other categories may use them
            block[:] = [item for item in block if item.kind != "list"] + folder.additions.pop(category, [])
            _move(block, f"{RETIRED_FOLDER}/{name}", folder.retired, category)
            block += lists
        folder.additions.pop(category, None)
        folder.learned[category] = learned_rules(folder.retired, category)


def with_new_ids(taxonomy: Taxonomy, renames: Mapping[str, str]) -> Taxonomy:
    if not renames.keys() & taxonomy.number.keys():
        return taxonomy
    return build_taxonomy([edge for edges in _renamed_rows(_rows(taxonomy), renames).values() for edge in edges], "")


def _renamed_rows(rows: _Rows, renames: Mapping[str, str]) -> _Rows:
    """A category that is merged into another gives that its children, and leaves its name and place as they are."""
    result: _Rows = {}
    for category, edges in rows.items():
        new = renames.get(category, category)
        if new == category or ((new not in rows or renames.get(new, new) != new) and new not in result):
            # Where a parent is merged into its child, the child takes its place.
            places = [
                edge._replace(parent=above.parent)
                for edge in edges
                for above in (rows.get(edge.parent, ()) if renames.get(edge.parent) == new else [edge])
            ]
            result[new] = [_renamed(edge, renames) for edge in places or [edges[0]._replace(parent="")]]
    return result


def _move(block: Block, name: str, to: RuleFiles, category: str) -> None:
    items: list[Item] = list(block)
    while items[-1].kind == "blank":
        items.pop()
    to.new_block(name, category)[:] = items
    block.clear()


def _rows(taxonomy: Taxonomy) -> _Rows:
    rows: _Rows = defaultdict(list)
    for edge in taxonomy.edges():
        rows[edge.category].append(edge)
    return dict(rows)


def _described(edges: list[Edge], old: list[Edge] | None) -> list[Edge]:
    """A description in the folder may be a person's, so it stays."""
    return [edge._replace(description=old[0].description) for edge in edges] if old and old[0].description else edges


def _with_wording(edge: Edge, edited: Edge) -> Edge:
    """A new code's row, with the name and the synonyms that people gave its old one as further synonyms."""
    synonyms = dict.fromkeys(each for each in (*edge.synonyms, edited.name, *edited.synonyms) if each != edge.name)
    return edge._replace(synonyms=tuple(synonyms), description=edge.description or edited.description)


def _digest(edges: Iterable[Edge]) -> str:
    return digest(repr([edge[1:4] for edge in edges]), 8)


def _renamed(edge: Edge, renames: Mapping[str, str]) -> Edge:
    category, parent = (renames.get(each, each) for each in edge[:2])
    return edge._replace(category=category, parent=parent, name=category if edge.name == edge.category else edge.name)
