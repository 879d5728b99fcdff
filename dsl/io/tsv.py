"""The folder's tables: a row a line, cells between tabs, and quotes only around cells that hold one."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence


def tsv_rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with its line number."""
    return ((line, tsv_cells(row)) for line, row in enumerate(text.split("\n"), 1) if row.strip())


def tsv_cells(row: str) -> list[str]:
    cells = [cell.strip() for cell in row.split("\t")]
    return list(map(_unquoted, cells)) if '"' in row else cells


def _unquoted(cell: str) -> str:
    """Unlike `csv`, this keeps the quotes of `"Dry" goods` and never joins lines."""
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def tsv_text(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()
