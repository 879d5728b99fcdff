import os
from pathlib import Path

import pytest

from taxorule.dsl import Tagger
from taxorule.dsl.io import cache
from taxorule.dsl.language import parser
from taxorule.dsl.language.remembered import parse_once
from tests.folders import ids

ALL_KINDS = """\
$grain = wheat | =="US corn" | `c++`
category "a b"  # a note
    10: title:($grain ^ ¬near/3(a*, b |
        c)) @0.5
    never title:$grain
    reject (x ^ y)
    reject cue "z z"
    test not title:"t" "a text"
    +1.25 "prime rate"
    -0.5 =sell  # a note
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TAXORULE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def parsed(monkeypatch):
    names, parse = [], parser.parse_leniently
    monkeypatch.setattr(
        parser,
        "parse_leniently",
        lambda text, file, language: names.append(Path(file).name) or parse(text, file, language),
    )
    return names


def test_statements_come_back_as_they_were_parsed(parsed):
    parse_once(ALL_KINDS, "old.rules", "english")
    assert repr(parse_once(ALL_KINDS, "new.rules", "english")) == repr(
        parser.parse_leniently(ALL_KINDS, "new.rules", "english")
    )
    assert parsed == ["old.rules", "new.rules"]


def test_only_changed_files_are_parsed_again(taxorule, tmp_path, parsed):
    for name in "abc":
        (tmp_path / f"{name}.rules").write_text(f"category {name}\n    ({name}1)\n")
    Tagger.load(tmp_path)
    before = (tmp_path / "b.rules").stat()
    (tmp_path / "b.rules").write_text("category b\n    (b2)\n")
    os.utime(tmp_path / "b.rules", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ids(Tagger.load(tmp_path).tag("a1 b2")) == ["a", "b"]
    assert taxorule("check", tmp_path).status == taxorule("fmt", "--check", tmp_path).status == 0
    assert parsed == ["a.rules", "b.rules", "c.rules", "b.rules"]


def test_a_damaged_or_unwritable_cache_only_costs_time(folder, monkeypatch):
    right = parse_once(ALL_KINDS, "f", "english")
    (entry,) = (folder / "parsed").iterdir()
    entry.write_bytes(entry.read_bytes()[:-1])
    assert parse_once(ALL_KINDS, "f", "english") == right
    monkeypatch.setenv("TAXORULE_CACHE", str(entry))
    assert parse_once(ALL_KINDS, "f", "english") == right


def test_only_its_own_old_entries_are_dropped(folder):
    shelf = cache.Shelf("parsed")
    for key in ("old", "new"):
        shelf.put(key, 1)
    (folder / "parsed/notes.txt").write_text("somebody's")
    for file in (*folder.glob("*/old*"), folder / "parsed/notes.txt"):
        os.utime(file, (0, 0))
    cache._prune(folder, 0)
    assert sorted(file.stem for file in folder.glob("*/*")) == ["new", "notes"]
