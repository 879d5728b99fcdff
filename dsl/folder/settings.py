"""taxorule.toml."""

import os
import re
import tomllib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from ..engine.decisions import DECISIONS
from ..errors import Diagnostic, InputError, did_you_mean, input_error
from ..io.files import read_text
from ..language.printer import NOTATIONS
from ..text.analysis import LANGUAGES, Analysis
from ..text.words import split_words
from .formats import FORMAT, migrated_settings
from .record import read_record

WORDS_NOTE = (
    "# Training writes the lines that have a number. Add a word alone on a line, and it is never read as a slip.\n"
)

_CHOICES = {"format": range(1, FORMAT + 1), "language": LANGUAGES, "decision": DECISIONS, "notation": NOTATIONS}
BY_FORMAT = ("parts_units", "has_former_words")
SETTINGS_FILE = "taxorule.toml"
WORDS_FILE = "known-words.tsv"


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
    parts_units: bool = True
    has_former_words: bool = False
    """These two are no keys of the file, but follow from its format."""
    known_words: str = field(default="", repr=False)
    """No key of the file either, but the text of the one that `slips` names."""
    record: dict[str, str] = field(default_factory=dict, repr=False)
    """What the ledger says of the training documents. It is no key of the file, and tagging does not read it."""

    @property
    def analysis(self) -> Analysis:
        synonyms = tuple(map(tuple, self.synonyms))
        return Analysis(self.language, self.stemming, synonyms, self.html, self.parts_units, self.known_words)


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
        raise input_error(f"missing-{key}", message, folder / SETTINGS_FILE, line, fix=fix)
    return read_text(folder / name)


def parse_settings(text: str, path: Path) -> Settings:
    values = _parse_toml(text, path)
    if type(values.get("format")) is int and values["format"] > FORMAT:
        message = f"this folder has format {values['format']}; this taxorule reads up to format {FORMAT}"
        raise input_error("format", message, path, line_of_key(text, "format"), fix="upgrade taxorule")
    faults = [
        Diagnostic("setting", fault[0], str(path), line_of_key(text, key), fix=fault[1])
        for key, value in values.items()
        if (fault := _fault_in(key, value))
    ]
    if faults:
        raise InputError(*faults)
    return Settings(**migrated_settings(values))


def are_synonyms(groups: list[Any]) -> bool:
    if not all(isinstance(group, list) and group for group in groups):
        return False
    return all(isinstance(word, str) and len(split_words(word)) == 1 for group in groups for word in group)


def _fault_in(key: str, value: Any) -> tuple[str, str] | None:
    keys = [each.name for each in fields(Settings) if each.name not in (*BY_FORMAT, "known_words", "record")]
    if key not in keys:
        return f"{key} is not a setting", did_you_mean(key, keys, f"the settings are {', '.join(keys)}")
    kind = type(getattr(Settings(), key))
    if type(value) is not kind:
        wanted = {int: "a whole number", str: "text in quotes", bool: "true or false", dict: "a table", list: "a list"}
        return f"{key} cannot be {value!r}", f"write {wanted[kind]}"
    if key == "synonyms" and not are_synonyms(value):
        return "synonyms are groups of single words", 'write [["car", "automobile"], ["film", "movie"]]'
    if key == "renamed" and not all(isinstance(each, str) for each in value.values()):
        return "renamed gives the present id for each former one", 'write crude = "crude-oil"'
    if (choices := _CHOICES.get(key)) and value not in choices:
        names = list(map(str, choices))
        return f"{key} cannot be {value!r}", did_you_mean(str(value), names, f"choose from {', '.join(names)}")
    return None
