"""Reads a publisher's table of old and new codes. Its columns are told by what they hold, whatever their titles."""

import re
from collections.abc import Collection
from pathlib import Path

from ...corpus.documents.history import Codes
from ...dsl.errors import input_error
from ...dsl.io.sheets import Row, read_rows

_BETWEEN_CODES = re.compile(r"\s*[,;|\n]\s*")
_PART_OF = re.compile(r"^(?:ex\b\.?|\*)\s*|\s*(?:\*|\(?\b(?:p|pt|part)\b\.?\)?)$", re.IGNORECASE)
_NOTHING = {"", "-", "–", "n/a", "none", "deleted"}
_YEAR, _OLD = re.compile(r"(?:19|20)\d\d"), re.compile(r"(?i)\b(?:old|from|source|former|previous)")


class _Known:
    """Finds a code, also where a table leaves out its dots or its leading zeros."""

    def __init__(self, codes: Collection[str]) -> None:
        bare = dict[str, str | None]()
        for code in codes:
            bare[_bare(code)] = None if _bare(code) in bare else code
        self._codes, self._bare = codes, bare

    def find(self, code: str) -> str | None:
        return code if code in self._codes else self._bare.get(_bare(code))

    def count(self, column: list[str]) -> int:
        return sum(any(map(self.find, _codes_in(cell, self))) for cell in column)


def read_crosswalk(path: Path, old_codes: Collection[str], new_codes: Collection[str]) -> Codes:
    """`old_codes` are those that the folder or the corpus has, which may be only some. Raises InputError."""
    rows: list[Row] = [(line, list(map(str, cells))) for line, cells in read_rows(path)]
    if all(len(cells) == 1 for _, cells in rows):
        rows = [(line, re.split(r"\s*(?:->|→|=|\s)\s*", cells[0])) for line, cells in rows]
    width, old, new = max((len(cells) for _, cells in rows), default=0), _Known(old_codes), _Known(new_codes)
    columns = [[cells[i] if i < len(cells) else "" for _, cells in rows] for i in range(width)]
    source, target = _columns_of(columns, old, new, path)
    codes, sources = Codes(), list[str]()
    for (line, _), left, right in zip(rows, columns[source], columns[target], strict=True):
        given, targets = _codes_in(left, old), _codes_in(right, new)
        if not (codes or any(map(new.find, targets)) or any(map(old.find, given))):
            continue  # a title, or the header
        sources = [old.find(code) or code for code in given] if left.strip() else sources
        if unknown := next((code for code in targets if not new.find(code)), None):
            if any(map(old.find, given)) or re.fullmatch(r"\S*\d\S*", unknown):
                message = f'"{unknown}" is not in the new taxonomy'
                fix = "give --taxonomy the release that this leads to"
                raise input_error("crosswalk", message, path, line, fix=fix)
            continue  # a note under the table
        for code in sources if targets else filter(None, map(old.find, given)):
            codes[code] = sorted({*codes.get(code, ()), *filter(None, map(new.find, targets))})
    return codes


def _columns_of(columns: list[list[str]], old: _Known, new: _Known, path: Path) -> tuple[int, int]:
    """The two that hold the most codes. Where both releases have the same codes, the titles or the order tell."""
    of_old, of_new = ([known.count(column) for column in columns] for known in (old, new))
    pairs = [(a, b) for a in range(len(columns)) for b in range(len(columns)) if a != b and of_old[a] and of_new[b]]
    if not pairs:
        message = "this has no two columns with the codes of the corpus or the folder, and with those of the taxonomy"
        raise input_error("crosswalk", message, path, fix="give a table of old and new codes")

    def age(column: int) -> tuple[bool, int]:
        titles = " ".join(cell for cell in columns[column][:3] if not (old.find(cell) or new.find(cell)))
        return bool(_OLD.search(titles)), -int(max(_YEAR.findall(titles), default=0))

    return max(pairs, key=lambda pair: (of_old[pair[0]] + of_new[pair[1]], age(pair[0]), -pair[0]))


def _codes_in(cell: str, known: _Known) -> list[str]:
    """Without the marks that say that only a part of a code is meant."""
    if known.find(cell := cell.strip()):
        return [cell]
    parts = (_PART_OF.sub("", each) for each in _BETWEEN_CODES.split(cell))
    return [each for each in parts if each.casefold() not in _NOTHING]


def _bare(code: str) -> str:
    return re.sub(r"[\s.]", "", code).lstrip("0") or code
