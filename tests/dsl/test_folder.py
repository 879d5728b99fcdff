import pytest

from taxorule.dsl import InputError, Tagger
from tests.folders import FINANCE, ids, write_folder


def fault_in(folder):
    with pytest.raises(InputError) as refusal:
        Tagger.load(folder)
    return refusal.value.diagnostics[0]


def test_blocks_add_up_and_hidden_and_retired_files_are_skipped(tmp_path):
    write_folder(tmp_path, "category x\noil")
    write_folder(tmp_path / "deep" / "er", "category x\ngas")
    for skipped in (".git", "retired"):
        write_folder(tmp_path / skipped, "category y\n(((")
    (tmp_path / ".#a.rules").symlink_to("nowhere")
    (tmp_path / "deep" / "loop").symlink_to(tmp_path)
    assert [ids(tags) for tags in Tagger.load(tmp_path).tag_batch(["oil", "gas"])] == [["x"], ["x"]]


def test_a_single_file_uses_the_settings_above_it(tmp_path):
    write_folder(tmp_path, "category y\nrates", settings="stemming = false")
    tagger = Tagger.load(write_folder(tmp_path / "sub", "category x\nrate") / "a.rules")
    assert [ids(tags) for tags in tagger.tag_batch(["rate", "rates"])] == [["x"], []]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_files_as_editors_save_them(tmp_path, load, encoding, line_end):
    files = {
        "a.rules": "category vat\n(vat ^ ¬café)\n",
        "taxonomy.tsv": FINANCE + "\n",
        "taxorule.toml": "format = 1\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.replace("\n", line_end).encode(encoding))
    assert Tagger.load(tmp_path).revision == load(files["a.rules"], settings="format = 1", taxonomy=FINANCE).revision


def test_an_unknown_encoding_is_named_with_its_line(tmp_path):
    (tmp_path / "a.rules").write_bytes("category x\n¬oil".encode("cp1252"))
    assert (fault_in(tmp_path).code, fault_in(tmp_path).line) == ("encoding", 2)


@pytest.mark.parametrize(
    ("files", "code", "line"),
    [
        ({"settings": "\nlangauge = 'english'"}, "setting", 2),
        ({"settings": "language = 'klingon'"}, "setting", 1),
        ({"settings": "stemming = 'no'"}, "setting", 1),
        ({"settings": "format = 4\nnovelty = 1"}, "format", 1),
        ({"settings": "\n\nlanguage = english"}, "toml", 3),
        ({"settings": "scorer = 'scorer.tsv'"}, "missing-scorer", 1),
        ({"settings": "scorer = 'scorer.tsv'", "scorer": "category\tbias\nvat\tnan"}, "scorer", 2),
        ({"taxonomy": "vat\t\tVAT"}, "taxonomy-header", 1),
        ({"taxonomy": FINANCE + "x\ttxa\tX"}, "unknown-parent", 8),
        ({"taxonomy": "id\tparent\nvat\tvat"}, "cycle", 2),
        ({"taxonomy": "id\tparent\ntax\t"}, "unknown-category", 1),
    ],
)
def test_faults_outside_rule_files(tmp_path, files, code, line):
    fault = fault_in(write_folder(tmp_path, "category vat\nvat", **files))
    assert (fault.code, fault.line) == (code, line)


def test_missing_and_empty_folders(tmp_path):
    assert fault_in(tmp_path).code == "no-rules"
    assert fault_in(tmp_path / "absent").code == "unreadable"


def test_the_revision_follows_meaning_and_not_layout(load):
    revision = load("category vat\n(vat ^ due) @0.5\noil", taxonomy=FINANCE).revision
    assert (
        load("# hi\ncategory vat\n  OILS\n  due & vat @.5", taxonomy=FINANCE.replace("Law", "Lex")).revision == revision
    )
    others = [
        load("category vat\n(vat ^ due) @0.6\noil", taxonomy=FINANCE),
        load("category vat\n(vat ^ due) @0.5\nnever oil", taxonomy=FINANCE),
        load("category vat\n(vat ^ due) @0.5\noil", taxonomy=FINANCE.replace("tax\tlaw\tTax\n", "")),
        load("category vat\n(vat ^ due) @0.5\noil", taxonomy=FINANCE, settings="decision = 'single'"),
    ]
    assert len({revision, *(other.revision for other in others)}) == 5
