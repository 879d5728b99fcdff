"""Reads documents from any of the formats, which a file's name and first line tell apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from ...dsl.errors import InputError, input_error, printable
from ...dsl.io.saved import code_page_of, saved_lines, suffix_of
from ...dsl.io.sheets import WORKBOOKS, find_table, read_rows
from .columns import Columns
from .document import STANDARD_INPUT, Bag, Document, Position, json_documents
from .folders import corpus_files, folder_documents
from .resolving import Resolver
from .tables import table_documents
from .verdicts import with_verdicts

_FASTTEXT_LABEL = re.compile(r"(?<![^\s,;])__label__(\S+?)(?:[,;](?=__label__)|[,;]?(?!\S))")
_LIBSVM = re.compile(
    r"\s*((?:[^\s:,#]+(?:,\s*[^\s:,#]+)*)?)(?:\s+qid:\d+)?((?:(?:^|\s+)\d+:-?\d*\.?\d+(?:[eE][-+]?\d+)?)*)\s*(?:#.*\s*)?"
)
_MOST_REPEATS, _TELLING_LINES, _MOST_COUNTED = 20, 20, 100_000
_NO_COLUMNS = Columns()


def read_documents(
    paths: Iterable[Path], columns: Columns = _NO_COLUMNS, tell: Callable[[str], None] | None = None
) -> Iterator[Document]:
    """Stream the documents of some files. `tell` gets a line on what was read from each whose form was guessed."""
    for path in paths:
        guesses, uses, count = list[str](), Counter[str](), 0
        for document in _documents(path, columns, guesses):
            count += 1
            if tell and guesses and document.labels and len(uses) < _MOST_COUNTED:
                uses.update(document.labels)
            yield document
        if tell and guesses:
            tell(printable(f"Read {path}: {count:,} documents{_categories_text(uses)}; {'; '.join(guesses)}."))


def _categories_text(uses: Counter[str]) -> str:
    resolver, nowhere = Resolver(None, uses), Document("", "", None)
    try:
        count = len({category for label in uses for category in resolver.ids_of(label, nowhere)})
    except InputError:  # only a taxonomy can split such cells
        return ""
    return f" in {'at least ' * (len(uses) >= _MOST_COUNTED)}{count:,} categories" if count else ""


def _documents(path: Path, columns: Columns, guesses: list[str]) -> Iterator[Document]:
    if path.is_dir():
        files = corpus_files(path)
        if files and all(suffix_of(file) == ".parquet" for file in files):
            return _parts_documents(files, columns, guesses)
        guesses.append("one in each file, with labels from the folders")
        return folder_documents(path, files)
    if path == STANDARD_INPUT or suffix_of(path) in (".jsonl", ".ndjson", ".json") or not path.is_file():
        return with_verdicts(json_documents(path, columns), guesses)
    if suffix_of(path) in (*WORKBOOKS, ".parquet"):
        return with_verdicts(table_documents(path, columns, guesses), guesses)
    return _text_documents(path, columns, guesses)


def _parts_documents(files: list[Path], columns: Columns, guesses: list[str]) -> Iterator[Document]:
    """The Parquet parts of one table, whose rows are counted on from part to part."""
    parts = (table_documents(file, columns, [] if i else guesses) for i, file in enumerate(files))
    for number, document in enumerate(chain.from_iterable(parts), 1):
        yield document._replace(id=Position(number)) if isinstance(document.id, Position) else document


def _text_documents(path: Path, columns: Columns, guesses: list[str]) -> Iterator[Document]:
    rest = ((number, line) for number, line in enumerate(saved_lines(path), 1) if line.strip())
    head = list(islice(rest, _TELLING_LINES))
    lines = chain(head, rest)
    guesses += [f"taken for {page}, as it is not UTF-8"] if (page := code_page_of(path)) else []
    if not head or head[0][1].lstrip().startswith("{"):
        yield from with_verdicts(json_documents(path, columns), guesses)
    elif _FASTTEXT_LABEL.search(head[0][1]):
        guesses.append("fastText's form")
        if all(line.startswith("__label__") and "," in "".join(_FASTTEXT_LABEL.findall(line)[-1:]) for _, line in head):
            message, fix = "a comma here could be part of a label, or could end it", "put a space after each label"
            raise input_error("label", message, path, head[0][0], fix=fix)
        for number, line in lines:
            labels = tuple(_FASTTEXT_LABEL.findall(line)) or None
            yield Document(Position(number), _FASTTEXT_LABEL.sub("", line).strip(), labels, str(path), number)
    elif _is_libsvm([line for _, line in head if _is_libsvm_row(line)]):
        guesses.append("libsvm's form")
        yield from (_libsvm_document(line, str(path), number) for number, line in lines if _is_libsvm_row(line))
    else:
        yield from with_verdicts(table_documents(path, columns, guesses), guesses)


def _is_libsvm_row(line: str) -> bool:
    return line.strip() != "Data" and not line.startswith("#")


def _is_libsvm(lines: list[str]) -> bool:
    return 2 * sum(bool((found := _LIBSVM.fullmatch(line)) and found[2]) for line in lines) >= max(len(lines), 1)


def _libsvm_document(line: str, file: str, number: int) -> Document:
    """Feature 12 is the word f12."""
    if not (found := _LIBSVM.fullmatch(line)):
        raise input_error("libsvm", "this is not `label,label id:count …`", file, number)
    pairs = (pair.split(":") for pair in found[2].split())
    text = Bag(" ".join(_repeated(f"f{feature}", abs(float(count))) for feature, count in pairs))
    return Document(Position(number), text, tuple(found[1].replace(",", " ").split()), file, number)


def _repeated(term: str, count: float) -> str:
    return " ".join([term] * int(min(max(count, count > 0), _MOST_REPEATS)))


def parsed_documents(documents: Path, pairs: Path, terms: Path, columns: Columns) -> tuple[list[Document], list[str]]:
    """From the paper's three tables. Also gives the terms of several words."""
    spelling = {key: term for _, (key, term) in _columns(terms, ("key", "termnum", "termid", "id"), ("term", "label"))}
    rows = list(table_documents(documents, columns, [], needs_text=False))
    known, held = {row.id for row in rows}, defaultdict(list)
    rows_of_pairs = _columns(pairs, ("document", "docid"), ("termnum", "termid", "term"), ("count", ""))
    for line, (document, term, count) in rows_of_pairs:
        if document not in known or term not in spelling or not re.fullmatch(r"\d*\.?\d*", count) or count == ".":
            raise input_error("pair", "this row's document, term or count is unknown", pairs, line)
        held[document].append(_repeated(spelling[term], float(count or 1)))
    phrases = sorted({term for term in spelling.values() if len(term.split()) > 1})
    # A word between the terms keeps two of them from passing for a phrase.
    return [row._replace(content=Bag((" 0 " if phrases else " ").join(held[row.id]))) for row in rows], phrases


def _columns(path: Path, *wanted: tuple[str, ...]) -> list[tuple[int, list[str]]]:
    """For each of `wanted`, the cell of the first of its names. The empty name makes it optional."""
    table = find_table(read_rows(path), lambda header: all(set(names) & {*header, ""} for names in wanted), path)
    if table is None:
        raise input_error("column", f"this needs the columns {', '.join(each[0] for each in wanted)}", path, 1)
    places = [[table.header.index(name) for name in names if name and name in table.header] for names in wanted]
    return [(line, [cells[each[0]] if each else "" for each in places]) for line, cells in table.rows]
