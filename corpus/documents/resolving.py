"""From labels as people write them (ids, names, paths, several in a cell) to category ids."""

import ast
import csv
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from pathlib import Path

from ...dsl.errors import did_you_mean, input_error
from ...dsl.folder.generated import CROSSWALK_FILE
from ...dsl.folder.settings import Settings
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.text.fields import checksum_of
from ...dsl.text.words import fold
from ..taxonomies.shapes import split_path
from .document import Cell, Document, refuse_flags
from .history import Move, parse_moves, present_codes

_MOST_REMEMBERED = 1 << 15
_ITEM = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\d.]++"""
_NUMPY_ARRAY = re.compile(rf"\[\s*(?:(?:{_ITEM})\s*)+\]")
_SEPARATORS = re.compile(r"[|\n]|(?<!&amp)(?<!&[lg]t)(?<!&quot)(?<!&apos)(?<!&#\d\d)(?<!&#\d{3})(?<!&#x\w\w);")


class Resolver:
    """A label that the taxonomy lacks comes back as it is, or as a tidied path.

    `uses` counts the labels of a whole corpus, as they are written. `renamed` has the present id for each former one.
    `old_codes` are those of earlier releases, which come back as they are, for a crosswalk to carry.
    """

    def __init__(
        self,
        taxonomy: Taxonomy | None,
        uses: Counter[str] | None = None,
        renamed: Mapping[str, str] | None = None,
        old_codes: Container[str] = (),
    ) -> None:
        self._taxonomy, self._resolved, self._old_codes = taxonomy, dict[tuple[type, str], list[str]](), old_codes
        self._by_name: dict[str, set[int]] = defaultdict(set)
        for category, names in enumerate(zip(taxonomy.ids, taxonomy.names, strict=True) if taxonomy else ()):
            for name in names:
                self._by_name[_key(name)].add(category)
        for old, new in (renamed or {}).items() if taxonomy else ():
            if taxonomy and new in taxonomy.number and _key(old) not in self._by_name:
                self._by_name[_key(old)].add(taxonomy.number[new])
        self._renamed, self.moves = renamed or {}, list[Move]()
        # Each label that stands by itself somewhere, in its commonest spelling.
        cells = uses.most_common()[::-1] if uses else ()
        self._alone = {_key(piece): piece.strip() for cell, _ in cells for piece in _SEPARATORS.split(cell)}

    @classmethod
    def for_rules(cls, taxonomy: Taxonomy, settings: Settings) -> "Resolver":
        """One that follows a rule set's renames, and in `resolve` also the codes that its releases have reused."""
        resolver = cls(taxonomy, renamed=settings.renamed)
        resolver.moves = parse_moves(settings.record.get(CROSSWALK_FILE, ""), Path(CROSSWALK_FILE))
        return resolver

    def resolve(self, documents: Iterable[Document]) -> Iterator[Document]:
        for document in documents:
            labels = (each for label in document.labels or () for each in self._present(label, document))
            yield document._replace(labels=document.labels and tuple(labels))

    def _present(self, label: str, document: Document) -> list[str]:
        if not (self._taxonomy and any(label in move.older for move in self.moves)):
            return self.ids_of(label, document)
        codes = present_codes(label, checksum_of(document.content), self.moves, self._taxonomy.number)
        return self.ids_of(codes[0], document) if len(codes) == 1 else [label if codes else f"{label} (former)"]

    def ids_of(self, label: str, document: Document) -> list[str]:
        if (key := (type(label), label)) not in self._resolved:
            if len(self._resolved) == _MOST_REMEMBERED:  # nearly every cell of several labels is new
                self._resolved.clear()
            self._resolved[key] = [self._id(each, document) for each in self._split(label, document)]
        return self._resolved[key]

    def _split(self, label: str, document: Document) -> list[str]:
        if not isinstance(label, Cell) or self._find(label):
            return [str(label)]
        if (listed := _listed(label)) is not None:
            refuse_flags(listed, document.file, document.line)
            return listed
        if label[0] + label[-1] == "{}" and "," in label:  # an array of PostgreSQL's
            return list(filter(None, map(str.strip, next(csv.reader([" ".join(label[1:-1].splitlines())])))))
        label, pieces = label[1:-1] if label[0] + label[-1] in ("[]", "{}") else label, []
        for piece in filter(None, map(str.strip, _SEPARATORS.split(label))):
            mark = "," if "," in piece else "#"  # doccano's
            parts = list(filter(None, map(str.strip, piece.split(mark))))
            known = [bool(self._find(part)) or _key(part) in self._alone for part in parts]
            if len(parts) < 2 or self._find(piece) or not any(known) or (">" in piece and not all(known)):
                pieces.append(piece)
            elif all(known) or self._taxonomy:
                pieces += parts
            else:
                message = f'"{piece}" could be one label or {len(parts)}'
                fix = f"give --label-separator '{mark}' or --label-separator ';'"
                raise input_error("ambiguous-label", message, document.file, document.line, fix=fix)
        return pieces if self._taxonomy else [self._alone.get(_key(piece)) or piece for piece in pieces]

    def _find(self, label: str) -> set[int]:
        taxonomy = self._taxonomy
        if taxonomy and label not in taxonomy.number:
            if label in self._old_codes:
                return set()
            label = self._renamed.get(label, label)
        if not taxonomy or label in taxonomy.number:
            return {taxonomy.number[label]} if taxonomy else set()
        first, *rest = (self._by_name.get(_key(name), set()) for name in split_path(label) or [label])
        for named in rest:
            first = {category for category in named if first & set(taxonomy.parents[category])}
        return first

    def _id(self, label: str, document: Document) -> str:
        found = sorted(self._taxonomy.ids[each] for each in self._find(label)) if self._taxonomy else []
        if len(found) > 1:
            message = f'"{label}" is the name of {" and of ".join(found[:5])}'
            raise input_error("ambiguous-label", message, document.file, document.line, fix="give its id or its path")
        return found[0] if found else " > ".join(split_path(label)) or label


def true_categories(document: Document, taxonomy: Taxonomy) -> set[int]:
    """Those of a resolved document's labels that the taxonomy has, and their ancestors."""
    return taxonomy.with_ancestors(taxonomy.number[each] for each in document.labels or () if each in taxonomy.number)


def category_named(taxonomy: Taxonomy, name: str, renamed: Mapping[str, str] | None = None) -> int:
    """The category with an id, a name or a path, as a person gives it. Raises InputError."""
    if name in taxonomy.number:
        return taxonomy.number[name]
    (found,) = Resolver(taxonomy, renamed=renamed).ids_of(name, Document("", "", None))
    shown = name.partition(" ")[0]  # as `Taxonomy.label` writes it
    if found not in taxonomy.number and not (shown in taxonomy.number and taxonomy.label(shown) == name):
        fix = did_you_mean(name, [*taxonomy.ids, *taxonomy.names], "give a category's id or its name")
        raise input_error("unknown-category", f'"{name}" is not in the taxonomy', fix=fix)
    return taxonomy.number.get(found, taxonomy.number.get(shown, 0))


def _listed(cell: str) -> list[str] | None:
    """The labels of a cell that is a list as JSON, Python or numpy write it, or as Label Studio's choices."""
    if _NUMPY_ARRAY.fullmatch(cell):  # Python would join its strings
        cell = f"[{','.join(re.findall(_ITEM, cell))}]"
    try:
        value = ast.literal_eval(cell) if cell[0] + cell[-1] in ("[]", "{}", "()") else None
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    value = value.get("choices") if isinstance(value, dict) else value
    value = sorted(value, key=str) if isinstance(value, set) else value
    return list(map(str, value)) if isinstance(value, list | tuple) else None


def _key(name: str) -> str:
    """A data frame writes the label 1 as 1.0 in a column that has gaps."""
    key = " ".join(fold(name).split())
    return key[:-2] if key.endswith(".0") and key[:-2].isdigit() else key
