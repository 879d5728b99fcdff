import random
import re
import subprocess
import sys

import numpy as np
import pytest

from taxorule.dsl import InputError, Tagger
from taxorule.dsl.bundle import codec
from taxorule.dsl.bundle.container import MAGIC, pack, unpack
from taxorule.dsl.compiler.compile import compile_rule_set
from taxorule.dsl.tagging.loading import bundle_of, load_rule_set
from taxorule.dsl.text.analysis import Analysis
from tests.folders import FILLER, FINANCE, TAXONOMY, ids, news, write_folder, write_lines

RULES = """category vat
    (vat ^ ¬"vat of wine") @0.8
    "valu* added tax" | "added tax rate"
    +1.5 invoices
category rates
    never sport
    near/1(vat, `tax-`) | title:sentence(a, vat) @0.2
    ¬vat @0.3
"""
SCORER = "category\tthreshold\tbias\trule\tcues\tchild\nvat\t0.3\t-2\t3\t4\t0\ntax\t0.5\t-1\t0\t0\t2\n"
TEXTS = ["VAT invoices", "value added tax rate", "a vat of wine", "sport", "valued added added tax vat of", ""]


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "rules", RULES, "scorer = 'scorer.tsv'", FINANCE, SCORER)


def test_a_bundle_is_its_folder(taxorule, folder, tmp_path):
    run, expected = taxorule("compile", folder, "--out", tmp_path / "b"), Tagger.load(folder)
    tagger = Tagger.load(tmp_path / "b")
    assert run.out.strip() == tagger.revision == expected.revision
    assert tagger.tag_batch(TEXTS, reasons=True) == expected.tag_batch(TEXTS, reasons=True)
    assert bundle_of(folder) == (tmp_path / "b").read_bytes()


def test_compile_overwrites_only_bundles(taxorule, folder):
    for victim in ("a.rules", "taxonomy.tsv"):
        before = (folder / victim).read_bytes()
        assert taxorule("compile", folder, "--out", folder / victim).status == 1
        assert (folder / victim).read_bytes() == before


def test_serving_a_bundle_imports_neither_lark_nor_the_trainer(folder, tmp_path):
    (tmp_path / "b").write_bytes(bundle_of(folder))
    code = (
        "import sys, taxorule.service.processes.worker, taxorule.service.processes.supervisor;"
        "from taxorule.dsl import Tagger;"
        f"Tagger.load({str(tmp_path / 'b')!r}).tag('vat'); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "taxorule.dsl" in modules
    assert not {"lark", "sklearn", "taxorule.trainer"} & set(modules)


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (lambda data: b"", "truncated-bundle"),
        (lambda data: data[:20], "truncated-bundle"),
        (lambda data: data[:-1], "truncated-bundle"),
        (lambda data: data + b"\0", "altered-bundle"),
        (lambda data: data[:-9] + b"x" + data[-8:], "altered-bundle"),
        (lambda data: MAGIC + b"\x63" + data[len(MAGIC) + 1 :], "newer-bundle"),
        (lambda data: b"\x80\x04 a pickle", "not-a-bundle"),
    ],
)
def test_a_bad_bundle_is_refused_by_name(folder, tmp_path, damage, code):
    (tmp_path / "b").write_bytes(damage(bundle_of(folder)))
    with pytest.raises(InputError) as refusal:
        Tagger.load(tmp_path / "b")
    assert (refusal.value.diagnostics[0].code, refusal.value.diagnostics[0].file) == (code, str(tmp_path / "b"))


def test_unsound_tables_under_a_right_checksum_are_refused_or_harmless(folder):
    """The suite also runs with NUMBA_BOUNDSCHECK=1, where a stray index raises."""
    rng, (header, sections), refused = random.Random(0), unpack(bundle_of(folder)), 0
    names = [name for name, section in sections.items() if len(section) >= 4]
    for _ in range(1500):
        changed = {name: bytes(section) for name, section in sections.items()}
        name = rng.choice(names)
        at, value = 4 * rng.randrange(len(changed[name]) // 4), rng.choice([-3, -1, 0, 1, 2, 5, 9, 14, 20, 1 << 30])
        rest = changed[name][at + 4 :] if rng.random() < 0.9 else b""
        changed[name] = changed[name][:at] + np.int32(value).tobytes() + rest
        try:
            tagger = Tagger(codec.load_bundle(pack(header, changed), "b"))
        except InputError:
            refused += 1
        else:
            assert len(tagger.tag_batch(TEXTS, reasons=True)) == len(TEXTS)
    assert 300 < refused < 1500


def test_words_are_stemmed_again_where_the_stemmer_differs(folder, monkeypatch):
    data = bundle_of(folder)
    monkeypatch.setattr(Analysis, "fingerprint", "another stemmer")
    monkeypatch.setattr(Analysis, "stems", lambda self, words: [word[:5].upper() for word in words])
    tagger, expected = Tagger(codec.load_bundle(data, "b")), Tagger.load(folder)
    assert "vat" in ids(tagger.tag("added tax rate"))
    assert tagger.revision == expected.revision
    assert tagger.tag_batch(TEXTS, reasons=True) == expected.tag_batch(TEXTS, reasons=True)


def test_a_folder_that_is_compiled_file_by_file_is_the_folder_compiled_whole(taxorule, tmp_path):
    rng, folder, texts = random.Random(0), tmp_path / "r", [each["text"] for each in news(60, 1)]
    (tmp_path / "t.tsv").write_text(TAXONOMY)
    taxorule("train", write_lines(tmp_path / "c.jsonl", news(80)), "--taxonomy", tmp_path / "t.tsv", "--out", folder)
    lines = ["($some) @0.7", "(wheat) @0.99", "never (a ^ beef)", "near/2(prime, rate) @0.6", "@manual", "+2 said", ""]
    revisions = set()
    for _ in range(25):
        (folder / "lists.rules").write_text(f"$some = {' | '.join(rng.sample(FILLER, 2))}\n")
        category, line = rng.choice(["wheat", "rates"]), rng.choice(lines)
        (folder / f"{rng.choice('az')}.rules").write_text(f"category {category}\n    {line}\n")
        learned = rng.choice(sorted(folder.glob("*/*.rules")))
        learned.write_text(re.sub(r"(?m)^    [(+].*\n", "", learned.read_text(), count=1))
        try:
            whole = Tagger(compile_rule_set(load_rule_set(folder)))
        except InputError as error:
            with pytest.raises(InputError, match=error.diagnostics[0].code):
                Tagger.load(folder)
            continue
        by_file = Tagger.load(folder)
        assert by_file.revision == whole.revision
        assert by_file.tag_batch(texts, reasons=True) == whole.tag_batch(texts, reasons=True)
        revisions.add(whole.revision)
    assert len(revisions) > 15
