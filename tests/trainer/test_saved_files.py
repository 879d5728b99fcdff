"""Files as people and programs save them give the right documents, or an error that names the cause."""

import csv
import datetime
import functools
import io
import json
import random
import zipfile
from itertools import islice

import openpyxl
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

from taxorule.corpus.documents.reading import read_documents
from taxorule.corpus.taxonomies.reading import read_any_taxonomy
from taxorule.dsl import InputError, Tagger
from tests.folders import read_lines
from tests.shared import SHARED, needs_shared, shared_lines
from tests.trainer.test_inputs import labels_of, saved


def texts_in(path):
    return [each.content for each in read_documents([path])]


@pytest.mark.parametrize("case", shared_lines("cases/files/expected.jsonl"), ids=lambda case: case["file"])
def test_case(taxorule, tmp_path, case):
    file = SHARED / "cases/files" / case["file"]
    if "taxonomy" in case:
        assert sorted(read_any_taxonomy(file, "english").names) == case["taxonomy"]
        return
    (tmp_path / "a.rules").write_text("category wheat\n(wheat)\ncategory oil\n(oil)\n")
    command = ("tag", tmp_path / "a.rules") if "tags" in case else ("train", "--out", tmp_path / "out")
    run = taxorule(*command, file, *case.get("options", ()))
    if run.status:
        assert (case.get("or_refused"), run.status, case["file"] in run.err) == (True, 1, True), run.err
    elif "tags" in case:
        assert [[tag["category"] for tag in line["tags"]] for line in read_lines(run.out)] == case["tags"]
    else:
        assert Tagger.load(tmp_path / "out").categories == sorted(case["categories"])


def assert_every_dialect_reads_back(texts, path, rng):
    for delimiter in ",;\t|":
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC):
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
                chosen = [text.encode(encoding, "ignore").decode(encoding).strip() for text in rng.sample(texts, 25)]
                header, file = rng.sample(["id", "text", "label"], 3), io.StringIO()
                style = {"delimiter": delimiter, "quoting": quoting, "lineterminator": rng.choice(["\n", "\r\n"])}
                rows = ({"id": i, "text": text, "label": "a"} for i, text in enumerate(chosen))
                (writer := csv.DictWriter(file, header, **style)).writeheader()
                writer.writerows(rows)
                path.write_bytes(file.getvalue().encode(encoding))
                assert texts_in(path) == chosen, (delimiter, quoting, encoding)


@pytest.mark.parametrize("seed", range(3))
def test_awkward_texts_read_back_in_every_dialect(tmp_path, seed):
    rng, pieces = random.Random(seed), ["Dear all", "café", "12", *",,;;|\"'\n\n  "]
    texts = ["".join(rng.choices(pieces, k=rng.randint(1, 60))) for _ in range(200)]
    assert_every_dialect_reads_back(texts, tmp_path / "c.csv", rng)


@needs_shared
@pytest.mark.parametrize("corpus", ["reuters21578", "mwpd-gpc", "medline-diseases", "makupalat-fi", "csl-zh"])
def test_real_corpora_read_back_in_every_dialect(tmp_path, corpus):
    texts = [each.content for each in islice(read_documents([SHARED / "corpora" / corpus / "test.jsonl.gz"]), 500)]
    assert_every_dialect_reads_back(texts, tmp_path / "c.csv", random.Random(0))


@pytest.mark.parametrize(
    ("name", "data", "texts"),
    [
        ("c.csv", b"Review\ngood, review\nbad; comment\n", ["good, review", "bad; comment"]),
        ("c.csv", b"Description,Export of May\nid,body\n1,oil\n", ["oil"]),
        ("c.tsv", b"No subjects\t\nOil\t<urn:a>\n", ["No subjects", "Oil"]),
        ("c.json", b'\n[{"text": "oil"},\n {"text": null}]', ["oil", {"text": ""}]),
        ("c.jsonl", '{"title": "é", "content": "oil"}'.encode("utf-16"), [{"title": "é", "text": "oil"}]),
    ],
)
def test_forms_that_are_read(tmp_path, name, data, texts):
    (tmp_path / name).write_bytes(data)
    assert texts_in(tmp_path / name) == texts


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("c.csv", "text\ncafé\nthé\n".encode() + b"caf\xe9\n", r"c\.csv:4.*mixes UTF-8"),
        ("c.csv", b"title,story\nMonday,oil fell\n", "story looks like text"),
        ("c.jsonl", b'{"title": "Monday", "story": "oil fell"}', '"story" looks like text'),
        ("c.jsonl", b'{"text": "oil", "labels": [0, 1, 0]}', "0/1 flags"),
        ("c.tsv", b'id\ttext\n1\t"oil\n2\ta pipe of 3"\n', r"c\.tsv:2.*quotation mark"),
    ],
)
def test_forms_that_are_ambiguous(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=cause):
        texts_in(tmp_path / name)


def test_lists_of_labels_as_other_programs_write_them(tmp_path):
    cells = ["a", "b", "['a' 'b']", "('a', 'b')", "{a,b}", "a#b", json.dumps({"choices": ["a", "b"]})]
    assert labels_of(tmp_path, cells)[2:] == [("a", "b")] * 5
    assert labels_of(tmp_path, ["C#", "R&amp;D;x", "nan", "[3 17]"]) == [("C#",), ("R&amp;D", "x"), None, ("3", "17")]


def test_a_workbook_is_read_as_it_is_shown(taxorule, tmp_path):
    book = openpyxl.Workbook()
    for name, count in (("old", 9), ("May", 2)):
        sheet = book.create_sheet(name)
        for row in [("Body", "Topic"), *[(name, 1.1)] * count]:
            sheet.append(row)
    book["May"]["B3"].number_format = "00.00"
    book.save(path := tmp_path / "c.xlsx")
    with pytest.raises(InputError, match="same columns"):
        texts_in(path)
    book["old"].sheet_state = "hidden"
    book.save(path)
    assert [each[1:3] for each in read_documents([path])] == [("May", ("1.1",)), ("May", ("01.10",))]
    told = taxorule("train", path, "--out", tmp_path / "out").err
    assert 'c.xlsx: 2 documents in 2 categories; sheet "May"; text from Body; labels from Topic.' in told


def test_a_folder_of_texts_follows_links_and_reads_only_texts(tmp_path):
    for name in ("corpus/oil/a.txt", "corpus/oil/a.txt~", "corpus/oil/a.txt.bak", "elsewhere/b.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "corpus/wheat").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "corpus/oil/circle").symlink_to(tmp_path / "corpus")
    assert [each.id for each in read_documents([tmp_path / "corpus"])] == ["oil/a.txt", "wheat/b.txt"]
    (tmp_path / "corpus/oil/letter").write_text("{\\rtf1 oil}")
    with pytest.raises(InputError, match=r"letter.*not a plain text"):
        texts_in(tmp_path / "corpus")


def test_a_folder_of_parquet_parts(tmp_path):
    (folder := tmp_path / "table").mkdir()
    (folder / "_SUCCESS").touch()
    for i, label in enumerate([3.0, float("nan")]):
        pd.DataFrame({"text": [b"oil"], "label": [label]}).to_parquet(folder / f"part-{i}.parquet")
    assert [each[:3] for each in read_documents([folder])] == [("1", "oil", ("3",)), ("2", "oil", None)]


def test_libsvm_as_scikit_learn_writes_it(tmp_path):
    dump_svmlight_file([[2, 0, 1e-7], [0, -1, 0]], [1, -1], str(tmp_path / "c.svm"), comment="ours", query_id=[1, 1])
    assert [each[1:3] for each in read_documents([tmp_path / "c.svm"])] == [("f0 f0 f2", ("1",)), ("f1", ("-1",))]


@pytest.mark.parametrize(("language", "tag"), [("norwegian", "nb"), ("serbian", "sr-Latn")])
def test_skos_labels_under_a_languages_other_codes(tmp_path, language, tag):
    prefix = "@prefix s: <http://www.w3.org/2004/02/skos/core#> ."
    (tmp_path / "t.ttl").write_text(f'{prefix} <urn:a> a s:Concept ; s:prefLabel "a"@en, "z"@{tag} .')
    assert read_any_taxonomy(tmp_path / "t.ttl", language).names == ("z",)


@needs_shared
def test_the_iab_taxonomy():
    taxonomy = read_any_taxonomy(SHARED / "formats/iab-content-3.1.tsv", "english")
    assert (len(taxonomy.ids), taxonomy.parents[taxonomy.number["151"]]) == (704, (taxonomy.number["150"],))


def test_a_column_of_flags_is_not_taken_for_the_labels(tmp_path):
    (tmp_path / "c.csv").write_text(saved([["text", "Thema", "done"], *[["x", "a", "yes"], ["y", "b", "no"]] * 2]))
    assert {each.labels for each in read_documents([tmp_path / "c.csv"])} == {None}


@pytest.mark.parametrize(
    ("table", "found"),
    [
        ("text,label\na,x\n\ufefftext,label\nb,N/A\nc,#REF!\nd,\\N\n", ["x"]),
        ("text,label\na,1\nb,1\nc,1.0\n", ["1"]),
        ('text,label\na,"{grain,""crude oil""}"\n', ["crude oil", "grain"]),
        ("text,label,label2\na,x,y\n", "label2 looks like more labels"),
        ("description,full_text,category\nshort,The whole long story of it all,x\n", "full_text looks like text"),
    ],
)
def test_a_table_invents_no_category_and_drops_no_column(taxorule, tmp_path, table, found):
    (tmp_path / "a.csv").write_text(table)
    run = taxorule("train", tmp_path / "a.csv", "--out", tmp_path / "out", "--method", "boollear")
    assert found in run.err if isinstance(found, str) else Tagger.load(tmp_path / "out").categories == found


def test_a_guessed_encoding_is_named(tmp_path):
    (tmp_path / "a.csv").write_bytes("text,label\ncafé,x\n".encode("cp1252"))
    list(read_documents([tmp_path / "a.csv"], tell=(told := []).append))
    assert "Windows-1252" in told[0]


def test_merged_labels_fill_their_rows_and_a_reordered_sheet_is_a_twin(tmp_path):
    book = openpyxl.Workbook()
    for row in (("text", "label"), ("a", "x"), ("b",), ("c", "y")):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(path := tmp_path / "a.xlsx")
    assert [each.labels for each in read_documents([path])] == [("x",), ("x",), ("y",)]
    more = book.create_sheet("February")
    for row in (("label", "text", "note"), ("x", "d", "")):
        more.append(row)
    book.save(path)
    with pytest.raises(InputError, match="February"):
        texts_in(path)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Цены на пшеницу выросли"),
        ("koi8-r", "Цены на пшеницу выросли"),
        ("cp1252", "only 1£ for 5×5"),
        ("cp1250", "Ceny zboża wzrosły znacząco"),
        ("cp1253", "Οι τιμές του σιταριού"),
        ("cp932", "小麦の価格が上がった"),
        ("cp1252", "Größe – “café” £5"),
    ],
)
def test_a_code_page_is_recognised(tmp_path, encoding, text):
    (file := tmp_path / "a.csv").write_bytes(f"text,label\nplain,a\n{text},b\n".encode(encoding))
    assert texts_in(file) == ["plain", text]


def test_a_nul_character_is_refused_at_its_line(tmp_path):
    (file := tmp_path / "a.csv").write_bytes(b"text,label\nnurse,a\ncook\0 x,b\nchef,b\n")
    with pytest.raises(InputError, match=r"a\.csv:3.*NUL character"):
        texts_in(file)


def rewritten(file, *pairs):
    with zipfile.ZipFile(file) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    with zipfile.ZipFile(file, "w") as book:
        for name, data in parts.items():
            book.writestr(name, functools.reduce(lambda text, pair: text.replace(*pair), pairs, data))


@pytest.mark.parametrize(
    "pairs",
    [
        [(b"<fill><patternFill /></fill>", b"<fill/>")],
        [
            (b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main"),
            (b"schemas.openxmlformats.org/officeDocument/2006/rel", b"purl.oclc.org/ooxml/officeDocument/rel"),
        ],
    ],
)
def test_strict_and_sloppy_workbooks_keep_their_formats(tmp_path, pairs):
    book = openpyxl.Workbook()
    for row in (["text", "label"], ["oil", 1.1]):
        book.active.append(row)
    book.active["B2"].number_format = "0.00"
    book.save(file := tmp_path / "a.xlsx")
    before = file.read_bytes()
    rewritten(file, *pairs)
    assert file.read_bytes() != before and [each.labels for each in read_documents([file])] == [("1.10",)]


def test_a_formula_without_a_value_is_refused_where_it_is_read(tmp_path):
    book = openpyxl.Workbook()
    for row in (["text", "length"], ["oil", "=LEN(A2)"]):
        book.active.append(row)
    book.save(file := tmp_path / "a.xlsx")
    assert texts_in(file) == ["oil"]
    book.active.append(['=A2&" rose"'])
    book.save(file)
    with pytest.raises(InputError, match=r"a\.xlsx:3: error\[formula\]"):
        texts_in(file)


def test_early_dates_and_the_marks_in_codes_are_read(tmp_path):
    book = openpyxl.Workbook()
    for row in (["text", "label"], [datetime.date(1850, 3, 4), 101]):
        book.active.append(row)
    book.active["B2"].number_format = r"00\.00"
    book.save(file := tmp_path / "a.xlsx")
    assert [(each.content, each.labels) for each in read_documents([file])] == [("1850-03-04", ("01.01",))]
