"""A corpus that is a folder of text files."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...dsl.errors import input_error
from ...dsl.io.files import files_under
from ...dsl.io.saved import read_saved_text, suffix_of
from .document import Document

# Backups, editors' scratch files, and the marks that systems and batch jobs leave.
_LITTER = re.compile(
    r"(?i).*(?:~|\.(?:bak|orig|old|swp|tmp))|~\$.*|#.*#|thumbs\.db|desktop\.ini|_(?:success|(?:common_)?metadata)"
)
_NOT_TEXT = {".pdf", ".rtf", ".doc", ".docx", ".odt", ".xlsx", ".pptx", ".parquet", ".zip", ".png", ".jpg"}


def corpus_files(folder: Path) -> list[Path]:
    files = files_under(folder, lambda each: each.name != "__MACOSX", each_once=False)
    return [file for file in files if not _LITTER.fullmatch(file.name)]


def folder_documents(folder: Path, files: list[Path]) -> Iterator[Document]:
    """The folders that a file is in are the path of its category."""
    for file in files:
        if suffix_of(file) in _NOT_TEXT or (text := read_saved_text(file)).startswith(("%PDF-", "{\\rtf")):
            fix = "save its text as a .txt file, and move it out of the folder"
            raise input_error("not-text", "this is not a plain text file", file, fix=fix)
        parts = file.relative_to(folder).parts
        yield Document("/".join(parts), text, (" > ".join(parts[:-1]),) if parts[1:] else None, str(file), 1)
