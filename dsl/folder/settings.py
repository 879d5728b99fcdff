"""taxorule.toml."""

import os
import re
import tomllib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from ..engine.decisions import DECISIONS
from ..errors import Diagnostic, InputError, did_you_mean
from ..io.files import read_text
from ..language.printer import NOTATIONS
from ..text.analysis import LANGUAGES, Analysis
from ..text.words import split_words
from .record import read_record

SETTINGS_FILE = "taxorule.toml"
WORDS_FILE = "known-words.tsv"
FORMAT = 3


@dataclass(frozen=True, slots=True)
class Settings:
    format: int = FORMAT
    language: str = "english"
    stemming: bool = True
    html: bool = False
    """Whether documents are HTML."""
    decision: str = "flat"
    scorer: str = ""
    """The scorer's file, relative to the folder; empty for none."""
    neighbours: str = ""
    """The second level's index, likewise. Only a scorer with regions uses it."""
    slips: str = ""
    """The file of known words, likewise. With one, an unknown word can be read as a slip of the keyboard."""
    model_labelled: bool = False
    """Whether the rules were learned from labels that a model gave. Tagging does not read it."""
    synonyms: list[list[str]] = field(default_factory=list)
    notation: str = "paper"
    """How `fmt` and the trainer write operators."""
    renamed: dict[str, str] = field(default_factory=dict)
    """The present id for each former one, so that older corpora can still be read."""
    training: dict[str, Any] = field(default_factory=dict)
    """The options that the folder was trained with. Tagging does not read them."""
    known_words: str = field(default="", repr=False)
    """No key of the file, but the text of the one that `slips` names."""
    record: dict[str, str] = field(default_factory=dict, repr=False)
    """No key of the file either, but what the ledger says of the training documents. Tagging does not read it."""

    @property
    def analysis(self) -> Analysis:
        synonyms = tuple(map(tuple, self.synonyms))
        return Analysis(self.language, self.stemming, synonyms, self.html, self.format >= 3, self.known_words)


def read_toml(path: Path) -> tuple[dict[str, Any], str]:
    """A file's values and its text."""
    text = read_text(path)
    return _parse_toml(text, path), text


def _parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        message, _, place = str(error).partition(" (at ")
        line, column = map(int, re.findall(r"\d+", place) or (text.count("\n") + 1, 0))
        fix = 'write key = value, with text in straight quotes: language = "english"'
        raise InputError(Diagnostic("toml", message, str(path), line, column, fix)) from None


def line_of_key(text: str, key: str) -> int:
    found = re.search(rf"""^[ \t\["']*{re.escape(key)}["']?[ \t]*[=\].]""", text, re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else 1


def read_settings(path: Path) -> Settings:
    return parse_settings(read_text(path), path)


def settings_in(folder: Path | None) -> Settings:
    """A folder's settings, with its known words and the record of its training."""
    if not (folder and os.path.lexists(folder / SETTINGS_FILE)):
        return Settings()
    settings = read_settings(folder / SETTINGS_FILE)
    words = read_named(folder, "slips", settings.slips).splitlines(keepends=True) if settings.slips else ()
    return replace(settings, known_words="".join(line for line in words if line[0] != "#"), record=read_record(folder))


def read_named(folder: Path, key: str, name: str) -> str:
    """The text of the file that a setting names."""
    if not (folder / name).is_file():
        line = line_of_key(read_text(folder / SETTINGS_FILE), key)
        message, fix = f"the {key} file {name} is missing", "restore it, or train again"
        raise InputError(Diagnostic(f"missing-{key}", message, str(folder / SETTINGS_FILE), line, fix=fix))
    return read_text(folder / name)


def parse_settings(text: str, path: Path) -> Settings:
    values = _parse_toml(text, path)
    if type(values.get("format")) is int and values["format"] > FORMAT:
        message = f"this folder has format {values['format']}; this taxorule reads up to format {FORMAT}"
        raise InputError(Diagnostic("format", message, str(path), line_of_key(text, "format"), fix="upgrade taxorule"))
    faults = [
        Diagnostic("setting", fault[0], str(path), line_of_key(text, key), fix=fault[1])
        for key, value in values.items()
        if (fault := _fault_in(key, value))
    ]
    if faults:
        raise InputError(*faults)
    return Settings(**values)


def are_synonyms(groups: list[Any]) -> bool:
    return all(
        isinstance(group, list)
        and group
        and all(isinstance(word, str) and len(split_words(word)) == 1 for word in group)
        for group in groups
    )


def _fault_in(key: str, value: Any) -> tuple[str, str] | None:
    keys = [each.name for each in fields(Settings) if each.name not in ("known_words", "record")]
    if key not in keys:
        return f"{key} is not a setting", did_you_mean(key, keys, f"the settings are {', '.join(keys)}")
    kind = type(getattr(Settings(), key))
    if type(value) is not kind:
        wanted = {int: "a whole number", str: "text in quotes", bool: "true or false", dict: "a table", list: "a list"}[
            kind
        ]
        return f"{key} cannot be {value!r}", f"write {wanted}"
    if key == "synonyms" and not are_synonyms(value):
        return "synonyms are groups of single words", 'write [["car", "automobile"], ["film", "movie"]]'
    if key == "renamed" and not all(isinstance(each, str) for each in value.values()):
        return "renamed gives the present id for each former one", 'write crude = "crude-oil"'
    choices = {
        "format": range(1, FORMAT + 1),
        "language": LANGUAGES,
        "decision": DECISIONS,
        "notation": tuple(NOTATIONS),
    }.get(key)
    if choices and value not in choices:
        names = list(map(str, choices))
        return f"{key} cannot be {value!r}", did_you_mean(str(value), names, f"choose from {', '.join(names)}")
    return None
